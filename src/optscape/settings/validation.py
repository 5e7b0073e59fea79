"""From plain values to a typed section, or to one line for each mistake."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from optscape.errors import InputError, nearest
from optscape.settings.base import Section

Validated = TypeVar("Validated", bound=Section)


def validate(section: type[Validated], values: Mapping[str, Any], source: str = "config") -> Validated:
    """The typed section, or an error with one line for each bad key."""
    try:
        return section.model_validate(values)
    except ValidationError as error:
        raise InputError("\n".join(f"{source}: {_explain(problem)}" for problem in error.errors())) from None


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"])).replace("start.numbers", "start")
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if problem["type"] == "model_type":
        message = "should be a mapping of settings"
    if not isinstance(problem["input"], Mapping):
        message += f", not {problem['input']!r}"
    if problem["type"] == "literal_error":
        message += nearest(problem["input"], problem["ctx"]["expected"].split("'")[1::2])
    return f"{key}: {message}" if key else message
