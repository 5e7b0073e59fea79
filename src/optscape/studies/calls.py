"""The call of a study from Python, as text that its result carries."""

import inspect
import math
import os
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

INPUTS = ("function", "objective", "data", "model", "apply", "weights", "loss_function", "inputs", "targets")
"""The options that say what was studied. So does any that names a user's code."""
MOST_ITEMS, LONGEST = 10, 300
Arguments = ParamSpec("Arguments")
Found = TypeVar("Found")


class _Argument(NamedTuple):
    """`code` is as a call would have it, and `text` as a reader needs it."""

    code: str
    text: str
    is_default: bool
    is_input: bool


def recorded(function: Callable[Arguments, Found]) -> Callable[Arguments, Found]:
    """Let a study's result remember the call, as text, so that `save_study` can name it."""

    @wraps(function)
    def call(*positional: Arguments.args, **named: Arguments.kwargs) -> Found:
        found = function(*positional, **named)
        signature = inspect.signature(function)
        given, arguments = signature.bind(*positional, **named).arguments, {}
        for place, (key, parameter) in enumerate(signature.parameters.items()):
            values = given.get(key, {}) if parameter.kind == parameter.VAR_KEYWORD else {key: given.get(key)}
            for name, value in values.items():
                if (value := value if key in given else parameter.default) is not None:
                    is_input = place == 0 or name in INPUTS
                    arguments[name] = _Argument(_code(value), _text(value), key not in given, is_input)
        vars(found)["_call"] = function.__name__, arguments  # Results are frozen, and no kind needs a field for it.
        return found

    return call


def _code(value: Any) -> str:
    """What cannot be written out briefly is described in angle brackets."""
    if isinstance(value, str | os.PathLike):
        return repr(from_here(os.fspath(value)))
    if (written := _written(value)) and len(written) <= LONGEST:
        return written
    shape = getattr(getattr(value, "features", value), "shape", None)
    return f"<{type(value).__name__}{f' of shape {tuple(shape)}' if isinstance(shape, tuple) else ''}>"


def _written(value: Any) -> str | None:
    if value is None or isinstance(value, bool | int | float):
        return str(value)
    if isinstance(shape := getattr(value, "shape", None), tuple):
        is_short = len(shape) <= 1 and math.prod(shape) <= MOST_ITEMS and hasattr(value, "tolist")
        return repr(value.tolist()) if is_short else None
    if type(value) in (list, tuple, dict) and len(value) <= MOST_ITEMS:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{_code(key)}: {_code(item)}" for key, item in value.items()) + "}"
        items = ", ".join(map(_code, value))
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(name := getattr(value, "__name__", None), str):
        return name if name.isidentifier() else f"<{_text(value)}>" if hasattr(value, "__code__") else None
    if is_dataclass(value) and not hasattr(value, "features"):
        given = (f"{each.name}={_code(getattr(value, each.name, None))}" for each in fields(value) if each.init)
        return f"{type(value).__name__}({', '.join(given)})"
    return None


def _text(value: Any) -> str:
    inner = getattr(value, "function", getattr(value, "func", value))  # That of an Objective, or of a partial.
    if callable(inner) and (code := getattr(inspect.unwrap(inner), "__code__", None)):
        return f"{code.co_name.strip('<>')} in {os.path.basename(code.co_filename)}, line {code.co_firstlineno}"
    return from_here(os.fspath(value)) if isinstance(value, str | os.PathLike) else _code(value)


def from_here(text: str) -> str:
    """A path inside the working folder loses that folder, which may hold a user's name."""
    return os.fsencode(text.removeprefix(os.getcwd() + os.sep)).decode(errors="replace")
