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
MOST_STEPS = 12
"""For one weight."""
BATCH = 32
"""Each point of a batch waits for the slowest, and refinement asks for few at a time."""


def proximal_limit(field: Field, points: Floats, stiffness: float) -> Floats:
    """Follow argmin f(z) + τ‖z − x‖²/2 as τ falls to 0: the limit is the minimiser nearest to x."""
    return field.batched(lambda function, rows: _limits(function, rows, float(stiffness)), points, batch=BATCH)[0]


@jax.jit
def _limits(function: Function, points: Array, stiffness: Array) -> tuple[Array]:
    size, weights = jnp.linalg.norm, jnp.asarray(WEIGHTS)

    def limit(point: Array) -> Array:
        def advance(now: tuple[Array, ...]) -> tuple[Array, ...]:
            stage, steps, before = now
            weight = weights[stage]

            def cost(z: Array) -> Array:
                # In units of the stiffness, the products that follow stay in range.
                return function(z) / stiffness + weight * (z - point) @ (z - point) / 2

            found = _newton_step(cost, before, weight)
            # A point that falls behind the path cannot slide back along the manifold once τ is small.
            offset = size(found - point)
            behind = size(jax.grad(cost)(found)) > 0.1 * weight * offset + 10 * EPS * size(found)
            again = behind & (size(found - before) > 1e-6 * offset) & (steps < MOST_STEPS)
            return jnp.where(again, stage, stage + 1), jnp.where(again, steps + 1, 1), found

        return jax.lax.while_loop(lambda now: now[0] < len(WEIGHTS), advance, (0, 1, point))[2]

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
