"""The Hessian's spectrum from Hessian-vector products alone, in memory that grows like the number of parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import eigh_tridiagonal

from optscape.arrays import Floats, Tree
from optscape.errors import InputError, require_at_most, require_choice, require_count, require_positive
from optscape.geometry.deflation import SMALL, top_pairs
from optscape.geometry.lanczos import FEWEST_STEPS, Operator, tridiagonals
from optscape.intervals import mean_interval
from optscape.objectives.landscape import landscape_of, matching
from optscape.objectives.vectors import inner
from optscape.runtime.progress import track
from optscape.runtime.threads import one_blas_thread

MOST_PROBES, MOST_NUMBERS = 10**6, 10**9
TOGETHER, TOGETHER_BYTES = 16, 2**27
"""So many probes share a pass over the data, if they fit."""


@dataclass(frozen=True)
class Eigenpairs:
    """The most extreme first, each as often as its multiplicity, with orthonormal vectors.

    A true eigenvalue lies within each residual ‖Hv − λv‖ of its value.
    """

    values: Floats
    vectors: list[Tree]
    residuals: Floats


class Estimate(NamedTuple):
    """A mean over random probes, with its 95% interval."""

    value: float
    low: float
    high: float


class Hessian:
    """The Hessian at a point, of the objective as it is now. A reverse-mode derivative is enough.

    ``hessian @ vector`` multiplies a flat vector of `size` numbers.

    Args:
        objective: A `NetworkLoss`, or a JAX function, `Objective`, `Regression` or `LinearModel`.
        point: Where it is taken. A `NetworkLoss` needs none, or takes other weights as its method `at` does.
        only: A name or pattern such as ``head.*``, or several. The Hessian is then the block of those arrays, with
            the others held fixed. Its eigenvectors are 0 in the others.

    >>> Hessian(lambda x: x[0] ** 2 - 3 * x[1] ** 2, [1.0, 1.0]).eigenvalues("least").values.round(9).tolist()
    [-6.0]
    """

    def __init__(self, objective: Any, point: Tree = None, *, only: str | Sequence[str] | None = None) -> None:
        self._landscape = landscape_of(objective, point)
        self._names = None if only is None else matching(self._landscape.shapes, only, "only")
        self._dtype, self.size = self._landscape.point.dtype, self._landscape.count(self._names)

    @cached_property
    def _products(self) -> Operator:
        return self._landscape.hessian(self._names)

    def _multiply(self, rows: Floats) -> Floats:
        if not np.isfinite(products := self._products(rows)).all():
            raise InputError("the Hessian holds NaN or infinity at this point")
        return products

    def __matmul__(self, vector: ArrayLike) -> Floats:
        if np.shape(vector) != (self.size,):
            raise InputError(f"the Hessian multiplies flat vectors of {self.size} numbers, not {np.shape(vector)}")
        return np.asarray(self._multiply(np.asarray(vector).astype(self._dtype)[None])[0])

    def eigenvalues(self, which: str = "largest", count: int = 1, tolerance: float | None = None) -> Eigenpairs:
        """The extreme eigenvalues, with their vectors and residuals.

        Args:
            which: ``largest`` or ``least``.
            count: How many.
            tolerance: For each residual, as a share of its eigenvalue or of the typical one. By default it is 1e-8 in
                float64 and 3e-4 in float32. The values themselves are usually right to twice as many digits.
        """
        tolerance = self._landscape.tolerance if tolerance is None else tolerance
        require_choice("which", which, ("largest", "least"))
        require_count(count=count)
        require_positive(tolerance=tolerance)
        if count > self.size:
            raise InputError(f"count is {count}, but the Hessian has only {self.size} eigenvalues")
        require_at_most("count × parameters", count * self.size, MOST_NUMBERS)
        sign, multiply = (1, self._multiply) if which == "largest" else (-1, lambda rows: -self._multiply(rows))
        pairs = self._first_steps(tolerance) if (which, count) == ("largest", 1) else None
        values, rows, residuals = pairs or top_pairs(
            multiply, self.size, count, tolerance, self._dtype, self._landscape.precision, FEWEST_STEPS[which]
        )
        for row in rows:  # So that a line along it does not depend on the start, or on the order of the arrays.
            row *= -1 if -row.min() > row.max() else 1
        vectors = [self._landscape.unflatten(self._landscape.embed(row, self._names)) for row in rows]
        return Eigenpairs(sign * values + 0.0, vectors, residuals)

    def _first_steps(self, tolerance: float) -> tuple[Floats, Floats, Floats] | None:
        if self._landscape.function is None or self._names or self.size <= SMALL:
            return None
        from optscape.geometry.first_steps import settled_top_pair  # It loads JAX.

        return settled_top_pair(self._landscape.function, self._landscape.point, tolerance)

    @one_blas_thread()
    def trace(self, probes: int = 100, seed: int = 0) -> Estimate:
        """Hutchinson's estimate: the mean of vᵀHv over so many `probes` v of random signs, with its 95% interval."""
        samples = [
            inner(row, product)
            for signs in self._signs(probes, seed, "Trace", least=2)
            for row, product in zip(signs, self._multiply(signs), strict=True)
        ]
        return Estimate(*map(float, mean_interval(np.array(samples))))

    @one_blas_thread()
    def density(self, probes: int = 8, steps: int = 100, seed: int = 0) -> pd.DataFrame:
        """Stochastic Lanczos quadrature: for each `probe`, up to `steps` rows of an `eigenvalue` and its `weight`.

        A probe's weights sum to 1, and estimate the share of all eigenvalues that lie near each of its own.
        """
        require_count(steps=steps)
        tables: list[pd.DataFrame] = []
        for signs in self._signs(probes, seed, "Spectral density", least=1):
            for matrix in tridiagonals(self._multiply, signs, min(steps, 2 * self.size), self._landscape.precision):
                nodes, vectors = eigh_tridiagonal(*matrix)
                tables.append(pd.DataFrame({"probe": len(tables), "eigenvalue": nodes, "weight": vectors[0] ** 2}))
        return pd.concat(tables, ignore_index=True)

    def _signs(self, probes: int, seed: int, work: str, least: int) -> Iterator[Floats]:
        require_count(0, seed=seed)
        require_count(least, probes=probes)
        require_at_most("probes", probes, MOST_PROBES)
        rng, signs = np.random.default_rng(seed), np.array([-1, 1], self._dtype)
        together = int(np.clip(TOGETHER_BYTES // (self.size * signs.itemsize), 1, TOGETHER))
        for first in track(range(0, probes, together), work):
            yield np.array([rng.choice(signs, self.size) for _ in range(min(together, probes - first))])
