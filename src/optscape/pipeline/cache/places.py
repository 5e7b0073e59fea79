"""Whose a file is, and the name under which a receipt knows it wherever the project lies."""

import os
import site
import sys
from functools import cache

from optscape.runtime.cache_folder import cache_root

PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__)))) + "/"
OURS = "optscape:"
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"
LIBRARIES = (STANDARD_LIBRARY, *(f"{folder}/" for folder in (*site.getsitepackages(), site.getusersitepackages())))
"""Their versions stand for their files."""
_SYSTEM = (
    "proc sys dev etc run lib lib64 usr/lib usr/lib64 var/cache usr/share/fonts usr/share/locale usr/share/zoneinfo"
)
_FOR_DATA = ("/dev/shm/", "/run/media/", "/run/user/")


def is_library(file: str) -> bool:
    """Whether code is Python's, an installed library's or ours, and so not the user's."""
    return file.startswith((*LIBRARIES, PACKAGE, "<"))


def is_ignored(path: str) -> bool:
    """Python's, the libraries' and the system's own files, and the traces of the build itself."""
    path = f"{os.path.normpath(path)}/"
    if "/__pycache__/" in path or "/.snakemake/" in path:
        return True
    return not path.startswith((PACKAGE, *_FOR_DATA)) and path.startswith(_foreign_folders())


def is_on_the_way(path: str) -> bool:
    """Resolving a path looks at each folder on the way to the project or to the software."""
    folder = os.path.join(os.path.normpath(path), "")
    return any(home.startswith(folder) for home in (f"{os.getcwd()}/", PACKAGE, *_foreign_folders()))


@cache
def _foreign_folders() -> tuple[str, ...]:
    """A folder that holds the project is the user's, whatever else it serves for."""
    home = os.path.expanduser("~")
    folders = [
        *(f"/{name}" for name in _SYSTEM.split()),
        *(f"{prefix}/{name}" for prefix in (sys.prefix, sys.base_prefix) for name in ("lib", "bin", "pyvenv.cfg")),
        *LIBRARIES,
        str(cache_root()),
        *filter(None, map(os.environ.get, ("JAX_COMPILATION_CACHE_DIR", "MPLCONFIGDIR", "NUMBA_CACHE_DIR"))),
        os.path.join(os.environ.get("XDG_CACHE_HOME") or f"{home}/.cache", "matplotlib"),
        os.path.join(os.environ.get("XDG_CONFIG_HOME") or f"{home}/.config", "matplotlib"),
    ]
    foreign = (f"{os.path.abspath(folder)}/" for folder in folders)
    return tuple(folder for folder in foreign if not f"{os.getcwd()}/".startswith(folder))


def name_of(path: str, project: str) -> str:
    """From an absolute path. What follows a `..` stays as it is, since a link may come before it."""
    head, parent, tail = path.partition("/../")
    if not parent and (head := os.path.normpath(head)).startswith(PACKAGE):
        return OURS + head.removeprefix(PACKAGE)
    return (os.path.relpath(head or "/", project) + parent + tail).removeprefix("./")


def locate(name: str) -> str:
    return PACKAGE + name.removeprefix(OURS) if name.startswith(OURS) else name
