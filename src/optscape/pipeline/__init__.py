"""The engine under every paper: config files, jobs, their files and their cache."""
