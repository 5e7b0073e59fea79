"""Derivatives of a linear model: JAX differentiates the loss and the regulariser, and the data stay sparse."""

from collections.abc import Callable
from functools import cached_property, partial

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial
from scipy.sparse import csr_array

from optscape.arrays import Array, Floats
from optscape.objectives.flat import value_and_gradient_at
from optscape.objectives.linear import LOSSES, LinearModel
from optscape.objectives.objective import Function, Objective
from optscape.objectives.sparse_rows import SparseRows
from optscape.runtime.precision import double_precision

DENSE_FEATURES = 2000
"""Up to this many features the Hessian is formed; beyond, it is only applied."""
BLOCK_ROWS = 1024
BLAS_LEAD = 200
"""How many times faster a dense XᵀX handles a pair of entries than a sparse one."""


@partial(jax.jit, static_argnums=0)
def _loss_terms(loss: str, predictions: Array, targets: Array) -> tuple[Array, Array, Array]:
    """The mean loss, and its first and second derivatives by each prediction."""
    mean = jax.value_and_grad(lambda each: jnp.mean(LOSSES[loss](each, targets)))
    (value, slopes), (_, bends) = jax.jvp(mean, (predictions,), (jnp.ones_like(predictions),))
    return value, slopes, bends


_penalty_product = jax.jit(lambda penalty, weights, vector: jax.jvp(jax.grad(penalty), (weights,), (vector,))[1])
_penalty_hessian = jax.jit(lambda penalty, weights: jax.hessian(penalty)(weights))


def with_subgradient(model: LinearModel) -> Function:
    if isinstance(model.regulariser, str):
        return model.penalty
    return subgradient_penalty(model.penalty, model.features.shape[1])


def subgradient_penalty(regulariser: Function, size: int) -> Function:
    """A user's regulariser of `size` weights, with the slope 0 wherever JAX gives NaN, as it does for a norm at 0."""
    Objective(regulariser).traced(np.ones(size))

    def penalty(weights: Array) -> Array:
        return jnp.sum(regulariser(weights))

    def slope(primals: tuple[Array], tangents: tuple[Array]) -> tuple[Array, Array]:
        gradient = jax.grad(penalty)(*primals)
        return penalty(*primals), jnp.where(jnp.isfinite(gradient), gradient, 0.0) @ tangents[0]

    wrapped = jax.custom_jvp(penalty)
    wrapped.defjvp(slope)
    return wrapped


class Calculus:
    """F, its gradient and its Hessian as NumPy functions. Its callers hold JAX to double precision."""

    def __init__(self, model: LinearModel) -> None:
        self.model = model
        self._transposed = model.features.T
        if isinstance(model.regulariser, str):
            self._penalty: Function = Partial(model.penalty)
        else:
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
        penalty = self.model.strength * np.asarray(_penalty_hessian(self._penalty, weights))
        return np.asarray(penalty + _weighted_gram(self.model.features, self.row_weights(weights)))

    def hessian_product(self, weights: Floats) -> Callable[[Floats], Floats]:
        rows, features = self.row_weights(weights), self.model.features
        return lambda vector: self._transposed @ (rows * (features @ vector)) + self._penalty_times(weights, vector)

    def rough_diagonal(self, weights: Floats, loss_share: float = 1.0) -> Floats:
        """A positive stand-in for the Hessian's diagonal, with the loss's part scaled by `loss_share`."""
        signs = np.where(np.arange(len(weights)) % 2, 1.0, -1.0)
        diagonal = loss_share * (self._squares @ self.row_weights(weights)) + np.abs(
            self._penalty_times(weights, signs)
        )
        return np.where(diagonal > 0, diagonal, 1.0)

    def row_weights(self, weights: Floats) -> Floats:
        """The mean loss's second derivative by each prediction."""
        return np.asarray(_loss_terms(self.model.loss, self.model.features @ weights, self.model.targets)[2]).clip(0)

    @cached_property
    def _squares(self) -> csr_array:
        """Transposed. Unlike SciPy's power, this shares the indices."""
        features = self.model.features
        return csr_array((features.data**2, features.indices, features.indptr), features.shape).T

    def _penalty_times(self, weights: Floats, vector: Floats) -> Floats:
        return np.asarray(self.model.strength * np.nan_to_num(_penalty_product(self._penalty, weights, vector)))


def _weighted_gram(features: csr_array, row_weights: Floats) -> Floats:
    """Xᵀ diag(row_weights) X. Unless X is very sparse, it is faster to make blocks of its rows dense in turn."""
    rows, size = features.shape
    lengths = np.diff(features.indptr)
    entries = features.data * np.repeat(np.sqrt(row_weights), lengths)

    def block(first: int, count: int) -> csr_array:
        """SciPy's own slices are copies, which cost as much as the product."""
        starts = features.indptr[first : first + count + 1]
        own = slice(starts[0], starts[-1])
        return csr_array((entries[own], features.indices[own], starts - starts[0]), (len(starts) - 1, size))

    if BLAS_LEAD * np.sum(lengths.astype(float) ** 2) < rows * size**2:
        whole = block(0, rows)
        return np.asarray((whole.T @ whole).toarray())
    dense_blocks = (block(first, BLOCK_ROWS).toarray() for first in range(0, rows, BLOCK_ROWS))
    return np.asarray(sum(dense.T @ dense for dense in dense_blocks))


@double_precision()
def finite_sum(model: LinearModel) -> Objective:
    """The model for the general runner: ``function(w)`` is F, and ``function(w, rows)`` that of one row or several."""
    loss, penalty = LOSSES[model.loss], with_subgradient(model)

    def function(features: SparseRows, targets: Array, weights: Array, rows: Array = None) -> Array:
        batch, own = (features, targets) if rows is None else (features[rows], targets[rows])
        return jnp.mean(loss(batch @ weights, own)) + model.strength * penalty(weights)

    wrapped: Function = Partial(function, *jax.tree.map(jnp.asarray, (SparseRows.of(model.features), model.targets)))
    return Objective(wrapped)
