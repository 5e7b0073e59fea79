"""Piecewise quadratics φ of one variable with φ(0) = φ′(0) = 0, whose curvatures keep them inside a class.

Each side of 0 has `PIECES` pieces, and the last has no end. A class is a `Floor`: the least curvature that the next
piece may have. Each class's slack changes in one direction along a piece, so it is enough to keep it at the knots.
"""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp

from optscape.arrays import Array

PIECES = 4
BOX = [(-5.0, 0.5)] * (PIECES - 1) + [(-0.5, 1.5)] * PIECES
"""For one side: the widths' logarithms, then the curvatures. Those are clipped, as worst cases sit at the ends."""


class Knot(NamedTuple):
    place: Array
    value: Array
    slope: Array


Floor = Callable[[Array, Knot, Array], Array]
"""From μ, a piece's first knot and its width. It is never above μ."""


def convex_floor(mu: Array, knot: Knot, width: Array) -> Array:
    return mu


def aiming_floor(mu: Array, knot: Knot, width: Array) -> Array:
    """The slack tφ′ − φ − μt²/2 has the derivative t(φ″ − μ)."""
    slack = knot.place * knot.slope - knot.value - mu * knot.place**2 / 2
    return mu - 2 * _spendable(slack, knot.value) / (width * (2 * knot.place + width))


def pl_floor(mu: Array, knot: Knot, width: Array) -> Array:
    """The slack φ′² − 2μφ has the derivative 2φ′(φ″ − μ). At the floor, the piece uses all of it."""
    slack = _spendable(knot.slope**2 - 2 * mu * knot.value, knot.slope**2)
    middle = knot.slope + mu * width / 2
    # The root of a quadratic equation, in the form that does not cancel.
    return mu - slack / (width * (middle + jnp.sqrt(middle**2 - slack)))


def _spendable(slack: Array, size: Array) -> Array:
    """A narrow piece would magnify the slack's rounding error."""
    return jnp.maximum(slack - 1e-13 * size, 0)


class Profiles(NamedTuple):
    """Each array has the axes: profile, side of 0 (right, then left) and piece."""

    knots: Knot
    curvatures: Array

    @staticmethod
    def of(numbers: Array, floor: Floor, mu: Array, least: Array, largest: Array) -> "Profiles":
        """From numbers in `BOX` for each profile and side. Curvatures lie from `least` ≤ μ to `largest`."""
        logarithms, shares = jnp.split(numbers.reshape(-1, 2, len(BOX)), [PIECES - 1], axis=-1)
        shares = jnp.clip(shares, 0, 1) ** 3  # Where L/μ is large, much happens near the floor.
        knots, curvatures = [Knot(*jnp.zeros((3, *shares.shape[:2])))], []
        for piece in range(PIECES - 1):
            knot, width = knots[-1], 10 ** logarithms[..., piece]
            low = jnp.maximum(floor(mu, knot, width), least)
            curvatures.append(low + shares[..., piece] * (largest - low))
            knots.append(_moved(knot, curvatures[-1], width))
        curvatures.append(mu + shares[..., -1] * (largest - mu))
        return Profiles(Knot(*(jnp.stack(each, -1) for each in zip(*knots, strict=True))), jnp.stack(curvatures, -1))

    def __call__(self, places: Array) -> Array:
        """Each profile's value at its own place."""
        right = places >= 0
        size = jnp.where(right, places, -places)
        *knots, curvatures = (
            jnp.where(right[:, None], each[:, 0], each[:, 1]) for each in (*self.knots, self.curvatures)
        )
        chosen = [each[:, 0] for each in (*knots, curvatures)]
        for piece in range(1, PIECES):
            beyond = size >= knots[0][:, piece]
            chosen = [
                jnp.where(beyond, new[:, piece], old) for new, old in zip((*knots, curvatures), chosen, strict=True)
            ]
        return _moved(Knot(*chosen[:3]), chosen[3], size - chosen[0]).value


def _moved(knot: Knot, curvature: Array, width: Array) -> Knot:
    slope = knot.slope + curvature * width
    return Knot(knot.place + width, knot.value + (knot.slope + slope) * width / 2, slope)
