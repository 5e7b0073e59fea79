"""The surface r(z) = √τ·s, for residuals r, weights z and a slack s for each residual, linearised at one point.

Its point nearest to (w, 0) minimises ‖z − w‖² + ‖r(z)‖²/τ. For a softness τ > 0 it is smooth whatever the rank of
the Jacobian J, and for τ = 0 it is the set of weights that fit exactly. Its vectors hold z − w and then s.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpotrf

from optscape.arrays import Floats
from optscape.geometry.field import EPS
from optscape.geometry.residuals import Jacobian


@dataclass(frozen=True)
class FitSurface:
    """`values` and `jacobian` are r and J at `offset`. One factorisation of JJᵀ + τ serves every solve there."""

    offset: Floats
    softness: float
    values: Floats
    jacobian: Jacobian

    @property
    def loss(self) -> float:
        return float(self.values @ self.values / 2)

    def weights_of(self, vector: Floats) -> Floats:
        return vector[: -len(self.values)]

    def slack_of(self, vector: Floats) -> Floats:
        return vector[-len(self.values) :]

    def misfit(self, offset: Floats, values: Floats) -> Floats:
        """r − √τ·s at another offset, where r is `values`."""
        return np.asarray(values - self.softness**0.5 * self.slack_of(offset))

    def solve(self, right: Floats) -> Floats:
        """(JJᵀ + τ)⁻¹·right."""
        return np.asarray(cho_solve((self._cholesky, True), right, check_finite=False))

    def normal(self, amounts: Floats) -> Floats:
        """The sum of the misfits' gradients, each times its amount."""
        return np.concatenate([self.jacobian.combine(amounts), -(self.softness**0.5) * amounts])

    def split(self, vector: Floats) -> tuple[Floats, Floats]:
        """The vector's part along the surface, and the amounts whose `normal` is the rest."""
        amounts = self.solve(self.misfit(vector, self.jacobian.times(self.weights_of(vector))))
        return vector - self.normal(amounts), amounts

    def with_softness(self, softness: float) -> "FitSurface":
        """At the same weights and multipliers s/√τ, from which one Gauss–Newton step follows the path's tangent."""
        slack = self.slack_of(self.offset) * (softness / (self.softness or 1.0)) ** 0.5
        return replace(self, offset=np.concatenate([self.weights_of(self.offset), slack]), softness=softness)

    @cached_property
    def _cholesky(self) -> Floats:
        gram = self.jacobian.gram
        ridge = 16 * EPS * gram.diagonal() + 1e-300  # Repeated rows make JJᵀ singular.
        while True:
            matrix = gram.copy()
            np.fill_diagonal(matrix, gram.diagonal() + self.softness + ridge)
            factor, failed = dpotrf(matrix.T, lower=True, clean=False, overwrite_a=True)
            if not failed:
                return np.asarray(factor)
            ridge *= 16
