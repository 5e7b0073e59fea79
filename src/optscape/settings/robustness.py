"""Grids of readings: values for the settings that the papers omit."""

from itertools import product
from typing import Annotated, Any

from pydantic import Field

from optscape.settings.base import Count, Positive, Real, Section, Whole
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
    counter: list[Counter] = []
    start: list[Start] = []
    sampling: list[Sampling] = []
    row_scaling: list[Scaling] = []
    horizon: list[Annotated[Positive, Field(le=100)]] = []


class ManifoldAxes(Axes):
    start: list[tuple[Real, Real]]
    mu: list[Positive]


class RaceAxes(Axes):
    start: list[Positive]
    mu: list[RaceMu]


class StudentAxes(Axes):
    initialisation: list[Initialisation]
    loss_factor: list[Positive]
    teacher_seed: list[Whole]


class ReadingGrid(Section):
    logistic: LogisticAxes
    manifold: ManifoldAxes
    race: RaceAxes
    students: StudentAxes


class Robustness(Section):
    most_students: Count
    grid: ReadingGrid
    full: ReadingGrid
