"""Where things are: the workflow's own files, and the outputs of a figure or a table."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

JOB = str(Path(__file__).with_name("scripts") / "optscape_job.py")
"""The script of each rule that calls a function."""
PICTURES = (".pdf", ".svg", ".png", ".jpg", ".eps")
BUILT = ("results", "logs", "figures", "replaced")
HIDDEN_SOURCES = (".github", ".gitignore")


def workflow_folder() -> Path:
    """The folder of the Snakefile: inside the package in a wheel, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


def folder_name(name: str) -> str:
    """A name itself if that is a plain word, or else its letters and a hash, which no shell or path minds."""
    return name if re.fullmatch(r"\w[\w.-]*", name) and len(name.encode()) <= 240 else _hashed(name)


def folder_names(names: Collection[str]) -> dict[str, str]:
    """The names by folder. No two folders differ in letter case alone, which some file systems do not tell apart."""
    alike = Counter(name.casefold() for name in names)
    shares_a_folder = {name for name in names if alike[name.casefold()] > 1 and name != name.casefold()}
    return {_hashed(name) if name in shares_a_folder else folder_name(name): name for name in names}


def _hashed(name: str) -> str:
    return "-".join([*re.findall(r"\w+", name[:50]), hashlib.sha256(os.fsencode(name)).hexdigest()[:8]])


def job_name(outputs: Sequence[str]) -> str:
    """The name of a job's log and receipt, such as ``students/3`` or ``figures/claims.csv``."""
    first = outputs[0].removeprefix("results/").replace("../", "").lstrip("/")
    return (
        os.path.splitext(first)[0]
        if len(outputs) > 1 and "{" not in first.rpartition(".")[2]
        else first.removesuffix(".zip")
    )


def figure_files(name: str, folder: str = "figures") -> list[str]:
    return [*(f"{folder}/{name}.{suffix}" for suffix in ("pdf", "svg", "png")), f"{folder}/data/{name}.csv"]


def table_files(name: str, folder: str = "figures") -> list[str]:
    return [f"{folder}/tables/{name}.{suffix}" for suffix in ("csv", "tex")]


def source_files(folder: Path, only: Collection[str] = ()) -> dict[str, Path]:
    """A folder's files by relative name, less what builds and tools leave in it. `only` names its entries to take."""
    files: dict[str, Path] = {}
    for place, folders, names in os.walk(folder, followlinks=True):
        here = Path(place)
        built = BUILT if {"Snakefile", "config.yaml", "config.yml", ".snakemake"} & {*names, *folders} else ()
        wanted = [
            name
            for name in sorted([*folders, *names])
            if (name in HIDDEN_SOURCES or not name.startswith("."))
            and name not in (*built, "__pycache__", "node_modules")
            and not any((here / name / mark).exists() for mark in ("pyvenv.cfg", "conda-meta") if name in folders)
            and (here != folder or not only or name in only)
        ]
        folders[:] = [name for name in wanted if name in folders]
        files |= {str((here / name).relative_to(folder)): here / name for name in wanted if (here / name).is_file()}
    return files
