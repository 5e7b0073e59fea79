"""Start a project, and run Snakemake on one."""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_cache_path

from optscape.errors import InputError
from optscape.pipeline.arguments import vet
from optscape.pipeline.layout import source_files, workflow_folder


def start_project(folder: Path, paper: bool) -> list[str]:
    """Copy the example paper, or the example studies, and return the files' names."""
    examples = workflow_folder() / "examples"
    if paper:
        from optscape.paper.software import software_files

        files = {name: path.read_bytes() for name, path in source_files(examples / "paper").items()} | software_files()
    else:
        files = {path.name: path.read_bytes() for path in sorted(examples.iterdir()) if path.is_file()}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise InputError(f"{folder / taken[0]} exists already; choose another folder")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return list(files)


def snakemake_command(folder: Path, arguments: Sequence[str]) -> list[str]:
    """For the folder's own Snakefile if it has one, and else for that of the shipped papers."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    vet(arguments)
    _find_a_cache()
    own = (folder.absolute() / name for name in ("Snakefile", "workflow/Snakefile"))
    snakefile = next((path for path in own if path.is_file()), workflow_folder() / "Snakefile")
    profiles = (home / "profiles/default" for home in (folder.absolute(), workflow_folder()))
    profile = next(path for path in profiles if path.is_dir())
    ours = [f"--snakefile={snakefile}", f"--workflow-profile={profile}", f"--directory={folder}", "--cores=all"]
    return [sys.executable, "-P", "-m", "snakemake", *ours, *arguments]


def _find_a_cache() -> None:
    """Snakemake stops if it cannot write to the user's cache folder, as in a container without a home."""
    try:
        tempfile.TemporaryFile(dir=user_cache_path("snakemake", ensure_exists=True)).close()
    except OSError:
        os.environ["XDG_CACHE_HOME"] = os.environ["MPLCONFIGDIR"] = tempfile.mkdtemp(prefix="optscape-")
