"""The loss on a line or a plane through a point."""

from collections.abc import Sequence

import jax
import numpy as np
from numpy.typing import ArrayLike

from optscape.arrays import Floats, Tree
from optscape.errors import InputError
from optscape.objectives.flat import Layout, flat_function, flatten, value_at
from optscape.objectives.objective import Function, Objective, as_point
from optscape.progress import track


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
    values = [float(value_at(function, centre + t @ basis)) for t in track(list(grid.reshape(-1, len(basis))), "Slice")]
    return np.reshape(values, grid.shape[:-1])


def random_direction(point: Tree, seed: int = 0, filter_axis: int = 0) -> Tree:
    """A filter-normalised direction: each unit's incoming weights get random values of the same norm; biases get 0.

    `filter_axis` indexes the units: 0 for `MLP`, Equinox and PyTorch, and −1 for Flax.
    """
    rng = np.random.default_rng(seed)

    def draw(weights: Floats) -> Floats:
        if weights.ndim < 2:
            return np.zeros_like(weights)
        noise, others = rng.standard_normal(weights.shape), tuple(np.delete(np.arange(weights.ndim), filter_axis))
        return np.asarray(
            noise * np.sqrt((weights**2).sum(others, keepdims=True) / (noise**2).sum(others, keepdims=True))
        )

    return jax.tree.map(draw, as_point(point))
