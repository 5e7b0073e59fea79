"""Stochastic gradients. Each step of each run sees a random function whose mean is the objective."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import require_non_negative
from optscape.methods.normal import random_bits, to_normal
from optscape.objectives.objective import Function

Draw = Callable[[Array, int, Array], Tree]
"""From a step's ticket, a point's size and some runs' numbers to their randomness, with the runs on the last axis."""
Perturb = Callable[[Function, Tree], Function]
"""From the objective and one run's draw to that run's random function."""


@runtime_checkable
class Noise(Protocol):
    """A source of random functions."""

    def tickets(self, seed: int, runs: int) -> Callable[[int], Array]:
        """A stream that hands out one row of integers for each of the next so many steps."""

    @property
    def draw(self) -> Draw:
        """A pytree, so that the noise's size is not compiled in."""

    @staticmethod
    def perturb(function: Function, draw: Tree) -> Function: ...


@dataclass(frozen=True)
class GaussianNoise:
    """g = (1 + multiplicative·N₁)∇f + additive·N₂, with N₁ standard normal and N₂ normal with E‖N₂‖² = 1.

    The two numbers are the σ of the Nesterov paper's equation (9). Runs with one seed share their draws.
    """

    additive: float = 0.0
    multiplicative: float = 0.0

    def __post_init__(self) -> None:
        require_non_negative(additive=self.additive, multiplicative=self.multiplicative)

    def tickets(self, seed: int, runs: int) -> Callable[[int], Array]:
        rng = np.random.default_rng(seed)
        return lambda steps: rng.integers(2**64, size=(steps, 2), dtype=np.uint64)

    @property
    def draw(self) -> Draw:
        return Partial(_draw, float(self.additive) or None, float(self.multiplicative) or None)

    @staticmethod
    def perturb(function: Function, draw: Tree) -> Function:
        factor, tilt = draw

        def noisy(point: Tree) -> Array:
            value = function(point) if factor is None else factor * function(point)
            return value if tilt is None else value + jnp.sum(tilt * ravel_pytree(point)[0])

        return noisy


def _draw(additive: Array, multiplicative: Array, ticket: Array, size: int, runs: Array) -> Tree:
    coordinates = runs * size + jnp.arange(size)[:, None]
    return (
        None if multiplicative is None else 1 + multiplicative * _normal(ticket[0], runs),
        None if additive is None else additive / size**0.5 * _normal(ticket[1], coordinates),
    )


def _normal(key: Array, places: Array) -> Array:
    return to_normal(random_bits(key, places)).astype(float)
