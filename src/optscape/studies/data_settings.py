"""How a study reads its data file."""

from typing import Literal

from optscape.settings.base import Names, Section, Text


class Reading(Section):
    """How a data file is read."""

    label: Text | None = None
    positive: Text | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    categorical: Names = []
    ignore: Names = []
