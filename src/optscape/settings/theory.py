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


class Rates(Section):
    curvatures: Several[Annotated[Positive, Field(ge=0.1, le=1)]]
    sigma: Positive
    steps: Annotated[Count, Field(ge=1000, le=10**9, multiple_of=1000)]
    runs: Runs
    batches: Annotated[Count, Field(ge=2, le=1000)]
    seed: Whole
    counterexample_steps: Annotated[Count, Field(ge=1000, le=10**9, multiple_of=1000)]


class Lemmas(Section):
    points: Annotated[Count, Field(ge=200, le=10**5)]
    seed: Whole


class Theory(Section):
    heavy_ball: HeavyBall
    acceleration: Acceleration
    additive: Additive
    multiplicative: Multiplicative
    rates: Rates
    lemmas: Lemmas
