"""Write a study's outputs into a user's folder, by running the workflow's own jobs in this process."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from optscape.arrays import Result
from optscape.errors import InputError
from optscape.pipeline.job import Job
from optscape.pipeline.store import save_result
from optscape.settings.style import Style
from optscape.studies.crew import Crew
from optscape.studies.origin import Origin, from_python
from optscape.studies.outputs import Outputs

MANIFEST = ".optscape-files.json"


class Study(Protocol):
    def tables(self) -> Result: ...


def save_study(study: Study | Result, folder: str | os.PathLike[str]) -> None:
    """Write a study's figures, tables, summary.json and report.html.

    Args:
        study: What a study such as `diagnose` or `sweep` has returned, or a stored one from `load_result`.
        folder: A file in it is replaced only if optscape wrote it and nobody has changed it since.
    """
    tables = study if isinstance(study, Mapping) else study.tables()
    if "kind" not in tables.get("summary", ()):
        raise InputError("save_study needs the result of a study, such as a file under results/studies/")
    kind, origin = tables["summary"]["kind"], from_python(study, Path(folder))
    current = Outputs(kind, "").upgraded(tables)
    write_folder(kind, lambda: current, Path(folder), origin, current.get("omitted", ()))


def write_folder(
    kind: str,
    compute: Callable[[], Result],
    folder: Path,
    origin: Origin,
    omitted: Collection[str] = (),
    crew: Crew | None = None,
) -> Result:
    """The folder is checked before the work starts, and touched only once all files are ready."""
    with TemporaryDirectory() as scratch:
        outputs, stored = Outputs(kind, folder.resolve().name, scratch, omitted), f"{scratch}/study.zip"
        names = [os.path.relpath(file, scratch) for file in outputs.files]
        _ours(folder, names)
        result = compute()
        save_result(result, stored)
        *parts, page = _jobs(outputs, stored, origin)
        for jobs in (parts, [page]):
            (crew or Crew()).run(jobs)
        digests = {name: _digest(folder / name) for name in _ours(folder, names)}
        digests |= {name: _digest(Path(scratch, name)) for name in names}
        Path(scratch, MANIFEST).write_text(json.dumps(digests, indent=1, sort_keys=True))
        _move_in(Path(scratch), folder, [*names, MANIFEST])
    return result


def _jobs(outputs: Outputs, stored: str, origin: Origin) -> list[Job]:
    made = [*outputs.drawn, *((call, [f"{outputs.folder}/{name}"]) for name, call in outputs.extras.items())]
    pages = {"page": f"{outputs.folder}/report.html", "section": f"{outputs.folder}/section.html"}
    presenting = {"call": "optscape.studies.page:pages", "name": outputs.name, "origin": origin}
    return [
        *(Job({"study": stored}, {"": files}, {"call": call, "title": outputs.title}, Style()) for call, files in made),
        Job({"study": stored, **outputs.shown}, pages, presenting),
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
