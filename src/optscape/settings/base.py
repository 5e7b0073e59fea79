"""What all sections of the config share."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from optscape.errors import nearest

Item = TypeVar("Item")
Part = TypeVar("Part", bound="Section")


def _number(value: Any) -> Any:
    """Config values arrive as text. A comma is a decimal mark, unless it could mark thousands."""
    if isinstance(value, bool):
        raise ValueError("should be a number")
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+", value):
        raise ValueError("has a comma that could mark thousands or decimals; it should have none, or a point")
    try:
        return int(value) if value.isdecimal() else float(value.replace(",", "."))
    except ValueError:
        raise ValueError("should be a number") from None


def _whole(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+", value):
        raise ValueError("has a point that could mark thousands or decimals; it should have none")
    return _number(value)


def _listed(value: Any) -> Any:
    """A lone value stands for a list of one."""
    if isinstance(value, str) and "," in value:
        raise ValueError("should be a list in square brackets")
    return [value] if isinstance(value, str | int | float) else value


def _distinct(items: list[Item]) -> list[Item]:
    if any(item in items[:index] for index, item in enumerate(items)):
        raise ValueError("should not repeat a value")
    return items


ANY_CASE = BeforeValidator(lambda word: word.lower() if isinstance(word, str) else word)
Device = Annotated[Literal["cpu", "gpu"], ANY_CASE]
Real = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Fraction = Annotated[Real, Field(gt=0, lt=1)]
Whole = Annotated[int, BeforeValidator(_whole), Field(ge=0)]
Count = Annotated[Whole, Field(ge=1)]
Runs = Annotated[Count, Field(ge=30, le=10**7)]
"""The checks' intervals rest on the normal approximation."""
List = Annotated[list[Item], BeforeValidator(_listed)]
Several = Annotated[List[Item], Field(min_length=1), AfterValidator(_distinct)]
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]
"""A name that YAML may have read as a number or a truth value, such as a class label."""
Names = Annotated[list[Text], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}{nearest(key, cls.model_fields)}")
        return values

    def part(self, section: type[Part], **changes: Any) -> Part:
        """Only the settings that a job needs, so that the others cannot make it stale."""
        return section(**{name: changes.get(name, getattr(self, name, None)) for name in section.model_fields})
