"""The ellipse of minimisers: Figure 2 of the Nesterov paper."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from optscape.settings.base import Count, List, Positive, Real, Section, Several


class Manifold(Section):
    step_sizes: Several[Positive]
    steps: List[Annotated[Count, Field(le=10**6)]]
    start: tuple[Real, Real]
    mu: Positive

    @model_validator(mode="after")
    def _one_length_per_run(self) -> Self:
        if len(self.steps) != len(self.step_sizes):
            raise ValueError("steps needs one entry for each of step_sizes")
        return self
