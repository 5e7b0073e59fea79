"""Lanczos's recurrence, without reorthogonalisation."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Floats
from optscape.objectives.objective import Function
from optscape.theory.magnitudes import LARGEST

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
    entries, size = [(0.0, 0.0)], np.abs(multiply(current)).max() or 1.0  # In its units, squares stay in range.
    for _ in range(steps):
        product = multiply(current) / size
        diagonal, beside, remainder = _step(product, current, previous, entries[-1][1])
        entries.append((diagonal, beside))
        if beside <= 1e-13 * np.linalg.norm(product):
            break
        previous, current = current, remainder / beside
    diagonals, besides = size * np.transpose(entries[1:])
    return diagonals, besides[:-1]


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


def top_pair(multiply: Function, start: Array, tolerance: float) -> tuple[Array, Array, Array, Array]:
    """In JAX: the largest eigenvalue, its vector, the residual, and whether that is within the tolerance.

    ARPACK looks for convergence only at a restart, and each product is a call from Python. A network's top eigenvalue
    stands apart, so one compiled loop that looks after every product is done in half the time. Orthogonality lasts
    until an eigenvalue has converged.
    """

    def grow(now: _Search) -> _Search:
        k = now.steps
        diagonal, beside, remainder = _step(multiply(now.current), now.current, now.previous, now.beside)
        matrix = now.matrix.at[k, k].set(diagonal).at[k, k - 1].set(now.beside)
        size = jnp.maximum(jnp.abs(matrix).max(), beside)
        unused = jnp.where(jnp.arange(MOST_STEPS) > k, -4 * size, 0.0)  # Below every eigenvalue so far.
        values, vectors = jnp.linalg.eigh(matrix + jnp.diag(unused), UPLO="L", symmetrize_input=False)
        pair = (values[-1], vectors[:, -1], beside * jnp.abs(vectors[k, -1]), size)
        return _Search(k + 1, now.basis.at[k].set(now.current), matrix, now.current, remainder / beside, beside, *pair)

    def unsettled(now: _Search) -> Array:
        wanted = jnp.where(now.steps < FEWEST_STEPS, jnp.minimum(tolerance, 1e-8), tolerance)
        return (now.steps < MOST_STEPS) & (now.residual > wanted * jnp.abs(now.value))

    basis, matrix = jnp.zeros((MOST_STEPS, len(start))), jnp.zeros((MOST_STEPS, MOST_STEPS))
    first = _Search(0, basis, matrix, 0 * start, start / jnp.linalg.norm(start), 0.0, 0.0, matrix[0], 1.0, 0.0)
    last = jax.lax.while_loop(unsettled, grow, first)
    length = jnp.linalg.norm(vector := last.weights @ last.basis)
    residual = last.residual / length + 4 * np.finfo(float).eps * last.size
    in_range = (last.size > 1 / LARGEST) & (last.size < LARGEST)
    return last.value, vector / length, residual, in_range & (residual <= tolerance * jnp.abs(last.value))
