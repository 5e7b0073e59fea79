"""The teacher and its students: Figure 3 of the Nesterov paper."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from optscape.settings.base import ANY_CASE, Count, NonNegative, Positive, Section, Whole
from optscape.settings.geometry import Epochs, Probe

Initialisation = Annotated[Literal["fan_in", "pytorch"], ANY_CASE]
Precision = Annotated[Literal["float64", "float32"], ANY_CASE]
Layers = Annotated[Count, Field(le=1000)]

MOST_NUMBERS = 10**9
"""In a network's weights, or in its activations."""
MOST_WEIGHTS = 18 * 10**7
"""In a job, which keeps eleven checkpoints of them."""


class Teacher(Section):
    layers: Layers
    width: Count
    samples: Count
    inputs: Count
    seed: Whole


class Training(Section):
    epochs: Annotated[Epochs, Field(ge=1)]
    layers: Layers
    width: Count
    step_size: Positive
    momentum: Annotated[NonNegative, Field(lt=1)]
    initialisation: Initialisation
    loss_factor: Positive
    probe_at_loss: NonNegative = 1e-9


def _auto_or_count(value: Any) -> Any:
    text = str(value).lower()
    if text != "auto" and not (text.isdecimal() and int(text) > 0):
        raise ValueError("should be auto, or a number of students")
    return text if text == "auto" else int(text)


class Students(Training):
    seeds: Annotated[Count, Field(le=10**4)]
    batch: Annotated[Literal["auto"] | int, BeforeValidator(_auto_or_count)]
    teacher: Teacher
    probe: Probe

    @property
    def weights(self) -> int:
        """Roughly, in one student."""
        return self.width * (self.teacher.inputs + (self.layers - 1) * self.width)

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if (size := self.weights * (1 if self.batch == "auto" else min(self.batch, self.seeds))) > MOST_WEIGHTS:
            raise ValueError(
                f"a job would have {size:.2g} weights, past the limit of {MOST_WEIGHTS:.2g}; lower batch or width"
            )
        samples, inputs = self.teacher.samples, self.teacher.inputs
        for network in (self, self.teacher):
            units = inputs + network.layers * network.width
            if (size := units * max(network.width, samples)) > MOST_NUMBERS:
                raise ValueError(
                    f"(inputs + layers × width) × the larger of width and samples is {size:.2g}, "
                    f"past the limit of {MOST_NUMBERS:.0e}"
                )
        return self
