"""F* of a linear model, by Newton's method."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import norm
from scipy.optimize import Bounds, minimize
from scipy.sparse.linalg import LinearOperator, cg

from optscape.arrays import Floats
from optscape.errors import InputError
from optscape.objectives.linear import LinearModel
from optscape.objectives.linear_calculus import DENSE_FEATURES, Calculus
from optscape.runtime.precision import double_precision
from optscape.runtime.progress import track
from optscape.theory.magnitudes import require_squarable

MOST_NEWTON_STEPS = 100


@dataclass(frozen=True)
class Optimum:
    """`status` is `attained`, `not_attained` (the value is an infimum) or `approximate` (it is an upper bound)."""

    value: float
    weights: Floats
    status: str


@double_precision()
@np.errstate(all="ignore")  # Trial steps may overflow; they are rejected.
def solve_optimum(model: LinearModel) -> Optimum:
    """Find the least value F* of a linear model to about 13 digits, or that it has no minimiser.

    Args:
        model: The `LinearModel`, which holds the data, the loss and the regulariser.

    Returns:
        An `Optimum` with the `value`, the `weights` and a `status`. That is `attained` for a minimiser,
        `not_attained` if the value is only approached, and `approximate` if it is only an upper bound.

    >>> best = solve_optimum(LinearModel(np.ones((2, 1)), np.array([1.0, 3.0]), regulariser="none", loss="squared"))
    >>> best.status, best.weights.round(6).tolist()
    ('attained', [2.0])
    """
    require_squarable("the largest feature", np.abs(model.features.data).max(initial=0))
    require_squarable("the largest target", np.abs(model.targets).max())
    calculus, named = Calculus(model), isinstance(model.regulariser, str)
    origin = np.zeros(model.features.shape[1])
    loss, slope = calculus.loss(origin)
    if not np.isfinite(calculus.penalty(origin)[0]):
        raise InputError("the regulariser is not finite at w = 0")
    if named and norm(slope) <= (model.strength if model.regulariser == "norm" else 0):
        return Optimum(loss, origin, "attained")
    step = _steepest_step(calculus, slope)
    optimum = _newton(calculus, _shortened(calculus, step))
    if optimum.status == "approximate":
        optimum = _solve_across_kinks(calculus, optimum, np.abs(step).max() or 1.0)
    return optimum if named or _looks_convex(calculus) else replace(optimum, status="approximate")


def _steepest_step(calculus: Calculus, slope: Floats) -> Floats:
    """The step down the loss's `slope` at the origin that minimises its parabola: a length in the data's own units."""
    if not slope.any():
        return slope
    model = calculus.model
    bend = calculus.row_weights(np.zeros_like(slope)) @ (model.features @ (slope / norm(slope))) ** 2
    return np.asarray(-slope / (bend + (model.strength if model.regulariser == "l2" else 0)))


def _shortened(calculus: Calculus, step: Floats) -> Floats:
    """A start off the origin, where ‖w‖ has no Hessian, but no higher than it, however strong the regulariser."""
    ceiling = calculus.value_and_gradient(np.zeros_like(step))[0]
    starts = (share * step for share in 0.1 ** np.arange(320))
    return next((start for start in starts if calculus.value_and_gradient(start)[0] <= ceiling), np.zeros_like(step))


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
    logistic, plain = model.loss == "logistic", model.regulariser == "none"
    # The named regularisers grow without bound, so they leave a minimiser.
    may_escape = logistic and (plain or callable(model.regulariser))
    value, gradient = calculus.value_and_gradient(weights)
    scale = max(abs(value), abs(calculus.value_and_gradient(np.zeros_like(weights))[0]))
    # Where F* may be 0, its digits are counted from here.
    floor = 0.0 if logistic and not may_escape else 1e-6 * scale
    decrement = np.inf
    for _ in track(range(MOST_NEWTON_STEPS), "Solving for F*"):
        if logistic and plain and (model.targets * (model.features @ weights) > 0).all():
            return Optimum(0.0, weights, "not_attained")  # Stretching a separator takes the loss to 0.
        # Rough steps do as well on the way. The last ones must be true, since their size ends the search.
        step = _newton_step(calculus, weights, gradient, 0.1 if decrement > 1e-10 * abs(value) else 1e-3)
        decrement = float(-gradient @ step)
        if abs(decrement) <= 1e-14 * max(abs(value), floor):
            if not _is_stationary(calculus, gradient, weights, step, scale):
                break
            # At a minimiser the step vanishes. If some rows can be separated, their margins keep growing by 1.
            if may_escape and np.abs(model.features @ step).max() > 0.1:
                return Optimum(value, weights, "not_attained")
            return Optimum(min(value, calculus.value_and_gradient(weights + step)[0]), weights + step, "attained")
        if not decrement > 0:  # A user's regulariser need not be convex.
            step = -gradient / calculus.rough_diagonal(weights)
        if (found := _backtrack(calculus, weights, value, gradient, step)) is None:
            break
        share, value, gradient = found
        weights = weights + share * step
        if share < 1e-6 and callable(model.regulariser):
            break  # Stuck on a kink.
    return Optimum(value, weights, "approximate")


def _backtrack(
    calculus: Calculus, weights: Floats, value: float, gradient: Floats, step: Floats
) -> tuple[float, float, Floats] | None:
    """The largest share 1, ½, ¼, … of the step that meets Armijo's condition, with F and its gradient there."""
    for share in 0.5 ** np.arange(40):
        trial_value, trial_gradient = calculus.value_and_gradient(weights + share * step)
        if trial_value <= value + 1e-4 * share * (gradient @ step) + 4e-16 * abs(value):
            return share, trial_value, trial_gradient
    return None


