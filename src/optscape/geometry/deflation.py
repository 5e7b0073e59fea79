"""The top eigenvectors of a symmetric operator, with every copy of a repeated eigenvalue.

Lanczos from one start sees each eigenvalue once, whatever its multiplicity. So the vectors that it finds are only
candidates. A search from a fresh start, orthogonal to them, either confirms that they are the top or finds one more.
"""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from optscape.arrays import Floats
from optscape.errors import OptscapeWarning
from optscape.geometry.field import length
from optscape.runtime.threads import one_blas_thread

Operator = Callable[[Floats], Floats]

LONG_BASIS = 64


@one_blas_thread()
def top_vectors(multiply: Operator, size: int, count: int, basis: int, tolerance: float) -> Floats:
    """Orthonormal rows for the `count` largest eigenvalues. The search for one vector remembers `basis` others."""
    rng = np.random.default_rng(0)
    start = rng.uniform(-1, 1, size)
    typical = float(length(multiply(start)) / length(start))
    if not typical:
        return np.eye(count, size)

    def near_one(vector: Floats) -> Floats:
        """ARPACK's tolerance is relative to each eigenvalue, down to an absolute floor."""
        return multiply(vector) / (2 * typical) + vector

    values, rows = np.zeros(0), np.zeros((0, size))
    if count > 1:
        values, rows = _search(near_one, rows, start, count - 1, max(basis, 2 * count + 1), tolerance, rng)
        start = rng.uniform(-1, 1, size)
    while True:
        value, row = _search(near_one, rows, start, 1, basis, tolerance, rng)
        if len(value):
            if len(rows) == count - 1 and value[0] <= values.min(initial=np.inf) + tolerance * abs(value[0]):
                return np.concatenate([rows, row])
            best = np.argsort(-np.r_[values, value])[: count - 1]
            values, rows = np.r_[values, value][best], np.concatenate([rows, row])[best]
            start = rng.uniform(-1, 1, size)
        elif basis < min(LONG_BASIS, size):
            basis = min(LONG_BASIS, size)
        else:
            warnings.warn(f"Lanczos did not reach the tolerance {tolerance:g}; see the residuals", OptscapeWarning, 5)
            tolerance *= 100


def _search(
    multiply: Operator, known: Floats, start: Floats, count: int, basis: int, tolerance: float, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Of the top `count` pairs orthogonal to the known rows, those that ARPACK converges on."""

    def outside(vector: Floats) -> Floats:
        return vector - (known @ vector) @ known

    operator = multiply
    if len(known):
        start = outside(start)
        below = start @ multiply(start) / (start @ start) - 1  # The known rows move here, under the top of the rest.

        def operator(vector: Floats) -> Floats:
            rest = outside(vector)
            return outside(multiply(rest)) + below * (vector - rest)

    matrix = LinearOperator((len(start),) * 2, operator, dtype=float)
    try:
        values, vectors = eigsh(matrix, count, which="LA", v0=start, ncv=basis, tol=tolerance, maxiter=300, rng=rng)
    except ArpackNoConvergence as stopped:
        values, vectors = stopped.eigenvalues, stopped.eigenvectors
    rows = vectors.T - (vectors.T @ known.T) @ known
    return values, rows / length(rows)[:, None]
