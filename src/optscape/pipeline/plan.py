"""The jobs of a build, and the key files through which Snakemake learns which of them are stale."""

import fcntl
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from optscape.errors import InputError, nearest
from optscape.pipeline.layout import figure_files, table_files
from optscape.pipeline.receipts import is_current
from optscape.settings.style import Style


@dataclass(frozen=True, eq=False)
class Job:
    """A function, its arguments, and the writer that puts its value into `outputs`.

    An argument that holds jobs is an input: the function gets their results.
    """

    name: str
    function: str
    arguments: dict[str, Any]
    writer: str
    outputs: list[str]
    options: dict[str, Any]
    user_code: bool = False

    @cached_property
    def upstream(self) -> list["Job"]:
        return list(dict.fromkeys(_jobs_in(self.arguments)))

    @cached_property
    def key(self) -> dict[str, Any]:
        inputs = {name: value for name, value in self.arguments.items() if any(_jobs_in(value))}
        key: dict[str, Any] = to_jsonable_python(
            {
                "function": f"optscape.{self.function}",
                "arguments": {name: value for name, value in self.arguments.items() if name not in inputs},
                "inputs": _paths_of(inputs),
                "reads": [output for job in self.upstream for output in job.outputs],
                "writer": f"optscape.pipeline.{self.writer}",
                "options": self.options,
                "outputs": self.outputs,
                "receipt": f"results/receipts/{self.name}.json",
                "user_code": self.user_code,
            }
        )
        return key

    @cached_property
    def fresh(self) -> bool:
        return all(job.fresh for job in self.upstream) and is_current(Path(self.key["receipt"]), self.key)

    def write_key(self) -> None:
        """Snakemake compares dates, so a fresh job's key is dated 1970 and a stale one's after all its outputs."""
        path, text = Path(self.key_file), json.dumps(self.key, indent=1)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (self.fresh and path.exists() and path.read_text() == text):
            path.write_text(text)
        latest = max(os.path.getmtime(file) for file in (path, *self.outputs) if os.path.exists(file))
        outdated = not self.fresh and latest > path.stat().st_mtime  # Only under clock skew.
        if self.fresh or outdated:
            os.utime(path, (latest + 1,) * 2 if outdated else (1, 1))

    @property
    def key_file(self) -> str:
        return f"results/keys/{self.name}.json"


class Plan:
    """The rules declare their jobs here. Nothing is hashed or written until Snakemake asks for a job."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.jobs: dict[str, Job] = {}

    def result(self, name: str, function: str, /, user_code: bool = False, **arguments: Any) -> Job:
        return self.add(Job(name, function, arguments, "store:write_result", [f"results/{name}.zip"], {}, user_code))

    def figure(self, name: str, function: str, /, folder: str = "figures", **arguments: Any) -> Job:
        outputs, options = figure_files(name, folder), {"style": self.style}
        return self.add(Job(f"{folder}/{name}", function, arguments, "figure_files:write_figure", outputs, options))

    def table(self, name: str, function: str, /, folder: str = "figures", **arguments: Any) -> Job:
        outputs = table_files(name, folder)
        return self.add(Job(f"{folder}/tables/{name}", function, arguments, "text_files:write_table", outputs, {}))

    def text(self, path: str, function: str, /, **arguments: Any) -> Job:
        writer = "text_files:write_frame" if path.endswith(".csv") else "text_files:write_text"
        return self.add(Job(path, function, arguments, writer, [path], {}))

    def add(self, job: Job) -> Job:
        return self.jobs.setdefault(job.name, job)

    def __getitem__(self, name: str) -> Job:
        if name not in self.jobs:
            raise InputError(f"this config has no job {name!r}{nearest(name, self.jobs)}")
        return self.jobs[name]


def outputs_of(*jobs: Any) -> list[str]:
    return [output for job in _jobs_in(jobs) for output in job.outputs]


def lock_folder() -> None:
    """Refuse to share results/ with another build. The system drops the lock however this process ends."""
    os.makedirs(".snakemake", exist_ok=True)
    try:
        fcntl.flock(os.open(".snakemake/optscape.lock", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"another build is running in {Path.cwd()}") from None


def _jobs_in(value: Any) -> Iterator[Job]:
    if isinstance(value, Job):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _jobs_in(item)


def _paths_of(value: Any) -> Any:
    if isinstance(value, Job):
        return value.outputs[0] if len(value.outputs) == 1 else {Path(path).suffix[1:]: path for path in value.outputs}
    return {k: _paths_of(v) for k, v in value.items()} if isinstance(value, dict) else [_paths_of(v) for v in value]
