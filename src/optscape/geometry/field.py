"""A function's values and derivatives at many points at once, as NumPy arrays with one row per point."""

from collections.abc import Callable

import jax
import numpy as np

from optscape.arrays import Array, Floats
from optscape.objectives.flat import value_and_gradient_at
from optscape.objectives.objective import Function


@jax.jit
def _values_and_gradients(function: Function, points: Array) -> tuple[Array, ...]:
    return tuple(jax.vmap(jax.value_and_grad(function))(points))


@jax.jit
def _products(function: Function, points: Array, vectors: Array) -> tuple[Array, ...]:
    return jax.jvp(jax.vmap(jax.grad(function)), (points,), (vectors,))[1:]


class Field:
    """Points go to JAX in batches of one size, so each derivative is compiled once."""

    def __init__(self, function: Function, size: int) -> None:
        self.function, self.size = function, size
        self.batch = 384 if size <= 16 else 96 if size <= 128 else 48

    def at(self, point: Floats) -> tuple[float, Floats]:
        value, gradient = value_and_gradient_at(self.function, point)
        return float(value), np.asarray(gradient)

    def evaluate(self, points: Floats) -> tuple[Floats, Floats]:
        values, gradients = self._batched(_values_and_gradients, points)
        return values, gradients

    def products(self, points: Floats, vectors: Floats) -> Floats:
        """The Hessian at each point times that row's vector."""
        return self._batched(_products, points, vectors)[0]

    def hessian(self, point: Floats) -> Floats:
        """NaN and infinity count as 0."""
        return np.nan_to_num(self.products(np.tile(point, (self.size, 1)), np.eye(self.size)), posinf=0, neginf=0)

    def eigen(self, point: Floats) -> tuple[Floats, Floats]:
        """The Hessian's eigenvalues, ascending, and its eigenvectors as rows."""
        eigenvalues, vectors = np.linalg.eigh(self.hessian(point))
        return eigenvalues, vectors.T

    def _batched(self, compiled: Callable[..., tuple[Array, ...]], *arrays: Floats) -> list[Floats]:
        count = len(arrays[0])
        pieces = [
            compiled(
                self.function, *(np.resize(a[first : first + self.batch], (self.batch, self.size)) for a in arrays)
            )
            for first in range(0, max(count, 1), self.batch)
        ]
        return [np.concatenate(parts)[:count] for parts in zip(*pieces, strict=True)]


def scaled_inverse(hessian: Floats) -> Floats | None:
    """The inverse of a Hessian that is clearly positive definite once each variable is given its own unit."""
    if not (hessian.diagonal() > 1e-300).all():
        return None
    units = hessian.diagonal() ** -0.5
    eigenvalues, vectors = np.linalg.eigh(hessian * units * units[:, None])
    return (units[:, None] * vectors / eigenvalues) @ (vectors.T * units) if eigenvalues[0] > 1e-10 else None


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(length(vectors), np.finfo(float).tiny)[..., None])


def length(vectors: Floats) -> Floats:
    return np.asarray(np.linalg.norm(vectors, axis=-1))
