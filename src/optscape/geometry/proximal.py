"""The nearest point of a curved manifold of minimisers. Plain descent would drift along the manifold on the way."""

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Floats
from optscape.geometry.field import EPS, Field
from optscape.objectives.derivatives import hessian_map
from optscape.objectives.objective import Function

WEIGHTS = np.concatenate([np.geomspace(10, 1e-10, 23), [1e-10] * 3])
"""τ, as a share of the stiffness."""


def proximal_limit(field: Field, points: Floats, stiffness: float) -> Floats:
    """Follow argmin f(z) + τ‖z − x‖²/2 as τ falls to 0: the limit is the minimiser nearest to x."""
    return field.batched(lambda function, rows: _limits(function, rows, float(stiffness)), points)[0]


@jax.jit
def _limits(function: Function, points: Array, stiffness: Array) -> tuple[Array]:
    def limit(point: Array) -> Array:
        def stage(found: Array, weight: Array) -> tuple[Array, None]:
            # In units of the stiffness, the products that follow stay in range.
            return _newton_step(
                lambda z: function(z) / stiffness + weight * (z - point) @ (z - point) / 2, found, weight
            ), None

        return jax.lax.scan(stage, point, WEIGHTS)[0]

    return (jax.vmap(limit)(points),)


def _newton_step(cost: Function, point: Array, weight: Array) -> Array:
    """Shortened until the cost does not rise, or else not taken."""
    value, gradient = jax.value_and_grad(cost)(point)
    step = _conjugate_gradients(hessian_map(cost, point), -gradient, weight)

    def rises(cuts: Array) -> Array:
        return (cuts < 8) & ~(cost(point + step / 3.0**cuts) <= value + 4 * EPS * jnp.abs(value))

    cuts = jax.lax.while_loop(rises, lambda cuts: cuts + 1, 0)
    return jnp.where(cuts < 8, point + step / 3.0**cuts, point)


def _conjugate_gradients(multiply: Function, right: Array, weight: Array) -> Array:
    """Solve multiply(step) = right. Negative curvature is taken as positive, at least `weight`, which goes downhill."""
    size = jnp.abs(right).max() + np.finfo(float).tiny

    def unsolved(now: tuple[Array, ...]) -> Array:
        count, _, residual, _ = now
        return (count < min(len(right) + 1, 40)) & (residual @ residual > 1e-20)

    def iterate(now: tuple[Array, ...]) -> tuple[Array, ...]:
        count, step, residual, way = now
        product, before = multiply(way), residual @ residual
        amount = before / jnp.maximum(jnp.abs(way @ product), weight * way @ way)
        residual = jnp.where(way @ product > 0, residual - amount * product, 0)
        return count + 1, step + amount * way, residual, residual + residual @ residual / before * way

    return size * jax.lax.while_loop(unsolved, iterate, (0, 0 * right, right / size, right / size))[1]
