"""Step sizes for logistic regression: Figure 1 of the curvature paper."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from optscape.errors import InputError
from optscape.settings.base import ANY_CASE, Count, NonNegative, Positive, Section, Several

RegulariserName = Literal["none", "norm", "g", "l2"]
Counter = Annotated[Literal["epoch", "iteration"], ANY_CASE]
Start = Annotated[Literal["zero", "random"], ANY_CASE]
Sampling = Annotated[Literal["independent", "shuffled", "file"], ANY_CASE]
Scaling = Annotated[Literal["raw", "unit", "columns"], ANY_CASE]
Curvatures = Annotated[Several[Annotated[NonNegative, Field(le=1)]], Field(max_length=1000)]

MOST_RECORDS = 10**8


class Problem(Section):
    strength: Positive
    row_scaling: Scaling


class Grid(Problem):
    epochs: Count
    seeds: Count
    constant_step: Positive
    step_scale: Positive
    curvatures: Curvatures
    counter: Counter
    start: Start
    sampling: Sampling


class Logistic(Grid):
    regularisers: Several[Annotated[RegulariserName, ANY_CASE]]
    window: Count

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        refuse_excess_records(self.epochs, self.seeds, len(self.curvatures) + 1)
        return self


def refuse_excess_records(epochs: int, seeds: int, schedules: int) -> None:
    if (records := epochs * seeds * schedules) > MOST_RECORDS:
        raise InputError(f"epochs × seeds × schedules is {records:.2g}, past the limit of {MOST_RECORDS:.0e}")
