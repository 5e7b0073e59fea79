"""A receipt is what a finished job depended on. The job is stale if any of that has changed."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from optscape.pipeline.cache import digests, environment
from optscape.pipeline.cache.places import OURS, locate

FOLDER = Path("results/receipts")


@dataclass(frozen=True)
class Receipt:
    """`key` has the digests of what the rule gave the job. `files` has those of what it read, and of its outputs.

    `unknown` lists what it read that cannot be compared, such as the network.
    """

    key: dict[str, Any] = field(default_factory=dict)
    files: dict[str, str | None] = field(default_factory=dict)
    looked_at: dict[str, str | None] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    variables: dict[str, str | None] = field(default_factory=dict)
    all_variables: bool = False
    versions: dict[str, str | None] = field(default_factory=dict)
    folder: str = "."

    @staticmethod
    def path(name: str) -> Path:
        return FOLDER / f"{name}.json"

    @staticmethod
    def read(path: Path) -> "Receipt":
        """An empty one if it is absent or damaged."""
        try:
            return Receipt(**json.loads(path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return Receipt()

    def write(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # In a shared folder it may be another user's.
        path.write_text(json.dumps(asdict(self), indent=1))

    @property
    def outputs(self) -> list[str]:
        return list(self.key.get("outputs", ()))

    @cached_property
    def _declared(self) -> set[str]:
        return {*self.key.get("inputs", ()), *self.outputs}

    def vouches_for(self, output: str) -> bool:
        """Whether a file is as the job left it."""
        return output in self.outputs and self.files.get(output) == digests.of_file(output)

    def change(self, key: dict[str, Any]) -> str | None:
        """Why the job would now give something else, or None."""
        return next(self._changes(key), None)

    def _changes(self, key: dict[str, Any]) -> Iterator[str]:
        yield from (f"the rule's {part} changed" for part in key | self.key if key.get(part) != self.key.get(part))
        yield from (f"it reads {source}" for source in self.unknown)
        yield from (
            f"{name} has another version" for name, then in self.versions.items() if digests.of_library(name) != then
        )
        names = self.variables.keys() | (environment.lasting_names() if self.all_variables else set())
        yield from (f"${name} changed" for name in names if _variable(name) != self.variables.get(name))
        changed = filter(self.has_changed, (*self.files, *self.looked_at))
        yield from (f"{name.replace(OURS, 'optscape/')} changed" for name in changed)

    def undeclared(self) -> set[str]:
        """The user's files that the job read or looked for, though its rule does not name them."""
        return {name for name in (*self.files, *self.looked_at) if not name.startswith(OURS)} - self._declared

    def has_changed(self, name: str) -> bool:
        if name in self.files:
            return not self._same(name, self.files[name], digests.of_file)
        return not self._same(name, self.looked_at[name], digests.of_presence)

    def _same(self, name: str, then: str | None, digest: Callable[[str], str | None]) -> bool:
        """In a moved or copied project, a user's code may open the file at its old place or at the new one.

        So neither may hold anything else. Only a file from outside the project may be missing at the new place.
        """
        if name.startswith(OURS) or self.folder in (".", os.getcwd()) or name in self._declared:
            return digest(locate(name)) == then
        new, old = digest(name), digest(_from_folder(self.folder, name))
        return (new == then and old in (then, None)) or (name.startswith("../") and new is None and old == then)


def was_made(file: str) -> bool:
    """Whether an earlier job wrote this file, and it is still as the job left it."""
    return file in _all_outputs() and _all_outputs()[file] == digests.of_file(file)


@cache
def _all_outputs() -> dict[str, str | None]:
    receipts = (Receipt.read(path) for path in FOLDER.rglob("*.json"))
    return {output: each.files.get(output) for each in receipts if "inputs" in each.key for output in each.outputs}


def _from_folder(folder: str, name: str) -> str:
    """The folder itself may be gone, so the steps up from it are taken by name."""
    while name.startswith("../"):
        folder, name = os.path.dirname(folder), name.removeprefix("../")
    return os.path.join(folder, name)


_variable = cache(environment.hashed)
