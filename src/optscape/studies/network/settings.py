"""The keys of a network's study."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from optscape.settings.base import ANY_CASE, Count, Names, NonNegative, Positive, Section, Whole
from optscape.settings.geometry import Aiming, Epochs, Probe, Surfaces
from optscape.studies.data_settings import Reading

STEP_SIZE = 0.005
"""For training, where neither a step size nor an optimiser is given."""


class Probing(Section):
    epochs: Epochs = 10_000
    step_size: Positive | None = None
    momentum: Annotated[NonNegative, Field(lt=1)] = 0.99
    standardise: bool = True
    buffers: Names = []
    filter_axis: Annotated[Literal[0, -1], BeforeValidator(lambda axis: {"0": 0, "-1": -1}.get(str(axis), axis))] = 0
    probe: Probe = Probe()
    aiming: Aiming = Aiming()
    surfaces: Surfaces = Surfaces(points=25)


class NetworkStudy(Reading, Probing):
    kind: Annotated[Literal["network"], ANY_CASE] = "network"
    data: str
    sizes: list[Count] | None = None
    activation: Annotated[str, ANY_CASE] = "tanh"
    seed: Whole = 0
    apply: str | None = None
    parameters: str | None = None
    weights: str | None = None
    optimiser: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _trained_weights_stay_as_they_are(cls, values: Any) -> Any:
        return {"epochs": 0, **values} if isinstance(values, dict) and values.get("weights") else values

    @model_validator(mode="after")
    def _one_network(self) -> Self:
        if (self.sizes is None) == (self.apply is None):
            raise ValueError("give either sizes, for an MLP, or apply, for your own network")
        if self.apply and not (self.parameters or self.weights):
            raise ValueError("apply needs parameters (FILE.py:NAME) or weights (an .npz file)")
        return self
