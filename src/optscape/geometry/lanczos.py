"""Lanczos's recurrence, without reorthogonalisation."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Floats
from optscape.compiling import tuned_jit
from optscape.objectives.objective import Function

MOST_STEPS = 20
FEWEST_STEPS = 8
"""Before so many, a loose tolerance could be met without a lone top eigenvalue having shown itself."""


def _step(product: Array, current: Array, previous: Array, beside: Array) -> tuple[Array, Array, Array]:
    """From H·current: the next entries on and beside the diagonal, and the next vector times the latter."""
    diagonal = product @ current
    remainder = product - diagonal * current - beside * previous
    return diagonal, (remainder @ remainder) ** 0.5, remainder


def tridiagonal(multiply: Callable[[Floats], Floats], start: Floats, steps: int) -> tuple[Floats, Floats]:
    """Its diagonal and off-diagonal. Lost orthogonality repeats eigenvalues, but they share out the right weight."""
    previous, current = np.zeros(len(start)), start / np.linalg.norm(start)
    entries = [(0.0, 0.0)]
    for _ in range(steps):
        product = multiply(current)
        diagonal, beside, remainder = _step(product, current, previous, entries[-1][1])
        entries.append((diagonal, beside))
        if beside <= 1e-13 * np.linalg.norm(product):
            break
        previous, current = current, remainder / beside
    diagonals, besides = np.transpose(entries[1:])
    return diagonals, besides[:-1]


@tuned_jit
def top_pair(multiply: Function, start: Array, tolerance: float) -> tuple[Array, Array, Array, Array]:
    """A symmetric operator's largest eigenvalue, its vector, the residual, and whether that is within the tolerance.

    ARPACK looks for convergence only at a restart, and each product is a call from Python. A network's top eigenvalue
    stands apart, so one compiled loop that looks after every product is done in half the time. Orthogonality lasts
    until an eigenvalue has converged.
    """

    def grow(carry: tuple[Array, ...]) -> tuple[Array, ...]:
        k, basis, matrix, previous, current, beside, *_ = carry
        diagonal, after, remainder = _step(multiply(current), current, previous, beside)
        matrix = matrix.at[k, k].set(diagonal).at[k, k - 1].set(beside)
        size = jnp.maximum(jnp.abs(matrix).max(), after)
        unused = jnp.where(jnp.arange(MOST_STEPS) > k, -4 * size, 0.0)  # Below every eigenvalue so far.
        values, vectors = jnp.linalg.eigh(matrix + jnp.diag(unused), UPLO="L", symmetrize_input=False)
        residual = after * jnp.abs(vectors[k, -1])
        pair = (values[-1], vectors[:, -1], residual, size)
        return k + 1, basis.at[k].set(current), matrix, current, remainder / after, after, *pair

    def unsettled(carry: tuple[Array, ...]) -> Array:
        k, *_, residual, size = carry
        return (k < MOST_STEPS) & (residual > size * jnp.where(k < FEWEST_STEPS, jnp.minimum(tolerance, 1e-8), tolerance))

    blank = (0, jnp.zeros((MOST_STEPS, len(start))), jnp.zeros((MOST_STEPS, MOST_STEPS)))
    first = (*blank, 0 * start, start / jnp.linalg.norm(start), 0.0, 0.0, jnp.zeros(MOST_STEPS), 1.0, 0.0)
    _, basis, *_, value, weights, residual, size = jax.lax.while_loop(unsettled, grow, first)
    length = jnp.linalg.norm(vector := weights @ basis)
    residual = residual / length + 4 * jnp.finfo(float).eps * size
    return value, vector / length, residual, (0 < size) & (residual <= tolerance * size) & jnp.isfinite(size)
