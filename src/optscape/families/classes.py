"""The classes of functions that theorems assume, as families of problems with f* = 0.

In several dimensions a member is Σ φⱼ(⟨uⱼ, x⟩), for profiles φⱼ of the class and vectors with Σ uⱼuⱼᵀ = I. Its Hessian
Σ φⱼ″uⱼuⱼᵀ then keeps the profiles' bounds, and so does its aiming constant, since that inequality is linear in f. With
one more vector than dimensions, no rotation separates the coordinates. The PL inequality is not linear, so there the
vectors are a rotated basis.
"""

from collections.abc import Sequence
from functools import partial
from numbers import Integral

import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array
from optscape.errors import InputError, require_non_negative, require_positive
from optscape.families.family import Family
from optscape.families.profiles import BOX, Floor, Profiles, aiming_floor, convex_floor, pl_floor
from optscape.objectives.objective import Objective

Dimensions = int | Sequence[int]
Range = tuple[float, float]
DIMENSIONS, DISTANCES = (1, 2), (1e-3, 1e3)
MOST_DIMENSIONS = 8
FLATTEST = 1e-9
"""A convex member's least curvature, as a share of L. It keeps the minimiser unique, and so the distance exact."""


def smooth_convex(
    smoothness: float, *, dimensions: Dimensions = DIMENSIONS, distances: Range = DISTANCES
) -> list[Family]:
    """Convex functions whose gradient has the Lipschitz constant L = `smoothness`.

    Args:
        smoothness: L.
        dimensions: One number of variables, or several. Each gives a family.
        distances: The least and the largest distance from the start to the minimisers.

    >>> len(smooth_convex(1.0, dimensions=[1, 2, 3]))
    3
    """
    require_positive(smoothness=smoothness)
    return strongly_convex(FLATTEST * smoothness, smoothness, dimensions=dimensions, distances=distances)


def strongly_convex(
    mu: float, smoothness: float, *, dimensions: Dimensions = DIMENSIONS, distances: Range = DISTANCES
) -> list[Family]:
    """Functions whose curvature lies between μ = `mu` and L = `smoothness`. The rest is as in `smooth_convex`."""
    constants = _constants(mu, smoothness, 0.0)
    return [_ridges(convex_floor, constants, size, size + (size > 1), distances) for size in _sizes(dimensions)]


def pl(
    mu: float, smoothness: float, *, dimensions: Dimensions = DIMENSIONS, distances: Range = DISTANCES
) -> list[Family]:
    """L-smooth functions with ‖∇f‖² ≥ 2μ(f − f*), convex or not. The rest is as in `smooth_convex`."""
    constants, sizes = _constants(mu, smoothness, smoothness), _sizes(dimensions)
    # Strong aiming implies the PL inequality, so its valleys belong here too.
    return [
        *(_ridges(pl_floor, constants, size, size, distances) for size in sizes),
        *_valleys(constants, sizes, distances),
    ]


def aiming(
    mu: float,
    smoothness: float,
    negative_curvature: float,
    *,
    dimensions: Dimensions = DIMENSIONS,
    distances: Range = DISTANCES,
) -> list[Family]:
    """L-smooth functions with ⟨∇f, x − π(x)⟩ ≥ f − f* + (μ/2)‖x − π(x)‖², and no curvature below −`negative_curvature`.

    π(x) is the nearest minimiser. From two dimensions on, a further family has a whole line of minimisers.
    The rest is as in `smooth_convex`.
    """
    require_non_negative(negative_curvature=min(negative_curvature, smoothness))
    constants, sizes = _constants(mu, smoothness, min(negative_curvature, smoothness)), _sizes(dimensions)
    ridges = [_ridges(aiming_floor, constants, size, size + (size > 1), distances) for size in sizes]
    return [*ridges, *_valleys(constants, sizes, distances)]


def _constants(mu: float, smoothness: float, negative_curvature: float) -> Array:
    require_positive(mu=mu, smoothness=smoothness)
    if mu > smoothness:
        raise InputError(f"no function has mu above its smoothness, but they are {mu:g} and {smoothness:g}")
    return np.array([mu, -negative_curvature, smoothness], float)


def _sizes(dimensions: Dimensions) -> list[int]:
    sizes = list(dimensions) if isinstance(dimensions, Sequence) else [dimensions]
    if not sizes or not all(isinstance(size, Integral) and 1 <= size <= MOST_DIMENSIONS for size in sizes):
        raise InputError(f"dimensions must be whole numbers from 1 to {MOST_DIMENSIONS}, not {dimensions!r}")
    return sizes


def _ridges(floor: Floor, constants: Array, size: int, count: int, distances: Range) -> Family:
    if np.shape(distances) != (2,) or not 1e-50 <= distances[0] <= distances[1] <= 1e50:
        raise InputError(f"distances must be a pair from 1e-50 to 1e50, with the least first, not {distances!r}")
    vectors = [(-1.0, 1.0)] * (count * size + size if size > 1 else 0)
    box = [tuple(np.log10(distances)), *BOX * 2 * count, *vectors]
    return Family(Partial(partial(_sum_of_ridges, floor, size, count), constants), box)


def _sum_of_ridges(floor: Floor, size: int, count: int, constants: Array, numbers: Array) -> tuple[Objective, Array]:
    (scale,), shape, vectors = jnp.split(numbers, [1, 1 + len(BOX) * 2 * count])
    distance, profiles = 10**scale, Profiles.of(shape, floor, *constants)
    # In one dimension the two sides are free, so the start may as well be on the right.
    frame, direction = jnp.ones((1, 1)), jnp.ones(1)
    if size > 1:
        frame, direction = jnp.linalg.qr(vectors[size:].reshape(count, size))[0], vectors[:size]

    def function(point: Array) -> Array:
        return distance**2 * profiles((frame * point).sum(axis=1) / distance).sum()

    return Objective(function, 0.0, jnp.zeros_like), distance * direction / jnp.linalg.norm(direction)


def _valleys(constants: Array, sizes: list[int], distances: Range) -> list[Family]:
    """The further numbers are the ripple's height, its wavelength's logarithm, and the start's place along the line."""
    across = [_ridges(aiming_floor, constants, size - 1, size - (size == 2), distances) for size in sizes if size > 1]
    ripple = [(-0.5, 1.5), (-3.0, 1.0), (0.0, 2 * np.pi)]
    return [Family(Partial(partial(_valley, each.member.func), constants), [*ripple, *each.box]) for each in across]  # type: ignore[attr-defined]


def _valley(across: partial[tuple[Objective, Array]], constants: Array, numbers: Array) -> tuple[Objective, Array]:
    """g(y) + a·cos(z)·(1 − cos y₁), with the minimisers y = 0.

    The ripple's Hessian has a norm of at most 2a, and it lowers the aiming constant by at most a. So g keeps that room.
    """
    mu, least, largest = constants
    height = jnp.clip(numbers[0], 0, 1) * jnp.minimum(-least / 2, (largest - mu) / 3)
    section, start = across(constants + jnp.array([1, 2, -2]) * height, numbers[3:])
    length = 10 ** numbers[1] * jnp.linalg.norm(start)

    def function(point: Array) -> Array:
        ripple = 2 * jnp.cos(point[-1] / length) * jnp.sin(point[0] / length / 2) ** 2
        return section.function(point[:-1]) + height * length**2 * ripple

    return Objective(function, 0.0, _onto_last_axis), jnp.append(start, numbers[2] * length)


def _onto_last_axis(point: Array) -> Array:
    return jnp.asarray(point).at[:-1].set(0.0)
