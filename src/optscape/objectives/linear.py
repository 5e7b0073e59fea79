"""Regularised linear models (curvature paper, section 5).

The formulas take NumPy or JAX arrays, so that one copy serves the fast kernel's jobs, which never load JAX,
and automatic differentiation. Weights lie along the first axis.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from optscape.arrays import Array, Floats
from optscape.errors import require_choice, require_non_negative

Regulariser = Callable[[Array], Array]


def logistic_loss(predictions: Array, targets: Array) -> Array:
    """log(1 + exp(−y·xᵀw)), without overflow."""
    xp = predictions.__array_namespace__()
    wrongness = -targets * predictions
    wrong = wrongness > 0  # One test for both terms, so that derivatives are right at 0.
    return xp.where(wrong, wrongness, 0.0) + xp.log1p(xp.exp(xp.where(wrong, -wrongness, wrongness)))


def squared_loss(predictions: Array, targets: Array) -> Array:
    return (predictions - targets) ** 2 / 2


def no_penalty(weights: Array) -> Array:
    return 0.0 * weights[0]


def norm_penalty(weights: Array) -> Array:
    """‖w‖, with the subgradient 0 at 0."""
    xp = weights.__array_namespace__()
    square = xp.sum(weights**2, axis=0)
    return xp.where(square == 0, 0.0, xp.sqrt(xp.where(square == 0, 1.0, square)))


def g_penalty(weights: Array) -> Array:
    """G(w) = Σ exp(wᵢ) + exp(−wᵢ) − 2 − wᵢ² (Theorem 2). Near 0 the terms cancel, so a series takes over."""
    xp = weights.__array_namespace__()
    square = weights**2
    series = 0.0
    for order in range(20, 2, -2):
        series = series * square + 2 / math.factorial(order)
    return xp.sum(xp.where(square < 1, series * square**2, 2 * xp.cosh(weights) - 2 - square), axis=0)


def l2_penalty(weights: Array) -> Array:
    return weights.__array_namespace__().sum(weights**2, axis=0) / 2


LOSSES = {"logistic": logistic_loss, "squared": squared_loss}
REGULARISERS: dict[str, Regulariser] = {"none": no_penalty, "norm": norm_penalty, "g": g_penalty, "l2": l2_penalty}


@dataclass(frozen=True, eq=False)
class LinearModel:
    """F(w) = mean loss(xᵢᵀw, yᵢ) + strength × regulariser(w), without an intercept.

    The regulariser is a name in `REGULARISERS` or a JAX function of the weight vector.
    """

    features: csr_array
    targets: Floats
    regulariser: str | Regulariser = "l2"
    strength: float = 1e-3
    loss: str = "logistic"

    def __post_init__(self) -> None:
        require_choice("the loss", self.loss, LOSSES)
        require_non_negative(strength=self.strength)
        if isinstance(self.regulariser, str):
            require_choice("the regulariser", self.regulariser, REGULARISERS)
        if self.strength == 0:
            object.__setattr__(self, "regulariser", "none")

    @property
    def penalty(self) -> Regulariser:
        return REGULARISERS[self.regulariser] if isinstance(self.regulariser, str) else self.regulariser

    @cached_property
    def squared_row_norms(self) -> Floats:
        return np.asarray(self.features.multiply(self.features).sum(axis=1))

    def value(self, weights: Array, predictions: Array = None) -> Array:
        """F at a weight vector, or at each column of a matrix. Pass the predictions Xw if they are at hand."""
        predictions = self.features @ weights if predictions is None else predictions
        losses = LOSSES[self.loss](predictions.T, self.targets)
        return losses.mean(axis=-1) + self.strength * self.penalty(weights)
