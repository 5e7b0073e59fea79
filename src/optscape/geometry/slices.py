"""The loss on a line or a plane through a point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from optscape.arrays import Floats, Tree
from optscape.errors import InputError
from optscape.objectives.landscape import landscape_of


def loss_slice(objective: Any, point: Tree, directions: Sequence[Tree], offsets: ArrayLike) -> Floats:
    """f(point + Σ tₖ·directionₖ) with each tₖ in `offsets`; the result has one axis for each direction.

    Args:
        objective: As for `Hessian`.
        point: The centre. For a `NetworkLoss`, None stands for its own weights.
        directions: One or two, each with the shapes of the point, such as eigenvectors or a `random_direction`.
        offsets: The values of each t.

    >>> loss_slice(lambda x: x @ x, [1.0, 0.0], [[0.0, 1.0]], [0, 1, 2]).tolist()
    [1.0, 2.0, 5.0]
    """
    landscape = landscape_of(objective, point)
    if len(directions) not in (1, 2):
        raise InputError("directions must be a list of one or two pytrees with the shapes of the point")
    basis, axis = np.array([landscape.flatten(direction) for direction in directions]), np.asarray(offsets, float)
    grid = np.stack(np.meshgrid(*[axis] * len(basis), indexing="ij"), axis=-1)
    return landscape.values(basis, grid.reshape(-1, len(basis))).reshape(grid.shape[:-1])


def random_direction(point: Any, seed: int = 0, filter_axis: int | None = None) -> Tree:
    """A filter-normalised direction: each unit's incoming weights get random values of the same norm; biases get 0.

    Args:
        point: A pytree of weights, or a `NetworkLoss`.
        seed: Of the random values.
        filter_axis: The axis that indexes the units: 0 for `MLP`, Equinox and PyTorch, and −1 for Flax. By default it
            is 0, or that of a `NetworkLoss`'s model.

    >>> np.linalg.norm(random_direction(np.array([[3.0, 4.0], [0.0, 1.0]])), axis=1).round(9).tolist()
    [5.0, 1.0]
    """
    landscape = landscape_of(point) if hasattr(point, "landscape") else landscape_of(lambda _: 0.0, point)
    rng, direction = np.random.default_rng(seed), np.zeros_like(landscape.point)
    axis = landscape.filter_axis if filter_axis is None else filter_axis
    for weights, drawn in zip(
        landscape.arrays(landscape.point).values(), landscape.arrays(direction).values(), strict=True
    ):
        if weights.ndim < 2:
            continue
        if not -weights.ndim <= axis < weights.ndim:
            raise InputError(f"weights of shape {weights.shape} have no axis {axis}")
        noise, others = rng.standard_normal(weights.shape), tuple(np.delete(np.arange(weights.ndim), axis))
        drawn[...] = noise * np.sqrt((weights**2).sum(others, keepdims=True) / (noise**2).sum(others, keepdims=True))
    return landscape.unflatten(direction)
