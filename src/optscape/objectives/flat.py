"""Pytrees as flat vectors, which is how the estimators of geometry see them."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import jax
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Floats, Tree
from optscape.objectives.objective import Function, Objective, as_objective, as_point


@dataclass(frozen=True)
class Layout:
    """The shapes of a pytree. Unlike JAX's ravel_pytree it compiles nothing, and equal layouts share compiled code."""

    structure: Any
    shapes: tuple[tuple[int, ...], ...]

    @staticmethod
    def of(tree: Tree) -> "Layout":
        leaves, structure = jax.tree.flatten(tree)
        return Layout(structure, tuple(np.shape(leaf) for leaf in leaves))

    def unflatten(self, flat: Array) -> Tree:
        # The gradient of one split is one concatenation. Slices would each be padded to full length and added.
        split: Any = np.split if isinstance(flat, np.ndarray) else jax.numpy.split
        pieces = split(flat, list(accumulate(map(math.prod, self.shapes)))[:-1])
        return self.structure.unflatten(piece.reshape(shape) for piece, shape in zip(pieces, self.shapes, strict=True))

    def __call__(self, function: Function, flat: Array) -> Array:
        return function(self.unflatten(flat))


def flatten(tree: Tree) -> Floats:
    return np.concatenate([np.ravel(leaf) for leaf in jax.tree.leaves(tree)])


def flat_function(objective: Objective | Function, point: Tree) -> tuple[Function, Floats, Layout]:
    """The objective's snapshot (see `Objective.traced`) as a function of one vector, the point, and its layout."""
    point = as_point(point)
    layout = Layout.of(point)
    return Partial(layout, as_objective(objective).traced(point)), flatten(point), layout


@jax.jit
def value_and_gradient_at(function: Function, point: Array) -> tuple[Array, Array]:
    value, gradient = jax.value_and_grad(function)(point)
    return value, gradient
