"""Snakemake puts a script's folder on the import path, so the one script has a folder to itself."""
