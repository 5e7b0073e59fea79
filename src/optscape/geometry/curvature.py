"""Measure the curvature h of a convex function: how far from the minimiser F − F* ≤ ε can reach, against ε."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from optscape.arrays import Floats, Tree
from optscape.errors import InputError
from optscape.geometry.field import Field, length, unit
from optscape.geometry.rays import Rays, function_rays, linear_rays
from optscape.objectives.flat import flat_function
from optscape.objectives.linear import LinearModel
from optscape.objectives.linear_calculus import DENSE_FEATURES, Calculus
from optscape.objectives.objective import Function, Objective, as_point
from optscape.runtime.precision import double_precision
from optscape.runtime.progress import track
from optscape.runtime.threads import one_blas_thread
from optscape.theory.curvature import delta

GAPS = tuple(np.logspace(-6, 0, 13))
RESTARTS = 32
RESOLUTION = 1e-13
"""Changes in F, in w and among the Hessian's eigenvalues below this share of their size count as rounding."""


@double_precision()
@one_blas_thread()
def curvature_profile(
    objective: Objective | Function | LinearModel, minimiser: Tree, gaps: ArrayLike = GAPS
) -> pd.DataFrame:
    """Measure the curvature h of a convex function, from how far its level sets reach from the minimiser.

    Where F − F* grows like ‖w − w*‖ᵖ, h is 2/p: it is 1 for a strongly convex function, and less for a flatter one.

    Args:
        objective: A scalar JAX function of one vector or pytree, an `Objective` or a `LinearModel`.
        minimiser: The minimiser w*. It must be unique, except for a linear model without a regulariser.
        gaps: The levels ε of F − F* at which to measure.

    Returns:
        A table with one row for each `gap`. `delta` is the largest ‖w − w*‖² found with F − F* ≤ ε, and `envelope` is
        its concave envelope; both are lower bounds. `slope` is that of log δ over [ε, 10ε], or NaN where 10ε is past
        the last gap. `curvature` is h, which is that slope but at most 1.

    >>> curvature_profile(lambda w: w**4, 0.0, gaps=[0.01, 0.1, 1.0]).curvature.round(3).tolist()
    [0.5, 0.5, nan]
    """
    levels = np.unique(np.asarray(gaps, float))
    if not (len(levels) and (levels > 0).all() and np.isfinite(levels).all()):
        raise InputError(f"gaps must be positive numbers, not {levels}")
    search = _Reach(*_prepare(objective, minimiser), levels)
    search.check_centre()
    if isinstance(objective, LinearModel) and _is_wide_ridge(objective):
        reach = 2 * levels / objective.strength
    else:
        reach = search.farthest()
    logs, log_levels = np.log10(reach), np.log10(levels)
    slope = np.interp(log_levels + 1 - 1e-12, log_levels, logs, right=np.nan) - logs
    envelope = delta(levels, reach, levels)
    return pd.DataFrame(
        {"gap": levels, "delta": reach, "envelope": envelope, "slope": slope, "curvature": np.minimum(slope, 1)}
    )


def _is_wide_ridge(model: LinearModel) -> bool:
    """With more features than rows, some direction changes no prediction, and F rises along it as λ‖w‖²/2 alone."""
    rows, size = model.features.shape
    return model.regulariser == "l2" and size > rows


def _prepare(objective: Objective | Function | LinearModel, minimiser: Tree) -> tuple[Rays, Floats, Floats | None]:
    """F along rays, w*, and, if the Hessian is small enough to form, a basis that rounds off the level sets."""
    if isinstance(objective, LinearModel):
        return _prepare_linear(objective, as_point(minimiser))
    function, centre, _ = flat_function(objective, minimiser)
    field = Field(function, len(centre))
    basis = _basis(field.hessian(centre)) if len(centre) <= DENSE_FEATURES else None
    return function_rays(field.at, centre), centre, basis


def _prepare_linear(model: LinearModel, centre: Floats) -> tuple[Rays, Floats, Floats | None]:
    calculus, size = Calculus(model), model.features.shape[1]
    if np.shape(centre) != (size,):
        raise InputError(
            f"the minimiser needs one weight for each of {size} features, not the shape {np.shape(centre)}"
        )
    plain, rays = model.regulariser == "none", linear_rays(calculus, centre)
    if size <= DENSE_FEATURES:
        return rays, centre, (_row_space_basis if plain else _basis)(calculus.hessian(centre))
    if plain:
        raise InputError(f"without a regulariser, curvature is measured for at most {DENSE_FEATURES} features")
    return rays, centre, None


def _basis(hessian: Floats) -> Floats:
    """The axes of the Hessian's ellipsoid as columns, the longest first."""
    if not (np.isfinite(hessian).all() and hessian.trace() > 0):
        return np.eye(len(hessian))
    eigenvalues, vectors = np.linalg.eigh(hessian)
    softness = np.maximum(eigenvalues, RESOLUTION * eigenvalues[-1]) ** -0.5
    return np.asarray(vectors * softness / softness[0])


