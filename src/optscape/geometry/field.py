"""A function's values and derivatives at many points at once, as NumPy arrays with one row per point."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from operator import call
from typing import NamedTuple

import jax
import numpy as np

from optscape.arrays import Array, Floats
from optscape.objectives.derivatives import hessian_map, hessian_product
from optscape.objectives.flat import value_and_gradient_at
from optscape.objectives.objective import Function
from optscape.runtime.precision import double_precision

EPS = np.finfo(float).eps


@jax.jit
def _values_and_gradients(function: Function, points: Array) -> tuple[Array, ...]:
    return tuple(jax.vmap(jax.value_and_grad(function))(points))


@jax.jit
def _products(function: Function, points: Array, vectors: Array) -> tuple[Array, ...]:
    return (jax.vmap(partial(hessian_product, function))(points, vectors),)


@jax.jit
def _linearised(function: Function, points: Array) -> Function:
    return hessian_map(lambda rows: jax.vmap(function)(rows).sum(), points)


_apply = jax.jit(call)


class Bend(NamedTuple):
    """A Hessian with its eigenvalues, ascending, and its eigenvectors as rows."""

    hessian: Floats
    eigenvalues: Floats
    vectors: Floats


class Field:
    """Points go to JAX in batches of one size, so each derivative is compiled once."""

    def __init__(self, function: Function, size: int) -> None:
        self.function = function
        self.size = size
        self.batch = 384 if size <= 16 else 96 if size <= 128 else 48
        self._last_bend: tuple[bytes, Bend] | None = None
        self._visited: list[Floats] | None = None

    @contextmanager
    def recording(self) -> Iterator[list[Floats]]:
        """Collect the points at which f is evaluated meanwhile."""
        self._visited = []
        try:
            yield self._visited
        finally:
            self._visited = None

    @double_precision()
    def at(self, point: Floats) -> tuple[float, Floats]:
        if self._visited is not None:
            self._visited.append(np.array([point]))
        value, gradient = value_and_gradient_at(self.function, point)
        return float(value), np.asarray(gradient)

    def evaluate(self, points: Floats) -> tuple[Floats, Floats]:
        if self._visited is not None:
            self._visited.append(np.array(points))
        values, gradients = self.batched(_values_and_gradients, points)
        return values, gradients

    def products(self, points: Floats, vectors: Floats) -> Floats:
        """The Hessian at each point times that row's vector."""
        return self.batched(_products, points, vectors)[0]

    @double_precision()
    def multiplier(self, points: Floats) -> Callable[[Floats], Floats]:
        """`products` for one batch of points and many vectors: the work that the points decide is done once."""
        linear = _linearised(self.function, self._filled(points, self.batch))
        return double_precision()(lambda rows: np.asarray(_apply(linear, self._filled(rows, self.batch)))[: len(rows)])

    def hessian(self, point: Floats) -> Floats:
        return np.asarray(self.hessians(point[None])[0])

    def hessians(self, points: Floats) -> Floats:
        columns = self.products(np.repeat(points, self.size, axis=0), np.tile(np.eye(self.size), (len(points), 1)))
        return columns.reshape(len(points), self.size, self.size)

    def bend(self, point: Floats) -> Bend:
        """NaN and infinity count as 0. The last one is kept, since one stage of a search asks what another did."""
        key, bend = self._last_bend or (None, None)
        if bend is None or key != point.tobytes():
            hessian = np.nan_to_num(self.hessian(point), posinf=0, neginf=0)
            # A quadratic has one Hessian, and the last steps of a descent change any Hessian only by rounding.
            if bend is None or (np.abs(hessian - bend.hessian) > 4 * EPS * np.abs(hessian)).any():
                eigenvalues, vectors = np.linalg.eigh(hessian)
                bend = Bend(hessian, eigenvalues, vectors.T)
            self._last_bend = point.tobytes(), bend
        return bend

    @double_precision()
    def batched(self, compiled: Callable[..., tuple[Array, ...]], *arrays: Floats, batch: int = 0) -> list[Floats]:
        """The results of `compiled(function, *batches)` for all rows."""
        count, batch = len(arrays[0]), batch or self.batch
        pieces = [
            compiled(self.function, *(self._filled(array[first : first + batch], batch) for array in arrays))
            for first in range(0, max(count, 1), batch)
        ]
        return [np.concatenate(parts)[:count] for parts in zip(*pieces, strict=True)]

    def _filled(self, rows: Floats, batch: int) -> Floats:
        return rows if len(rows) == batch else np.resize(rows, (batch, self.size))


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
    """Euclidean, along the last axis, also where the squares leave the range of double precision."""
    plain = np.sqrt(np.einsum("...i,...i", vectors, vectors))
    doubtful = (plain < 1e-150) | (plain == np.inf)
    if doubtful.any() and vectors[doubtful].any():
        return np.asarray(np.hypot.reduce(vectors, axis=-1, initial=0))
    return np.asarray(plain)
