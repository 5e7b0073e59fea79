"""What all sections of the config share."""

from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from optscape.errors import nearest

Item = TypeVar("Item")
Part = TypeVar("Part", bound="Section")


def _number(value: Any) -> Any:
    """YAML reads 1e-3 as text, and so does Snakemake with every nested --config value."""
    if isinstance(value, bool):
        raise ValueError("should be a number")
    try:
        return float(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("should be a number") from None


def _distinct(items: list[Item]) -> list[Item]:
    if any(item in items[:index] for index, item in enumerate(items)):
        raise ValueError("should not repeat a value")
    return items


Real = Annotated[float, BeforeValidator(_number)]
Positive = Annotated[Real, Field(gt=0)]
NonNegative = Annotated[Real, Field(ge=0)]
Fraction = Annotated[Real, Field(gt=0, lt=1)]
Whole = Annotated[int, BeforeValidator(_number), Field(ge=0)]
Count = Annotated[Whole, Field(ge=1)]
Several = Annotated[list[Item], Field(min_length=1), AfterValidator(_distinct)]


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
