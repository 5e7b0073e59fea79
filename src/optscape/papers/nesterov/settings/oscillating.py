"""The oscillating function: Figures 1 and 4 of the Nesterov paper."""

from typing import Annotated, Literal

from pydantic import Field

from optscape.settings.base import ANY_CASE, Count, Fraction, Positive, Section, Several

RaceMu = Annotated[Literal["aiming", "pl", "pl_sharp"], ANY_CASE]


class Race(Section):
    frequency: Positive
    epsilons: Several[Fraction]
    start: Positive
    steps: Annotated[Count, Field(le=10**6)]
    mu: RaceMu


class Landscapes(Section):
    epsilons: Several[Fraction]
    frequency: Positive
    printed_frequency: Positive


class Oscillating(Landscapes):
    race: Race
