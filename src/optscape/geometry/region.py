"""Where the constants are estimated: a ball around a minimiser, or the nearby part of a sub-level set."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from optscape.arrays import Floats
from optscape.geometry.field import EPS, length, unit
from optscape.geometry.minimisers import Minimisers


@dataclass(frozen=True)
class Region:
    """The points within `radius` of the centre that lie below `level`, and see a minimiser without crossing it."""

    minimisers: Minimisers
    radius: float
    level: float = np.inf

    @property
    def extent(self) -> dict[str, float]:
        return {"radius": self.radius} | ({"level": self.level} if np.isfinite(self.level) else {})

    def reach(self, points: Floats) -> Floats:
        """The distance from the centre, less its rounding, so that a point put on a ball's edge lies in the ball."""
        centre = self.minimisers.centre
        return np.asarray((1 - 1e-12) * length(points - centre) - 2 * EPS * length(centre))

    def contains(self, points: Floats) -> NDArray[np.bool]:
        inside = self.reach(points) <= self.radius
        if np.isfinite(self.level):
            inside[inside] = self._below(points[inside])
            candidates, centre = points[inside], self.minimisers.centre
            anchors = self.minimisers.nearest(candidates)
            anchors = np.where((self.reach(anchors) <= self.radius)[:, None], anchors, centre)
            pulled = length(self.confine(anchors, candidates) - candidates)
            inside[inside] = pulled <= 1e-6 * length(candidates - anchors)
        return np.asarray(inside)

    def distance_from(self, point: Floats) -> float:
        """Along the line to the centre, which for a ball is the shortest way."""
        if self.contains(point[None])[0]:
            return 0.0
        return float(length(point - self.confine(self.minimisers.centre[None], point[None])[0]))

    def confine(self, anchors: Floats, points: Floats) -> Floats:
        """Pull each point into the region: into the ball, then along the segment from its anchor, a minimiser."""
        centre = self.minimisers.centre
        points = centre + (points - centre) / np.maximum(length(points - centre) / self.radius, 1)[:, None]
        if np.isinf(self.level):
            return points
        low, high = np.zeros(len(points)), np.ones(len(points))
        for share in np.geomspace(1e-3, 1, 25):  # March out to the first crossing, then bisect it.
            trial = np.minimum(share, high)
            inside = self._below(anchors + trial[:, None] * (points - anchors))
            low, high = np.where(inside, trial, low), np.where(inside, high, trial)
        for _ in range(30):
            middle = (low + high) / 2
            inside = self._below(anchors + middle[:, None] * (points - anchors))
            low, high = np.where(inside, middle, low), np.where(inside, high, middle)
        return np.asarray(anchors + low[:, None] * (points - anchors))

    def sample(self, ways: Floats, anchors: Floats, smallest: float, rng: np.random.Generator) -> Floats:
        """Points along `ways` from the centre and along random rays from `anchors`, at all scales and on the edge."""
        centre = self.minimisers.centre
        count = 4 * self.minimisers.field.batch
        along = np.tile(ways, (count // (2 * len(ways)) + 1, 1))[: count // 2]
        anchors = np.vstack([np.tile(centre, (len(along), 1)), rng.choice(anchors, count - len(along))])
        rays = np.vstack([along, unit(rng.standard_normal((count - len(along), len(centre))))])
        edges = self.confine(anchors, anchors + 2 * self.radius * rays)
        by_kind = [np.ones(count), rng.random(count), smallest ** rng.random(count), 1e-3 ** rng.random(count)]
        shares = np.choose(np.arange(count) // len(ways) % 4, by_kind)
        return np.asarray(anchors + shares[:, None] * (edges - anchors))

    def _below(self, points: Floats) -> NDArray[np.bool]:
        return np.asarray(self.minimisers.field.evaluate(points)[0] - self.minimisers.value < self.level)

    def anchors(self, rng: np.random.Generator) -> Floats:
        """Minimisers all over the region. Walkers keep their heading, and lengthen strides that stay inside."""
        minimisers = self.minimisers
        if not len(minimisers.tangents):
            return minimisers.centre[None]
        count = minimisers.field.batch
        walkers = np.tile(minimisers.centre, (count, 1))
        visited = [minimisers.centre[None]]
        heading = unit(rng.standard_normal((count, len(minimisers.tangents))) @ minimisers.tangents)
        stride = self.radius * 10 ** rng.uniform(-2.5, -1, (count, 1))
        for _ in range(20):
            moved = minimisers.nearest(walkers + stride * heading)
            fine = (length(moved - minimisers.centre) <= self.radius) & self._below((walkers + moved) / 2)
            fine = (fine & (length(moved - walkers) < 2 * stride[:, 0]))[:, None]
            heading, walkers = np.where(fine, unit(moved - walkers), heading), np.where(fine, moved, walkers)
            stride = stride * np.where(fine, 1.5, 0.5)
            visited.append(walkers)
        return np.vstack(visited)
