"""Stochastic gradients. Each step of each run sees a batch: a loss that is right on average."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Protocol, runtime_checkable

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import require_non_negative
from optscape.methods.normal import random_bits, to_normal
from optscape.objectives.objective import Function

Draw = Callable[[Array, int, Array], Tree]
"""From a step's input, a point's size and some runs' numbers to their randomness, with the runs on the last axis."""


@runtime_checkable
class Noise(Protocol):
    """A source of random functions."""

    @property
    def arguments(self) -> tuple[Array, ...]:
        """Examples of what `batch` passes to the objective after the point."""

    def draw_inputs(self, seed: int, runs: int) -> Callable[[int], Array]:
        """A stream that hands out one row of integers for each of the next so many steps."""

    @property
    def draw(self) -> Draw:
        """A pytree, so that the noise's size is not compiled in."""

    @staticmethod
    def batch(function: Function, draw: Tree, point: Tree) -> Array:
        """The loss that one run's draw gives."""


@dataclass(frozen=True)
class GaussianNoise:
    """g = (1 + multiplicative·N₁)∇f + additive·N₂, with N₁ standard normal and N₂ normal with E‖N₂‖² = 1.

    The two numbers are the σ of the Nesterov paper's equation (9). Runs with one seed share their draws.
    Only gradients are noisy: an optimiser that reads values gets f itself.
    """

    additive: float = 0.0
    multiplicative: float = 0.0
    arguments: ClassVar[tuple[Array, ...]] = ()

    def __post_init__(self) -> None:
        require_non_negative(additive=self.additive, multiplicative=self.multiplicative)

    def draw_inputs(self, seed: int, runs: int) -> Callable[[int], Array]:
        rng = np.random.default_rng(seed)
        return lambda steps: rng.integers(2**64, size=(steps, 2), dtype=np.uint64)

    @property
    def draw(self) -> Draw:
        return Partial(_draw, float(self.additive) or None, float(self.multiplicative) or None)

    @staticmethod
    def batch(function: Function, draw: Tree, point: Tree) -> Array:
        (factor, tilt), value = draw, function(point)
        noisy = value if factor is None else factor * value
        return _with_slope_of(value, noisy if tilt is None else noisy + jnp.sum(tilt * ravel_pytree(point)[0]))


@jax.custom_jvp
def _with_slope_of(value: Array, other: Array) -> Array:
    return value


_with_slope_of.defjvp(lambda primals, tangents: (_with_slope_of(*primals), tangents[1]))


def _draw(additive: Array, multiplicative: Array, draw_input: Array, size: int, runs: Array) -> Tree:
    coordinates = runs * size + jnp.arange(size)[:, None]
    return (
        None if multiplicative is None else 1 + multiplicative * _normal(draw_input[0], runs),
        None if additive is None else additive / size**0.5 * _normal(draw_input[1], coordinates),
    )


def _normal(key: Array, places: Array) -> Array:
    return to_normal(random_bits(key, places)).astype(float)
