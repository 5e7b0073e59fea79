"""Step sizes for logistic regression: Figure 1 of the curvature paper."""

from typing import Annotated, Literal

from pydantic import Field

from optscape.settings.base import Count, NonNegative, Positive, Section, Several

RegulariserName = Literal["none", "norm", "g", "l2"]
Counter = Literal["epoch", "iteration"]
Start = Literal["zero", "random"]
Sampling = Literal["independent", "shuffled", "file"]
Scaling = Literal["raw", "unit", "columns"]
Curvatures = Several[Annotated[NonNegative, Field(le=1)]]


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
    regularisers: Several[RegulariserName]
    window: Count
