"""F* of a linear model, by Newton's method."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import pinvh
from scipy.optimize import Bounds, minimize
from scipy.sparse.linalg import LinearOperator, cg

from optscape.arrays import Floats
from optscape.errors import InputError
from optscape.objectives.linear import LinearModel
from optscape.objectives.linear_calculus import DENSE_FEATURES, Calculus
from optscape.progress import track

MOST_NEWTON_STEPS = 100


@dataclass(frozen=True)
class Optimum:
    """`status` is `attained`, `not_attained` (the value is an infimum) or `approximate` (it is an upper bound)."""

    value: float
    weights: Floats
    status: str


@np.errstate(all="ignore")  # Trial steps may overflow; they are rejected.
def solve_optimum(model: LinearModel) -> Optimum:
    """The least value of F to about 13 digits, or the finding that no minimiser exists."""
    calculus = Calculus(model)
    origin = np.zeros(model.features.shape[1])
    origin_value, slope = calculus.loss(origin)
    if not np.isfinite(origin_value + calculus.penalty(origin)[0]):
        raise InputError("the regulariser is not finite at w = 0")
    if np.linalg.norm(slope) <= (model.strength if model.regulariser == "norm" else 0) and isinstance(
        model.regulariser, str
    ):
        return Optimum(origin_value, origin, "attained")
    # A short step off the origin, where ‖w‖ has no Hessian.
    reach = np.abs(model.features @ slope).max()
    optimum = _newton(calculus, -1e-3 * slope / reach if reach else origin)
    optimum = optimum if optimum.status != "approximate" else _solve_across_kinks(calculus, optimum)
    return (
        optimum
        if isinstance(model.regulariser, str) or _looks_convex(calculus)
        else replace(optimum, status="approximate")
    )


def _looks_convex(calculus: Calculus) -> bool:
    """Otherwise the minimum found may be only a local one."""
    rng, size = np.random.default_rng(0), calculus.model.features.shape[1]
    for scale in np.geomspace(1e-3, 10, 40):
        point = scale * rng.standard_normal(size)
        for other in (2 * point, point + scale * rng.standard_normal(size)):
            first, middle, last = (calculus.penalty(w)[0] for w in (point, (point + other) / 2, other))
            if middle > (first + last) / 2 + 1e-10 * abs(middle):
                return False
    return True


def _newton(calculus: Calculus, weights: Floats) -> Optimum:
    model = calculus.model
    may_escape = model.loss == "logistic" and model.regulariser == "none"
    value, gradient = calculus.value_and_gradient(weights)
    scale = abs(value)
    for _ in track(range(MOST_NEWTON_STEPS), "Solving for F*"):
        if may_escape and (model.targets * (model.features @ weights) > 0).all():
            return Optimum(0.0, weights, "not_attained")  # Stretching a separator takes the loss to 0.
        step = _newton_step(calculus, weights, gradient)
        decrement = -gradient @ step
        if abs(decrement) <= 1e-14 * max(abs(value), 1e-6 * scale):
            if not _is_stationary(calculus, gradient, weights, step, scale):
                break
            # At a minimiser the step vanishes. If some rows can be separated, their margins keep growing by 1.
            if model.loss == "logistic" and np.abs(model.features @ step).max() > 0.1:
                return Optimum(value, weights, "not_attained")
            return Optimum(min(value, calculus.value_and_gradient(weights + step)[0]), weights + step, "attained")
        if not decrement > 0:  # A user's regulariser need not be convex.
            step = -gradient / calculus.rough_diagonal(weights)
        for length in 0.5 ** np.arange(40):
            trial_value, trial_gradient = calculus.value_and_gradient(weights + length * step)
            if trial_value <= value + 1e-4 * length * (gradient @ step) + 4e-16 * abs(value):
                weights, value, gradient = weights + length * step, trial_value, trial_gradient
                break
        else:
            break
        if length < 1e-6 and callable(model.regulariser):
            break  # Stuck on a kink.
    return Optimum(value, weights, "approximate")


def _is_stationary(calculus: Calculus, gradient: Floats, weights: Floats, step: Floats, scale: float) -> bool:
    """Whether the step accounts for the gradient: a singular Hessian can give a short step at a steep point."""
    left = gradient + calculus.hessian_product(weights)(step)
    return bool(np.sum(left**2 / calculus.rough_diagonal(weights)) <= 1e-12 * scale)


def _newton_step(calculus: Calculus, weights: Floats, gradient: Floats) -> Floats:
    """Solve H·step = −gradient after scaling H's diagonal to 1, so that the features' units do not matter."""
    size, diagonal = len(weights), calculus.rough_diagonal(weights)
    if size <= DENSE_FEATURES // 4:
        root = diagonal**-0.5
        scaled = np.nan_to_num(calculus.hessian(weights) * root * root[:, None])
        return np.asarray(-root * (pinvh(scaled, rtol=1e-14) @ (root * gradient)))
    hessian = LinearOperator((size, size), calculus.hessian_product(weights), dtype=float)
    preconditioner = LinearOperator((size, size), lambda v: v / diagonal, dtype=float)
    return np.asarray(cg(hessian, -gradient, rtol=1e-3, maxiter=1000, M=preconditioner)[0])


def _solve_across_kinks(calculus: Calculus, stuck: Optimum) -> Optimum:
    """Newton's method stalls on regularisers like ‖w‖₁. Writing w = p − q with p, q ≥ 0 makes them smooth."""
    size = len(stuck.weights)
    unit = np.tile(calculus.rough_diagonal(np.zeros(size) + 1e-12) ** -0.5, 2)

    def split(scaled: Floats) -> tuple[float, Floats]:
        plus, minus = np.split(scaled * unit, 2)
        loss, slope = calculus.loss(plus - minus)
        penalty, push = calculus.penalty(plus + minus + 1e-150)
        return loss + penalty, unit * np.concatenate([push + slope, push - slope])

    options = {"maxiter": 5000, "ftol": 1e-16, "gtol": 1e-12, "maxcor": 20}
    parts = minimize(split, np.zeros(2 * size), jac=True, method="L-BFGS-B", bounds=Bounds(0), options=options).x
    weights = np.subtract(*np.split(parts * unit, 2))
    value, (split_value, slope) = calculus.value_and_gradient(weights)[0], split(parts)
    if not value <= stuck.value:
        return stuck
    # The split is exact only for a regulariser that ignores signs and grows with each |wᵢ|.
    probe = np.random.default_rng(0).standard_normal(size)
    (signed, _), (unsigned, push) = calculus.penalty(probe), calculus.penalty(np.abs(probe))
    exact = np.isclose(signed, unsigned, 1e-12, 0) and (push >= 0).all() and np.isclose(value, split_value, 1e-12, 0)
    stationary = np.abs(np.minimum(parts, slope)).max() <= 1e-6 * abs(value) ** 0.5
    return Optimum(value, weights, "attained" if exact and stationary else "approximate")
