"""Lanczos's recurrence: with thick restarts for the top eigenpairs, and bare for quadrature.

Vectors keep the operator's own precision, and everything small is float64.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optscape.arrays import Floats
from optscape.objectives.vectors import inner, norm, rotate

Operator = Callable[[Floats], Floats]
"""From some rows to a new array of their products with a symmetric matrix."""

FEWEST_STEPS = {"largest": 8, "least": 32}
"""Before so many, a loose tolerance could be met without a lone eigenvalue having shown itself beyond the crowd."""
MOST_STEPS = 10_000
MISSED = 1e-4
"""The chance that a run rules out an eigenvalue that is there."""


def tridiagonals(multiply: Operator, starts: Floats, steps: int, precision: float) -> list[tuple[Floats, Floats]]:
    """For each start, the diagonal and off-diagonal. The runs keep in step, so that they share each pass over data.

    Lost orthogonality repeats eigenvalues, but they share out the right weight.
    """
    entries = [[(0.0, 0.0)] for _ in starts]
    running, previous, unit = list(range(len(starts))), np.zeros_like(starts), 0.0
    current = np.array([start / norm(start) for start in starts])
    for _ in range(steps):
        products, going_on = multiply(current), []
        unit = unit or float(np.abs(products).max()) or 1.0  # In its units, squares stay in range.
        for row, (run, product) in enumerate(zip(running, products, strict=True)):
            product /= unit
            diagonal, before = float(inner(product, current[row])), entries[run][-1][1]
            product -= diagonal * current[row] + before * previous[row]
            entries[run].append((diagonal, beside := norm(product)))
            if beside > 4 * precision * math.hypot(diagonal, before):
                product /= beside
                going_on.append(row)
        if not going_on:
            break
        rows = going_on if len(going_on) < len(running) else slice(None)
        running, previous, current = [running[row] for row in going_on], current[rows], products[rows]
    return [(diagonals, besides[:-1]) for diagonals, besides in (unit * np.transpose(run[1:]) for run in entries)]


class Found(NamedTuple):
    """The largest first. The residuals are the recurrence's own, which restarts and known rows make less exact."""

    values: Floats
    residuals: Floats
    restarted: bool = False
    converged: bool = True


@dataclass
class Lanczos:
    """Runs that share one array of `rows`: first the eigenvectors that are known, then the basis of the run.

    A pair has converged once its residual is within `tolerance` of its value or of the `typical` eigenvalue, or is
    down to rounding. Values are in units of the typical eigenvalue, so that their squares stay in range.
    """

    multiply: Operator
    rows: Floats
    tolerance: float
    precision: float
    fewest_steps: int
    typical: float = 0.0
    largest: float = 0.0

    def slack(self, values: Floats, tolerance: float) -> Floats:
        return np.maximum(tolerance * np.maximum(np.abs(values), 1), self.rounding)

    @property
    def rounding(self) -> float:
        return 4 * self.precision * self.largest

    def run(self, known: int, wanted: int, bar: float = -math.inf) -> Found:
        """Up to `wanted` top pairs orthogonal to the known rows, from the start in the next row, into the next rows.

        It finds fewer if the start sees fewer, and none once it has ruled out an eigenvalue above the `bar`.
        """
        basis, size = self.rows[known:], self.rows.shape[1]
        most = min(len(basis) - 1, size - known)
        basis[0] /= _orthogonalise(basis[0], self.rows[:known])[1]
        matrix, k, restarted = np.zeros((most + 1, most + 1)), 0, False
        # An eigenvector at the bar would have these overlaps with the basis, as multiples of that with the start.
        overlaps = np.eye(1, most + 1)[0]
        for step in range(1, MOST_STEPS + 1):
            remainder = self._product(basis[k])
            matrix[k, k], beside = _orthogonalise(remainder, self.rows[: known + k + 1])
            k, beside = k + 1, beside * (known + k + 1 < size)
            self.largest = max(self.largest, abs(matrix[k - 1, k - 1]), beside)
            ends = beside <= self.rounding or step == MOST_STEPS
            if ends or k == most or (step >= self.fewest_steps and (k <= 24 or k % 4 == 0)) or bar > -math.inf:
                values, mixes = np.linalg.eigh(matrix[:k, :k])
                values, mixes = values[::-1], mixes.T[::-1]
                residuals = beside * np.abs(mixes[:wanted, -1])
                slack = self.slack(values[:wanted], self.tolerance * (step >= self.fewest_steps))
                if (converged := bool((residuals <= slack).all())) or ends:
                    rotate(basis[:k], mixes[:wanted])
                    return Found(values[:wanted], np.hypot(residuals, self.rounding), restarted, converged)
                if values[0] < bar:
                    overlaps[k] = (bar * overlaps[k - 1] - matrix[k - 1, :k] @ overlaps[:k]) / beside
                    if abs(overlaps[k]) > size**0.5 / MISSED:  # So the start would have had to miss it by a hair.
                        return Found(np.zeros(0), np.zeros(0))
                else:
                    bar = -math.inf
            matrix[k, k - 1] = beside
            if k == most:
                kept, restarted = (most + wanted) // 2, True
                rotate(basis[:most], mixes[:kept])
                overlaps[: kept + 1] = np.r_[mixes[:kept] @ overlaps[:most], overlaps[most]]
                matrix, k = np.diag(np.r_[values[:kept], np.zeros(most + 1 - kept)]), kept
                matrix[k, :k] = beside * mixes[:kept, -1]
            np.multiply(remainder, 1 / beside, out=basis[k])
        raise AssertionError("the last step returns")

    def _product(self, vector: Floats) -> Floats:
        product: Floats = self.multiply(vector[None])[0]
        if not self.typical:
            peak = float(np.abs(product).max())
            self.typical = peak * norm(product / peak) if peak else 1.0
        product *= 1 / self.typical
        return product


def _orthogonalise(vector: Floats, rows: Floats) -> tuple[float, float]:
    """In place. Return its overlap with the last row, and the length of what is left."""
    if not len(rows):
        return 0.0, norm(vector)
    last = 0.0
    for against in (rows[-2:], rows, rows):  # Only the last two matter but for rounding and restarts.
        overlaps = inner(against, vector)
        vector -= overlaps.astype(vector.dtype) @ against
        last += overlaps[-1]
        if against is rows and (length := norm(vector)) ** 2 > overlaps @ overlaps:
            break
    return last, length
