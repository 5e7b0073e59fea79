"""Where f is not smooth: it jumps, its gradient does, or its curvature has no bound."""

from collections.abc import Callable
from functools import partial

import numpy as np

from optscape.arrays import Floats
from optscape.geometry.constants import Survey
from optscape.geometry.evidence import Witness
from optscape.geometry.field import Field, length, unit
from optscape.geometry.region import Region
from optscape.theory.conditions import dot

Kink = tuple[str, Floats]
"""What happens, and where."""


def find_jump(survey: Survey) -> Kink | None:
    """Halve segments towards where derivatives least explain the change. A jump survives the halving."""
    field, minimisers = survey.field, survey.minimisers
    first, second = _segments(survey)
    shortest = 1e-10 * (length(first - second).max() + length(minimisers.centre))
    with survey.evidence.watching():
        values, gradients = field.evaluate(first)
        steepest, spread = np.nanmax(length(gradients)), np.nanmax(values) - minimisers.value
        least = 10 * steepest * shortest + 1e-6 * spread + 10 * minimisers.noise
        left, right = _halve(partial(_value_surprise, field), first, second, shortest, least)
        what, places = "f jumps", left[np.abs(field.evaluate(left)[0] - field.evaluate(right)[0]) > least]
        if not len(places):
            least = 2 * survey.smoothness * shortest + 1e-6 * steepest
            left, right = _halve(partial(_gradient_surprise, field), first, second, shortest, least)
            what = "the gradient jumps, at least on the scale of this region"
            places = left[length(field.evaluate(left)[1] - field.evaluate(right)[1]) > least]
    return (what, places[length(places - minimisers.centre).argmin()]) if len(places) else None


def find_singularity(survey: Survey) -> Kink | None:
    """Segments miss a cone's tip and weak singularities, but the search for the largest eigenvalue runs into them."""
    with survey.evidence.watching():
        unbounded = local_power(survey.region, survey.steepest_bend) < 1.98
    if not unbounded and _share_nearby(survey, 3e-3) < 1 / 3:
        # A narrow peak that is smooth looks level from close enough.
        survey.zoom()
        unbounded = abs(_share_nearby(survey, 1e-7) - 1) > 0.05
    return ("the curvature grows without bound", survey.steepest_bend.point) if unbounded else None


def _share_nearby(survey: Survey, step: float) -> float:
    """Of the steepest bend, how much is found at a `step` from it, as a share of its distance to the minimisers."""
    field, witness = survey.field, survey.steepest_bend
    ways = unit(survey.evidence.rng.standard_normal((field.batch, field.size)))
    around = witness.point + step * length(witness.point - witness.nearest) * ways
    survey.evidence.admit(around)
    return float(
        np.nanmax(length(field.products(around, np.tile(witness.vector, (field.batch, 1)))) / abs(witness.score))
    )


def _segments(survey: Survey) -> tuple[Floats, Floats]:
    """The two ends of random segments in the region, many of them through the minimisers."""
    region, rng = survey.region, survey.evidence.rng
    count, centre = region.minimisers.field.batch, region.minimisers.centre
    first = survey.points[rng.choice(len(survey.points), count)]
    if np.isfinite(region.level):  # A chord could leave the region.
        nearest = np.nan_to_num(region.minimisers.nearest(first))
        return first, region.confine(nearest, nearest - 0.7 * (first - nearest))
    chord = rng.random((count, 1)) < 0.5
    return first, np.where(chord, survey.points[rng.choice(len(survey.points), count)], centre - 0.7 * (first - centre))


def _halve(
    surprise: Callable[[Floats, Floats], Floats], first: Floats, second: Floats, shortest: float, least: float
) -> tuple[Floats, Floats]:
    """The segments that reach the `shortest` length. One is dropped once it is too plain to hold a jump of `least`."""
    while (active := length(first - second) > shortest).any():
        middle = (first + second) / 2
        before, after = surprise(first, middle), surprise(middle, second)
        first = np.where((active & (before <= after))[:, None], middle, first)
        second = np.where((active & (before > after))[:, None], middle, second)
        suspect = np.maximum(before, after) > least / 4
        first, second = first[suspect], second[suspect]
    return first, second


def local_power(region: Region, witness: Witness) -> float:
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
