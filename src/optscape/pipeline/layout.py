"""Where things are: the workflow's own files, and the outputs of a figure or a table."""

from pathlib import Path


def workflow_folder() -> Path:
    """The folder of the Snakefile: inside the package in a wheel, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "_workflow" if (package / "_workflow").is_dir() else package.parents[1]


def figure_files(name: str, folder: str = "figures") -> list[str]:
    return [*(f"{folder}/{name}.{suffix}" for suffix in ("pdf", "svg", "png")), f"{folder}/data/{name}.csv"]


def table_files(name: str, folder: str = "figures") -> list[str]:
    return [f"{folder}/tables/{name}.{suffix}" for suffix in ("csv", "tex")]
