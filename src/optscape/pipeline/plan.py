"""The jobs of a build, and the key files through which Snakemake learns which of them are stale."""

import hashlib
import json
import os
import time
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

    An argument that holds jobs is an input: the function gets their results. In a list of jobs, each batch is
    replaced by its members.
    """

    name: str
    function: str
    arguments: dict[str, Any]
    writer: str
    outputs: list[str]
    options: dict[str, Any]
    user_code: bool = False
    device: str = "cpu"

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
                "device": self.device,
            }
        )
        return key

    @cached_property
    def fresh(self) -> bool:
        return all(job.fresh for job in self.upstream) and is_current(Path(self.key["receipt"]), self.key)

    def prepare(self) -> None:
        """Write the key file, and date it so that Snakemake, which compares dates, comes to our verdict."""
        path, text = Path(self.key_file), json.dumps(self.key, indent=1)
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (path.exists() and path.read_text() == text):
            path.write_text(text)
        if self.fresh:
            os.utime(path, (1, 1))
            _ = self.settled_date
        else:
            dates = [os.path.getmtime(output) + 0.01 for output in self.outputs if os.path.exists(output)]
            os.utime(path, (max([time.time(), *dates]),) * 2)

    @cached_property
    def settled_date(self) -> int:
        """The date of a fresh job's outputs, once none is older than an input, as a copy or a touch can leave it."""
        earliest = max((job.settled_date for job in self.upstream), default=0)
        for output in self.outputs:
            if os.stat(output).st_mtime_ns < earliest:
                os.utime(output, ns=(earliest, earliest))
        return max(os.stat(output).st_mtime_ns for output in self.outputs)

    @property
    def key_file(self) -> str:
        return f"results/keys/{self.name}.json"


class Plan:
    """The rules declare their jobs here."""

    def __init__(self, style: Style) -> None:
        self.style = style
        self.jobs: dict[str, Job] = {}

    def result(
        self, name: str, function: str, /, user_code: bool = False, device: str = "cpu", **arguments: Any
    ) -> Job:
        outputs = [f"results/{name}.zip"]
        return self.add(Job(name, function, arguments, "store:write_result", outputs, {}, user_code, device))

    def figure(self, name: str, function: str, /, folder: str = "figures", title: str = "", **arguments: Any) -> Job:
        outputs, options = figure_files(name, folder), {"style": self.style, "title": title}
        return self.add(Job(f"{folder}/{name}", function, arguments, "figure_files:write_figure", outputs, options))

    def table(self, name: str, function: str, /, folder: str = "figures", title: str = "", **arguments: Any) -> Job:
        outputs, options = table_files(name, folder), {"title": title}
        return self.add(Job(f"{folder}/tables/{name}", function, arguments, "text_files:write_table", outputs, options))

    def text(self, path: str, function: str, /, **arguments: Any) -> Job:
        return self.add(Job(path, function, arguments, "text_files:write_file", [path], {}))

    def shared(self, prefix: str, function: str, /, device: str = "cpu", **arguments: Any) -> Job:
        """The job that already computes this, or else a new one that is named after what it computes."""
        for job in self.jobs.values():
            if (job.function, job.arguments) == (function, arguments):
                return job
        key = Job(prefix, function, arguments, "", [], {}).key
        suffix = hashlib.sha256(json.dumps([key["arguments"], key["inputs"]]).encode()).hexdigest()[:10]
        return self.result(f"{prefix}-{suffix}", function, device=device, **arguments)

    def add(self, job: Job) -> Job:
        return self.jobs.setdefault(job.name, job)

    def prepare(self) -> None:
        """Write all keys at once: Snakemake lists each folder only once, and would miss a key written later."""
        self._claim_folders()
        for job in self.jobs.values():
            job.prepare()

    def _claim_folders(self) -> None:
        """Snakemake deletes a job's outputs before it runs, so none may be a file that was there before us."""
        markers = set()
        for job in self.jobs.values():
            if job.name.startswith("figures/"):
                study = job.name.startswith("figures/studies/")
                markers.add(marker := Path(*job.name.split("/")[: 3 if study else 1], ".optscape"))
                if not (marker.exists() or os.path.exists(job.key["receipt"])):
                    # The papers' PNGs are tracked, so a fresh clone has them.
                    taken = [file for file in job.outputs if os.path.exists(file) and (study or file[-4:] != ".png")]
                    if taken:
                        raise InputError(f"{taken[0]} exists, and optscape did not write it; move it out of the way")
        for marker in markers:
            if not marker.exists():
                marker.parent.mkdir(parents=True, exist_ok=True)
                marker.write_text("optscape writes its outputs to this folder.\n")

    def __getitem__(self, name: str) -> Job:
        if name not in self.jobs:
            raise InputError(f"this config has no job {name!r}{nearest(name, self.jobs)}")
        return self.jobs[name]


def outputs_of(*jobs: Any) -> list[str]:
    return [output for job in _jobs_in(jobs) for output in job.outputs]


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
