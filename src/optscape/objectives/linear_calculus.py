"""Derivatives of a linear model: JAX differentiates the loss and the regulariser, and the data stay sparse."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial
from scipy.sparse import diags_array

from optscape.arrays import Array, Floats
from optscape.objectives.linear import LOSSES, LinearModel
from optscape.objectives.objective import Function, Objective

DENSE_FEATURES = 2000
"""Up to this many features the Hessian is formed; beyond, it is only applied."""


class Calculus:
    """F, its gradient and its Hessian as NumPy functions, compiled once for one model."""

    def __init__(self, model: LinearModel) -> None:
        self.model = model
        self._transposed = model.features.T.tocsr()
        loss = LOSSES[model.loss]
        regulariser = Objective(model.penalty).traced(np.ones(model.features.shape[1]))

        def mean_loss(predictions: Array) -> Array:
            return jnp.mean(loss(predictions, model.targets))

        def penalty(weights: Array) -> Array:
            return model.strength * regulariser(weights)

        self._loss, self.penalty = jax.jit(jax.value_and_grad(mean_loss)), jax.jit(jax.value_and_grad(penalty))
        self._loss_curvature = jax.jit(lambda p: jax.jvp(jax.grad(mean_loss), (p,), (jnp.ones_like(p),))[1])
        self._penalty_product = jax.jit(lambda w, v: jax.jvp(jax.grad(penalty), (w,), (v,))[1])
        self._penalty_hessian = jax.jit(jax.hessian(penalty))

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """The mean loss alone, and its gradient."""
        value, slopes = self._loss(self.model.features @ weights)
        return float(value), self._transposed @ np.asarray(slopes)

    def value_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        (loss, loss_gradient), (penalty, penalty_gradient) = self.loss(weights), self.penalty(weights)
        return loss + float(penalty), loss_gradient + np.asarray(penalty_gradient)

    def hessian(self, weights: Floats) -> Floats:
        data_part = self._transposed @ diags_array(self._row_weights(weights)) @ self.model.features
        return np.asarray(data_part.toarray() + np.asarray(self._penalty_hessian(weights)))

    def hessian_product(self, weights: Floats) -> Callable[[Floats], Floats]:
        rows, features = self._row_weights(weights), self.model.features
        return lambda v: self._transposed @ (rows * (features @ v)) + np.asarray(self._penalty_product(weights, v))

    def rough_diagonal(self, weights: Floats) -> Floats:
        """A positive stand-in for the Hessian's diagonal, for preconditioning."""
        signs = np.where(np.arange(len(weights)) % 2, 1.0, -1.0)
        diagonal = self._transposed.power(2) @ self._row_weights(weights) + np.abs(
            self._penalty_product(weights, signs)
        )
        return np.where(diagonal > 0, diagonal, 1.0)

    def _row_weights(self, weights: Floats) -> Floats:
        return np.asarray(self._loss_curvature(self.model.features @ weights))


def finite_sum(model: LinearModel) -> Objective:
    """The model for the general runner: ``function(w)`` is F, and ``function(w, row)`` is one row's term."""
    features, loss, penalty = model.features, LOSSES[model.loss], model.penalty
    lengths = np.diff(features.indptr)
    width = max(int(lengths.max()), 1)
    # The padding lets the last rows be sliced at full width too.
    entries, columns = np.pad(features.data, (0, width)), np.pad(features.indices, (0, width))
    owners = np.pad(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), (0, width), mode="edge")

    def function(arrays: tuple[Array, ...], weights: Array, row: Array = None) -> Array:
        starts, columns, entries, owners, targets = arrays
        if row is None:
            predictions = jax.ops.segment_sum(entries * weights[columns], owners, len(targets), indices_are_sorted=True)
            return jnp.mean(loss(predictions, targets)) + model.strength * jnp.sum(penalty(weights))
        near_columns, near_entries = (jax.lax.dynamic_slice(a, (starts[row],), (width,)) for a in (columns, entries))
        own_entries = jnp.where(jnp.arange(width) < starts[row + 1] - starts[row], near_entries, 0.0)
        return loss(own_entries @ weights[near_columns], targets[row]) + model.strength * jnp.sum(penalty(weights))

    arrays = (features.indptr, columns, entries, owners, model.targets)
    wrapped: Function = Partial(function, tuple(map(jnp.asarray, arrays)))
    return Objective(wrapped)
