"""Grids of variants: values for the settings that the papers omit."""

from itertools import product
from typing import Annotated, Any

from pydantic import Field

from optscape.settings.base import List, Positive, Section
from optscape.settings.logistic import Counter, Sampling, Scaling, Start


class Axes(Section):
    def variants(self, configured: dict[str, Any]) -> list[dict[str, Any]]:
        """The configured variant, then every other combination."""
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
        """The distinct variants, with each horizon as a number of epochs."""
        variants = [
            values | {"horizon": max(round(values["horizon"] * configured["epochs"]), 1)}
            for values in self.variants(configured | {"horizon": 1})
        ]
        return [values for index, values in enumerate(variants) if values not in variants[:index]]
