"""The choices in a grid of SGD runs on a linear model."""

from typing import Annotated, Literal

from pydantic import Field

from optscape.errors import require_at_most
from optscape.settings.base import ANY_CASE, NonNegative, Several

RegulariserName = Literal["none", "norm", "g", "l2"]
Counter = Annotated[Literal["epoch", "iteration"], ANY_CASE]
Start = Annotated[Literal["zero", "random"], ANY_CASE]
Sampling = Annotated[Literal["independent", "shuffled", "file"], ANY_CASE]
Scaling = Annotated[Literal["raw", "unit", "columns"], ANY_CASE]
Curvatures = Annotated[Several[Annotated[NonNegative, Field(le=1)]], Field(max_length=1000)]

MOST_RECORDS = 10**8


def refuse_excess_records(epochs: int, seeds: int, schedules: int) -> None:
    require_at_most("epochs × seeds × schedules", epochs * seeds * schedules, MOST_RECORDS)
