"""Derivatives of a linear model: JAX differentiates the loss and the regulariser, and the data stay sparse."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Floats
from optscape.objectives.flat import value_and_gradient_at
from optscape.objectives.linear import LOSSES, LinearModel
from optscape.objectives.objective import Function, Objective

DENSE_FEATURES = 2000
"""Up to this many features the Hessian is formed; beyond, it is only applied."""
BLOCK_ROWS = 1024


@partial(jax.jit, static_argnums=0)
def _loss_terms(loss: str, predictions: Array, targets: Array) -> tuple[Array, Array, Array]:
    """The mean loss, and its first and second derivatives by each prediction."""
    mean = jax.value_and_grad(lambda each: jnp.mean(LOSSES[loss](each, targets)))
    (value, slopes), (_, bends) = jax.jvp(mean, (predictions,), (jnp.ones_like(predictions),))
    return value, slopes, bends


_penalty_product = jax.jit(lambda penalty, weights, vector: jax.jvp(jax.grad(penalty), (weights,), (vector,))[1])
_penalty_hessian = jax.jit(lambda penalty, weights: jax.hessian(penalty)(weights))


def with_subgradient(model: LinearModel) -> Function:
    """The regulariser, with the slope 0 wherever JAX gives a user's function NaN, as it does for a norm at 0."""
    if isinstance(model.regulariser, str):
        return model.penalty
    Objective(model.penalty).traced(np.ones(model.features.shape[1]))

    def penalty(weights: Array) -> Array:
        return jnp.sum(model.penalty(weights))

    def slope(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
        gradient = jax.grad(penalty)(*primals)
        return penalty(*primals), jnp.where(jnp.isfinite(gradient), gradient, 0.0) @ tangents[0]

    wrapped = jax.custom_jvp(penalty)
    wrapped.defjvp(slope)
    return wrapped


class Calculus:
    """F, its gradient and its Hessian as NumPy functions."""

    def __init__(self, model: LinearModel) -> None:
        self.model, self._transposed = model, model.features.T
        self._penalty = Objective(with_subgradient(model)).traced(np.ones(model.features.shape[1]))

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """The mean loss alone, and its gradient."""
        value, slopes, _ = _loss_terms(self.model.loss, self.model.features @ weights, self.model.targets)
        return float(value), self._transposed @ np.asarray(slopes)

    def penalty(self, weights: Floats) -> tuple[float, Floats]:
        """The regulariser's term alone, and its gradient."""
        value, gradient = value_and_gradient_at(self._penalty, weights)
        return self.model.strength * float(value), self.model.strength * np.asarray(gradient)

    def value_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        (loss, loss_gradient), (penalty, penalty_gradient) = self.loss(weights), self.penalty(weights)
        return loss + penalty, loss_gradient + penalty_gradient

    def hessian(self, weights: Floats) -> Floats:
        """Blocks of rows are made dense in turn: BLAS is ten times faster than a sparse product."""
        roots, total = (
            np.sqrt(self._row_weights(weights)),
            self.model.strength * np.asarray(_penalty_hessian(self._penalty, weights)),
        )
        for first in range(0, len(roots), BLOCK_ROWS):
            block = self.model.features[first : first + BLOCK_ROWS].toarray() * roots[first : first + BLOCK_ROWS, None]
            total += block.T @ block
        return np.asarray(total)

    def hessian_product(self, weights: Floats) -> Callable[[Floats], Floats]:
        rows, features = self._row_weights(weights), self.model.features
        return lambda vector: self._transposed @ (rows * (features @ vector)) + self._penalty_times(weights, vector)

    def rough_diagonal(self, weights: Floats) -> Floats:
        """A positive stand-in for the Hessian's diagonal, for preconditioning."""
        signs = np.where(np.arange(len(weights)) % 2, 1.0, -1.0)
        diagonal = self._transposed.power(2) @ self._row_weights(weights) + np.abs(self._penalty_times(weights, signs))
        return np.where(diagonal > 0, diagonal, 1.0)

    def _penalty_times(self, weights: Floats, vector: Floats) -> Floats:
        return np.asarray(self.model.strength * np.nan_to_num(_penalty_product(self._penalty, weights, vector)))

    def _row_weights(self, weights: Floats) -> Floats:
        return np.asarray(_loss_terms(self.model.loss, self.model.features @ weights, self.model.targets)[2]).clip(0)


def finite_sum(model: LinearModel) -> Objective:
    """The model for the general runner: ``function(w)`` is F, and ``function(w, row)`` is one row's term."""
    features, loss, penalty = model.features, LOSSES[model.loss], with_subgradient(model)
    lengths = np.diff(features.indptr)
    width = max(int(lengths.max()), 1)
    # The padding lets the last rows be sliced at full width too.
    entries, columns = np.pad(features.data, (0, width)), np.pad(features.indices, (0, width))
    owners = np.pad(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), (0, width), mode="edge")

    def function(arrays: tuple[Array, ...], weights: Array, row: Array = None) -> Array:
        starts, columns, entries, owners, targets = arrays
        if row is None:
            predictions = jax.ops.segment_sum(entries * weights[columns], owners, len(targets), indices_are_sorted=True)
            return jnp.mean(loss(predictions, targets)) + model.strength * penalty(weights)
        near_columns, near_entries = (jax.lax.dynamic_slice(a, (starts[row],), (width,)) for a in (columns, entries))
        own_entries = jnp.where(jnp.arange(width) < starts[row + 1] - starts[row], near_entries, 0.0)
        return loss(own_entries @ weights[near_columns], targets[row]) + model.strength * penalty(weights)

    arrays = (features.indptr, columns, entries, owners, model.targets)
    wrapped: Function = Partial(function, tuple(map(jnp.asarray, arrays)))
    return Objective(wrapped)
