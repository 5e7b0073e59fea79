"""What makes a landscape not benign: kinks, other local minima, and minimisers flatter than a parabola."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from optscape.arrays import Floats
from optscape.geometry.constants import Survey, Witness
from optscape.geometry.descent import descend
from optscape.geometry.field import Field, length, unit
from optscape.geometry.region import Region
from optscape.notation import point_text
from optscape.theory.conditions import aiming_ratio, dot


class Flaw(NamedTuple):
    status: str
    description: str
    point: Floats


def classify(region: Region, survey: Survey) -> Flaw | None:
    """The worst thing about the region, as a sentence without its full stop; None if f is strongly aiming there."""
    minimisers, smoothness = region.minimisers, survey.smoothness
    aiming, pl, growth = (survey.witnesses[name] for name in ("aiming", "pl", "growth"))
    # A search only approaches a constant of 0. A tiny one is believed if the Hessian at the minimiser bears it out.
    softest = np.sort(np.abs(minimisers.field.bend(minimisers.centre).eigenvalues))[minimisers.softest_index]
    aims = aiming.score > max(min(1e-8 * smoothness, 1e-3 * softest), 1e-13 * smoothness)
    flaw = find_kink(region, survey)
    if not flaw and not aims:
        flaw = find_other_minimum(region, [pl.point, growth.point, aiming.point])
    if flaw:
        return flaw._replace(description=f"Not benign: {flaw.description}, at {point_text(flaw.point)}")
    if flatter_than_a_parabola(region, survey):
        return Flaw("degenerate", "Not benign: f is flatter than a parabola at its minimiser, so μ is 0", growth.point)
    if aims:
        return None
    if pl.score > 1e-6 * smoothness and growth.score > 1e-9 * smoothness:
        return Flaw("PL only", f"Aiming fails at {point_text(aiming.point)}, so momentum is not covered", aiming.point)
    return Flaw("not benign", f"Not benign: f is all but flat at {point_text(pl.point)}, off the minimisers", pl.point)


def find_kink(region: Region, survey: Survey) -> Flaw | None:
    rng = np.random.default_rng(0)
    return _find_jump(region, survey, *_segments(region, survey, rng)) or _find_singularity(region, survey, rng)


def _segments(region: Region, survey: Survey, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The two ends of random segments in the region, many of them through the minimisers."""
    count, centre = region.minimisers.field.batch, region.minimisers.centre
    first = survey.points[rng.choice(len(survey.points), count)]
    if np.isfinite(region.level):  # A chord could leave the region.
        nearest = np.nan_to_num(region.minimisers.nearest(first))
        return first, region.confine(nearest, nearest - 0.7 * (first - nearest))
    chord = rng.random((count, 1)) < 0.5
    return first, np.where(chord, survey.points[rng.choice(len(survey.points), count)], centre - 0.7 * (first - centre))


def _find_jump(region: Region, survey: Survey, first: Floats, second: Floats) -> Flaw | None:
    """Halve segments towards where derivatives least explain the change. A jump survives the halving."""
    field = region.minimisers.field
    shortest = 1e-10 * (length(first - second).max() + length(region.minimisers.centre))
    values, gradients = field.evaluate(first)
    steepest = np.nanmax(length(gradients))
    spread = np.nanmax(values) - region.minimisers.value

    left, right = _halve(partial(_value_surprise, field), first, second, shortest)
    steps = np.nan_to_num(np.abs(field.evaluate(left)[0] - field.evaluate(right)[0]))
    if steps.max() > 10 * steepest * shortest + 1e-6 * spread + 10 * region.minimisers.noise:
        return Flaw("kink", "f jumps", left[steps.argmax()])
    left, right = _halve(partial(_gradient_surprise, field), first, second, shortest)
    jumps = np.nan_to_num(length(field.evaluate(left)[1] - field.evaluate(right)[1]))
    if jumps.max() > 2 * survey.smoothness * shortest + 1e-6 * steepest:
        return Flaw("kink", "the gradient jumps, at least on the scale of this region", left[jumps.argmax()])
    return None


