"""The keys of a data set's study."""

from typing import Annotated, Literal, get_args

from pydantic import AfterValidator

from optscape.settings.base import ANY_CASE, Count, NonNegative, Positive, Section
from optscape.settings.logistic import Counter, Curvatures, RegulariserName, Sampling, Scaling, Start
from optscape.settings.robustness import LogisticAxes
from optscape.studies.data_settings import FileOptions


class Sweeping(Section):
    loss: Annotated[Literal["logistic", "squared"], ANY_CASE] = "logistic"
    strength: NonNegative = 1e-3
    intercept: bool = False
    epochs: Count = 100
    seeds: Count = 10
    constant_step: Positive | None = None
    step_scale: Positive | None = None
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


class SweepOptions(FileOptions, Sweeping):
    """What `sweep` takes by keyword."""


class DatasetStudy(SweepOptions):
    kind: Annotated[Literal["dataset"], ANY_CASE] = "dataset"
    data: str
    regulariser: Annotated[str, AfterValidator(_known_regulariser)] = "l2"
    optimiser: str | None = None
