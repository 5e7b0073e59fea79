"""The landscape of any JAX function, in double precision."""

from collections.abc import Callable
from functools import cached_property
from typing import Self

import jax
import numpy as np

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError
from optscape.objectives.derivatives import hessian_map
from optscape.objectives.flat import Layout, flat_function, flatten, value_and_gradient_at
from optscape.objectives.landscape import Landscape, Names
from optscape.objectives.objective import Function, Objective, as_point
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.precision import double_precision
from optscape.runtime.progress import track

BATCH = 64
"""Points in one compiled call."""

_linearise = tuned_jit(hessian_map)
_apply = tuned_jit(lambda linear, vector: linear(vector))


class FunctionLandscape(Landscape):
    function: Function
    precision = float(np.finfo(float).eps)

    @double_precision()
    def __init__(self, objective: Objective | Function, point: Tree) -> None:
        self.function, self.point, self._layout = flat_function(objective, point)

    @classmethod
    def of_flat(cls, function: Function, point: Floats) -> Self:
        """From the first two results of `flat_function`, which may have been rounded to another precision."""
        landscape = cls.__new__(cls)
        landscape.function, landscape.point, landscape._layout = function, point, Layout.of(point)
        landscape.precision = float(np.finfo(point.dtype).eps)
        return landscape

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: leaf.shape for name, leaf in by_path(self.unflatten(self.point)).items()}

    def unflatten(self, vector: Floats) -> Tree:
        return self._layout.unflatten(vector)

    def flatten(self, direction: Tree) -> Floats:
        if Layout.of(direction := as_point(direction)) != self._layout:
            raise InputError("a direction must be a pytree with the shapes of the point")
        return flatten(direction)

    @double_precision()
    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        value, gradient = value_and_gradient_at(self.function, point)
        return float(value), np.asarray(gradient)

    @double_precision()
    def values(self, basis: Floats, coordinates: Floats) -> Floats:
        return values_on(self.function, self.point, basis, coordinates.astype(self.point.dtype))

    def hessian(self, names: Names) -> Callable[[Floats], Floats]:
        product = hessian_operator(self.function, self.point)
        return lambda rows: np.array([self.block(product(self.embed(row, names)), names) for row in rows])


def by_path(tree: Tree) -> dict[str, Array]:
    """Each leaf under its path, such as ``layers/0/weight``."""
    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator="/") or "weights": leaf for path, leaf in leaves}


@double_precision()
def hessian_operator(function: Function, point: Floats) -> Callable[[Floats], Floats]:
    """v ↦ Hv, for a function from `flat_function`."""
    linear = _linearise(function, point)
    return double_precision()(lambda vector: np.asarray(_apply(linear, vector)))


def values_on(function: Function, centre: Floats, basis: Floats, coordinates: Floats) -> Floats:
    """A flat function at ``centre + row @ basis`` for each row of coordinates."""
    centre, basis = jax.device_put((centre, basis))
    pieces = [coordinates[first : first + BATCH] for first in range(0, len(coordinates), BATCH)]
    values = [
        np.asarray(_values_on(function, centre, basis, np.resize(piece, (BATCH, len(basis))), len(piece)))[: len(piece)]
        for piece in track(pieces, "Slice")
    ]
    return np.concatenate([np.zeros(0), *values])


@tuned_jit
def _values_on(function: Function, centre: Array, basis: Array, coordinates: Array, count: int) -> Array:
    def evaluate(row: Array, values: Array) -> Array:
        return values.at[row].set(function(centre + coordinates[row] @ basis))

    return jax.lax.fori_loop(0, count, evaluate, jax.numpy.zeros(len(coordinates)))
