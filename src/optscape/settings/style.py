"""How figures look. No experiment depends on it."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from optscape.settings.base import ANY_CASE, Count, Positive, Section

Colour = Annotated[str, StringConstraints(pattern=r"^#[0-9A-Fa-f]{6}$")]


class Style(Section):
    width: Annotated[Positive, Field(ge=3, le=30)] = 6.75
    font: Annotated[Literal["serif", "sans"], ANY_CASE] = "serif"
    font_size: Annotated[Positive, Field(le=24)] = 9
    dpi: Annotated[Count, Field(ge=20, le=1200)] = 200
    palette: Annotated[list[Colour], Field(min_length=6)] = [
        "#0072B2",
        "#D55E00",
        "#009E73",
        "#CC79A7",
        "#E69F00",
        "#56B4E9",
    ]
