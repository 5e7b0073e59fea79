"""What makes a landscape not benign: kinks, other local minima, and minimisers flatter than a parabola."""

from typing import NamedTuple

import numpy as np

from optscape.arrays import Floats
from optscape.geometry.constants import Survey
from optscape.geometry.descent import descend
from optscape.geometry.field import Field, length, unit
from optscape.geometry.region import Region
from optscape.theory.conditions import aiming_ratio


class Flaw(NamedTuple):
    status: str
    description: str
    point: Floats


def find_kink(region: Region, survey: Survey, smoothness: float) -> Flaw | None:
    """Halve segments towards where the Hessian least explains the gradient's change. A jump survives the halving."""
    field, centre = region.minimisers.field, region.minimisers.centre
    rng, count = np.random.default_rng(0), field.batch
    first = survey.points[rng.choice(len(survey.points), count)]
    if np.isinf(region.level):
        second = np.where(
            rng.random((count, 1)) < 0.5,
            survey.points[rng.choice(len(survey.points), count)],
            centre - 0.7 * (first - centre),
        )
    else:  # A chord could leave the region.
        nearest = np.nan_to_num(region.minimisers.nearest(first))
        second = region.confine(nearest, nearest - 0.7 * (first - nearest))
    shortest = 1e-10 * (length(first - second).max() + length(centre))
    for _ in range(34):
        middle = (first + second) / 2
        left, active = (
            _surprise(field, first, middle) > _surprise(field, middle, second),
            length(first - second) > shortest,
        )
        first, second = (
            np.where((active & ~left)[:, None], middle, first),
            np.where((active & left)[:, None], middle, second),
        )
    jumps = length(field.evaluate(first)[1] - field.evaluate(second)[1])
    excess = np.nan_to_num(jumps / (2 * smoothness * np.maximum(length(first - second), shortest) + 1e-300))
    if excess.max() > 1:
        return Flaw("kink", "the gradient jumps, or changes faster than any L allows", first[excess.argmax()])
    # A cone's tip is missed by segments, but the search for the largest eigenvalue runs into it.
    sizes = survey.samples[["sharpness", "convexity"]].abs().max(axis=1)
    far = sizes[survey.samples.distance > 1e-3 * survey.samples.distance.max()]
    if smoothness > 100 * far.max():
        witness = min(survey.witnesses["sharpness"], survey.witnesses["convexity"], key=lambda w: w.score)
        return Flaw("kink", "the curvature grows without bound", witness.point)
    return None


def _surprise(field: Field, first: Floats, second: Floats) -> Floats:
    """The error of the trapezoid rule for the change in the gradient."""
    predicted = (field.products(first, second - first) + field.products(second, second - first)) / 2
    return np.nan_to_num(length(field.evaluate(second)[1] - field.evaluate(first)[1] - predicted), nan=np.inf)


def find_other_minimum(region: Region, starts: list[Floats]) -> Flaw | None:
    """Descend in short steps from suspicious points, and see whether that ends away from the minimisers."""
    minimisers = region.minimisers
    for start in starts:
        reach = float(length(start - minimisers.centre))
        end = descend(minimisers.field, start, 1e-3 * reach)
        if end.escape:
            return Flaw("several local minima", f"the minimum is only local: from this point, {end.escape}", start)
        apart = length(end.point - minimisers.nearest(end.point[None])[0])
        if not apart < 1e-3 * reach and not (
            minimisers.degenerate and abs(end.value - minimisers.value) <= minimisers.noise
        ):
            height = end.value - minimisers.value
            if abs(minimisers.field.at((end.point + minimisers.centre) / 2)[0] - minimisers.value) <= minimisers.noise:
                return Flaw("not benign", "the minimisers fill a region with an edge, and not a manifold", end.point)
            how = (
                "as low"
                if abs(height) <= minimisers.noise
                else f"{'higher' if height > 0 else 'lower'} by {abs(height):.3g}"
            )
            return Flaw("several local minima", f"there is another local minimum, {how}", end.point)
    return None


def flatter_than_a_parabola(region: Region, survey: Survey) -> bool:
    """Whether the growth constant falls to 0 as the minimisers are approached."""
    samples = survey.samples.dropna(subset="growth")
    far = samples.distance > 1e3 * samples.distance.min()
    return region.minimisers.degenerate or bool(0 < samples.growth[~far].min() < 0.1 * samples.growth[far].min())


def trouble_outside(region: Region, scale: float) -> Floats | None:
    """The nearest point found, out to ten times the region's size, at which f no longer aims at the minimisers."""
    minimisers, rng = region.minimisers, np.random.default_rng(0)
    field = minimisers.field
    points = minimisers.centre + scale * np.geomspace(1, 10, field.batch)[:, None] * unit(
        rng.standard_normal((field.batch, field.size))
    )
    values, gradients = field.evaluate(points)
    failing = (
        aiming_ratio(values - minimisers.value - minimisers.noise, gradients, points - minimisers.nearest(points)) < 0
    )
    return points[failing.argmax()] if failing.any() else None
