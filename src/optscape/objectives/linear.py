"""Regularised linear models (curvature paper, section 5).

The formulas take NumPy or JAX arrays, so that one copy serves the fast kernel's jobs, which never load JAX,
and automatic differentiation. Weights lie along the first axis.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from optscape.arrays import Array, Floats
from optscape.errors import InputError, require_choice, require_non_negative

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
    near = square < 1
    small, series = xp.where(near, square, 0.0), 0.0
    for order in range(20, 2, -2):
        series = series * small + 2 / math.factorial(order)
    far = 2 * xp.cosh(weights) - 2 - xp.minimum(square, 1e300)  # Never ∞ − ∞.
    return xp.sum(xp.where(near, series * small**2, far), axis=0)


def l2_penalty(weights: Array) -> Array:
    return weights.__array_namespace__().sum(weights**2, axis=0) / 2


LOSSES = {"logistic": logistic_loss, "squared": squared_loss}
REGULARISERS: dict[str, Regulariser] = {"none": no_penalty, "norm": norm_penalty, "g": g_penalty, "l2": l2_penalty}


def checked_examples(features: Any, targets: Any) -> tuple[csr_array, Floats]:
    """A float64 matrix without repeated entries, and one finite target for each of its rows."""
    try:
        matrix, vector = csr_array(features, dtype=float), np.asarray(targets, float)
        matrix.check_format()  # The SGD kernel trusts the indices.
    except (TypeError, ValueError) as error:
        raise InputError(f"features and targets must be arrays of numbers: {error}") from error
    if matrix.ndim != 2 or 0 in matrix.shape or vector.shape != matrix.shape[:1]:
        raise InputError(f"needs a matrix and one target a row, not the shapes {matrix.shape} and {vector.shape}")
    if not matrix.has_canonical_format:
        matrix = matrix.copy()  # It shares its arrays with the caller's.
        matrix.sum_duplicates()
    if not (np.isfinite(matrix.data).all() and np.isfinite(vector).all()):
        raise InputError("the features or targets hold NaN or infinity")
    return matrix, vector


@dataclass(frozen=True, eq=False)
class LinearModel:
    """F(w) = mean loss(xᵢᵀw, yᵢ) + strength × regulariser(w), without an intercept.

    `features` may be dense or sparse, and the model keeps its own copy of them and of the targets. The regulariser is a
    name in `REGULARISERS` or a JAX function of the weights.
    """

    features: csr_array
    targets: Floats
    regulariser: str | Regulariser = "l2"
    strength: float = 1e-3
    loss: str = "logistic"

    def __post_init__(self) -> None:
        require_choice("the loss", self.loss, LOSSES)
        require_non_negative(strength=self.strength)
        if not callable(self.regulariser):
            require_choice("the regulariser", self.regulariser, REGULARISERS)
        features, targets = checked_examples(self.features, self.targets)
        if self.loss == "logistic" and not (np.abs(targets) == 1).all():
            raise InputError("the logistic loss needs the targets −1 and +1; Dataset.of converts two other labels")
        object.__setattr__(self, "features", features.copy() if issparse(self.features) else features)
        object.__setattr__(self, "targets", targets.copy())
        if self.strength == 0:
            object.__setattr__(self, "regulariser", "none")

    @property
    def penalty(self) -> Regulariser:
        return REGULARISERS[self.regulariser] if isinstance(self.regulariser, str) else self.regulariser

    @cached_property
    def squared_row_norms(self) -> Floats:
        return np.asarray(self.features.multiply(self.features).sum(axis=1))

    @property
    def row_smoothness(self) -> float:
        """L, the most that one row's term can curve. Only `l2` adds to it: the other regularisers have no bound."""
        ridge = self.strength if self.regulariser == "l2" else 0.0
        return float(self.squared_row_norms.max()) / (4 if self.loss == "logistic" else 1) + ridge

    def value(self, weights: Array, predictions: Array = None) -> Array:
        """F at a weight vector, or at each column of a matrix. Pass the predictions Xw if they are at hand."""
        weights = np.asarray(weights, float)
        predictions = self.features @ weights if predictions is None else np.asarray(predictions, float)
        losses = LOSSES[self.loss](predictions.T, self.targets)
        return losses.mean(axis=-1) + self.strength * self._penalty_at(weights)

    def _penalty_at(self, weights: Floats) -> Array:
        if isinstance(self.regulariser, str):
            return self.penalty(weights)
        import jax.numpy as jnp  # Only here, since the named regularisers need no JAX.

        from optscape.objectives.snapshots import snapshot
        from optscape.runtime.precision import double_precision

        with double_precision():
            penalty = snapshot(lambda column: jnp.sum(self.penalty(column)), np.zeros(len(weights)))
            return np.apply_along_axis(lambda column: float(penalty(jnp.asarray(column))), 0, weights)