def _row_space_basis(hessian: Floats) -> Floats:
    """The same across the null space, along which an unregularised model has more minimisers.

    The rank is judged at a unit diagonal, so that a feature in small units does not pass for a repeated one.
    """
    if not hessian.any():
        return np.eye(len(hessian))
    units = np.where(hessian.diagonal() > 0, hessian.diagonal(), 1.0)[:, None] ** -0.5
    eigenvalues, vectors = np.linalg.eigh(hessian * units * units.T)
    kept = eigenvalues > RESOLUTION * eigenvalues[-1]
    null = np.linalg.qr(units * vectors[:, ~kept])[0]
    axes = units * vectors[:, kept] / np.sqrt(eigenvalues[kept])
    axes -= null @ (null.T @ axes)
    squares, rotation = np.linalg.eigh(axes.T @ axes)
    return np.asarray(axes @ rotation[:, ::-1] / np.sqrt(squares[-1]))


class _Reach:
    """The farthest point of each level set that local searches over directions have found."""

    def __init__(self, rays: Rays, centre: Floats, basis: Floats | None, levels: Floats) -> None:
        self._rays = rays
        self._centre = centre
        self._basis = basis
        self._levels = levels
        self._at_centre = rays(0 * centre)(0.0)
        self._minimum = self._at_centre.value
        self._length = 1.0
        self._reach = np.zeros(len(levels))
        self._best = np.zeros((len(levels), len(centre) if basis is None else basis.shape[1]))

    def farthest(self) -> Floats:
        rng = np.random.default_rng(0)
        if self._basis is None:  # In many dimensions each search is dear.
            self._follow(self._random(rng))
        else:
            softest, nudge = np.eye(1, self._basis.shape[1])[0], 0.01 * self._random(rng)
            for sign in (1, -1):  # The level sets are lopsided, so the softest direction is followed both ways.
                self._follow(sign * softest + nudge)
            self._restart(rng)
        if self._reach[0] ** 0.5 < RESOLUTION * length(self._centre):
            raise InputError(
                f"the gap {self._levels[0]:g} is reached within rounding of the minimiser; take larger gaps"
            )
        return self._reach

    def check_centre(self) -> None:
        """Refuse a centre that is not the one minimiser, as far as the gaps can tell."""
        smallest = self._levels[0]
        if not np.isfinite(self._minimum):
            raise InputError("the function is NaN or infinite at the minimiser")
        if smallest < RESOLUTION * abs(self._minimum):
            raise InputError(
                f"the gap {smallest:g} is lost in the rounding of F* = {self._minimum:g}; take larger gaps"
            )
        downhill = unit(-np.nan_to_num(self._at_centre.gradient()))
        if self._basis is not None:
            self._reach_level(self._basis[:, 0], smallest)  # A search only ever approaches a flat direction.
            downhill = unit(self._basis @ (downhill @ self._basis))
        if downhill.any():
            self._reach_level(downhill, smallest)
            fall = self._minimum - self._rays(downhill)(self._length / 2).value
            if fall > smallest / 10:
                raise InputError(f"the point is no minimiser: F is lower by {fall:.3g} downhill from it")

    def _restart(self, rng: np.random.Generator) -> None:
        """Large level sets can have many local maxima. Restarts go on while they keep finding different ones."""
        count = len(self._levels)
        misses = []
        for attempt in track(range(RESTARTS), "Measuring curvature from other directions"):
            index = count - 1 - attempt * 2 % max(2 * count // 3, 1)
            known = self._reach[index]
            # The later ones stay within reach of the best so far, since high maxima tend to lie together.
            start = self._random(rng) + (0.7 * unit(self._best[index]) if attempt >= RESTARTS // 2 else 0)
            misses.append(abs(self._search(index, start)[0] / known - 1))
            if attempt == 3 and max(misses) < 1e-3:
                return
        self._spread(range(count))
        self._spread(range(count - 1, -1, -1))

    def _random(self, rng: np.random.Generator) -> Floats:
        """Drawn among the weights, so that it does not turn on the signs that LAPACK gives the eigenvectors."""
        way = rng.standard_normal(len(self._centre))
        return unit(way if self._basis is None else way @ self._basis)

    def _follow(self, coordinates: Floats) -> None:
        for index in track(range(len(self._levels)), "Measuring curvature"):
            coordinates = self._search(index, coordinates)[1]

    def _spread(self, order: range) -> None:
        for previous, index in track(list(pairwise(order)), "Measuring curvature"):
            self._search(index, self._best[previous])

    def _search(self, index: int, coordinates: Floats) -> tuple[float, Floats]:
        options = {"maxfun": 60, "ftol": 1e-9, "gtol": 1e-5}
        search = minimize(
            self._shortfall, unit(coordinates), (self._levels[index],), "L-BFGS-B", jac=True, options=options
        )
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

    def _reach_level(self, way: Floats, level: float) -> Floats:
        """Newton's method in log-log, which is exact for a power, in a bracket. It leaves the root in `_length`."""
        ray, low, high = self._rays(way), 0.0, np.inf
        for _ in range(400):
            value, slope, gradient = ray(self._length)
            gap = value - self._minimum
            rise = self._length * slope
            low, high = (self._length, high) if gap < level else (low, self._length)
            usable = 0 < gap < np.inf and 0 < rise < np.inf
            correction = (np.log(level) - np.log(gap)) * (gap / rise) if usable else 1.5 if gap < level else -1.5
            guess = self._length * np.exp(np.clip(correction, -2, 2))
            if usable and min(abs(correction), 1 - low / high) < 1e-5 + 1e-15 * abs(self._minimum) / level:
                self._length = np.clip(guess, low, high)
                return gradient()
            self._length = guess if low < guess < high else low**0.5 * high**0.5  # Kinks can make Newton cycle.
        raise InputError(f"F − F* does not reach {level:g} along some ray; it needs a convex F with one minimiser")
