"""How a trained network is probed."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from optscape.settings.base import Count, Positive, Section, Several, Whole


class Aiming(Section):
    distances: Several[Positive] = [1e-4, 1e-3, 1e-2, 0.03, 0.1, 0.3]
    directions: Annotated[Count, Field(le=1000)] = 2
    seed: Whole = 0
    steps: Count | None = None


class Surfaces(Section):
    probes: Annotated[Count, Field(ge=2, le=1000)] = 8
    lanczos_steps: Annotated[Count, Field(ge=2, le=2000)] = 150
    reach: Positive = 1.0
    points: Annotated[Count, Field(ge=3, le=501)] = 41
    seed: Whole = 0


class Probe(Section):
    reach: Positive = 1.0
    spacing: Positive = 0.01

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not 1 <= self.reach / self.spacing <= 10**5:
            raise ValueError("reach must be between 1 and 100,000 times the spacing")
        return self


Epochs = Annotated[Whole, Field(le=10**7)]
