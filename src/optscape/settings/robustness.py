"""Grids of readings: values for the settings that the papers omit."""

from itertools import product
from typing import Annotated, Any

from pydantic import Field

from optscape.settings.base import Count, List, Positive, Real, Section, Whole
from optscape.settings.logistic import Counter, Sampling, Scaling, Start
from optscape.settings.oscillating import RaceMu
from optscape.settings.students import Initialisation


class Axes(Section):
    def readings(self, configured: dict[str, Any]) -> list[dict[str, Any]]:
        """The configured reading, then every other combination."""
        names = list(type(self).model_fields)
        own = tuple(configured[name] for name in names)
        combinations = product(*(getattr(self, name) or [configured[name]] for name in names))
        return [dict(zip(names, values, strict=True)) for values in dict.fromkeys([own, *combinations])]


class LogisticAxes(Axes):
    counter: List[Counter] = []
    start: List[Start] = []
    sampling: List[Sampling] = []
    row_scaling: List[Scaling] = []
    horizon: List[Annotated[Positive, Field(le=100)]] = []

    def in_epochs(self, configured: dict[str, Any]) -> list[dict[str, Any]]:
        """The distinct readings, with each horizon as a number of epochs."""
        readings = [
            values | {"horizon": max(round(values["horizon"] * configured["epochs"]), 1)}
            for values in self.readings(configured | {"horizon": 1})
        ]
        return [values for index, values in enumerate(readings) if values not in readings[:index]]


class ManifoldAxes(Axes):
    start: List[tuple[Real, Real]]
    mu: List[Positive]


class RaceAxes(Axes):
    start: List[Positive]
    mu: List[RaceMu]


class StudentAxes(Axes):
    initialisation: List[Initialisation]
    loss_factor: List[Positive]
    teacher_seed: List[Whole]


class ReadingGrid(Section):
    logistic: LogisticAxes
    manifold: ManifoldAxes
    race: RaceAxes
    students: StudentAxes


class Robustness(Section):
    most_students: Count
    grid: ReadingGrid
    full: ReadingGrid
