"""Search a region for the worst point of each condition: sample across scales, then refine."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import numpy as np
import pandas as pd

from optscape.arrays import Floats
from optscape.errors import InputError
from optscape.geometry.field import Field, length, unit
from optscape.geometry.region import Region
from optscape.notation import point_text
from optscape.progress import track
from optscape.theory.conditions import aiming_ratio, dot, growth_ratio, pl_ratio, quasar_ratio

RATIOS = {"aiming": aiming_ratio, "pl": pl_ratio, "growth": growth_ratio, "quasar": quasar_ratio}
SCORES = ("sharpness", "convexity", *RATIOS)
"""Each is minimised. Sharpness is minus the largest Hessian eigenvalue."""
SMALLEST_SHARE, MOST_ROUNDS, PATIENCE, KRYLOV_SIZE = 1e-6, 80, 6, 12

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


def survey_region(region: Region, start: Floats, seed: int = 0) -> Survey:
    minimisers, rng = region.minimisers, np.random.default_rng(seed)
    field, centre = minimisers.field, minimisers.centre
    # On a quadratic, every worst point lies on one of the extreme eigenvectors across the minimisers.
    vectors = field.eigen(centre)[1]
    ways = np.vstack([vectors[[min(len(minimisers.tangents), field.size - 1), -1]], unit(start - centre)])
    points = region.sample(np.vstack([ways, -ways]), SMALLEST_SHARE, rng)
    scale = float(np.quantile(length(points - centre), 0.9))
    search = _Search(
        region, min(SMALLEST_SHARE * max(scale, float(length(centre))), 1e-3 * scale), vectors[[-1, 0]], rng
    )
    samples = search.consider(points, minimisers.nearest(points))
    if len(search.witnesses) < len(SCORES):
        raise InputError("f is constant, or lost in rounding, all over the region; choose a larger one")
    idle = 0
    for _ in track(range(MOST_ROUNDS), "Searching for the worst points"):
        before = np.array([search.witnesses[name].score for name in SCORES])
        search.refine()
        gain = before - [search.witnesses[name].score for name in SCORES]
        idle = 0 if (gain > 1e-5 * np.abs(before) + 1e-10 * abs(before[0])).any() else idle + 1
        if idle == PATIENCE:
            break
    for name, index, sign in (("sharpness", -1, -1), ("convexity", 0, 1)):
        witness = search.witnesses[name]
        search.witnesses[name] = witness._replace(score=min(witness.score, sign * field.eigen(witness.point)[0][index]))
    return Survey(search.witnesses, points, samples.dropna(subset="distance"), int(samples.distance.isna().sum()))


class _Search:
    def __init__(self, region: Region, closest: float, extreme_vectors: Floats, rng: np.random.Generator) -> None:
        self.region, self.minimisers, self.field = region, region.minimisers, region.minimisers.field
        self.closest, self.extreme_vectors, self.rng = closest, extreme_vectors, rng
        self.witnesses: dict[str, Witness] = {}

    def consider(self, points: Floats, nearest: Floats) -> pd.DataFrame:
        values, gradients = self.field.evaluate(points)
        distance = length(points - nearest)
        # At the minimisers themselves, functions like ‖x‖² have a NaN gradient that means no harm.
        usable = ~(distance < self.closest)
        if (broken := usable & ~np.isfinite(values + gradients.sum(axis=1))).any():
            where = point_text(points[broken][length(points[broken] - self.minimisers.centre).argmin()])
            raise InputError(f"the function or its gradient is NaN or infinite at {where}; choose a smaller region")
        top, bottom, vectors = _extreme_eigenvalues(self.field, points, self.extreme_vectors, self.rng)
        scores, (gap, noise) = {"sharpness": -top, "convexity": bottom}, self._gaps(points, nearest, values, gradients)
        for name, ratio in RATIOS.items():
            # Each point gets the benefit of the doubt about rounding, so that rounding cannot be the worst point.
            offset = points - (self.minimisers.centre if name == "quasar" else nearest)
            scores[name] = np.maximum(ratio(gap - noise, gradients, offset), ratio(gap + noise, gradients, offset))
            scores[name][(gap <= noise) & (name in ("pl", "quasar"))] = np.nan
        table = pd.DataFrame(scores).where(np.isfinite(pd.DataFrame(scores)) & usable[:, None])
        for side, name in enumerate(SCORES):
            best = int(table[name].fillna(np.inf).argmin())
            if table[name][best] < (self.witnesses[name].score if name in self.witnesses else np.inf):
                anchor = np.where(np.isnan(nearest[best]), self.minimisers.centre, nearest[best])
                self.witnesses[name] = Witness(table[name][best], points[best], anchor, vectors[best, min(side, 1)])
        return table.assign(distance=distance)

    def _gaps(self, points: Floats, nearest: Floats, values: Floats, gradients: Floats) -> tuple[Floats, Floats]:
        """f − f* with its uncertainty. Where rounding swamps it, integrating the gradient can do better."""
        minimisers, offset = self.minimisers, points - nearest
        gap, trapezoid = values - minimisers.value, dot(gradients, offset) / 2
        simpson = trapezoid / 3 + 2 / 3 * dot(self.field.evaluate(points - offset / 2)[1], offset)
        blur = 10 * np.finfo(float).eps * minimisers.stiffness * length(points) * length(offset)
        doubt = 10 * np.abs(simpson - trapezoid) + blur
        better = (doubt < np.minimum(minimisers.noise, 1e-3 * simpson)) & (np.abs(simpson - gap) < minimisers.noise)
        return np.where(better, simpson, gap), np.where(better, doubt, minimisers.noise)

    def refine(self) -> None:
        """Around each witness, try steps of many lengths: downhill, at random, and along its ray."""
        count, proposals, anchors = self.field.batch // len(SCORES), [], []
        self.extreme_vectors = np.array([self.witnesses[name].vector for name in SCORES[:2]])
        for name, witness in self.witnesses.items():
            offset = witness.point - witness.nearest
            ways = unit(self.rng.standard_normal((count, self.field.size)))
            ways[::2], ways[1::8] = (
                unit(np.nan_to_num(-self._slope(name, witness))),
                unit(offset) * self.rng.choice([-1, 1]),
            )
            sizes = 10 ** (0.5 - 4 * (np.arange(count) + self.rng.random()) / count)
            proposals.append(witness.point + length(offset) * sizes[:, None] * ways)
            anchors.append(np.tile(witness.nearest, (count, 1)))
        points = np.vstack(proposals)
        if np.isfinite(self.region.level):
            # Pulling a point towards its own nearest minimiser lets a witness slide along the region's edge.
            own = self.minimisers.nearest(points)
            anchors = [
                np.where((length(own - self.minimisers.centre) <= self.region.radius)[:, None], own, np.vstack(anchors))
            ]
        points = self.region.confine(np.vstack(anchors), points)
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
        basis[:, index], products[:, index] = vector, np.nan_to_num(field.products(points, vector), posinf=0, neginf=0)
    eigenvalues, mixtures = np.linalg.eigh(basis @ products.transpose(0, 2, 1))
    return eigenvalues[:, -1], eigenvalues[:, 0], mixtures[:, :, [-1, 0]].transpose(0, 2, 1) @ basis
