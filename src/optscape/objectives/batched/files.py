"""The files of a series of checkpoints."""

import glob
import os
import re
from collections.abc import Iterable
from typing import Any

from optscape.errors import InputError

SUFFIXES = (".safetensors", ".npz", ".pt", ".pth", ".ckpt", ".bin")


def find_checkpoints(pattern: str | os.PathLike[str]) -> list[str]:
    """One file, or the files that fit a pattern or lie in a folder, in natural order."""
    pattern = os.fspath(pattern)
    if os.path.isfile(pattern):
        return [pattern]
    if os.path.isdir(pattern):
        files = [os.path.join(pattern, name) for name in os.listdir(pattern) if name.lower().endswith(SUFFIXES)]
        files = [file for file in files if not os.path.basename(file).startswith(".")]
    else:
        files = glob.glob(pattern, recursive=True)
    if not (files := list(filter(os.path.isfile, files))):
        raise InputError(f"{pattern}: no such file, and no checkpoint fits that pattern or lies in that folder")
    return natural_order(files)


def natural_order(names: Iterable[str]) -> list[str]:
    """
    >>> natural_order(["step10.pt", "step9.pt", "step0100.pt"])
    ['step9.pt', 'step10.pt', 'step0100.pt']
    """

    def key(name: str) -> tuple[list[Any], str]:
        return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"(\d+)", name))], name

    return sorted(names, key=key)
