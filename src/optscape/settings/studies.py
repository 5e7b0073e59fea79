"""A user's own studies, as entries under `studies:` or as the options of a command."""

import unicodedata
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from optscape.errors import nearest
from optscape.settings.base import ANY_CASE, Count, List, NonNegative, Positive, Real, Runs, Section, Whole
from optscape.settings.geometry import Aiming, Surfaces
from optscape.settings.logistic import Counter, Curvatures, RegulariserName, Sampling, Scaling, Start
from optscape.settings.robustness import LogisticAxes
from optscape.settings.students import Epochs, Probe

Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]
"""A name that YAML may have read as a number or a truth value, such as a class label."""


Coordinates = Annotated[List[Real], Tag("numbers")]
Names = Annotated[list[Text], BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value])]


def _start_kind(start: Any) -> str:
    return "file" if isinstance(start, str) and ":" in start else "numbers"


class Trial(Section):
    """The runs that put a prescription to the test. What is left out follows from the function."""

    steps: Annotated[Count, Field(le=10**6)] | None = None
    runs: Runs | None = None
    additive: Positive | None = None
    multiplicative: Positive = 1.0
    seed: Whole = 0


class FunctionStudy(Trial):
    kind: Annotated[Literal["function"], ANY_CASE] = "function"
    function: str
    start: Annotated[Coordinates | Annotated[str, Tag("file")], Discriminator(_start_kind)]
    radius: Positive | None = None
    level: Positive | None = None
    optimiser: str | None = None


class Reading(Section):
    """How a data file is read."""

    label: Text | None = None
    positive: Text | None = None
    header: bool | None = None
    decimal: Literal[".", ","] | None = None
    categorical: Names = []
    ignore: Names = []


class Sweeping(Section):
    loss: Annotated[Literal["logistic", "squared"], ANY_CASE] = "logistic"
    strength: NonNegative = 1e-3
    epochs: Count = 100
    seeds: Count = 10
    constant_step: Positive = 0.01
    step_scale: Positive = 0.1
    curvatures: Curvatures = [0, 0.25, 0.5, 0.75, 1]
    counter: Counter = "epoch"
    start: Start = "zero"
    sampling: Sampling = "independent"
    row_scaling: Scaling = "raw"
    window: Count = 3
    readings: LogisticAxes = LogisticAxes(horizon=[0.1, 0.3, 1])


def _known_regulariser(name: str) -> str:
    name = name if ":" in name else name.lower()
    if ":" not in name and name not in get_args(RegulariserName):
        raise ValueError(f"should be {', '.join(get_args(RegulariserName))}, or your own as FILE.py:NAME")
    return name


class DatasetStudy(Reading, Sweeping):
    kind: Annotated[Literal["dataset"], ANY_CASE] = "dataset"
    data: str
    regulariser: Annotated[str, AfterValidator(_known_regulariser)] = "l2"
    optimiser: str | None = None


class Probing(Section):
    epochs: Epochs = 10_000
    step_size: Positive = 0.005
    momentum: Annotated[NonNegative, Field(lt=1)] = 0.99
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


Study = FunctionStudy | DatasetStudy | NetworkStudy
KINDS: dict[str, type[Study]] = {"function": FunctionStudy, "dataset": DatasetStudy, "network": NetworkStudy}


def _by_kind(entry: Any) -> Study:
    kind = str(entry.get("kind", "")).lower() if isinstance(entry, dict) else ""
    if kind not in KINDS:
        raise ValueError(f"needs a kind, one of {', '.join(KINDS)}" + (nearest(kind, KINDS) if kind else ""))
    return KINDS[kind].model_validate(entry)


def _printable(name: str) -> str:
    if not name.strip() or len(name) > 250 or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError("a study's name should be one line of 1 to 250 characters")
    return name


Studies = Annotated[
    dict[Annotated[Text, AfterValidator(_printable)], Annotated[Study, BeforeValidator(_by_kind)]],
    BeforeValidator(lambda studies: studies or {}),
]
