"""The test functions of the two papers."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial
from numpy.typing import ArrayLike

from optscape.arrays import Array
from optscape.errors import InputError
from optscape.objectives.objective import Objective

ELLIPSE_AXES_SQUARED = (2.0, 1 / 3)


def oscillating(epsilon: float, frequency: float) -> Objective:
    """f(x) = x²(1 + ε sin(2R log|x|))/2, with R the frequency (Nesterov paper, Example 1).

    In more than one dimension it is the sum over the coordinates.
    """
    if not (abs(epsilon) < 1 and np.isfinite(frequency)):
        raise InputError(f"0 is the one minimiser only for |ε| < 1 and a finite R, not ε = {epsilon}, R = {frequency}")
    return Objective(Partial(_oscillating, epsilon, frequency), 0.0, Partial(jnp.zeros_like))


def _oscillating(epsilon: Array, frequency: Array, x: Array) -> Array:
    # Any finite phase gives f = f′ = 0 at the origin; log 0 would give NaN.
    phase = 2 * frequency * jnp.log(jnp.where(x == 0, 1.0, jnp.abs(x)))
    return jnp.sum(x**2 * (1 + epsilon * jnp.sin(phase))) / 2


def ellipse() -> Objective:
    """f(x, y) = (x²/2 + 3y² − 1)², whose minimisers form an ellipse (Nesterov paper, Figure 2)."""
    return Objective(_ellipse, 0.0, Partial(_closest_on_ellipse))


def _ellipse(point: Array) -> Array:
    x, y = point
    return (x**2 / 2 + 3 * y**2 - 1) ** 2


@jax.jit
def _closest_on_ellipse(point: Array) -> Array:
    """Bisect on the Lagrange multiplier. Of two closest points, this is the upper one."""
    a2, b2 = ELLIPSE_AXES_SQUARED
    x, y = point

    def candidate(shift: Array) -> Array:
        return jnp.stack([a2 * x / (shift + a2 - b2), b2 * y / shift])

    def halve(_: int, bracket: Array) -> Array:
        low, high = bracket
        middle = jnp.sqrt(low) * jnp.sqrt(high)  # Geometric, since the root shrinks with |y|.
        outside = jnp.sum(candidate(middle) ** 2 / jnp.array([a2, b2])) > 1
        return jnp.where(outside, middle, low), jnp.where(outside, high, middle)

    shift, _ = jax.lax.fori_loop(0, 70, halve, (b2**0.5 * jnp.abs(y), jnp.hypot(a2**0.5 * x, b2**0.5 * y)))
    along_axis = jnp.clip(a2 * x / (a2 - b2), -(a2**0.5), a2**0.5)
    height = jnp.where(jnp.abs(along_axis) < a2**0.5, jnp.sqrt(b2 * (1 - along_axis**2 / a2)), 0.0)
    return jnp.where(y == 0, jnp.stack([along_axis, height]), candidate(shift))


def quadratic(hessian: ArrayLike) -> Objective:
    """f(x) = xᵀHx/2 for a positive semi-definite H, given whole or as its diagonal."""
    matrix = np.array(hessian, float, ndmin=1)  # A copy, since the projection is made from it now.
    if not matrix.size or matrix.shape not in ((len(matrix),), (len(matrix), len(matrix))):
        raise InputError(f"the Hessian must be a square matrix or its diagonal, not of the shape {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise InputError("the Hessian holds NaN or infinity")
    if matrix.ndim == 1:
        eigenvalues = matrix
        projection = Partial(jnp.multiply, (matrix <= 0).astype(float))
    else:
        eigenvalues, vectors = np.linalg.eigh((matrix + matrix.T) / 2)
        flat = vectors[:, eigenvalues <= 1e-13 * eigenvalues.max()]
        projection = Partial(jnp.matmul, flat @ flat.T)
    if eigenvalues.min() < -1e-13 * eigenvalues.max():
        raise InputError(f"the Hessian has the eigenvalue {eigenvalues.min():.3g}, so the quadratic has no minimum")
    return Objective(Partial(_quadratic, matrix), 0.0, projection)


def _quadratic(hessian: Array, x: Array) -> Array:
    if len(hessian) > 1 and jnp.shape(x)[-1:] != hessian.shape[:1]:  # Broadcasting would hide the mistake.
        raise InputError(f"the quadratic takes {len(hessian)} numbers")
    return jnp.sum(x * (hessian * x if hessian.ndim == 1 else hessian @ x)) / 2


def sphere_distance(mu: float = 1.0) -> Objective:
    """f(x) = (μ/2) dist(x, unit sphere)² (Nesterov paper, Example 3)."""
    return Objective(lambda x: mu * (jnp.linalg.norm(x) - 1) ** 2 / 2, 0.0, Partial(lambda x: x / jnp.linalg.norm(x)))


def product_valley() -> Objective:
    """f(x, y) = (2 + sin x) y²/2 (Nesterov paper, Example 2): 1-strongly aiming, but not globally smooth."""
    return Objective(lambda p: (2 + jnp.sin(p[0])) * p[1] ** 2 / 2, 0.0, Partial(_onto_first_axis))


def rippled_valley(ripple: float) -> Objective:
    """f(x, y) = y²/2 + a sin x (1 − cos y), with a the ripple.

    A line of minimisers with sideways drift and a bounded Hessian, so Theorems 11 to 15 cover it:
    the eigenvalues lie in [−2a, 1 + 2a], and the aiming constant is 1 − a.
    """
    return Objective(
        lambda p: p[1] ** 2 / 2 + 2 * ripple * jnp.sin(p[0]) * jnp.sin(p[1] / 2) ** 2, 0.0, Partial(_onto_first_axis)
    )


def _onto_first_axis(point: Array) -> Array:
    return point.at[1:].set(0.0)


def power(exponent: float, edge: float = 1.0) -> Objective:
    """f(w) = |w|^p up to |w| = edge and its Taylor parabola beyond: smooth, convex, and of curvature h = 2/p."""
    whole = int(exponent) if float(exponent).is_integer() else exponent  # Whole powers compile to products.
    return Objective(partial(_power, whole, edge), 0.0, Partial(jnp.zeros_like))


def _power(p: float, edge: float, w: Array) -> Array:
    beyond = jnp.abs(w) - edge
    parabola = edge ** (p - 2) * (edge**2 + p * edge * beyond + p * (p - 1) * beyond**2 / 2)
    return jnp.sum(jnp.where(beyond > 0, parabola, jnp.abs(w) ** p))
