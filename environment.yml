# conda env create -f environment.yml. conda-forge has no Snakemake, so pip brings the pinned libraries.
name: optscape
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
