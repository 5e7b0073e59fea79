"""Write a study's outputs into a user's folder, by running the workflow's own jobs in this process."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from optscape.arrays import Result
from optscape.errors import InputError
from optscape.pipeline.job import Job
from optscape.pipeline.store import save_result
from optscape.runtime.progress import track
from optscape.settings.style import Style
from optscape.studies.outputs import Outputs

MANIFEST = ".optscape-files.json"


class Study(Protocol):
    def tables(self) -> Result: ...


def save_study(study: Study, folder: str | os.PathLike[str]) -> None:
    """Write the figures, tables and report of `diagnose`, `sweep` or `probe_network`.

    A file in the folder is replaced only if optscape wrote it and nobody has changed it since.
    """
    tables = study.tables()
    write_folder(tables["summary"]["kind"], lambda: tables, Path(folder))


def write_folder(kind: str, compute: Callable[[], Result], folder: Path) -> Result:
    """The folder is checked before the work starts, and touched only once all files are ready."""
    with TemporaryDirectory() as scratch:
        outputs, stored = Outputs(kind, folder.resolve().name, scratch), f"{scratch}/study.zip"
        names = [os.path.relpath(file, scratch) for file in outputs.files]
        _ours(folder, names)
        result = compute()
        save_result(result, stored)
        for job in track(_jobs(outputs, stored), "Drawing"):
            job.run()
        digests = {name: _digest(folder / name) for name in _ours(folder, names)}
        digests |= {name: _digest(Path(scratch, name)) for name in names}
        Path(scratch, MANIFEST).write_text(json.dumps(digests, indent=1, sort_keys=True))
        _move_in(Path(scratch), folder, [*names, MANIFEST])
    return result


def _jobs(outputs: Outputs, stored: str) -> list[Job]:
    made = [*outputs.drawn, *((call, [f"{outputs.folder}/{name}"]) for name, call in outputs.extras.items())]
    pages = {"page": f"{outputs.folder}/report.html", "section": f"{outputs.folder}/section.html"}
    return [
        *(Job({"study": stored}, {"": files}, {"call": call, "title": outputs.title}, Style()) for call, files in made),
        Job({"study": stored, **outputs.shown}, pages, {"call": "optscape.studies.page:pages", "name": outputs.name}),
    ]


def _move_in(scratch: Path, folder: Path, names: list[str]) -> None:
    """All are copied before any is replaced, so a full disk leaves the folder's files as they were."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft.", dir=folder) as drafts:
        for index, name in enumerate(names):
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copyfile(scratch / name, Path(drafts, str(index)))
        for index, name in enumerate(names):
            shutil.move(Path(drafts, str(index)), folder / name)


def _ours(folder: Path, wanted: list[str]) -> list[str]:
    """The files that an earlier study wrote here. Any other file in the way is an error."""
    for path in {parent for name in wanted for parent in (folder / name).parents}:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, but the outputs need it as a folder")
    written = {}
    with suppress(FileNotFoundError, ValueError):
        written = json.loads((folder / MANIFEST).read_bytes())
    ours = [name for name, digest in written.items() if (folder / name).is_file() and _digest(folder / name) == digest]
    if foreign := [name for name in wanted if os.path.lexists(folder / name) and name not in ours]:
        raise InputError(
            f"{folder / foreign[0]} exists, and optscape did not write it or it has been edited since; "
            "move it, or choose another folder"
        )
    return ours


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
