"""The problems on which the Nesterov paper's theorems are run, with their constants in closed form."""

import math
from collections.abc import Sequence

import jax.numpy as jnp
import numpy as np

from optscape.objectives.examples import ellipse, product_valley, quadratic, rippled_valley, sphere_distance
from optscape.objectives.objective import Objective
from optscape.theory.problem import Problem

RIPPLE = 0.4


def quadratic_problem(eigenvalues: Sequence[float]) -> Problem:
    return Problem(quadratic(eigenvalues), max(eigenvalues), min(e for e in eigenvalues if e > 0), min(eigenvalues))


def rippled_problem() -> Problem:
    return Problem(rippled_valley(RIPPLE), 1 + 2 * RIPPLE, 1 - RIPPLE, -2 * RIPPLE)


def product_problem() -> Problem:
    return Problem(product_valley(), math.inf, 1.0, -math.inf)


def sphere_problem(mu: float) -> Problem:
    """Within a distance of ½ from the sphere."""
    return Problem(sphere_distance(mu), mu, mu, -mu, flat=False, level=mu / 8, resolution=1e-30)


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


def terraced_problem() -> Problem:
    """f = x² + 3 sin²x is PL everywhere with the constant 1/32, but aims only near 0: below the level, f″ > 7.8."""
    objective = Objective(lambda x: jnp.sum(x**2 + 3 * jnp.sin(x) ** 2), 0.0, jnp.zeros_like)
    return Problem(objective, 8.0, 7.8, 7.8, level=0.05)
