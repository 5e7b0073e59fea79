"""Search a region for the worst point of each condition: sample across scales, then refine."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import numpy as np
import pandas as pd

from optscape.arrays import Floats
from optscape.errors import InputError
from optscape.geometry.field import EPS, Field, length, unit
from optscape.geometry.region import Region
from optscape.notation import point_text
from optscape.runtime.progress import track
from optscape.theory.conditions import aiming_ratio, dot, growth_ratio, pl_ratio, quasar_ratio
from optscape.theory.magnitudes import require_squarable

RATIOS = {"aiming": aiming_ratio, "pl": pl_ratio, "growth": growth_ratio, "quasar": quasar_ratio}
SCORES = ("sharpness", "convexity", *RATIOS)
"""Each is minimised. Sharpness is minus the largest Hessian eigenvalue."""
SMALLEST_SHARE = 1e-6
"""How close to the minimisers the search goes, as a share of the region's size."""
MOST_ROUNDS = 80
PATIENCE = 6
"""Refinement ends after this many rounds in a row without gain."""
KRYLOV_SIZE = 12

_partials = jax.jit(lambda ratio, *arguments: jax.grad(ratio, (0, 1, 2))(*arguments), static_argnums=0)


class Witness(NamedTuple):
    """The worst point found for one score. `vector` is the eigenvector, for the two scores that have one."""

    score: float
    point: Floats
    nearest: Floats
    vector: Floats


@dataclass(frozen=True)
class Survey:
    """`samples` has the distance to the minimisers and all scores of the first, unrefined `points`."""

    witnesses: dict[str, Witness]
    points: Floats
    samples: pd.DataFrame
    lost: int
    """How many of the first points had no nearest minimiser that could be found."""

    @property
    def steepest_bend(self) -> Witness:
        """The witness of the smoothness, which is minus its score: the eigenvalue of either sign that is largest."""
        return min(self.witnesses["sharpness"], self.witnesses["convexity"], key=lambda witness: witness.score)

    @property
    def smoothness(self) -> float:
        return abs(float(self.steepest_bend.score))


def survey_region(region: Region, start: Floats, seed: int = 0) -> Survey:
    rng = np.random.default_rng(seed)
    field, centre = region.minimisers.field, region.minimisers.centre
    # On a quadratic, every worst point lies on one of the extreme eigenvectors across the minimisers.
    vectors = field.bend(centre).vectors
    ways = np.vstack([vectors[[region.minimisers.softest_index, -1]], unit(start - centre)])
    points = region.sample(np.vstack([ways, -ways]), SMALLEST_SHARE, rng)
    scale = float(np.quantile(length(points - centre), 0.9))
    closest = min(SMALLEST_SHARE * max(scale, float(length(centre))), 1e-3 * scale)
    search = _Search(region, closest, vectors[[-1, 0]], rng)
    samples = search.consider(points, region.minimisers.nearest(points))
    require_squarable("the steepest slope of f in the region", search.steepest)
    if len(search.witnesses) < len(SCORES):
        raise InputError("f is constant, or lost in rounding, all over the region; choose a larger one")
    search.settle()
    return Survey(search.witnesses, points, samples.dropna(subset="distance"), int(samples.distance.isna().sum()))