def _find_singularity(region: Region, survey: Survey, rng: np.random.Generator) -> Flaw | None:
    """Segments miss a cone's tip and weak singularities, but the search for the largest eigenvalue runs into them."""
    field, witness = region.minimisers.field, survey.steepest_bend
    count = field.batch
    nudges = 3e-3 * length(witness.point - witness.nearest) * unit(rng.standard_normal((count, field.size)))
    nearby = np.nanmax(length(field.products(witness.point + nudges, np.tile(witness.vector, (count, 1)))))
    if survey.smoothness > 3 * nearby or _local_power(region, witness) < 1.98:
        return Flaw("kink", "the curvature grows without bound", witness.point)
    return None


def _halve(
    surprise: Callable[[Floats, Floats], Floats], first: Floats, second: Floats, shortest: float
) -> tuple[Floats, Floats]:
    while (active := length(first - second) > shortest).any():
        middle = (first + second) / 2
        left = surprise(first, middle) > surprise(middle, second)
        first = np.where((active & ~left)[:, None], middle, first)
        second = np.where((active & left)[:, None], middle, second)
    return first, second


def _local_power(region: Region, witness: Witness) -> float:
    """p, if the witness lies where the search stops short of the minimisers and f follows dist^p there; else 2."""
    minimisers, offset = region.minimisers, witness.point - witness.nearest
    if length(offset) > 1e-4 * region.radius:
        return 2.0
    distances = np.geomspace(3, 300, 40)
    gaps = minimisers.field.evaluate(witness.nearest + distances[:, None] * offset)[0] - minimisers.value
    if not (gaps > 100 * minimisers.noise).all():
        return 2.0
    slopes = np.diff(np.log(gaps)) / np.diff(np.log(distances))
    return float(slopes.mean()) if np.ptp(slopes) < 0.2 * abs(slopes.mean() - 2) else 2.0


def _value_surprise(field: Field, first: Floats, second: Floats) -> Floats:
    """The error of the trapezoid rule for the change in f."""
    (before, slope), (after, other) = field.evaluate(first), field.evaluate(second)
    return np.asarray(np.nan_to_num(np.abs(after - before - dot(slope + other, second - first) / 2)))


def _gradient_surprise(field: Field, first: Floats, second: Floats) -> Floats:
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
        height = end.value - minimisers.value
        as_low = abs(height) <= minimisers.noise
        if apart < 1e-3 * reach or (minimisers.degenerate and as_low):
            continue
        if abs(minimisers.field.at((end.point + minimisers.centre) / 2)[0] - minimisers.value) <= minimisers.noise:
            return Flaw("plateau", "the minimisers fill a region with an edge, and not a manifold", end.point)
        how = "as low" if as_low else f"{'higher' if height > 0 else 'lower'} by {abs(height):.3g}"
        return Flaw("several local minima", f"there is another local minimum, {how}", end.point)
    return None


def flatter_than_a_parabola(region: Region, survey: Survey) -> bool:
    """Whether the growth constant falls to 0 as the minimisers are approached."""
    samples = survey.samples.dropna(subset="growth")
    far = samples.distance > 1e3 * samples.distance.min()
    steeper = _local_power(region, survey.witnesses["growth"]) > 2.02
    return (
        region.minimisers.degenerate
        or steeper
        or bool(0 < samples.growth[~far].min() < 0.1 * samples.growth[far].min())
    )


def trouble_outside(region: Region, scale: float) -> Floats | None:
    """The nearest point found, out to ten times the region's size, at which f no longer aims at the minimisers."""
    minimisers, field = region.minimisers, region.minimisers.field
    ways = unit(np.random.default_rng(0).standard_normal((field.batch, field.size)))
    points = minimisers.centre + scale * np.geomspace(1, 10, field.batch)[:, None] * ways
    values, gradients = field.evaluate(points)
    gaps = values - minimisers.value - minimisers.noise
    failing = aiming_ratio(gaps, gradients, points - minimisers.nearest(points)) < 0
    return points[failing.argmax()] if failing.any() else None
