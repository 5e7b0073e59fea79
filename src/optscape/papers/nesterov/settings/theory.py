"""The runs that put the theorems to the test."""

from typing import Annotated

from pydantic import Field

from optscape.settings.base import Count, Fraction, Positive, Runs, Section, Several, Whole

Steps = Annotated[Count, Field(ge=10, le=10**6)]


class HeavyBall(Section):
    horizon: Annotated[Positive, Field(le=40)]


class Acceleration(Section):
    condition_numbers: Annotated[Several[Annotated[Positive, Field(gt=1, le=1e6)]], Field(min_length=2)]
    epsilons: Several[Annotated[Positive, Field(le=0.082)]]
    tolerance: Annotated[Fraction, Field(ge=1e-20)]


class Noisy(Section):
    mu: Fraction
    sigma: Positive
    steps: Steps
    runs: Runs
    seed: Whole


class Additive(Noisy):
    decreasing_steps: Steps


class Multiplicative(Noisy):
    large_sigma: Positive


class WorstCase(Section):
    mu: Fraction
    steps: Several[Annotated[Count, Field(le=30)]]
