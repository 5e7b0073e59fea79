"""The problems on which the Nesterov paper's theorems are run, with their constants in closed form."""

import math
from collections.abc import Sequence
from dataclasses import replace

import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array
from optscape.objectives.examples import ellipse, product_valley, quadratic, rippled_valley, sphere_distance
from optscape.objectives.objective import Objective
from optscape.papers.nesterov.lemmas.oscillating import largest_amplitude
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_problem
from optscape.theory.problem import Problem

RIPPLE = 0.5
"""The largest that Theorem 11 allows at η = 1/L: the negative curvature is then √(μL)."""
RIPPLED = "y²/2 + sin x (1 − cos y)/2"


def quadratic_problem(eigenvalues: Sequence[float]) -> Problem:
    return Problem(quadratic(eigenvalues), max(eigenvalues), min(e for e in eigenvalues if e > 0), min(eigenvalues))


def quadratic_name(eigenvalues: Sequence[float]) -> str:
    return f"the quadratic with the Hessian diag({', '.join(f'{each:.4g}' for each in eigenvalues)})"


def rippled_problem() -> Problem:
    return Problem(rippled_valley(RIPPLE), 1 + 2 * RIPPLE, 1 - RIPPLE, -2 * RIPPLE)


def displaced(problem: Problem) -> Problem:
    """A problem in the plane, turned, moved and raised: its constants stay, and no axis or zero is special."""
    turn, centre, objective = np.array([[0.6, -0.8], [0.8, 0.6]]), np.array([3.0, -2.0]), problem.objective
    moved = Objective(
        lambda x: 5 + objective.function(turn @ (x - centre)),
        5 + problem.minimum,
        lambda x: centre + turn.T @ problem.projection(turn @ (x - centre)),
    )
    return replace(problem, objective=moved, resolution=1e-14)


def strained_problem(multiplicative: float = 0.0) -> Problem:
    """The oscillating function at R = 6, with as much negative curvature as Theorem 15 allows at its largest step."""
    return oscillating_problem((1 - 1e-9) * largest_amplitude(6.0, multiplicative), 6.0)


def product_problem() -> Problem:
    return Problem(product_valley(), math.inf, 1.0, -math.inf)


def sphere_problem(mu: float) -> Problem:
    """Within a distance of ½ from the sphere."""
    return Problem(sphere_distance(mu), mu, mu, -mu, flat=False, level=mu / 8, resolution=1e-30)


def disc_problem() -> Problem:
    """max(0, ‖x‖² − 1)² is convex, and least on the whole unit disc."""
    objective = Objective(
        lambda x: jnp.maximum(x @ x - 1, 0) ** 2, 0.0, lambda x: x / jnp.maximum(jnp.linalg.norm(x), 1)
    )
    return Problem(objective, math.inf, 8.0, 0.0, flat=False)


def ellipse_problem(level: float) -> Problem:
    """For a level up to (11/36)², beyond which the closest point is not unique."""
    share, root = np.linspace(0, 1, 100_001), math.sqrt(level)
    slope_squared = 2 + 10 * share
    slope, inner = (
        np.sqrt(slope_squared),
        np.sqrt(np.maximum(slope_squared - 4 * (1 + 35 * share) / slope_squared * root, 0)),
    )
    aiming = float(np.min((slope + inner) * (3 * inner - slope) / 2))
    return Problem(ellipse(), 24 + 36 * root, aiming, -12 * root, flat=False, level=level, resolution=1e-30)


def fading_problem(far: float = 0.0, minimum: float = 0.0) -> Problem:
    """(‖x‖² − 1)² exp(−‖x‖²) is least on the unit sphere, and fades far from it: to `far` above its `minimum`."""
    objective = Objective(Partial(_fading, far, minimum), minimum, sphere_distance().projection)
    return Problem(objective, math.inf, 0.0, -math.inf, flat=False)


def _fading(far: Array, minimum: Array, x: Array) -> Array:
    square = x @ x
    return minimum + (square - 1) ** 2 * (jnp.exp(-square) + far / (1 + square) ** 2)


def terraced_problem(height: float = 3.0, minimum: float = 0.0) -> Problem:
    """f = minimum + x² + height·sin²x is strongly convex below the level.

    At the height 3 it is PL everywhere with the constant 1/32, and at 10 it has local minimisers.
    """
    level = 0.05
    convexity = 2 + 2 * height * math.cos(2 * math.sqrt(level / height))
    objective = Objective(Partial(_terraced, height, minimum), minimum, jnp.zeros_like)
    return Problem(objective, 2 + 2 * height, convexity, convexity, level=level, resolution=1e-15 * minimum)


def _terraced(height: Array, minimum: Array, x: Array) -> Array:
    return minimum + jnp.sum(x**2 + height * jnp.sin(x) ** 2)
