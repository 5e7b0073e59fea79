"""ω-convexity and curvature (curvature paper, section 3 and appendix C).

Throughout, a = F − F* is the gap and b the squared distance to the minimisers.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from optscape.arrays import Array, Floats
from optscape.errors import InputError, require_count, require_non_negative, require_positive

Curve = Callable[[Array], Array]


@dataclass(frozen=True)
class Omega:
    """Definition 3: ω(x) = (2/μh)(x/r)^h up to x = r, and its tangent beyond. `offset` is the appendix's τ.

    With r = ∞, the factor r^−h is absorbed in μ, as in Theorem 2.
    """

    curvature: float
    mu: float
    reach: float = math.inf
    offset: float = 0.0

    def __post_init__(self) -> None:
        require_positive(mu=self.mu)
        require_non_negative(offset=self.offset)
        if not (0 < self.curvature <= 1 and self.reach > 0):
            raise InputError(f"ω needs 0 < h ≤ 1 and r > 0, not h = {self.curvature} and r = {self.reach}")

    @property
    def _unit(self) -> float:
        return self.reach if math.isfinite(self.reach) else 1.0

    def __call__(self, x: Array) -> Array:
        h = self.curvature
        bent = np.minimum(x, self.reach)
        beyond = x - bent if math.isfinite(self.reach) else 0.0
        return self.offset + 2 / self.mu * ((bent / self._unit) ** h / h + beyond / self._unit)

    def slope(self, x: Array) -> Array:
        return 2 / (self.mu * self._unit) * (np.minimum(x, self.reach) / self._unit) ** (self.curvature - 1)

    @property
    def beta(self) -> float:
        """The β of Lemma 5. At h = 1 it is μr/2."""
        h = self.curvature
        return float(self.mu / 2 * h**-h * (1 - h) ** (h - 1) * self._unit**h)

    @property
    def step_limit(self) -> float:
        """Lemma 5's formula for v holds up to this η. The text prints r, which is too far for ½ < h < 1."""
        return self.reach * (1 - self.curvature) / self.curvature if self.curvature < 1 else math.inf

    def v(self, eta: Array) -> Array:
        """Lemma 5, for an offset of 0."""
        return self.beta * self.curvature * np.minimum(eta, self.step_limit) ** (1 - self.curvature)


def v_from_definition(omega: Curve, slope: Curve, eta: float) -> float:
    """v(η) = sup{1/ω′(x) : ω(x)/ω′(x) − x ≤ η} for any concave ω, by root-finding."""

    def excess(log_x: float) -> float:
        x = math.exp(log_x)
        return float(omega(x) / slope(x) - x - eta)

    top = math.log(eta) + 20  # Further out, ω/ω′ − x is lost to cancellation.
    return float(1 / slope(math.exp(top if excess(top) <= 0 else brentq(excess, -600, top, xtol=1e-14))))


def delta(gaps: Floats, squares: Floats, epsilon: Array) -> Floats:
    """δ(ε) of Lemma 2 over a set of points and a minimiser: the least concave, non-decreasing bound on b against a."""
    corners = [(0.0, 0.0)]
    for a, b in sorted(zip(gaps, squares, strict=True)):
        if b <= corners[-1][1]:
            continue
        while len(corners) > 1:
            (a0, b0), (a1, b1) = corners[-2:]
            if (b1 - b0) / (b - b0) * (a - a0) > a1 - a0:
                break
            corners.pop()
        corners.append((a, b))
    return np.asarray(np.interp(epsilon, *np.transpose(corners)))


def theorem2_omega(strength: float, dimension: int) -> Omega:
    """Any convex H + λG is ω-convex for ω(x) = 6√(dx/λ). This is the corrected μ = (2/3)√(λ/d)."""
    require_positive(strength=strength)
    require_count(dimension=dimension)
    return Omega(0.5, 2 / 3 * math.sqrt(strength / dimension))
