"""The expected convergence rate of SGD (curvature paper, section 4): Lemmas 7 to 9 and Theorem 3."""

import math
from dataclasses import dataclass

import numpy as np

from optscape.arrays import Array
from optscape.errors import InputError, require_non_negative, require_positive
from optscape.methods.schedules import PowerSchedule


@dataclass(frozen=True)
class CurvatureSchedule:
    """The step sizes of the curvature paper's Theorem 3, with its bounds, corrected. Use it as a step size.

    The step size at step t is (2/(β(2 − h)(t + Δ)))^(1/(2 − h)), where Δ makes the first one min(1/2L, r). Calling the
    schedule with t gives it. `distance_bound` and `gap_bound` give what the theorem then promises.

    Args:
        curvature: The curvature h, with 0 < h ≤ 1, which `curvature_profile` measures.
        beta: The factor β of the paper's function v(η) = βhη^(1−h).
        smoothness: The smoothness L of each sample's loss.
        step_limit: The largest step size r up to which v has that form.

    >>> round(CurvatureSchedule(curvature=0.5, beta=1.0, smoothness=5.0)(0), 12)
    0.1
    """

    curvature: float
    beta: float
    smoothness: float
    step_limit: float = math.inf

    def __post_init__(self) -> None:
        require_positive(beta=self.beta, smoothness=self.smoothness)
        if not (0 < self.curvature <= 1 and self.step_limit > 0):
            raise InputError(f"Theorem 3 needs 0 < h ≤ 1 and r > 0, not h = {self.curvature}, r = {self.step_limit}")

    def __call__(self, step: Array) -> Array:
        return self.steps(step)

    @property
    def exponent(self) -> float:
        return 1 / (2 - self.curvature)

    @property
    def shift(self) -> float:
        """Δ, which makes the first step min(1/2L, r)."""
        inverse_step = max(2 * self.smoothness, 1 / self.step_limit)
        return float(2 * self.exponent * (inverse_step / self.beta) * inverse_step ** (1 - self.curvature))

    @property
    def steps(self) -> PowerSchedule:
        return PowerSchedule((2 * self.exponent / self.beta) ** self.exponent, self.exponent, self.shift)

    def v(self, eta: Array) -> Array:
        return self.beta * self.curvature * eta ** (1 - self.curvature)

    def envelope(self, step: Array) -> Array:
        """C̄ of Lemma 9, which is 2η/v(η)."""
        return 2 * self(step) / self.v(self(step))

    def decay(self, step: Array) -> Array:
        """exp(−M) of Lemma 7."""
        return (self.shift / (step + self.shift)) ** (2 * self.curvature * self.exponent)

    def distance_bound(self, step: Array, noise: float, first_distance: float) -> Array:
        """The bound on E dist², from N = E‖∇f(w*; ξ)‖² and the first squared distance. It can overflow to ∞."""
        require_non_negative(noise=noise, first_distance=first_distance)
        # (2N + 1)C̄ obeys recurrence (13) from above while ηv ≤ 1, so these steps then need no v in A, whatever v is.
        first, contraction = self(0), self(0) * self.v(self(0))
        exponent = first if contraction <= 1 else max(first, contraction)
        a, b = lemma7_constants(noise, first, exponent, 1 / self.decay(1), first_distance)
        return a * self.envelope(step) + b * self.decay(step)

    def gap_bound(self, step: Array, noise: float, first_distance: float) -> Array:
        """The bound on the mean of E F − F* over steps t + 1 … 2t."""
        if np.any(step <= 0):
            raise InputError("the mean over steps t + 1 … 2t needs t > 0")
        total = self.distance_bound(step, noise, first_distance) + 2 * noise * self.envelope(step)
        return total / (self(2 * step) * step)


def lemma7_constants(noise: float, step: float, exponent: float, growth: float, distance: float) -> tuple[float, float]:
    """A = (2N + 1)·exp(`exponent`), and B from the first step, exp(M(1)) and the first squared distance."""
    factor = math.exp(exponent) if exponent < 709 else math.inf
    return (2 * noise + 1) * factor, (2 * noise + 1) * growth * (step * step) + distance
