"""Standardising the columns whose size is far from 1, which is what initialisations and step sizes assume."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from optscape.arrays import Array, Floats
from optscape.errors import InputError
from optscape.objectives.networks import MLP, Regression

FACTOR = 3.0
"""A column is unscaled if its root mean square is above this, or its range is below the inverse."""


class Scaling(NamedTuple):
    """The network sees (inputs − input_centre) / input_scale, and fits the targets changed in the same way."""

    input_centre: Floats
    input_scale: Floats
    target_centre: Floats
    target_scale: Floats

    @staticmethod
    def of(regression: Regression) -> "Scaling":
        """Whole-numbered inputs of a user's own network may be indices, so they stay as they are."""
        real = regression.inputs.dtype.kind == "f" or isinstance(regression.apply, MLP)
        inputs = _centre_and_scale(regression.inputs) if real else (np.zeros(()), np.ones(()))
        return Scaling(*inputs, *_centre_and_scale(regression.targets))

    @property
    def changed(self) -> list[str]:
        pairs = {"inputs": self[:2], "targets": self[2:]}
        return [name for name, (centre, scale) in pairs.items() if centre.any() or (scale != 1).any()]

    def applied_to(self, regression: Regression) -> Regression:
        for array, centre in ((regression.inputs, self.input_centre), (regression.targets, self.target_centre)):
            if centre.size > 1 and centre.shape != array.shape[1:]:
                raise InputError(f"the weights were trained on rows of shape {centre.shape}, not {array.shape[1:]}")
        if "inputs" in self.changed:
            regression = replace(regression, inputs=(regression.inputs - self.input_centre) / self.input_scale)
        return replace(regression, targets=(regression.targets - self.target_centre) / self.target_scale)


def _centre_and_scale(array: Array) -> tuple[Floats, Floats]:
    """By column for a table. The entries of images and sequences share one scale."""
    array, axis = np.asarray(array, float), 0 if array.shape[1:] != (1,) and array.ndim == 2 else None
    centre, deviation, extent = array.mean(axis), array.std(axis), np.ptp(array, axis)
    unscaled = (np.hypot(centre, deviation) > FACTOR) | ((extent > 0) & (extent < 1 / FACTOR))
    return np.where(unscaled, centre, 0.0), np.where(unscaled & (extent > 0), deviation, 1.0)
