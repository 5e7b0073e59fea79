"""The whole config, validated once."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from optscape.errors import InputError, nearest
from optscape.settings.base import Device, Section
from optscape.settings.geometry import Geometry, WorstCase
from optscape.settings.logistic import Logistic
from optscape.settings.manifold import Manifold
from optscape.settings.oscillating import Oscillating
from optscape.settings.robustness import Robustness
from optscape.settings.students import Students
from optscape.settings.studies import Studies
from optscape.settings.style import Style
from optscape.settings.theory import Theory

Validated = TypeVar("Validated", bound=Section)


class Config(Section):
    device: Device
    oscillating: Oscillating
    manifold: Manifold
    students: Students
    logistic: Logistic
    theory: Theory
    geometry: Geometry
    worst_case: WorstCase
    robustness: Robustness
    studies: Studies
    style: Style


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