class _Search:
    def __init__(self, region: Region, closest: float, extreme_vectors: Floats, rng: np.random.Generator) -> None:
        self.region = region
        self.minimisers = region.minimisers
        self.field = region.minimisers.field
        self.closest = closest
        self.extreme_vectors = extreme_vectors
        self.rng = rng
        self.witnesses: dict[str, Witness] = {}
        self.steepest = 0.0

    def settle(self) -> None:
        """Refine until no score improves, then replace the estimated eigenvalues by the exact ones."""
        idle = 0
        for _ in track(range(MOST_ROUNDS), "Searching for the worst points"):
            before = np.array([self.witnesses[name].score for name in SCORES])
            self._refine()
            gain = before - [self.witnesses[name].score for name in SCORES]
            idle = 0 if (gain > 1e-5 * np.abs(before) + 1e-10 * abs(before[0])).any() else idle + 1
            if idle == PATIENCE:
                break
        for name, sign in (("sharpness", -1), ("convexity", 1)):
            witness = self.witnesses[name]
            exact = np.min(sign * np.linalg.eigvalsh(self.field.finite_hessian(witness.point)))
            self.witnesses[name] = witness._replace(score=min(witness.score, exact))

    def consider(self, points: Floats, nearest: Floats) -> pd.DataFrame:
        values, gradients = self.field.evaluate(points)
        distance = length(points - nearest)
        # At the minimisers themselves, functions like ‖x‖² have a NaN gradient that means no harm.
        usable = ~(distance < self.closest)
        if (broken := usable & ~np.isfinite(values + gradients.sum(axis=1))).any():
            where = point_text(points[broken][length(points[broken] - self.minimisers.centre).argmin()])
            raise InputError(f"the function or its gradient is NaN or infinite at {where}; choose a smaller region")
        self.steepest = length(gradients[usable]).max(initial=self.steepest)
        top, bottom, vectors = _extreme_eigenvalues(self.field, points, self.extreme_vectors, self.rng)
        scores = {"sharpness": -top, "convexity": bottom}
        gap, noise = self._gaps(points, nearest, values, gradients)
        for name, ratio in RATIOS.items():
            # Each point gets the benefit of the doubt about rounding, so that rounding cannot be the worst point.
            offset = points - (self.minimisers.centre if name == "quasar" else nearest)
            scores[name] = np.maximum(ratio(gap - noise, gradients, offset), ratio(gap + noise, gradients, offset))
            scores[name][(gap <= noise) & (name in ("pl", "quasar"))] = np.nan
        table = pd.DataFrame(
            {name: np.where(usable & np.isfinite(each), each, np.nan) for name, each in scores.items()}
        )
        for side, name in enumerate(SCORES):
            best = int(table[name].fillna(np.inf).argmin())
            if table[name][best] < (self.witnesses[name].score if name in self.witnesses else np.inf):
                anchor = np.where(np.isnan(nearest[best]), self.minimisers.centre, nearest[best])
                self.witnesses[name] = Witness(table[name][best], points[best], anchor, vectors[best, min(side, 1)])
        return table.assign(distance=distance)

    def _gaps(self, points: Floats, nearest: Floats, values: Floats, gradients: Floats) -> tuple[Floats, Floats]:
        """f − f* with its uncertainty. Where rounding swamps it, integrating the gradient can do better."""
        minimisers = self.minimisers
        offset = points - nearest
        gap = values - minimisers.value
        trapezoid = dot(gradients, offset) / 2
        simpson = trapezoid / 3 + 2 / 3 * dot(self.field.evaluate(points - offset / 2)[1], offset)
        blur = 10 * EPS * minimisers.stiffness * length(points) * length(offset)
        doubt = 10 * np.abs(simpson - trapezoid) + blur
        better = (doubt < np.minimum(minimisers.noise, 1e-3 * simpson)) & (np.abs(simpson - gap) < minimisers.noise)
        return np.where(better, simpson, gap), np.where(better, doubt, minimisers.noise)

    def _refine(self) -> None:
        """Around each witness, try steps of many lengths: downhill, at random, and along its ray."""
        count = self.field.batch // len(SCORES)
        proposals = []
        self.extreme_vectors = np.array([self.witnesses[name].vector for name in SCORES[:2]])
        for name, witness in self.witnesses.items():
            offset = witness.point - witness.nearest
            ways = unit(self.rng.standard_normal((count, self.field.size)))
            ways[::2] = unit(np.nan_to_num(-self._slope(name, witness)))
            ways[1::8] = unit(offset) * self.rng.choice([-1, 1])
            sizes = 10 ** (0.5 - 4 * (np.arange(count) + self.rng.random()) / count)
            proposals.append(witness.point + length(offset) * sizes[:, None] * ways)
        points = np.vstack(proposals)
        anchors = np.repeat([witness.nearest for witness in self.witnesses.values()], count, axis=0)
        if np.isfinite(self.region.level):
            # Pulling a point towards its own nearest minimiser lets a witness slide along the region's edge.
            own = self.minimisers.nearest(points)
            anchors = np.where((length(own - self.minimisers.centre) <= self.region.radius)[:, None], own, anchors)
        points = self.region.confine(anchors, points)
        self.consider(points, self.minimisers.nearest(points))

    def _slope(self, name: str, witness: Witness) -> Floats:
        """The gradient of a score, with the nearest minimiser or the eigenvector held still."""
        point, vector = witness.point, witness.vector
        if name not in RATIOS:
            step = 1e-5 * length(point - witness.nearest) * vector
            ahead, behind = self.field.products(np.array([point + step, point - step]), np.array([vector, vector]))
            return np.asarray(ahead - behind if name == "convexity" else behind - ahead)
        value, gradient = self.field.at(point)
        offset = point - (self.minimisers.centre if name == "quasar" else witness.nearest)
        by_gap, by_gradient, by_offset = map(
            np.asarray, _partials(RATIOS[name], value - self.minimisers.value, gradient, offset)
        )
        return np.asarray(by_gap * gradient + self.field.products(point[None], by_gradient[None])[0] + by_offset)


def _extreme_eigenvalues(
    field: Field, points: Floats, guesses: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Rayleigh–Ritz on a Krylov space that grows from two guesses. In few dimensions it is the whole space."""
    size = min(field.size, KRYLOV_SIZE)
    basis, products = np.zeros((2, len(points), size, field.size))
    for index in range(size):
        vector = np.tile(guesses[index], (len(points), 1)) if index < 2 else unit(products[:, index - 2])
        vector = vector + 1e-8 * unit(rng.standard_normal(field.size))  # In case it lies in the space already.
        for _ in range(2):
            vector = unit(vector - (dot(basis, vector[:, None])[:, None] @ basis)[:, 0])
        basis[:, index] = vector
        products[:, index] = np.nan_to_num(field.products(points, vector), posinf=0, neginf=0)
    eigenvalues, mixtures = np.linalg.eigh(basis @ products.transpose(0, 2, 1))
    return eigenvalues[:, -1], eigenvalues[:, 0], mixtures[:, :, [-1, 0]].transpose(0, 2, 1) @ basis
