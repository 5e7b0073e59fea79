"""Step sizes for logistic regression: Figure 1."""

from typing import Annotated, Self

from pydantic import model_validator

from optscape.settings.base import ANY_CASE, Count, Positive, Section, Several
from optscape.settings.logistic import (
    Counter,
    Curvatures,
    RegulariserName,
    Sampling,
    Scaling,
    Start,
    refuse_excess_records,
)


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
