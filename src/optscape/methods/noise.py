"""Stochastic gradients. Each step of each run sees a random function whose mean is the objective."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from optscape.arrays import Array, Tree
from optscape.errors import require_non_negative
from optscape.objectives.objective import Function


class Noise(Protocol):
    """A hashable source of random functions."""

    def tickets(self, seed: int, runs: int) -> Callable[[int], Array]:
        """A stream that hands out one row of integers for each of the next so many steps."""

    def draw(self, ticket: Array, size: int, runs: int) -> Tree:
        """A step's randomness for points of `size` numbers, with the runs on the last axis."""

    def perturb(self, function: Function, draw: Tree) -> Function:
        """The random function of one run."""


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
        return lambda steps: rng.integers(2**32, size=(steps, 2, 2), dtype=np.uint32)

    def draw(self, ticket: Array, size: int, runs: int) -> Tree:
        return (
            1 + self.multiplicative * _normal(ticket[0], (runs,)) if self.multiplicative else None,
            self.additive / size**0.5 * _normal(ticket[1], (size, runs)) if self.additive else None,
        )

    def perturb(self, function: Function, draw: Tree) -> Function:
        factor, tilt = draw

        def noisy(point: Tree) -> Array:
            value = function(point) if factor is None else factor * function(point)
            return value if tilt is None else value + jnp.sum(tilt * ravel_pytree(point)[0])

        return noisy


def _normal(key: Array, shape: tuple[int, ...]) -> Array:
    # Single-precision draws cost a third as much, and their variance is right to seven digits.
    return jax.random.normal(jax.random.wrap_key_data(key, impl="threefry2x32"), shape, jnp.float32).astype(float)
