"""Short stand-ins for files, values and libraries, which are equal only if the things themselves are."""

import ast
import hashlib
import json
import os
import pickle
import platform
import re
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

MEMORY = Path(".snakemake/optscape/digests.json")
SETTLED_SECONDS = 3
"""Some file systems keep dates to two seconds, so a younger file could change again under the same date."""


def of_text(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()


def of_value(value: Any) -> str:
    return of_text(repr(_plain(value)))


def _plain(value: Any) -> Any:
    """A pickle alone would differ with the order of a set, and with which equal strings are one object."""
    if type(value) in (type(None), bool, int, float, str, bytes):
        return value
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    if isinstance(value, set | frozenset):
        return "set", sorted(repr(_plain(item)) for item in value)
    if type(value) is dict:
        return [(_plain(name), _plain(item)) for name, item in value.items()], "dict"
    if hasattr(value, "__pydantic_fields_set__"):
        return type(value).__module__, type(value).__qualname__, _plain(dict(value))
    return "pickle", hashlib.sha256(pickle.dumps(value)).hexdigest()


@cache
def of_file(path: str) -> str | None:
    """A file's hash, or a folder's by its names, or None if it is absent.

    Reading large data in every build would be slow, so the hash is remembered under the file's change time, which no
    program can set.
    """
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return of_text(repr(sorted(set(os.listdir(path)) - {"__pycache__"})))
        if not stat.S_ISREG(status.st_mode):
            return "no plain file"
        stamp = [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, platform.python_version()]
        known = _memory().get(path)
        if known and known[:-1] == stamp:
            return str(known[-1])
        settled, digest = status.st_ctime < time.time() - SETTLED_SECONDS, _of_content(path)
    except OSError:
        return None
    if settled:
        _memory()[path] = [*stamp, digest]
    return digest


def _of_content(path: str) -> str:
    with open(path, "rb") as file:
        if path.endswith(".py"):
            with suppress(SyntaxError, ValueError):
                return of_text(_syntax(file.read()))
            file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


def _syntax(source: bytes) -> str:
    """Comments and layout do not count, and nor do docstrings unless the code may read them."""
    tree = ast.parse(source)
    blocks: list[Any] = [] if re.search(rb"\b(__doc__|getdoc)\b", source) else [tree]
    while blocks:
        block = blocks.pop()
        block.body = [s for s in block.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
        blocks += [s for s in block.body if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    return ast.dump(tree, annotate_fields=False)


@cache
def of_presence(path: str) -> str | None:
    """All that code learns when it looks at a path without opening it."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    link = f" behind the link {of_text(os.readlink(path))}" if os.path.islink(path) else ""
    return ("a folder" if stat.S_ISDIR(status.st_mode) else f"{status.st_size} bytes") + link


@cache
def of_library(library: str) -> str | None:
    """One that was installed from a folder or a repository can change, and keep its version."""
    if library == "python":
        return version(library)
    try:
        installed = metadata.distribution(library)
    except metadata.PackageNotFoundError:
        return None
    if installed.read_text("direct_url.json") is None:
        return installed.version
    return f"{installed.version}, {of_text(installed.read_text('RECORD') or '')}"


def forget() -> None:
    """Look at the files again, since jobs have run."""
    of_file.cache_clear()
    of_presence.cache_clear()


@cache
def version(library: str) -> str | None:
    try:
        return platform.python_version() if library == "python" else metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


@cache
def _memory() -> dict[str, list[Any]]:
    try:
        return dict(json.loads(MEMORY.read_bytes()))
    except (OSError, ValueError):
        return {}


@contextmanager
def sharing() -> Iterator[None]:
    """Use the hashes that other jobs and builds have kept, and keep the new ones for them."""
    _memory.cache_clear()
    before = dict(_memory())
    yield
    if _memory() != before:
        with suppress(OSError):
            MEMORY.parent.mkdir(parents=True, exist_ok=True)
            draft = MEMORY.with_suffix(f".{platform.node()}.{os.getpid()}")
            draft.write_text(json.dumps(_memory()))
            draft.replace(MEMORY)
