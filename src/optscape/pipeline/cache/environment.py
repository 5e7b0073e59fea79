"""The environment variables that a job reads. A receipt holds their hashes, never their values."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from types import FrameType
from typing import Any

from optscape.pipeline.cache.digests import of_text
from optscape.pipeline.cache.places import STANDARD_LIBRARY, is_library

_SET_FOR_JOBS = re.compile(
    r"\w+_NUM_THREADS|VECLIB_MAXIMUM_THREADS|ARROW_IO_THREADS|(PJRT_)?NPROC|TMP|TEMP|TMPDIR|TEMPDIR|MPLBACKEND|_|SHLVL"
    r"|(OLD)?PWD|JAX_(PLATFORMS|ENABLE_X64|COMPILATION_CACHE_DIR|PERSISTENT_CACHE_\w+)"
)
_OF_THE_SESSION = re.compile(
    r"HOME|USER(NAME)?|LOGNAME|HOST(NAME)?|SHELL|PATH|LANG(UAGE)?|COLUMNS|LINES|DISPLAY|WINDOWID|STY|CI|PS1|MFLAGS"
    r"|(FORCE_|NO_)?COLOR\w*|LS_COLORS|CUDA_VISIBLE_DEVICES|\w+_SESSION_ID|INVOCATION_ID|JOURNAL_STREAM"
    r"|(TERM|TMUX|SSH_|SSL_|XDG_|LC_|DBUS_|WAYLAND_|GNOME_|VSCODE_|VIRTUAL_ENV|CONDA_|MAKE|PYTHON|PYTEST_|SNAKEMAKE_)\w*"
    r"|(GITHUB|RUNNER|SLURMD?|SRUN)_\w+"
)
"""These differ from one terminal or cluster node to the next. They count only if the user's own code asks for them."""
_NUMERICAL = re.compile(r"(XLA|JAX|NUMBA|NPY|PANDAS)_\w+|SOURCE_DATE_EPOCH")
"""Only these can change what our own code computes."""
READ_OUTSIDE_PYTHON = ("XLA_FLAGS",)


def hashed(name: str, environment: Mapping[str, str] = os.environ) -> str | None:
    return of_text(f"{name}={environment[name]}") if name in environment else None


def lasting_names(environment: Mapping[str, str] = os.environ) -> set[str]:
    return {name for name in environment if not (_SET_FOR_JOBS.fullmatch(name) or _OF_THE_SESSION.fullmatch(name))}


class Variables:
    """Watches `os.environ` from its creation on. `all_read` says that any variable may have been read."""

    def __init__(self, user_code: bool) -> None:
        self._user_code, self._at_start = user_code, dict(os.environ)
        self.read = set(READ_OUTSIDE_PYTHON)
        self.all_read = False
        variables, plain = self, type(os.environ)

        class Watched(plain):  # type: ignore[valid-type,misc]
            def __getitem__(self, name: Any) -> Any:
                variables._note(os.fsdecode(name), sys._getframe(1))
                return super().__getitem__(name)

            def __iter__(self) -> Iterator[Any]:
                variables.all_read |= is_for_the_user(sys._getframe(1))
                return iter(list(super().__iter__()))

        os.environ.__class__ = os.environb.__class__ = Watched

    def _note(self, name: str, frame: FrameType | None) -> None:
        in_passing = False  # As when all are copied.
        while frame and frame.f_code.co_filename.startswith((STANDARD_LIBRARY, "<frozen")):
            if "site-packages" in frame.f_code.co_filename:
                break
            in_passing |= frame.f_code.co_name in ("__iter__", "copy")
            frame = frame.f_back
        by_the_user = frame is not None and not is_library(frame.f_code.co_filename)
        matters = not _OF_THE_SESSION.fullmatch(name) if self._user_code else _NUMERICAL.fullmatch(name)
        if not in_passing and (by_the_user or matters):
            self.read.add(name)

    def record(self) -> dict[str, str | None]:
        names = self.read | (lasting_names(self._at_start) if self.all_read else set())
        return {name: hashed(name, self._at_start) for name in sorted(names) if not _SET_FOR_JOBS.fullmatch(name)}


def is_for_the_user(frame: FrameType | None) -> bool:
    """Whether the user's code has called this, through any libraries, other than by importing one."""
    while frame and is_library(file := frame.f_code.co_filename):
        if "importlib" in file:
            return False
        frame = frame.f_back
    return frame is not None and "/.snakemake/" not in frame.f_code.co_filename
