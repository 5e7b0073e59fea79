"""The set of minimisers around one of them: its shape, and the nearest point on it."""

from dataclasses import dataclass, replace

import numpy as np

from optscape.arrays import Floats
from optscape.geometry.field import EPS, Field, length, scaled_inverse, unit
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

    def nearest(self, points: Floats) -> Floats:
        """NaN for a point whose nearest minimiser was not found."""
        if not self.curved:
            return np.asarray(self.centre + (points - self.centre) @ self.tangents.T @ self.tangents)
        found = _proximal_limit(self.field, points, self.stiffness)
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
        found = _proximal_limit(field, centre + reach * ways, stiffness)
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


def _proximal_limit(field: Field, points: Floats, stiffness: float) -> Floats:
    """Follow argmin f(z) + τ‖z − x‖²/2 as τ falls to 0: the limit is the minimiser nearest to x.

    Plain descent would drift along the manifold on the way.
    """
    found = points
    for weight in stiffness * np.concatenate([np.geomspace(10, 1e-10, 23), [1e-10] * 3]):
        values, gradients = field.evaluate(found)
        step = _conjugate_gradients(field, found, weight, -gradients - weight * (found - points))
        cost = values + weight * dot(found - points, found - points) / 2
        pending = np.ones(len(points), bool)
        for _ in range(8):
            trial = found + step
            trial_cost = field.evaluate(trial)[0] + weight * dot(trial - points, trial - points) / 2
            better = pending & (trial_cost <= cost + 4 * EPS * np.abs(cost))
            found = np.where(better[:, None], trial, found)
            pending &= ~better
            step = step / 3
            if not pending.any():
                break
    return found


def _conjugate_gradients(field: Field, points: Floats, weight: float, right: Floats) -> Floats:
    """Solve (H + weight)·step = right in each row. Negative curvature is taken as positive, which goes downhill."""
    # The products below cube the scale of f. Dividing by powers of two keeps them in range and changes no digit.
    height = np.ldexp(1.0, np.frexp(weight)[1])
    units = np.ldexp(1.0, np.frexp(length(right))[1])[:, None]
    right, weight = right / units, weight / height
    step = np.zeros_like(right)
    residual = way = right
    for _ in range(min(field.size + 1, 40)):
        size = dot(residual, residual)
        active = size > 1e-20 * dot(right, right)
        if not active.any():
            break
        product = field.products(points, way) / height + weight * way
        bend = dot(way, product)
        amount = np.where(active, size / np.maximum(np.abs(bend), weight * dot(way, way) + 1e-300), 0)[:, None]
        step = step + amount * way
        residual = np.where((bend > 0)[:, None], residual - amount * product, 0)
        way = residual + (dot(residual, residual) / np.maximum(size, 1e-300))[:, None] * way
    return np.asarray(step * units / height)
