"""Measurements that go past the papers."""

from typing import Annotated

from pydantic import Field

from optscape.settings.base import Count, Fraction, Positive, Section, Several, Whole


class Aiming(Section):
    distances: Several[Positive] = [1e-4, 1e-3, 1e-2, 0.03, 0.1, 0.3]
    directions: Annotated[Count, Field(le=1000)] = 2
    seed: Whole = 0


class Surfaces(Section):
    probes: Annotated[Count, Field(ge=2, le=1000)] = 8
    lanczos_steps: Annotated[Count, Field(ge=2, le=2000)] = 150
    reach: Positive = 1.0
    points: Annotated[Count, Field(ge=3, le=501)] = 41
    seed: Whole = 0


class Profile(Section):
    smallest_gap: Annotated[Fraction, Field(ge=1e-10, le=1e-2)]
    points_per_decade: Annotated[Count, Field(le=100)]


class Geometry(Section):
    aiming: Aiming
    surfaces: Surfaces
    profile: Profile


class WorstCase(Section):
    mu: Fraction
    steps: Several[Annotated[Count, Field(le=30)]]
