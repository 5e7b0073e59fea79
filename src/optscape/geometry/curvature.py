"""Measure the curvature h of a convex function: how far from the minimiser F − F* ≤ ε can reach, against ε."""

from collections.abc import Callable
from itertools import pairwise

import jax
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from optscape.arrays import Floats, Tree
from optscape.errors import InputError
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.objectives.linear import LinearModel
from optscape.objectives.linear_calculus import DENSE_FEATURES, Calculus
from optscape.objectives.objective import Function, Objective
from optscape.progress import track
from optscape.theory.curvature import delta

GAPS = tuple(np.logspace(-6, 0, 13))
RESTARTS = 32
Evaluate = Callable[[Floats], tuple[float, Floats]]


def curvature_profile(
    objective: Objective | Function | LinearModel, minimiser: Tree, gaps: ArrayLike = GAPS
) -> pd.DataFrame:
    """For each gap ε: `delta`, the largest ‖w − w*‖² found with F − F* ≤ ε, and its concave `envelope` over the gaps.

    Both are lower bounds. `slope` is that of log δ over [ε, 10ε], and `curvature` is h: the slope, but at most 1,
    since ω is concave. The minimiser must be unique, except for an unregularised linear model.
    """
    levels = np.unique(np.asarray(gaps, float))
    if not (len(levels) and (levels > 0).all() and np.isfinite(levels).all()):
        raise InputError(f"gaps must be positive numbers, not {levels}")
    reach = _Rays(*_prepare(objective, minimiser), levels).farthest()
    logs, log_levels = np.log10(reach), np.log10(levels)
    slope = np.interp(log_levels + 1 - 1e-12, log_levels, logs, right=np.nan) - logs
    envelope = delta(levels, reach, levels)
    return pd.DataFrame(
        {"gap": levels, "delta": reach, "envelope": envelope, "slope": slope, "curvature": np.minimum(slope, 1)}
    )


def _prepare(objective: Objective | Function | LinearModel, minimiser: Tree) -> tuple[Evaluate, Floats, Floats | None]:
    """F with its gradient, w*, and, if the Hessian is small enough to form, a basis that rounds off the level sets."""
    if isinstance(objective, LinearModel):
        calculus, centre, flat = Calculus(objective), np.asarray(minimiser, float), objective.regulariser == "none"
        if flat and len(centre) > DENSE_FEATURES:
            raise InputError(f"without a regulariser, curvature is measured for at most {DENSE_FEATURES} features")
        evaluate: Evaluate = calculus.value_and_gradient
        hessian = calculus.hessian(centre) if len(centre) <= DENSE_FEATURES else None
    else:
        (function, centre, _), flat = flat_function(objective, minimiser), False
        hessian = np.asarray(jax.jit(jax.hessian(function))(centre)) if len(centre) <= DENSE_FEATURES else None

        def evaluate(point: Floats) -> tuple[float, Floats]:
            value, gradient = value_and_gradient_at(function, point)
            return float(value), np.asarray(gradient)

    if hessian is None:
        return evaluate, centre, None
    if not (np.isfinite(hessian).all() and hessian.any()):
        return evaluate, centre, np.eye(len(centre))
    eigenvalues, vectors = np.linalg.eigh(hessian)
    # Along the null space of an unregularised model lie more minimisers, from which the distance is 0.
    kept = eigenvalues > (1e-13 * eigenvalues[-1] if flat else -np.inf)
    softness = np.maximum(eigenvalues[kept], 1e-13 * eigenvalues[-1]) ** -0.5
    return evaluate, centre, vectors[:, kept] * softness / softness[0]


class _Rays:
    """The farthest point of each level set that local searches over directions have found."""

    def __init__(self, evaluate: Evaluate, centre: Floats, basis: Floats | None, levels: Floats) -> None:
        self._evaluate, self._centre, self._basis, self._levels = evaluate, centre, basis, levels
        self._minimum, self._length = evaluate(centre)[0], 1.0
        self._reach = np.zeros(len(levels))
        self._best = np.zeros((len(levels), len(centre) if basis is None else basis.shape[1]))

    def farthest(self) -> Floats:
        rng, (count, size) = np.random.default_rng(0), self._best.shape
        if self._basis is None:  # In many dimensions each search is dear.
            self._follow(rng.standard_normal(size))
            return self._reach
        for sign in (1, -1):  # The level sets are lopsided, so the softest direction is followed both ways.
            self._follow(sign * np.eye(size)[0] + 0.01 * rng.standard_normal(size) / size**0.5)
        # Large level sets can have many local maxima. Restarts go on while they keep finding different ones.
        misses = []
        for attempt in track(range(RESTARTS), "Restarting"):
            index = count - 1 - attempt * 2 % max(2 * count // 3, 1)
            known = self._reach[index]
            misses.append(abs(self._search(index, rng.standard_normal(size))[0] / known - 1))
            if attempt == 3 and max(misses) < 1e-3:
                return self._reach
        self._spread(range(count))
        self._spread(range(count - 1, -1, -1))
        return self._reach

    def _follow(self, coordinates: Floats) -> None:
        for index in track(range(len(self._levels)), "Measuring curvature"):
            coordinates = self._search(index, coordinates)[1]

    def _spread(self, order: range) -> None:
        for previous, index in track(list(pairwise(order)), "Measuring curvature"):
            self._search(index, self._best[previous])

    def _search(self, index: int, coordinates: Floats) -> tuple[float, Floats]:
        options, start = {"maxfun": 60, "ftol": 1e-9, "gtol": 1e-5}, coordinates / np.linalg.norm(coordinates)
        search = minimize(self._shortfall, start, (self._levels[index],), "L-BFGS-B", jac=True, options=options)
        reach = float(np.exp(-2 * search.fun))
        if reach > self._reach[index]:
            self._reach[index], self._best[index] = reach, search.x
        return reach, search.x

    def _shortfall(self, coordinates: Floats, level: float) -> tuple[float, Floats]:
        """−log of the distance to the level set along a direction, and its gradient by implicit differentiation."""
        direction = coordinates if self._basis is None else self._basis @ coordinates
        norm = np.linalg.norm(direction)
        gradient = self._reach_level(direction / norm, level)
        slope = gradient / (gradient @ direction) - direction / norm**2
        return -np.log(self._length), slope if self._basis is None else slope @ self._basis

    def _reach_level(self, unit: Floats, level: float) -> Floats:
        """Newton's method in log-log, which is exact for a power, in a bracket. It leaves the root in `_length`."""
        low, high = 0.0, np.inf
        for _ in range(200):
            value, gradient = self._evaluate(self._centre + self._length * unit)
            gap, rise = value - self._minimum, self._length * (gradient @ unit)
            low, high = (self._length, high) if gap < level else (low, self._length)
            usable = np.isfinite(gap) and gap > 0 and rise > 0
            correction = np.log(level / gap) * gap / rise if usable else 1.5 if gap < level else -1.5
            guess = self._length * np.exp(np.clip(correction, -2, 2))
            if usable and min(abs(correction), 1 - low / high) < 1e-5 + 1e-15 * abs(value) / level:
                self._length = np.clip(guess, low, high)
                return gradient
            self._length = guess if low < guess < high else (low * high) ** 0.5  # Kinks can make Newton cycle.
        raise InputError(f"F − F* does not reach {level:g} along some ray; it needs a convex F with one minimiser")
