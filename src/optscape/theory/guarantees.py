"""Theorems 11 and 13 to 15 of the Nesterov paper: the parameters that each prescribes and the bound that it gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from optscape.arrays import Array
from optscape.errors import InputError, require_positive
from optscape.methods.momentum import Agnes, Coefficients, GradientDescent, Method, Nesterov
from optscape.methods.noise import GaussianNoise
from optscape.methods.schedules import PowerSchedule
from optscape.theory.moments import Moments
from optscape.theory.problem import Problem

NO_NOISE = GaussianNoise()
AT_MOST_ONE = 1 + 1e-12


@dataclass(frozen=True)
class Guarantee:
    """``bound(n, f(x₀) − f*, dist(x₀)²)`` limits E f(xₙ) − f* for `method` under `noise`, if all hypotheses are met.

    `has_lyapunov` claims more: that the Lyapunov sequence of the Nesterov paper's Theorem 15 falls in every step.
    """

    problem: Problem
    method: Method
    noise: GaussianNoise
    hypotheses: dict[str, bool]
    bound: Callable[[Array, float, float], Array]
    has_lyapunov: bool = False


def theorem11(problem: Problem, step_size: float | None = None) -> Guarantee:
    """Nesterov's method converges like (1 − √(μη))ⁿ. The step size defaults to 1/L."""
    return theorem15(problem, NO_NOISE, step_size)


def theorem13(problem: Problem, additive: float, step_size: float | None = None) -> Guarantee:
    """Under additive noise it does so down to the level σₐ²√(η/μ)."""
    return theorem15(problem, GaussianNoise(additive), step_size)


def theorem15(problem: Problem, noise: GaussianNoise, step_size: float | None = None) -> Guarantee:
    """AGNES converges like (1 − √(μη/(1 + σₘ²)))ⁿ. The step size defaults to 1/(L(1 + σₘ²))."""
    require_positive(aiming=problem.aiming)
    mu = problem.aiming
    inflation = 1 + noise.multiplicative**2
    eta = _step_size(problem, inflation, step_size)
    rate = math.sqrt(mu * eta / inflation)

    def bound(step: Array, gap: float, distance_squared: float) -> Array:
        return max(1 - rate, 0) ** step * (gap + mu * distance_squared / 2) + noise.additive**2 * rate / mu

    method = Agnes(eta, mu, noise.multiplicative)
    return Guarantee(problem, method, noise, _hypotheses(problem, eta, inflation), bound, has_lyapunov=True)


def remark12_step_size(problem: Problem, multiplicative: float = 0.0) -> float:
    """The largest step size that meets both the bound on η and the bound on negative curvature."""
    require_positive(aiming=problem.aiming)
    inflation = 1 + multiplicative**2
    square = problem.negative_curvature**2
    return min(_step_size(problem, inflation), problem.aiming * inflation / square if square else math.inf)


def _step_size(problem: Problem, inflation: float, chosen: float | None = None) -> float:
    """The chosen step size, or else the largest that the smoothness allows."""
    if chosen is not None:
        require_positive(step_size=chosen)
        return chosen
    if math.isinf(problem.smoothness):
        raise InputError("the smoothness is infinite, so it gives no step size; choose one")
    return 1 / (problem.smoothness * inflation)


def theorem14(problem: Problem, additive: float) -> Guarantee:
    """With ηₙ = 1/(μ(n + √(L/μ) + 1)²), E f − f* falls like log(n)/n. This is the corrected statement."""
    require_positive(aiming=problem.aiming, smoothness=problem.smoothness)
    schedule = PowerSchedule(1 / problem.aiming, 2.0, math.sqrt(problem.smoothness / problem.aiming) + 1)
    return _decreasing_steps(problem, additive, schedule, problem.aiming, schedule(0))


