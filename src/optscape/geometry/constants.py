"""Search a region for the worst point of each condition: sample across scales, scan lines, then refine."""

from collections.abc import Sequence

import jax
import numpy as np

from optscape.arrays import Floats, Integers
from optscape.geometry.field import length, unit
from optscape.geometry.ledger import Ledger, Witness
from optscape.geometry.scores import RATIOS, SCORES, chord_scores, ratio_scores
from optscape.runtime.progress import track

SMALLEST_SHARE = 1e-6
"""How close to the minimisers the search goes, as a share of the region's size."""
MOST_ROUNDS = 80
PATIENCE = 6
"""Refinement ends after this many rounds in a row without gain."""

_partials = jax.jit(lambda ratio, *arguments: jax.grad(ratio, (0, 1, 2))(*arguments), static_argnums=0)


class Survey:
    """The search of a ledger's region, or of its ball from `shell` inwards. Its witnesses follow the ledger.

    `samples` has the distance to the minimisers and all scores of the first, unrefined `points`, and `lost` counts
    those whose nearest minimiser was not found.
    """

    def __init__(self, ledger: Ledger, start: Floats, shell: int = 0) -> None:
        self.ledger, self.start, self.shell = ledger, start, shell
        self.region = ledger.ball(shell)
        self.minimisers, self.field = ledger.minimisers, ledger.field
        centre = self.minimisers.centre
        # On a quadratic, every worst point lies on one of the extreme eigenvectors across the minimisers.
        ways = np.vstack([self.minimisers.bend.vectors[[self.minimisers.softest_index, -1]], unit(start - centre)])
        self.points = self.region.sample(np.vstack([ways, -ways]), SMALLEST_SHARE, ledger.rng)
        scale = float(np.quantile(length(self.points - centre), 0.9))
        ledger.closest = min(ledger.closest, SMALLEST_SHARE * max(scale, float(length(centre))), 1e-3 * scale)
        samples = ledger.consider(self.points)
        self.samples, self.lost = samples.dropna(subset="distance"), int(samples.distance.isna().sum())
        self._settled = np.full(len(SCORES), np.inf)

    @property
    def witnesses(self) -> dict[str, Witness]:
        return self.ledger.worst(self.shell)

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
        return self.ledger.innermost_failure >= self.shell

    def try_to_refute(self) -> bool:
        """Refine aiming alone, and only while it falls fast enough to matter for its sign."""
        idle = 0
        for _ in range(MOST_ROUNDS):
            if self.refuted or idle == PATIENCE // 2:
                break
            before = self.witnesses["aiming"].score
            self._refine(["aiming"])
            idle = 0 if self.witnesses["aiming"].score < 0.99 * before else idle + 1
        return self.refuted

    def settle(self) -> None:
        """Refine whatever is new until no score improves, then make the estimated eigenvalues exact."""
        if np.array_equal(self.scores, self._settled):
            return
        idle = 0 if _gained(self._settled, self.scores) else PATIENCE
        for _ in track(range(MOST_ROUNDS), "Searching for the worst points"):
            if idle == PATIENCE:
                break
            before = self.scores
            self._refine(SCORES)
            idle = 0 if _gained(before, self.scores) else idle + 1
        for name, score, settled in zip(SCORES[:2], self.scores, self._settled, strict=False):
            if score < settled:
                self.ledger.make_exact(self.witnesses[name])
        self._settled = self.scores

    def zoom(self) -> None:
        """Close in on the steepest bend, in steps far shorter than those of `settle`."""
        name = "sharpness" if self.steepest_bend is self.witnesses["sharpness"] else "convexity"
        for span in np.geomspace(1e-1, 1e-8, 22):
            self._refine([name], span)

    def scan(self, first: Floats, last: Floats, pieces: int) -> Floats:
        """Cut segments into pieces, and return each one's point of least PL ratio, the least first.

        Gradients alone give the ratios at each cut and the mean curvature of each piece. The ledger gets the worst.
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
        self.ledger.admit(points_at(lines, shares[cuts]), points_at(bent_lines, inside_pieces))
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

    def _refine(self, names: Sequence[str], span: float = 1.0) -> None:
        """Around each witness, try steps of many lengths: downhill, at random, and along its ray."""
        count, rng, witnesses = self.field.batch // len(names), self.ledger.rng, self.witnesses
        proposals = []
        self.ledger.guesses = np.array([witnesses[name].vector for name in SCORES[:2]])
        witnesses = {name: witnesses[name] for name in names}
        for name, witness in witnesses.items():
            offset = witness.point - witness.nearest
            ways = unit(rng.standard_normal((count, self.field.size)))
            ways[::2] = unit(np.nan_to_num(-self._slope(name, witness, span)))
            ways[1::8] = unit(offset) * rng.choice([-1, 1])
            sizes = span * 10 ** (0.5 - 4 * (np.arange(count) + rng.random()) / count)
            proposals.append(witness.point + length(offset) * sizes[:, None] * ways)
        points = np.vstack(proposals)
        anchors = np.repeat([witness.nearest for witness in witnesses.values()], count, axis=0)
        if np.isfinite(self.region.level):
            # Pulling a point towards its own nearest minimiser lets a witness slide along the region's edge.
            own = self.minimisers.nearest(points)
            anchors = np.where((length(own - self.minimisers.centre) <= self.region.radius)[:, None], own, anchors)
        self.ledger.consider(self.region.confine(anchors, points))

    def _slope(self, name: str, witness: Witness, span: float) -> Floats:
        """The gradient of a score, with the nearest minimiser or the eigenvector held still."""
        point, vector = witness.point, witness.vector
        if name not in RATIOS:
            step = 1e-5 * span * length(point - witness.nearest) * vector
            ahead, behind = self.field.products(np.array([point + step, point - step]), np.array([vector, vector]))
            return np.asarray(ahead - behind if name == "convexity" else behind - ahead)
        value, gradient = self.field.at(point)
        offset = point - (self.minimisers.centre if name == "quasar" else witness.nearest)
        by_gap, by_gradient, by_offset = map(
            np.asarray, _partials(RATIOS[name], value - self.minimisers.value, gradient, offset)
        )
        return np.asarray(by_gap * gradient + self.field.products(point[None], by_gradient[None])[0] + by_offset)


def _gained(before: Floats, after: Floats) -> bool:
    return bool((before - after > 1e-5 * np.abs(after) + 1e-10 * abs(after[0])).any())
