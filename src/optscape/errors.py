"""What optscape raises or warns about, and the guards that raise it."""

import math
import numbers
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in a user's function, data or settings. The message names the cause."""


class OptscapeWarning(UserWarning):
    """The base of optscape's warnings."""


class DivergenceWarning(OptscapeWarning):
    """A run blew up."""


class PrecisionWarning(OptscapeWarning):
    """Part of a computation has less than double precision."""


@contextmanager
def stopping_on_mistakes() -> Iterator[None]:
    """For a process's entry point: bad input, or a file that cannot be read or written, is one message and status 2."""
    try:
        yield
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def require_positive(**values: float) -> None:
    for name, value in values.items():
        if not _is_number(value) or not 0 < value < math.inf:
            raise InputError(f"{name} must be positive and finite, not {_shown(value)}")


def require_non_negative(**values: float) -> None:
    for name, value in values.items():
        if not _is_number(value) or not 0 <= value < math.inf:
            raise InputError(f"{name} must be finite and at least 0, not {_shown(value)}")


def _is_number(value: object) -> bool:
    return hasattr(value, "__float__") and getattr(value, "size", 1) == 1


def _shown(value: object) -> str:
    return str(value) if _is_number(value) else repr(value)


def require_count(least: int = 1, /, **values: int) -> None:
    for name, value in values.items():
        if not isinstance(value, numbers.Integral) or value < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")


def require_at_most(what: str, size: float, limit: float, advice: str = "") -> None:
    if size > limit:
        raise InputError(f"{what} is {size:.2g}, past the limit of {limit:.0e}" + f"; {advice}" * bool(advice))


def require_choice(name: str, value: str, choices: Iterable[str]) -> None:
    known = list(choices)
    if value not in known:
        raise InputError(f"{name} must be one of {', '.join(known)}, not {value!r}{nearest(value, known)}")


def nearest(word: str, valid: Iterable[str]) -> str:
    """The end of a message that suggests the valid word closest to a wrong one."""
    matches = get_close_matches(str(word), list(valid), n=1, cutoff=0)
    return f"; the nearest valid one is {matches[0]!r}" if matches else ""


def first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]


def user_line(error: BaseException) -> str:
    """Words that point to the innermost frame that belongs neither to us nor to a library, if there is one."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not _is_library(frame.filename)]
    return f" at {os.path.basename(frames[-1].filename)}, line {frames[-1].lineno}" if frames else ""


def outside_level() -> int:
    """The `stacklevel` at which a warning names the caller's line, however deep in the library it is raised."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return next((level for level, file in enumerate(files, 1) if not _is_library(file)), 2)


def _is_library(file: str) -> bool:
    return file.startswith((os.path.dirname(__file__), os.path.dirname(os.__file__), "<")) or "site-packages" in file