def _is_stationary(calculus: Calculus, gradient: Floats, weights: Floats, step: Floats, scale: float) -> bool:
    """Whether the step accounts for the gradient: a singular Hessian can give a short step at a steep point."""
    left = gradient + calculus.hessian_product(weights)(step)
    return bool(left @ (left / calculus.rough_diagonal(weights)) <= 1e-12 * scale)


def _newton_step(calculus: Calculus, weights: Floats, gradient: Floats, tolerance: float) -> Floats:
    """Solve H·step = −gradient after scaling H's diagonal, so that the features' units do not matter."""
    if len(weights) <= DENSE_FEATURES // 4:
        return _direct_step(calculus, weights, gradient)
    return _iterative_step(calculus, weights, gradient, tolerance)


def _direct_step(calculus: Calculus, weights: Floats, gradient: Floats) -> Floats:
    """By the pseudo-inverse. SciPy's pinvh would do, but it insists on LAPACK's slowest eigensolver."""
    root = calculus.rough_diagonal(weights) ** -0.5
    eigenvalues, vectors = np.linalg.eigh(np.nan_to_num(calculus.hessian(weights) * root * root[:, None]))
    kept = np.abs(eigenvalues) > 1e-14 * np.abs(eigenvalues).max()
    return np.asarray(-root * (vectors[:, kept] @ (root * gradient @ vectors[:, kept] / eigenvalues[kept])))


def _iterative_step(calculus: Calculus, weights: Floats, gradient: Floats, tolerance: float) -> Floats:
    size = len(weights)
    # G has no curvature at 0, so a rare feature's weight could leap and spoil the whole step. This is about
    # the curvature that G has where its slope matches the gradient, and it vanishes at the minimiser.
    damping = np.cbrt(calculus.model.strength) * np.cbrt(gradient) ** 2 if calculus.model.regulariser == "g" else 0.0
    # The loss's full diagonal would scatter the many eigenvalues that a regulariser gathers at one value.
    root = (calculus.rough_diagonal(weights, loss_share=0.01) + damping) ** -0.5
    product = calculus.hessian_product(weights)
    scaled = LinearOperator((size, size), lambda v: root * (product(root * v) + damping * root * v), dtype=float)
    # A solve that stops short still goes downhill, and `_is_stationary` checks the last one.
    return np.asarray(root * cg(scaled, -root * gradient, rtol=tolerance, maxiter=1000)[0])


def _solve_across_kinks(calculus: Calculus, stuck: Optimum, typical_weight: float) -> Optimum:
    """Newton's method stalls on regularisers like ‖w‖₁. Writing w = p − q with p, q ≥ 0 makes them smooth."""
    size = len(stuck.weights)
    # L-BFGS-B's tolerances and first step are absolute, so F and the weights are given units.
    height = abs(stuck.value) or 1.0
    unit = np.tile(height**0.5 / calculus.rough_diagonal(np.full(size, 1e-3 * typical_weight)) ** 0.5, 2)

    def split(scaled: Floats) -> tuple[float, Floats]:
        plus, minus = np.split(scaled * unit, 2)
        loss, slope = calculus.loss(plus - minus)
        penalty, push = calculus.penalty(plus + minus + 1e-150)
        return (loss + penalty) / height, unit * np.concatenate([push + slope, push - slope]) / height

    options = {"maxiter": 5000, "ftol": 1e-16, "gtol": 1e-12, "maxcor": 20}
    parts = minimize(split, np.zeros(2 * size), jac=True, method="L-BFGS-B", bounds=Bounds(0), options=options).x
    weights = np.subtract(*np.split(parts * unit, 2))
    value = calculus.value_and_gradient(weights)[0]
    if not value <= stuck.value + 1e-15 * height:
        return stuck
    split_value, slope = split(parts)
    exact = _ignores_signs(calculus) and np.isclose(value / height, split_value, rtol=1e-12, atol=0)
    stationary = np.abs(np.minimum(parts, slope)).max() <= 1e-6 * abs(split_value) ** 0.5
    return Optimum(value, weights, "attained" if exact and stationary else "approximate")


def _ignores_signs(calculus: Calculus) -> bool:
    """Whether the regulariser depends on each |wᵢ| alone and grows with it, as the split needs."""
    probe = np.random.default_rng(0).standard_normal(calculus.model.features.shape[1])
    unsigned, push = calculus.penalty(np.abs(probe))
    return bool(np.isclose(calculus.penalty(probe)[0], unsigned, rtol=1e-12, atol=0) and (push >= 0).all())
