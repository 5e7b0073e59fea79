"""The Hessian's spectrum from Hessian-vector products alone, in memory that grows like the number of parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg import eigh_tridiagonal

from optscape.arrays import Floats, Tree
from optscape.errors import InputError, require_choice, require_count, require_positive
from optscape.geometry.deflation import top_vectors
from optscape.geometry.field import length
from optscape.geometry.lanczos import top_pair, tridiagonal
from optscape.intervals import mean_interval
from optscape.objectives.derivatives import hessian_map
from optscape.objectives.flat import flat_function
from optscape.objectives.objective import Function, Objective
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.precision import double_precision
from optscape.runtime.progress import track

MOST_PROBES, MOST_NUMBERS = 10**6, 10**9


_linearise = tuned_jit(hessian_map)
_apply = tuned_jit(lambda linear, vector: linear(vector))
# Linearising in the same call as Lanczos saves a fifth.
_top_pair = tuned_jit(
    lambda function, point, start, tolerance: top_pair(hessian_map(function, point), start, tolerance)
)


def hessian_operator(function: Function, point: Floats) -> Callable[[Floats], Floats]:
    """v ↦ Hv, for a function from `flat_function`."""
    linear = _linearise(function, point)
    return lambda vector: np.asarray(_apply(linear, vector))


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

    >>> Hessian(lambda x: x[0] ** 2 - 3 * x[1] ** 2, [1.0, 1.0]).eigenvalues("least").values.round(9).tolist()
    [-6.0]
    """

    @double_precision()
    def __init__(self, objective: Objective | Function, point: Tree) -> None:
        function, flat, self._layout = flat_function(objective, point)
        self._linear, self.size = cache(partial(_linearise, function, flat)), len(flat)
        self._top_pair = partial(_top_pair, function, flat)

    @double_precision()
    def __matmul__(self, vector: ArrayLike) -> Floats:
        if np.shape(vector) != (self.size,):
            raise InputError(f"the Hessian multiplies flat vectors of {self.size} numbers, not {np.shape(vector)}")
        product = np.asarray(_apply(self._linear(), np.asarray(vector, float)))
        if not np.isfinite(product).all():
            raise InputError("the Hessian holds NaN or infinity at this point")
        return product

    @double_precision()
    def eigenvalues(self, which: str = "largest", count: int = 1, tolerance: float = 1e-8) -> Eigenpairs:
        """The `largest` or `least` eigenvalues, to residuals of `tolerance` times their own or the typical size."""
        require_choice("which", which, ("largest", "least"))
        require_count(count=count)
        require_positive(tolerance=tolerance)
        if count > self.size:
            raise InputError(f"count is {count}, but the Hessian has only {self.size} eigenvalues")
        if count * self.size > MOST_NUMBERS:
            raise InputError(f"count × parameters is {count * self.size:.2g}, past the limit of {MOST_NUMBERS:.0e}")
        sign = 1 if which == "largest" else -1
        # The low end of a network's spectrum is crowded, and needs a longer memory than the top.
        basis = 12 if which == "largest" else 64
        if (which, count) == ("largest", 1) and basis < self.size:
            vector = np.random.default_rng(0).uniform(-1, 1, self.size)
            for _ in range(3):  # Where the top is crowded, ARPACK's restarts do better than these.
                value, vector, residual, settled = map(np.array, self._top_pair(vector, tolerance))
                if settled:
                    return Eigenpairs(value[None], [self._layout.unflatten(vector)], residual[None])
        if max(basis, 2 * count + 1) >= self.size:
            rows = np.eye(self.size)
        else:
            rows = top_vectors(lambda vector: sign * (self @ vector), self.size, count, basis, tolerance)
        # The best pairs within the rows' span. This also removes the errors that separate searches leave in each other.
        products = np.array([self @ row for row in rows])
        values, mixes = np.linalg.eigh(-sign * rows @ products.T)
        values, mixes = -sign * values[:count] + 0.0, mixes.T[:count]
        vectors = mixes @ rows
        residuals = length(mixes @ products - values[:, None] * vectors)
        return Eigenpairs(values, [self._layout.unflatten(vector) for vector in vectors], residuals)

    def trace(self, probes: int = 100, seed: int = 0) -> Estimate:
        """Hutchinson's estimate."""
        rng = _generator(seed, probes, least=2)
        signs = (rng.choice([-1.0, 1.0], self.size) for _ in track(range(probes), "Trace"))
        return Estimate(*map(float, mean_interval(np.array([vector @ (self @ vector) for vector in signs]))))

    def density(self, probes: int = 8, steps: int = 100, seed: int = 0) -> pd.DataFrame:
        """Stochastic Lanczos quadrature: for each probe, eigenvalue nodes and weights that sum to 1."""
        require_count(steps=steps)
        rng, tables = _generator(seed, probes, least=1), []
        for probe in track(range(probes), "Spectral density"):
            signs = rng.choice([-1.0, 1.0], self.size)
            nodes, vectors = eigh_tridiagonal(*tridiagonal(self.__matmul__, signs, min(steps, 2 * self.size)))
            tables.append(pd.DataFrame({"probe": probe, "eigenvalue": nodes, "weight": vectors[0] ** 2}))
        return pd.concat(tables, ignore_index=True)


def _generator(seed: int, probes: int, least: int) -> np.random.Generator:
    require_count(0, seed=seed)
    require_count(least, probes=probes)
    if probes > MOST_PROBES:
        raise InputError(f"probes is {probes:.2g}, past the limit of {MOST_PROBES:.0e}")
    return np.random.default_rng(seed)
