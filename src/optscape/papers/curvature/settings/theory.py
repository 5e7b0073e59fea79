"""The runs that put the theorems to the test, and the measured curvature."""

from typing import Annotated

from pydantic import Field

from optscape.settings.base import Count, Fraction, Positive, Runs, Section, Several, Whole


class Rates(Section):
    curvatures: Several[Annotated[Positive, Field(ge=0.1, le=1)]]
    sigma: Positive
    steps: Annotated[Count, Field(ge=1000, le=10**9, multiple_of=1000)]
    runs: Runs
    batches: Annotated[Count, Field(ge=2, le=1000)]
    seed: Whole
    counterexample_steps: Annotated[Count, Field(ge=1000, le=10**9, multiple_of=1000)]


class Profile(Section):
    smallest_gap: Annotated[Fraction, Field(ge=1e-10, le=1e-2)]
    points_per_decade: Annotated[Count, Field(le=100)]
