"""Search a region for the worst point of each condition: sample across scales, scan lines, then refine."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from optscape.arrays import Floats, Integers
from optscape.geometry.evidence import Evidence, Witness
from optscape.geometry.field import length, unit
from optscape.geometry.scores import SCORES, chord_scores, ratio_scores
from optscape.runtime.progress import track

SMALLEST_SHARE = 1e-6
"""How close to the minimisers the search goes, as a share of the region's size."""
MOST_ROUNDS = 80
PATIENCE = 6
"""A score is left alone after this many rounds in a row without gain."""
MOST_TRIES = 64
"""Around each witness, in one such round."""
TRAIL = 8
"""So many of a witness's past places are remembered."""


class Survey:
    """The search of the evidence's region, or of its ball from `shell` inwards. Its witnesses follow the evidence.

    `samples` has the distance to the minimisers and all scores of the first, unrefined `points`, and `lost` counts
    those whose nearest minimiser was not found.
    """

    def __init__(self, evidence: Evidence, start: Floats, shell: int = 0) -> None:
        self.evidence, self.start, self.shell = evidence, start, shell
        self.region = evidence.ball(shell)
        self.minimisers, self.field = evidence.minimisers, evidence.field
        centre = self.minimisers.centre
        # On a quadratic, every worst point lies on one of the extreme eigenvectors across the minimisers.
        ways = np.vstack([self.minimisers.bend.vectors[[self.minimisers.softest_index, -1]], unit(start - centre)])
        self.points = self.region.sample(
            np.vstack([ways, -ways]), evidence.anchors(shell), SMALLEST_SHARE, evidence.rng
        )
        scale = float(np.quantile(length(self.points - centre), 0.9))
        evidence.closest = min(evidence.closest, SMALLEST_SHARE * max(scale, float(length(centre))), 1e-3 * scale)
        samples = evidence.consider(self.points)
        self.samples, self.lost = samples.dropna(subset="distance"), int(samples.distance.isna().sum())
        self._settled = np.full(len(SCORES), np.inf)
        self._trails = {name: deque[Floats](maxlen=TRAIL) for name in SCORES}

    @property
    def witnesses(self) -> dict[str, Witness]:
        return self.evidence.worst(self.shell)

    @property
    def scores(self) -> Floats:
        """In the order of `SCORES`; NaN where no point has one."""
        witnesses = self.witnesses
        return np.array([witnesses[name].score if name in witnesses else np.nan for name in SCORES])

    @property
    def steepest_bend(self) -> Witness:
        """The witness of the smoothness, which is minus its score: the eigenvalue of either sign that is largest."""
        return min(self.witnesses["sharpness"], self.witnesses["convexity"], key=lambda witness: witness.score)

    @property
    def smoothness(self) -> float:
        return abs(self.steepest_bend.score)

    @property
    def refuted(self) -> bool:
        """Whether a point is known at which aiming fails or f is undefined."""
        return self.evidence.innermost_failure >= self.shell

    @property
    def discarded(self) -> bool:
        """A smaller ball is of use only if it is benign, so its search ends once it is refuted."""
        return self.shell > 0 and self.refuted

    def try_to_refute(self) -> bool:
        """Refine aiming alone, and only while it falls fast enough to matter for its sign."""
        idle = 0
        for _ in range(MOST_ROUNDS):
            if self.refuted or idle == PATIENCE // 2:
                break
            before = self.witnesses["aiming"].score
            self._refine(["aiming"], self.field.batch)
            idle = 0 if self.witnesses["aiming"].score < 0.99 * before else idle + 1
        return self.refuted

    def settle(self) -> None:
        """Refine whatever is new until no score improves, then make the estimated eigenvalues exact."""
        if np.array_equal(self.scores, self._settled):
            return
        idle = np.where(_gained(self._settled, self.scores), 0, PATIENCE)
        for _ in track(range(MOST_ROUNDS), "Searching for the worst points"):
            names = [name for name, rounds in zip(SCORES, idle, strict=True) if rounds < PATIENCE]
            if not names or self.discarded:
                break
            before = self.scores
            self._refine(names, min(self.field.batch // len(names), MOST_TRIES))
            idle = np.where(_gained(before, self.scores), 0, idle + 1)
        for name, score, settled in zip(SCORES[:2], self.scores, self._settled, strict=False):
            if score < settled:
                self.evidence.make_exact(self.witnesses[name])
        self._settled = self.scores

    def zoom(self) -> None:
        """Close in on the steepest bend, in steps far shorter than those of `settle`."""
        name = "sharpness" if self.steepest_bend is self.witnesses["sharpness"] else "convexity"
        for span in np.geomspace(1e-1, 1e-8, 22):
            self._refine([name], self.field.batch, span)

    def scan(self, first: Floats, last: Floats, pieces: int) -> Floats:
        """Cut segments into pieces, and return each one's point of least PL ratio, the least first.

        Gradients alone give the ratios at each cut and the mean curvature of each piece. The evidence gets the worst.
        """
        shares, batch = np.linspace(0, 1, pieces + 1), self.field.batch
        blocks = [
            self._scan_block(first[row : row + batch], last[row : row + batch], shares)
            for row in range(0, len(first), batch)
        ]
        scores = np.concatenate(blocks, axis=1)

        def points_at(lines: Integers, places: Floats) -> Floats:
            points = first[lines] + places[..., None] * (last[lines] - first[lines])
            return np.reshape(points, (-1, self.field.size))

        ranked = scores.reshape(len(SCORES), -1).argsort(axis=1)
        lines, cuts = np.divmod(np.unique(ranked[:, : 2 * batch]), len(shares))
        bent_lines, bent_cuts = np.divmod(ranked[:2, :2].reshape(-1, 1), len(shares))
        inside_pieces = np.maximum(bent_cuts - np.linspace(0, 1, batch // 4), 0) / pieces
        self.evidence.admit(points_at(lines, shares[cuts]), points_at(bent_lines, inside_pieces))
        ratios = scores[SCORES.index("pl")]
        lines = ratios.min(axis=1).argsort()[:batch]
        return points_at(lines, shares[ratios[lines].argmin(axis=1)])

    def _scan_block(self, first: Floats, last: Floats, shares: Floats) -> Floats:
        """By score, segment and cut. A piece's curvature is listed at its far end."""
        minimisers = self.minimisers
        points = first[:, None] + shares[:, None] * (last - first)[:, None]
        values, gradients = self.field.evaluate(points.reshape(-1, self.field.size))
        gaps, gradients = values.reshape(points.shape[:2]) - minimisers.value, gradients.reshape(points.shape)
        offsets = points - minimisers.on_tangents(points)
        steps, changes = (np.diff(each, axis=1, prepend=np.nan) for each in (points, gradients))
        scores = chord_scores(steps, changes, 0.0)
        scores |= ratio_scores(gaps, minimisers.noise, gradients, offsets, points - minimisers.centre)
        table = np.array([scores[name] for name in SCORES])
        return np.where(np.isfinite(table) & (self.region.reach(points) <= self.region.radius), table, np.inf)

    def _refine(self, names: Sequence[str], count: int, span: float = 1.0) -> None:
        """Around each witness, try `count` steps of many lengths: downhill, at random, along its ray, and onwards."""
        rng, witnesses = self.evidence.rng, self.witnesses
        proposals = []
        self.evidence.guesses = np.array([witnesses[name].vector for name in SCORES[:2]])
        slopes, witnesses = self._slopes(span), {name: witnesses[name] for name in names}
        for name, witness in witnesses.items():
            offset = witness.point - witness.nearest
            ways = unit(rng.standard_normal((count, self.field.size)))
            ways[::2] = unit(np.nan_to_num(-slopes[name]))
            ways[1::8] = unit(offset) * rng.choice([-1, 1])
            sizes = span * 10 ** (0.5 - 4 * (np.arange(count) + rng.random()) / count)
            steps = length(offset) * sizes[:, None] * ways
            # Downhill steps zigzag across a narrow valley, and their sum runs along it.
            if trail := [past for past in self._trails[name] if past is not witness.point]:
                onwards = witness.point - rng.choice(np.array(trail), len(steps[2::4]))
                steps[2::4] = onwards * 10 ** rng.uniform(-0.7, 1, (len(onwards), 1))
            if len(trail) == len(self._trails[name]):
                self._trails[name].append(witness.point)
            proposals.append(witness.point + steps)
        points = np.vstack(proposals)
        anchors = np.repeat([witness.nearest for witness in witnesses.values()], count, axis=0)
        if np.isfinite(self.region.level):
            # Pulling a point towards its own nearest minimiser lets a witness slide along the region's edge.
            own = self.minimisers.nearest(points)
            anchors = np.where((length(own - self.minimisers.centre) <= self.region.radius)[:, None], own, anchors)
        self.evidence.consider(self.region.confine(anchors, points))

    def _slopes(self, span: float) -> dict[str, Floats]:
        """Which way each score rises at its witness, with the nearest minimiser or the eigenvector held still."""
        top, bottom, aiming, pl, growth, quasar = (self.witnesses[name] for name in SCORES)
        at_pl, at_growth, at_quasar = self.field.evaluate(np.array([pl.point, growth.point, quasar.point]))[1]
        offset, flattest = aiming.point - aiming.nearest, unit(at_pl)
        pairs = [(aiming.point, offset), (pl.point, flattest), (quasar.point, quasar.point - self.minimisers.centre)]
        for witness in (top, bottom):
            step = 1e-5 * span * length(witness.point - witness.nearest) * witness.vector
            pairs += [(witness.point + step, witness.vector), (witness.point - step, witness.vector)]
        products = self.field.products(*map(np.array, zip(*pairs, strict=True)))
        return {
            "aiming": products[0] - aiming.score * offset,
            "pl": products[1] - pl.score * flattest,
            "growth": at_growth - growth.score * (growth.point - growth.nearest),
            "quasar": products[2] + (1 - quasar.score) * at_quasar,
            "sharpness": products[4] - products[3],
            "convexity": products[5] - products[6],
        }


def _gained(before: Floats, after: Floats) -> NDArray[np.bool]:
    return np.asarray(before - after > 1e-5 * np.abs(after) + 1e-10 * abs(after[0]))
