"""Measure the curvature h of a convex function: how far from the minimiser F − F* ≤ ε can reach, against ε."""

from collections.abc import Callable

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
Evaluate = Callable[[Floats], tuple[float, Floats]]


def curvature_profile(
    objective: Objective | Function | LinearModel, minimiser: Tree, gaps: ArrayLike = GAPS
) -> pd.DataFrame:
    """For each gap ε: `reach`, the largest ‖w − w*‖² found with F − F* ≤ ε, and `delta`, its concave envelope δ(ε).

    Both are lower bounds. `slope` and `curvature` are their slopes in log-log over [ε, 10ε]; only the second, which
    cannot exceed 1, is the paper's h. The minimiser must be unique, except for an unregularised linear model.
    """
    levels = np.unique(np.asarray(gaps, float))
    if not (len(levels) and (levels > 0).all() and np.isfinite(levels).all()):
        raise InputError(f"gaps must be positive numbers, not {gaps}")
    evaluate, centre, basis = _prepare(objective, minimiser)
    rays = _Rays(evaluate, centre, basis)
    # The level sets are lopsided, so the softest direction is followed both ways.
    starts = [rays.first_guess] if basis is None else [rays.first_guess, -rays.first_guess]
    reach = np.max([rays.farthest(start, levels) for start in starts], axis=0)
    table = pd.DataFrame({"gap": levels, "reach": reach, "delta": delta(levels, reach, levels)})
    for name, column in (("slope", "reach"), ("curvature", "delta")):
        logs = np.log10(table[column].to_numpy())
        table[name] = np.interp(np.log10(levels) + 1 - 1e-12, np.log10(levels), logs, right=np.nan) - logs
    return table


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
    def __init__(self, evaluate: Evaluate, centre: Floats, basis: Floats | None) -> None:
        self._evaluate, self._centre, self._basis = evaluate, centre, basis
        self._minimum, self._length = evaluate(centre)[0], 1.0
        # A little of every direction, so that the search cannot rest on an axis of symmetry.
        size = len(centre) if basis is None else basis.shape[1]
        self.first_guess = np.random.default_rng(0).standard_normal(size) / size**0.5 * (1 if basis is None else 0.01)
        self.first_guess[0] += basis is not None

    def farthest(self, coordinates: Floats, levels: Floats) -> list[float]:
        """Each level's search starts where the last one ended."""
        reach = []
        for level in track(list(levels), "Measuring curvature"):
            options = {"maxfun": 60, "ftol": 1e-9, "gtol": 1e-5}
            search = minimize(self._shortfall, coordinates, (level,), "L-BFGS-B", jac=True, options=options)
            coordinates = search.x / np.linalg.norm(search.x)
            reach.append(float(np.exp(-2 * search.fun)))
        return reach

    def _shortfall(self, coordinates: Floats, level: float) -> tuple[float, Floats]:
        """−log of the distance to the level set along a direction, and its gradient by implicit differentiation."""
        direction = coordinates if self._basis is None else self._basis @ coordinates
        norm = np.linalg.norm(direction)
        gradient = self._reach_level(direction / norm, level)
        slope = gradient / (gradient @ direction) - direction / norm**2
        return -np.log(self._length), slope if self._basis is None else slope @ self._basis

    def _reach_level(self, unit: Floats, level: float) -> Floats:
        """Newton's method in log-log, which is exact for a power. It leaves the root in `_length`."""
        for _ in range(200):
            value, gradient = self._evaluate(self._centre + self._length * unit)
            gap, rise = value - self._minimum, self._length * (gradient @ unit)
            if not (np.isfinite(gap) and gap > 0 and rise > 0):
                self._length *= 0.3 if not gap < level else 5
                continue
            correction = np.log(level / gap) * gap / rise
            self._length *= np.exp(np.clip(correction, -2, 2))
            if abs(correction) < 1e-5 + 1e-15 * abs(value) / level:
                return gradient
        raise InputError(f"F − F* does not reach {level:g} along some ray; it needs a convex F with one minimiser")
