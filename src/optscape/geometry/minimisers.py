"""The set of minimisers around one of them: its shape, and the nearest point on it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from optscape.arrays import Floats
from optscape.geometry.field import EPS, Bend, Field, length, scaled_inverse, unit
from optscape.geometry.proximal import proximal_limit
from optscape.theory.conditions import dot


@dataclass(frozen=True)
class Minimisers:
    """`tangents` are the rows that span the set at `centre`. Differences in f below `noise` are rounding.

    `degenerate` says that f is flatter than a parabola in a direction that leaves the set, and
    `ill_conditioned` that it is a parabola there, but one too flat beside the others for double precision.
    """

    field: Field
    centre: Floats
    value: float
    noise: float
    stiffness: float
    tangents: Floats
    curved: bool = False
    degenerate: bool = False
    ill_conditioned: bool = False

    @property
    def shape(self) -> str:
        return "curved manifold" if self.curved else "flat manifold" if len(self.tangents) else "point"

    @property
    def softest_index(self) -> int:
        """The place, among the Hessian's ascending eigenvalues, of the least one across the set."""
        return min(len(self.tangents), self.field.size - 1)

    @cached_property
    def bend(self) -> Bend:
        return self.field.bend(self.centre)

    @property
    def softest(self) -> float:
        """The least curvature across the set, at the centre."""
        return float(np.sort(np.abs(self.bend.eigenvalues))[self.softest_index])

    def on_tangents(self, points: Floats) -> Floats:
        """The nearest points of the tangent space at the centre, which is the set itself unless that is curved."""
        return np.asarray(self.centre + (points - self.centre) @ self.tangents.T @ self.tangents)

    def nearest(self, points: Floats) -> Floats:
        """NaN for a point whose nearest minimiser was not found."""
        if not self.curved:
            return self.on_tangents(points)
        found = proximal_limit(self.field, points, self.stiffness)
        before, after = (self.field.evaluate(x)[0] - self.value for x in (points, found))
        return np.where((np.abs(after) <= 1e-9 * np.abs(before) + self.noise)[:, None], found, np.nan)


def find_minimisers(field: Field, centre: Floats, scale: float) -> Minimisers:
    """Test each null direction of the Hessian out to `scale`: does f stay least, straight or on a curve, or rise?"""
    rng = np.random.default_rng(0)
    value = field.at(centre)[0]
    noise = _noise(field, centre, scale)
    hessian, eigenvalues, vectors = field.bend(centre)
    around = field.evaluate(centre + 1e-2 * scale * unit(rng.standard_normal((16, field.size))))[0]
    stiffness = max(np.abs(eigenvalues).max(), np.nanmax(2 * (around - value), initial=0) / (1e-2 * scale) ** 2, 1e-300)
    isolated = Minimisers(field, centre, value, noise, stiffness, np.zeros((0, field.size)))
    null = np.abs(eigenvalues) <= 1e-7 * stiffness
    if not null.any():
        return isolated

    ways = unit(rng.standard_normal((4, null.sum())) @ vectors[null])
    ways = np.vstack([ways, -ways])
    rise = field.evaluate(centre + scale * ways)[0] - value
    parabola = (dot(ways, ways @ hessian) * scale**2 > 2e-3 * rise) & (rise > 1e3 * noise)
    if parabola.all() and (inverse := scaled_inverse(hessian)) is not None:
        return replace(isolated, ill_conditioned=stiffness * np.linalg.eigvalsh(inverse)[-1] > 1e12)
    if (np.abs(rise) <= noise + 1e-14 * stiffness * scale**2).all():
        return replace(isolated, tangents=vectors[null])
    if eigenvalues[null].min() * scale**2 > 2e-3 * rise.min() > 0:  # Ill-conditioned, but a parabola.
        return isolated
    for reach in (scale / 2, scale / 20):
        found = proximal_limit(field, centre + reach * ways, stiffness)
        before, after = (field.evaluate(x)[0] - value for x in (centre + reach * ways, found))
        if ((length(found - centre) > 0.7 * reach) & (after <= 1e-6 * before + noise)).any():
            return replace(isolated, tangents=vectors[null], curved=True)
    return replace(isolated, degenerate=True)


def _noise(field: Field, centre: Floats, scale: float) -> float:
    """How far f strays, over tiny steps, from what its gradient predicts."""
    rng = np.random.default_rng(0)
    value, gradient = field.at(centre)
    steps = scale * np.geomspace(1e-11, 1e-7, 48)[:, None] * unit(rng.standard_normal((48, field.size)))
    values, gradients = field.evaluate(centre + steps)
    strays = np.abs(values - value - dot(steps, gradients + gradient) / 2)
    return float(4 * np.nanmax(strays, initial=0) + 4 * EPS * abs(value) + np.finfo(float).tiny)
