"""The constants of the oscillating function in closed form (Nesterov paper, Examples 1 and 25)."""

from dataclasses import dataclass

import numpy as np

from optscape.arrays import Array
from optscape.errors import InputError


def thresholds(frequency: Array) -> dict[str, Array]:
    """The ε below which f is strongly convex, strongly aiming, and PL."""
    square = frequency**2
    return {
        "convex": (1 + 5 * square + 4 * square**2) ** -0.5,
        "aiming": (1 + 4 * square) ** -0.5,
        "pl": (1 + square) ** -0.5,
    }


def largest_amplitude(frequency: Array, multiplicative: float = 0.0) -> Array:
    """The largest ε that Theorem 15 covers at its largest step size. Without noise, that is Theorem 11 at η = 1/L."""
    limits, room = thresholds(frequency), (1 + multiplicative**2) ** 2
    # The root of (L − 2)² = room·μL, with L = 1 + aε and μ = 1 − bε.
    a, b = 1 / limits["convex"], 1 / limits["aiming"]
    square, linear = a * (a + room * b), 2 * a + room * (a - b)
    return (linear + (linear**2 + 4 * square * (room - 1)) ** 0.5) / (2 * square)


@dataclass(frozen=True)
class OscillatingConstants:
    """`pl` is the paper's constant and `pl_sharp` the best one; both are 0 where PL fails."""

    smoothness: float
    convexity: float
    aiming: float
    pl: float
    pl_sharp: float
    growth: float
    quasar: float

    @property
    def geometry(self) -> str:
        """The strongest condition that holds."""
        if self.convexity > 0:
            return "strongly convex"
        if self.aiming > 0:
            return "strongly aiming, not convex"
        return "PL, not strongly aiming" if self.pl > 0 else "many local minimisers"


def oscillating_constants(epsilon: float, frequency: float) -> OscillatingConstants:
    if not 0 <= epsilon < 1:
        raise InputError(f"the closed forms need 0 ≤ ε < 1, not {epsilon}")
    limit = thresholds(frequency)
    slope = max(1 - epsilon / limit["pl"], 0.0)
    return OscillatingConstants(
        smoothness=1 + epsilon / limit["convex"],
        convexity=1 - epsilon / limit["convex"],
        aiming=1 - epsilon / limit["aiming"],
        pl=slope**2 / (1 + epsilon),
        pl_sharp=_sharp_pl(epsilon, frequency) if slope else 0.0,
        growth=1 - epsilon,
        quasar=2 * (1 - epsilon * abs(frequency) / (1 - epsilon**2) ** 0.5),
    )


def _sharp_pl(epsilon: float, frequency: float) -> float:
    """The least f′²/2f over the phase, on a grid that zooms in."""
    phase = np.linspace(0, 2 * np.pi, 1001)
    for _ in range(3):
        height = 1 + epsilon * np.sin(phase)
        ratio = (height + frequency * epsilon * np.cos(phase)) ** 2 / height
        phase = phase[ratio.argmin()] + (phase[1] - phase[0]) * np.linspace(-1, 1, 1001)
    return float(ratio.min())
