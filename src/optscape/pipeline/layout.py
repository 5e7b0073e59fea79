"""Where things are: the workflow's own files, and the outputs of a figure or a table."""

import hashlib
import os
import re
from pathlib import Path


def workflow_folder() -> Path:
    """The folder of the Snakefile: inside the package in a wheel, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


def folder_name(study: str) -> str:
    """A study's name itself if that is a plain word, or else its letters and a hash, which no shell or path minds."""
    if re.fullmatch(r"\w[\w.-]*", study) and len(study.encode()) <= 240:
        return study
    return "-".join([*re.findall(r"\w+", study[:50]), hashlib.sha256(os.fsencode(study)).hexdigest()[:8]])


def figure_files(name: str, folder: str = "figures") -> list[str]:
    return [*(f"{folder}/{name}.{suffix}" for suffix in ("pdf", "svg", "png")), f"{folder}/data/{name}.csv"]


def table_files(name: str, folder: str = "figures") -> list[str]:
    return [f"{folder}/tables/{name}.{suffix}" for suffix in ("csv", "tex")]
