"""The kinds of value in a comparison's settings, from the text that YAML gives."""

import re
import unicodedata
from collections.abc import Mapping
from numbers import Real as Number
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    Field,
    WrapValidator,
)

from optscape.settings.base import ANY_CASE, Count, List, Real, Section, Text

MOST_CANDIDATES = 10**4
WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False, "none": None}


def _name(name: str) -> str:
    if not name.strip() or len(name) > 100 or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError("a name should be one line of 1 to 100 characters")
    return name


def _batch_size(value: Any, check: Any) -> Any:
    try:
        return check(value.lower() if isinstance(value, str) else value)
    except ValueError:
        raise ValueError("should be full, or a whole number of rows from 1 to 100,000") from None


def _code(value: Any) -> Any:
    if not (callable(value) or (isinstance(value, str) and ":" in value)):
        raise ValueError("should name a function as FILE.py:NAME")
    return value


def named_or_own(names: tuple[str, ...]) -> AfterValidator:
    def check(value: Any) -> Any:
        if callable(value) or ":" in str(value):
            return _code(value)
        if (name := str(value).lower().replace("-", "_")) not in names:
            raise ValueError(f"should be {', '.join(names)}, or your own as FILE.py:NAME")
        return name

    return AfterValidator(check)


def typed(value: Any) -> Any:
    """A method's settings have no declared types, and YAML's values arrive as text."""
    if isinstance(value, Mapping):
        return {name: typed(each) for name, each in value.items()}
    if isinstance(value, list | range) or getattr(value, "ndim", None) == 0:
        return value.item() if hasattr(value, "item") else [typed(each) for each in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?[0-9]+", value):
        return int(value)
    try:
        return float(value.lower().replace(".inf", "inf"))
    except ValueError:
        return WORDS.get(value.lower(), value)


def _grid(values: Any) -> Any:
    if isinstance(values, str) and values.lower() == "auto":
        return "auto"
    if not (isinstance(values, list | tuple | range) or getattr(values, "ndim", 0) == 1) or not len(values):
        raise ValueError("should be auto, or a list of values in square brackets")
    values = [typed(value) for value in (values.tolist() if hasattr(values, "tolist") else values)]
    if len(values) > MOST_CANDIDATES or any(value in values[:index] for index, value in enumerate(values)):
        raise ValueError(f"should have at most {MOST_CANDIDATES:,} values, and none twice")
    return sorted(values) if all(isinstance(value, Number) for value in values) else values


def _start(start: Any, check: Any) -> Any:
    """Numbers from a file are checked here. Any other point is checked once the function is loaded."""
    is_plain = isinstance(start, str | Number) or (isinstance(start, list) and any(isinstance(x, str) for x in start))
    return _Point(numbers=start).numbers if is_plain and ":" not in str(start) else check(start)


Name = Annotated[Text, AfterValidator(_name)]
Budget = Annotated[Count, Field(le=10**9)]
BatchSize = Annotated[Literal["full"] | Annotated[Count, Field(le=10**5)], WrapValidator(_batch_size)]
Precision = Annotated[Literal["float64", "float32"], ANY_CASE]
Code = Annotated[Any, AfterValidator(_code)]
Grid = Annotated[Any, AfterValidator(_grid)]
Start = Annotated[Any, WrapValidator(_start)]


class _Point(Section):
    numbers: List[Real]