def theorem14_as_printed(problem: Problem, additive: float) -> Guarantee:
    """ηₙ = μ/(n + √(Lμ) + 1)², and ½‖x₀ − π‖² in the bound. Both are right only at μ = 1."""
    mu, smoothness = problem.aiming, problem.smoothness
    require_positive(aiming=mu, smoothness=smoothness)
    schedule = PowerSchedule(mu, 2.0, math.sqrt(smoothness * mu) + 1)
    return _decreasing_steps(problem, additive, schedule, 1.0, mu / (mu + math.sqrt(smoothness * mu)) ** 2)


def _decreasing_steps(
    problem: Problem, additive: float, schedule: PowerSchedule, weight: float, first_step: float
) -> Guarantee:
    mu = problem.aiming
    shift = math.sqrt(problem.smoothness / mu)

    def bound(step: Array, gap: float, distance_squared: float) -> Array:
        start = shift * (gap + weight * distance_squared / 2)
        return (start + additive**2 / mu * np.log1p(step / shift)) / (step + shift)

    hypotheses = _hypotheses(problem, first_step, 1)
    return Guarantee(problem, Nesterov(schedule, mu), GaussianNoise(additive), hypotheses, bound, has_lyapunov=True)


def descent_guarantee(problem: Problem, noise: GaussianNoise, pl: float, step_size: float | None = None) -> Guarantee:
    """Gradient descent under a PL constant: (1 − μη)ⁿ down to Lσₐ²η/2μ, as the paper quotes it after Theorem 13.

    Lemma 21 extends it to multiplicative noise at η ≤ 1/(L(1 + σₘ²)).
    """
    inflation = 1 + noise.multiplicative**2
    eta = _step_size(problem, inflation, step_size)

    def bound(step: Array, gap: float, _: float) -> Array:
        if not pl > 0:
            return np.full(np.shape(step), np.inf)
        floor = problem.smoothness * eta * noise.additive**2 / (2 * pl) if noise.additive else 0.0
        return max(1 - pl * eta, 0) ** step * gap + floor

    hypotheses = {"a PL constant": pl > 0, **_smoothness_hypotheses(problem, eta, inflation)}
    return Guarantee(problem, GradientDescent(eta), noise, hypotheses, bound)


def _smoothness_hypotheses(problem: Problem, eta: float, inflation: float) -> dict[str, bool]:
    largest = "1/L" if inflation == 1 else "1/(L(1 + σₘ²))"
    smooth = math.isfinite(problem.smoothness) and math.isinf(problem.level)
    return {
        "global L-smoothness": smooth,
        f"η ≤ {largest}": not smooth or eta * problem.smoothness * inflation <= AT_MOST_ONE,
    }


def _hypotheses(problem: Problem, eta: float, inflation: float) -> dict[str, bool]:
    allowed = math.sqrt(problem.aiming * inflation / eta)
    epsilon = problem.negative_curvature
    return {
        "an affine projection": problem.flat,
        **_smoothness_hypotheses(problem, eta, inflation),
        f"negative curvature ε ≤ {allowed:.3g} (it is {epsilon:.3g})": epsilon <= allowed * AT_MOST_ONE,
    }


def lyapunov(moments: Moments, coefficients: Coefficients, mu: Array, sigma: Array) -> Array:
    """The Lyapunov sequence in the proof of Theorem 15. At σₘ = 0 it is that of Theorems 11, 13 and 14."""
    eta, alpha, _ = coefficients
    b = ((1 + sigma**2) * alpha / eta) ** 0.5
    rate = contraction_gap(coefficients, mu, sigma)
    # At μη = 1 the weight is infinite, but ρ = 0 leaves no velocity to weigh.
    tangent_weight = (1 + rate) ** 2 / (abs(1 - rate) + 1e-300)
    mixed = b**2 * moments.normal_speed + 2 * b * mu**0.5 * moments.cross + mu * moments.distance
    return moments.gap + mixed / 2 + tangent_weight * moments.tangent_speed / 2


def contraction_gap(coefficients: Coefficients, mu: Array, sigma: Array) -> Array:
    """√(μη/(1 + σₘ²)): the share of the Lyapunov sequence that each step removes."""
    return (mu * coefficients.step_size / (1 + sigma**2)) ** 0.5
