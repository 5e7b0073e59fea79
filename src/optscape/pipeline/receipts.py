"""What a finished job depended on, and whether all of that is still the same.

A job records the files that it really opened or imported and the libraries that it loaded, much as a compiler writes
a dependency file. So lazy imports, and data that a user's function loads for itself, are covered too.
"""

import ast
import hashlib
import json
import os
import platform
import site
import sys
import time
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from optscape.runtime.cache_folder import cache_root

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__))) + "/"
FOREIGN = tuple(
    f"{folder}/"
    for folder in (
        os.path.dirname(os.__file__),
        *site.getsitepackages(),
        site.getusersitepackages(),
        os.environ.get("JAX_COMPILATION_CACHE_DIR") or cache_root(),
        "/proc",
        "/sys",
        "/dev",
    )
)
OURS = "optscape:"
_NUMERICAL = ("jax", "jaxlib", "numpy", "scipy", "numba", "llvmlite", "pandas", "pyarrow", "optax", "PEPit", "cvxpy")
LIBRARIES = {name: name for name in (*_NUMERICAL, "matplotlib", "contourpy", "kiwisolver", "jinja2")}
LIBRARIES |= {"sklearn": "scikit-learn", "PIL": "pillow", "fontTools": "fonttools"}
"""The modules that can change a number or a pixel, with their distributions."""


class Recorder:
    """Watches what this process reads, from its creation on."""

    def __init__(self) -> None:
        self._started = time.time()
        self._opened: set[str] = set()
        self._sought: set[str] = set()
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int) and not arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._opened.add(os.path.abspath(os.fsdecode(arguments[0])))
        elif event in ("os.listdir", "os.scandir") and not isinstance(arguments[0], int):
            if "importlib" not in sys._getframe(1).f_code.co_filename:  # Imports list folders too.
                self._opened.add(os.path.abspath(os.fsdecode(arguments[0] or ".")))
        elif event == "import":
            self._sought.add(arguments[0].partition(".")[0])

    def receipt(self, key: str, inputs: Iterable[str], outputs: Iterable[str], user_code: bool) -> dict[str, Any]:
        modules = list(sys.modules.items())
        imported = {
            file for _, module in modules if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        }
        names = {name for path in imported | self._opened if (name := _portable_name(path, user_code))}
        loaded = {name.partition(".")[0] for name, _ in modules}
        if user_code:  # An import that failed would succeed if its file appeared beside the user's.
            folders = {os.path.dirname(name) for name in names if name.endswith(".py") and not name.startswith(OURS)}
            names |= {os.path.join(folder, f"{module}.py") for folder in folders for module in self._sought - loaded}
        files = {name: self._settled_digest(name) for name in sorted({*names, *inputs} - {key, *outputs})}
        libraries = {LIBRARIES[name] for name in loaded & LIBRARIES.keys()}
        if user_code:
            homes = metadata.packages_distributions()
            libraries |= {home for name in loaded - {"optscape"} for home in homes.get(name, ())}
        return {
            "files": files | {name: digest(name) for name in outputs},
            "versions": {name: version(name) for name in sorted({"python", *libraries})},
            "folder": os.getcwd() if user_code else ".",
        }

    def _settled_digest(self, name: str) -> str | None:
        """A file that was saved while the job ran may not be the one that the job read."""
        path = _locate(name)
        changed = path.is_file() and self._started < path.stat().st_ctime <= time.time()
        return "changed during the job" if changed else digest(name)


def is_current(receipt: Path, key: dict[str, Any]) -> bool:
    try:
        record = json.loads(receipt.read_bytes())
    except (FileNotFoundError, ValueError):
        return False
    return (
        record["key"] == key
        and all(version(name) == then for name, then in record["versions"].items())
        and all(_same(name, then, record["folder"]) for name, then in record["files"].items())
    )


def _same(name: str, then: str | None, folder: str) -> bool:
    """In a moved or copied project, a user's code may open the file at its old place or at the new one.

    So neither may hold anything else. Only a file from outside the project may be missing at the new place.
    """
    if folder in (".", os.getcwd()) or name.startswith(OURS):
        return digest(name) == then
    new, old = digest(name), digest(os.path.abspath(os.path.join(folder, name)))
    return (new == then and old in (then, None)) or (name.startswith("../") and new is None and old == then)


@cache
def digest(name: str) -> str | None:
    """A file's hash, or a folder's by its names, or None if it is absent.

    Python is hashed as its syntax tree, so comments, docstrings and layout do not count.
    """
    path = _locate(name)
    try:
        if path.is_dir():
            return hashlib.sha256(repr(sorted(os.listdir(path))).encode()).hexdigest()
        if path.suffix == ".py":
            return hashlib.sha256(_syntax(path.read_bytes()).encode()).hexdigest()
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, SyntaxError, ValueError):
        return None


@cache
def version(library: str) -> str | None:
    try:
        return platform.python_version() if library == "python" else metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def _syntax(source: bytes) -> str:
    tree = ast.parse(source)
    blocks: list[Any] = [tree]
    while blocks:
        block = blocks.pop()
        block.body = [s for s in block.body if not (isinstance(s, ast.Expr) and isinstance(s.value, ast.Constant))]
        blocks += [s for s in block.body if isinstance(s, ast.FunctionDef | ast.ClassDef)]
    return ast.dump(tree, annotate_fields=False)


def _portable_name(file: str, user_code: bool) -> str | None:
    """The name under which a file is tracked, or None for Python's, the libraries' and the system's own files."""
    path = os.path.abspath(file)
    if "__pycache__" in path or (path.startswith(FOREIGN) and not path.startswith(PACKAGE)):
        return None
    if path.startswith(PACKAGE):
        return OURS + path.removeprefix(PACKAGE) if os.path.isfile(path) else None
    if not user_code or f"{path}/".startswith(FOREIGN):
        return None
    return os.path.relpath(path)


def _locate(name: str) -> Path:
    return Path(PACKAGE, name.removeprefix(OURS)) if name.startswith(OURS) else Path(name)
