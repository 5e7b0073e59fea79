"""The keys of a network's study."""

import glob
import os
from collections.abc import Collection
from contextlib import suppress
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from optscape.data.user_code import is_reference
from optscape.errors import InputError
from optscape.objectives.batched.files import SUFFIXES, find_checkpoints
from optscape.settings.base import ANY_CASE, Count, Names, NonNegative, Positive, Section, Several, Whole
from optscape.settings.geometry import Aiming, Epochs, Probe, Surfaces
from optscape.studies.data_settings import FileOptions
from optscape.studies.network.outputs import kept_checkpoints, omitted_outputs

STEP_SIZE, MOMENTUM = 0.005, 0.99
"""For training, where neither these nor an optimiser are given."""
Part = Annotated[
    Literal["spectrum", "layers", "surfaces", "landscape", "checkpoints", "noise", "path", "geometry"], ANY_CASE
]
PARTS = ("spectrum", "layers", "surfaces", "landscape", "checkpoints", "noise", "path")
TRAINED_PARTS = ("geometry", "spectrum", "surfaces", "landscape")
"""By default, of given weights and of a training of our own."""


class Slices(Surfaces):
    """Each point is a pass over a user's data, so there are fewer than for the students."""

    points: Annotated[Count, Field(ge=3, le=501)] = 25


class Measuring(Section):
    """What is measured, and the optimiser that the measurements are held against."""

    parts: Several[Part] | None = None
    step_size: Positive | None = None
    momentum: Annotated[NonNegative, Field(lt=1)] | None = None
    nesterov: bool | None = None
    batch_size: Count = 32
    layers: Names = []
    filter_axis: (
        Annotated[Literal[0, -1], BeforeValidator(lambda axis: {"0": 0, "-1": -1}.get(str(axis), axis))] | None
    ) = None
    probe: Probe = Probe()
    surfaces: Slices = Slices()


class AtEach(Section):
    """What is measured at every checkpoint. No other part of `Measuring` can make that job stale."""

    curvature: bool
    batch_size: Count | None

    @staticmethod
    def of(settings: Measuring, parts: Collection[str] = ()) -> "AtEach":
        parts = parts or settings.parts or PARTS
        return AtEach(curvature="checkpoints" in parts, batch_size=settings.batch_size if "noise" in parts else None)


class Probing(Measuring):
    """A training of our own, and its measurement."""

    epochs: Epochs = 10_000
    standardise: bool = True
    buffers: Names = []
    aiming: Aiming = Aiming()


def _loss(name: str) -> str:
    return name if is_reference(name) else name.lower().replace("-", "_")


class Loss(FileOptions):
    """The network, its loss and its data."""

    data: str
    sizes: list[Count] | None = None
    activation: Annotated[str, ANY_CASE] = "tanh"
    seed: Whole = 0
    apply: str | None = None
    parameters: str | None = None
    model: str | None = None
    loss: Annotated[str, AfterValidator(_loss)] = "squared"
    weight_decay: NonNegative = 0.0
    buffers: Names = []
    rows_at_once: Count = 256


class NetworkStudy(Loss, Probing):
    kind: Annotated[Literal["network"], ANY_CASE] = "network"
    weights: str | None = None
    optimiser: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _trained_weights_stay_as_they_are(cls, values: Any) -> Any:
        trained = isinstance(values, dict) and (values.get("weights") or values.get("model"))
        return {"epochs": 0, **values} if trained else values

    @model_validator(mode="after")
    def _one_network(self) -> Self:
        if sum(each is not None for each in (self.sizes, self.apply, self.model)) != 1:
            raise ValueError("give either sizes, for an MLP, or apply or model, for your own network")
        if self.apply and not (self.parameters or self.weights):
            raise ValueError("apply needs parameters (FILE.py:NAME) or weights (an .npz file)")
        if not self.is_regression and (self.epochs or self.optimiser or "geometry" in (self.parts or ())):
            raise ValueError(
                "training and the part geometry need sizes or apply, the squared loss without weight decay, a data "
                "file and at most one .npz of weights; probe any other network at its trained weights"
            )
        return self

    @property
    def is_regression(self) -> bool:
        """Whether it is a study for `probe_network`, which can train, and can look for the nearest minimisers."""
        weights = self.weights or ""
        several = os.path.isdir(weights) or (glob.has_magic(weights) and not os.path.isfile(weights))
        foreign = weights.lower().endswith(tuple(set(SUFFIXES) - {".npz"}))
        own_data = is_reference(self.data) and not os.path.isfile(self.data)
        return not (self.model or several or foreign or own_data or self.weight_decay or self.loss != "squared")

    @property
    def checkpoints(self) -> list[str]:
        """The files that `probe` measures. A single one may be missing until another rule has made it."""
        if self.is_regression or not self.weights:
            return []
        several = os.path.isdir(self.weights) or glob.has_magic(self.weights)
        return find_checkpoints(self.weights) if several else [self.weights]

    @property
    def omitted(self) -> list[str]:
        if self.is_regression:
            return omitted_outputs(self.parts or TRAINED_PARTS, trained=True, count=kept_checkpoints(self.epochs))
        count = 0
        with suppress(InputError):  # Whatever measures the checkpoints says so.
            count = len(self.checkpoints)
        return omitted_outputs(self.parts or PARTS, trained=False, count=count)
