"""One record of the worst points, which every search and every run of a diagnosis writes to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from optscape.arrays import Floats, Integers
from optscape.geometry.field import length, unit
from optscape.geometry.region import Region
from optscape.geometry.scores import SCORES, extreme_eigenvalues, ratio_scores, resolved_gaps
from optscape.theory.magnitudes import LARGEST

SHRINKAGE = 2 ** (-1 / 12)
"""Each shell's outer radius, as a share of that of the one before."""
SHELLS = 360
"""The last one holds all within about 1e-9 of the region's radius."""


class Witness(NamedTuple):
    """The worst point found for one score. `vector` is the eigenvector, for the two scores that have one."""

    score: float
    point: Floats
    nearest: Floats
    vector: Floats


class Evidence:
    """It keeps the worst point of each score in each shell around the centre, so it serves smaller balls too.

    Points within `closest` of the minimisers are left out, since the ratios are 0/0 there. `undefined` is the point
    nearest to the centre at which f or its gradient is NaN or out of range.
    """

    def __init__(self, region: Region, seed: int) -> None:
        self.region = region
        self.minimisers = region.minimisers
        self.field = region.minimisers.field
        self.rng = np.random.default_rng(seed)
        self.closest = np.inf
        self.steepest = 0.0
        self.undefined: Floats | None = None
        self.guesses = region.minimisers.bend.vectors[[-1, 0]]
        self._anchors = np.empty((0, self.field.size))
        self._scores = {name: np.full(SHELLS, np.inf) for name in SCORES}
        self._witnesses: dict[tuple[str, int], Witness] = {}

    def ball(self, shell: int) -> Region:
        """That shell and all inside it."""
        return replace(self.region, radius=self.region.radius * SHRINKAGE**shell)

    def anchors(self, shell: int) -> Floats:
        """Minimisers all over that ball. Those of earlier walks serve while there are as many as a sample draws."""
        ball = self.ball(shell)
        known = self._anchors[ball.reach(self._anchors) <= ball.radius]
        if len(known) < 2 * self.field.batch:
            known = np.unique(ball.anchors(self.rng), axis=0)
            self._anchors = np.vstack([self._anchors, known])
        return np.asarray(known)

    def shell_of(self, points: Floats) -> Integers:
        depth = np.log(np.maximum(self.region.reach(points) / self.region.radius, 1e-300)) / np.log(SHRINKAGE)
        return np.asarray(np.clip(depth, 0, SHELLS - 1), int)

    def worst(self, shell: int) -> dict[str, Witness]:
        places = [(name, shell + int(scores[shell:].argmin())) for name, scores in self._scores.items()]
        return {place[0]: self._witnesses[place] for place in places if place in self._witnesses}

    @property
    def innermost_failure(self) -> int:
        """The innermost shell in which aiming fails or f is undefined; −1 if there is none."""
        undefined = -1 if self.undefined is None else int(self.shell_of(self.undefined))
        return int(np.flatnonzero(self._scores["aiming"] <= 0).max(initial=undefined))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Admit every point at which f is evaluated meanwhile."""
        with self.field.recording() as visited:
            yield
        self.admit(*visited)

    def admit(self, *visited: Floats) -> None:
        """Consider those of these points that lie in the region."""
        points = np.vstack([np.empty((0, self.field.size)), *visited])
        points = points[list({point.tobytes(): row for row, point in enumerate(points)}.values())]
        points = points[length(points - self.minimisers.centre) >= self.closest]
        points = points[self.region.contains(points)]
        for first in range(0, len(points), 4 * self.field.batch):
            self.consider(points[first : first + 4 * self.field.batch])

    def consider(self, points: Floats) -> pd.DataFrame:
        """Score points of the region, keep the worst, and return the scores and the distances to the minimisers."""
        minimisers = self.minimisers
        nearest = minimisers.nearest(points)
        values, gradients = self.field.evaluate(points)
        distance = length(points - nearest)
        # At the minimisers themselves, functions like ‖x‖² have a NaN gradient that means no harm.
        apart, sound = ~(distance < self.closest), _in_range(values, gradients)
        if (apart & ~sound).any():
            self._note_undefined(points[apart & ~sound])
        self.steepest = length(gradients[apart & sound]).max(initial=self.steepest)
        top, bottom, vectors = extreme_eigenvalues(self.field, points, self.guesses, self.rng)
        gap, noise = resolved_gaps(minimisers, points, nearest, values, gradients)
        scores = {"sharpness": -top, "convexity": bottom}
        scores |= ratio_scores(gap, noise, gradients, points - nearest, points - minimisers.centre)
        scores = {name: np.where(apart & sound & np.isfinite(each), each, np.nan) for name, each in scores.items()}
        anchors, shells = np.where(np.isnan(nearest), minimisers.centre, nearest), self.shell_of(points)
        for side, (name, each) in enumerate(scores.items()):
            worse = np.flatnonzero(each < self._scores[name][shells])
            worse = worse[each[worse].argsort()]
            for row in worse[np.unique(shells[worse], return_index=True)[1]]:
                rows = (points[row], anchors[row], vectors[row, min(side, 1)])
                self._keep(name, shells[row], Witness(float(each[row]), *map(np.copy, rows)))
        return pd.DataFrame(scores | {"distance": distance})

    def make_exact(self, witness: Witness) -> None:
        """Replace the estimated eigenvalues at a witness by those of its whole Hessian."""
        _, eigenvalues, vectors = self.field.bend(witness.point)
        shell = int(self.shell_of(witness.point))
        for name, score, vector in (
            ("sharpness", -eigenvalues[-1], vectors[-1]),
            ("convexity", eigenvalues[0], vectors[0]),
        ):
            if score < self._scores[name][shell]:
                self._keep(name, shell, witness._replace(score=float(score), vector=vector.copy()))

    def _keep(self, name: str, shell: int, witness: Witness) -> None:
        self._scores[name][shell] = witness.score
        self._witnesses[name, int(shell)] = witness

    def _note_undefined(self, points: Floats) -> None:
        """A formula like x·log|x| is NaN on a line that a search can hit exactly. That is no hole in f."""
        reach = length(points - self.minimisers.centre)
        nudged = points + 1e-6 * reach[:, None] * unit(self.rng.standard_normal(points.shape))
        points = points[~_in_range(*self.field.evaluate(nudged))]
        candidates = [*points, *([] if self.undefined is None else [self.undefined])]
        self.undefined = min(candidates, key=lambda point: float(self.region.reach(point)), default=None)


def _in_range(values: Floats, gradients: Floats) -> NDArray[np.bool]:
    return np.asarray(np.isfinite(values) & (length(gradients) <= LARGEST))
