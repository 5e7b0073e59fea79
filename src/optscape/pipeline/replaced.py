"""Snakemake deletes a job's outputs before it runs. Those that optscape did not leave as they are get a copy first."""

import filecmp
import os
import shutil
import time
from pathlib import Path

from optscape.errors import InputError

FOLDER, MARKER = "replaced", ".optscape"


class Replaced:
    def __init__(self) -> None:
        self._folder = Path(FOLDER, time.strftime("%Y-%m-%d_%H-%M-%S"))
        self._copies: dict[str, Path] = {}

    def keep(self, file: str) -> None:
        if os.path.isfile(file) and file not in self._copies:
            copy = self._folder / file.replace("../", "").lstrip("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            self._copies[file] = Path(shutil.copy2(file, copy))

    def notice(self) -> str | None:
        """Drop the copies of files that came out the same, and say where the others are."""
        for file, copy in list(self._copies.items()):
            if os.path.isfile(file) and filecmp.cmp(file, copy, shallow=False):
                self._copies.pop(file).unlink()
                if not any(copy.parent.iterdir()):
                    os.removedirs(copy.parent)
        if not self._copies:
            return None
        first, *others = sorted(self._copies)
        files = f"{first} and {len(others)} more were" if others else f"{first} was"
        return f"{files} edited, or not written by this folder's last build. What was there is kept in {self._folder}/."


def claim_folders(outputs: list[str], foreign: list[str]) -> None:
    """A first build stops at a file that is in its way. A clone may have the paper's tracked PNGs."""
    markers = {output: _marker(output) for output in outputs if output.startswith("figures/")}
    for file in foreign:
        if file in markers and not markers[file].exists() and ("/studies/" in file or not file.endswith(".png")):
            raise InputError(f"{file} exists, and optscape did not write it; move it out of the way")
    for marker in set(markers.values()):
        if not marker.exists():
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.write_text("optscape writes its outputs to this folder.\n")


def _marker(output: str) -> Path:
    return Path(*output.split("/")[: 3 if output.startswith("figures/studies/") else 1], MARKER)
