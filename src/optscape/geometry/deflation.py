"""The top eigenpairs of a symmetric operator, with every copy of a repeated eigenvalue.

Lanczos from one start sees each eigenvalue once, whatever its multiplicity. So the vectors that it finds are only
candidates. A run from a fresh start, orthogonal to them, either confirms that they are the top or finds one more.
"""

import warnings
from typing import Any

import numpy as np

from optscape.arrays import Floats
from optscape.errors import OptscapeWarning, outside_level
from optscape.geometry.lanczos import Lanczos, Operator
from optscape.objectives.vectors import inner, norm, rotate
from optscape.runtime.threads import one_blas_thread

BASIS, BASIS_BYTES = 64, 1.5e9
"""The low end of a network's spectrum is crowded, and needs a long memory. A large network gets what fits."""
SMALL = 24
"""Up to this size, the whole matrix is formed."""


@one_blas_thread()
def top_pairs(
    multiply: Operator, size: int, count: int, tolerance: float, dtype: Any, precision: float, fewest_steps: int
) -> tuple[Floats, Floats, Floats]:
    """The `count` largest eigenvalues, their orthonormal vectors as rows, and their residuals."""
    if size <= max(SMALL, 2 * count + 1):
        return _best_within(multiply, np.eye(size, dtype=dtype), count, precision)
    fitting = int(BASIS_BYTES / (size * np.dtype(dtype).itemsize))
    rows = np.empty((max(min(max(BASIS + 1, 3 * count), fitting), count + 6), size), dtype)
    lanczos, rng = Lanczos(multiply, rows, tolerance, precision, fewest_steps), np.random.default_rng(0)
    values, exact = np.zeros(0), True
    while (bar := _bar(values, count, lanczos)) < np.inf:
        known = len(values)
        rng.random(size, dtype, rows[known])
        rows[known] -= 0.5
        found = lanczos.run(known, max(count - known, 1), bar)
        if known == count and not (found.values > values[-1] + lanczos.slack(values[-1], tolerance)).any():
            break
        values, exact = np.r_[values, found.values], not (known or found.restarted)
        residuals = found.residuals
        if known:
            order = np.argsort(-values, kind="stable")[:count]
            rotate(rows[: len(values)], np.eye(len(values))[order])
            values = values[order]
        if not found.converged:
            message = f"Lanczos did not reach the tolerance {tolerance:g}; see the residuals"
            warnings.warn(message, OptscapeWarning, outside_level())
            break
    typical, largest, rows = lanczos.typical, lanczos.largest, rows[:count].copy()
    del lanczos
    if exact:
        return typical * values, rows, typical * residuals
    return _best_within(multiply, rows, count, precision, typical * largest)


def _bar(values: Floats, count: int, lanczos: Lanczos) -> float:
    """What a further eigenvalue must exceed to matter. Another copy of the last one would change nothing."""
    if len(values) < count:
        return -np.inf
    higher = values[values > values[-1] + lanczos.slack(values[-1], lanczos.tolerance)]
    return float(higher.min(initial=np.inf) + values[-1]) / 2


def _best_within(
    multiply: Operator, rows: Floats, count: int, precision: float, largest: float = 0.0
) -> tuple[Floats, Floats, Floats]:
    """The top pairs within the rows' span. This also removes the errors that separate runs leave in each other."""
    products = multiply(rows)
    unit = float(np.abs(products).max()) or 1.0
    products /= unit
    for row, product in zip(rows, products, strict=True):  # Many restarts let the lengths drift.
        product /= (length := norm(row))
        row /= length
    values, mixes = np.linalg.eigh([inner(rows, product) for product in products])
    rounding = 4 * precision * max(largest / unit, *np.abs(values))  # The products themselves are no more exact.
    values, mixes = values[::-1][:count], mixes.T[::-1][:count]
    rotate(rows, mixes)
    rotate(products, mixes)
    residuals = [norm(products[place] - float(value) * rows[place]) for place, value in enumerate(values)]
    return unit * values, rows[:count], unit * np.hypot(residuals, rounding)
