"""The first steps of Lanczos on a JAX function, in one compiled loop.

A small network's product takes about as long as the Python around it, and its top eigenvalue stands apart. So these
steps usually settle that one, in half the time. Whatever they leave unsettled goes to `deflation.top_pairs`.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Floats
from optscape.geometry.lanczos import FEWEST_STEPS
from optscape.objectives.derivatives import hessian_map
from optscape.objectives.objective import Function
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.precision import double_precision
from optscape.theory.magnitudes import LARGEST

MOST_STEPS = 20


class _Search(NamedTuple):
    """The recurrence after `steps` steps, and its best pair so far, whose vector is `weights @ basis`."""

    steps: Array
    basis: Array
    matrix: Array
    previous: Array
    current: Array
    beside: Array
    value: Array
    weights: Array
    residual: Array
    size: Array


@double_precision()
def settled_top_pair(function: Function, point: Floats, tolerance: float) -> tuple[Floats, Floats, Floats] | None:
    """The result of `top_pairs` for a count of 1, if these steps reach the tolerance."""
    start = np.random.default_rng(0).uniform(-1, 1, len(point))
    value, vector, residual, settled = map(np.array, _steps(function, point, start, tolerance))
    return (value[None], vector[None], residual[None]) if settled else None


@tuned_jit
def _steps(function: Function, point: Array, start: Array, tolerance: float) -> tuple[Array, Array, Array, Array]:
    """Orthogonality lasts until an eigenvalue has converged. Linearising in the same call saves a fifth."""
    multiply = hessian_map(function, point)

    def grow(now: _Search) -> _Search:
        k, product = now.steps, multiply(now.current)
        diagonal = product @ now.current
        beside = jnp.linalg.norm(remainder := product - diagonal * now.current - now.beside * now.previous)
        matrix = now.matrix.at[k, k].set(diagonal).at[k, k - 1].set(now.beside)
        size = jnp.maximum(jnp.abs(matrix).max(), beside)
        unused = jnp.where(jnp.arange(MOST_STEPS) > k, -4 * size, 0.0)  # Below every eigenvalue so far.
        values, vectors = jnp.linalg.eigh(matrix + jnp.diag(unused), UPLO="L", symmetrize_input=False)
        pair = (values[-1], vectors[:, -1], beside * jnp.abs(vectors[k, -1]), size)
        return _Search(k + 1, now.basis.at[k].set(now.current), matrix, now.current, remainder / beside, beside, *pair)

    def unsettled(now: _Search) -> Array:
        wanted = jnp.where(now.steps < FEWEST_STEPS["largest"], jnp.minimum(tolerance, 1e-8), tolerance)
        return (now.steps < MOST_STEPS) & (now.residual > wanted * jnp.abs(now.value))

    basis, matrix = jnp.zeros((MOST_STEPS, len(start))), jnp.zeros((MOST_STEPS, MOST_STEPS))
    first = _Search(0, basis, matrix, 0 * start, start / jnp.linalg.norm(start), 0.0, 0.0, matrix[0], 1.0, 0.0)
    last = jax.lax.while_loop(unsettled, grow, first)
    length = jnp.linalg.norm(vector := last.weights @ last.basis)
    residual = last.residual / length + 4 * np.finfo(float).eps * last.size
    in_range = (last.size > 1 / LARGEST) & (last.size < LARGEST)
    return last.value, vector / length, residual, in_range & (residual <= tolerance * jnp.abs(last.value))
