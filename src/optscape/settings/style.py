"""How figures look. No experiment depends on it."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from optscape.settings.base import ANY_CASE, Count, Positive, Section


def _one_message(value: Any, check: ValidatorFunctionWrapHandler) -> Any:
    try:
        return check(value)
    except ValidationError:
        raise ValueError("should be full, column, or a number of inches from 3 to 30") from None


Colour = Annotated[str, StringConstraints(pattern=r"^#[0-9A-Fa-f]{6}$")]
Venue = Literal["none", "icml", "neurips", "iclr", "aistats", "jmlr"]
Width = Literal["full", "column"] | Annotated[Positive, Field(ge=3, le=30)]


class Style(Section):
    venue: Annotated[Venue | None, ANY_CASE] = "none"
    width: Annotated[Width, ANY_CASE, WrapValidator(_one_message)] = "full"
    font: Annotated[Literal["serif", "sans"], ANY_CASE] = "serif"
    font_size: Annotated[Positive, Field(le=24)] | None = None
    dpi: Annotated[Count, Field(ge=20, le=1200)] = 200
    palette: Annotated[list[Colour], Field(min_length=6)] = [
        "#0072B2",
        "#D55E00",
        "#009E73",
        "#CC79A7",
        "#E69F00",
        "#56B4E9",
    ]
