"""The teacher and its students: Figure 3 of the Nesterov paper."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from optscape.settings.base import Count, NonNegative, Positive, Section, Whole

Initialisation = Literal["fan_in", "pytorch"]


class Teacher(Section):
    layers: Count
    width: Count
    samples: Count
    inputs: Count
    seed: Whole


class Training(Section):
    epochs: Count
    layers: Count
    width: Count
    step_size: Positive
    momentum: Annotated[NonNegative, Field(lt=1)]
    initialisation: Initialisation
    loss_factor: Positive


class Probe(Section):
    reach: Positive = 1.0
    spacing: Positive = 0.01

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if not 1 <= self.reach / self.spacing <= 10**5:
            raise ValueError("reach must be between 1 and 100,000 times the spacing")
        return self


class Students(Training):
    seeds: Annotated[Count, Field(le=1000)]
    teacher: Teacher
    probe: Probe
