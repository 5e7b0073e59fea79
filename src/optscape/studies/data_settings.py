"""How a study reads its data file."""

from typing import Annotated, Literal

from optscape.settings.base import ANY_CASE, Names, Section, Text


class FileOptions(Section):
    """How a data file is read."""

    label: Text | None = None
    positive: Text | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    categorical: Names = []
    ignore: Names = []
    keep: Names = []
    missing: Annotated[Literal["refuse", "drop"], ANY_CASE] = "refuse"
