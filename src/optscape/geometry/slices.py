"""The loss on a line or a plane through a point."""

from collections.abc import Sequence

import jax
import numpy as np
from numpy.typing import ArrayLike

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError
from optscape.objectives.flat import Layout, flat_function, flatten
from optscape.objectives.objective import Function, Objective, as_point
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.precision import double_precision
from optscape.runtime.progress import track

BATCH = 64
"""Points in one compiled call."""


@double_precision()
def loss_slice(objective: Objective | Function, point: Tree, directions: Sequence[Tree], offsets: ArrayLike) -> Floats:
    """f(point + Σ tₖ·directionₖ) with each tₖ in `offsets`; the result has one axis for each direction.

    >>> loss_slice(lambda x: x @ x, [1.0, 0.0], [[0.0, 1.0]], [0, 1, 2]).tolist()
    [1.0, 2.0, 5.0]
    """
    function, centre, layout = flat_function(objective, point)
    directions = [as_point(direction) for direction in directions]
    if len(directions) not in (1, 2) or any(Layout.of(direction) != layout for direction in directions):
        raise InputError("directions must be a list of one or two pytrees with the shapes of the point")
    basis, axis = np.array([flatten(direction) for direction in directions]), np.asarray(offsets, float)
    grid = np.stack(np.meshgrid(*[axis] * len(basis), indexing="ij"), axis=-1)
    return values_on(function, centre, basis, grid.reshape(-1, len(basis))).reshape(grid.shape[:-1])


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


def random_direction(point: Tree, seed: int = 0, filter_axis: int = 0) -> Tree:
    """A filter-normalised direction: each unit's incoming weights get random values of the same norm; biases get 0.

    `filter_axis` indexes the units: 0 for `MLP`, Equinox and PyTorch, and −1 for Flax.
    """
    rng = np.random.default_rng(seed)

    def draw(weights: Floats) -> Floats:
        if weights.ndim < 2:
            return np.zeros_like(weights)
        if not -weights.ndim <= filter_axis < weights.ndim:
            raise InputError(f"weights of shape {weights.shape} have no axis {filter_axis}")
        noise, others = rng.standard_normal(weights.shape), tuple(np.delete(np.arange(weights.ndim), filter_axis))
        return np.asarray(
            noise * np.sqrt((weights**2).sum(others, keepdims=True) / (noise**2).sum(others, keepdims=True))
        )

    return jax.tree.map(draw, as_point(point))
