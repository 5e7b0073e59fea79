"""One step of SGD on a finite sum, where the mean over the sample is exact (curvature paper, Lemmas 1 and 6)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optscape.arrays import Floats
from optscape.checks.check import Check, at_most, unmet
from optscape.theory.curvature import Curve


@dataclass(frozen=True)
class LeastSquares:
    """fᵢ(w) = (aᵢᵀw − bᵢ)²/2, which meets Assumptions 1 to 4. Dependent columns give it many minimisers."""

    rows: Floats
    targets: Floats

    @cached_property
    def smoothness(self) -> float:
        return float(np.sum(self.rows**2, axis=1).max())

    @cached_property
    def growth(self) -> float:
        """The least positive eigenvalue of F's Hessian."""
        eigenvalues = np.linalg.eigvalsh(self.rows.T @ self.rows / len(self.rows))
        return float(eigenvalues[eigenvalues > 1e-10 * eigenvalues[-1]][0])

    @cached_property
    def minimiser(self) -> Floats:
        return np.asarray(np.linalg.lstsq(self.rows, self.targets)[0], float)

    @property
    def noise(self) -> float:
        """N: the mean squared gradient at a minimiser."""
        return float(np.mean(np.sum(self.gradients(self.minimiser) ** 2, axis=-1)))

    def gradients(self, points: Floats) -> Floats:
        return (points @ self.rows.T - self.targets)[..., None] * self.rows

    def gap(self, points: Floats) -> Floats:
        return np.asarray(np.mean(((points - self.minimiser) @ self.rows.T) ** 2, axis=-1) / 2)

    def distance(self, points: Floats) -> Floats:
        """Squared, to the set of minimisers."""
        return np.asarray(np.sum(((points - self.minimiser) @ np.linalg.pinv(self.rows) @ self.rows) ** 2, axis=-1))

    def distance_after_step(self, points: Floats, eta: float) -> Floats:
        return np.asarray(self.distance(points[:, None] - eta * self.gradients(points)).mean(axis=1))


@dataclass(frozen=True)
class ScalarSum:
    """fᵢ(w) = cᵢφ(w) + sᵢw on a line, with 0 ≤ cᵢ ≤ 1 and Σsᵢ = 0. φ is convex, 1-smooth, and 0 on [−flat, flat]."""

    value: Curve
    slope: Curve
    weights: Floats
    tilts: Floats
    flat: float = 0.0
    smoothness = 1.0

    @property
    def noise(self) -> float:
        return float(np.mean(self.tilts**2))

    def gap(self, points: Floats) -> Floats:
        return np.asarray(self.weights.mean() * self.value(points))

    def distance(self, points: Floats) -> Floats:
        return np.asarray(np.maximum(np.abs(points) - self.flat, 0) ** 2)

    def distance_after_step(self, points: Floats, eta: float) -> Floats:
        gradients = self.slope(points)[:, None] * self.weights + self.tilts
        return np.asarray(self.distance(points[:, None] - eta * gradients).mean(axis=1))


FiniteSum = LeastSquares | ScalarSum


def lemma1(problem: FiniteSum, points: Floats, eta: float, smoothness: float, noise: float) -> Check:
    limit = problem.distance(points) - 2 * eta * (1 - eta * smoothness) * problem.gap(points) + 2 * eta**2 * noise
    return unmet({"η ≤ 1/L": eta * smoothness <= 1 + 1e-12}) or at_most(
        "E Y₊ ≤ Y − 2η(1 − ηL)(F − F*) + 2η²N", problem.distance_after_step(points, eta), limit
    )


def lemma6(problem: FiniteSum, points: Floats, eta: float, v: Curve) -> Check:
    """The recurrence is linear in the distribution of w, so single points decide it."""
    limit = (1 - v(eta) * eta) * problem.distance(points) + (2 * problem.noise + 1) * eta**2
    return unmet({"η ≤ 1/2L": 2 * eta * problem.smoothness <= 1 + 1e-12}) or at_most(
        "E Y₊ ≤ (1 − vη)Y + (2N + 1)η²", problem.distance_after_step(points, eta), limit
    )
