"""Examine a region, and name the worst thing found in it: kinks, other stationary points, or flat minimisers."""

from typing import NamedTuple

import numpy as np

from optscape.arrays import Floats
from optscape.geometry.constants import Survey
from optscape.geometry.descent import descend
from optscape.geometry.field import length, unit
from optscape.geometry.kinks import find_jump, find_singularity, local_power
from optscape.geometry.region import Region
from optscape.geometry.stationary import scan_axes, seek_stationary_points, stationary_kind
from optscape.theory.conditions import aiming_ratio


class Flaw(NamedTuple):
    """`description` is a clause: what holds at `point`."""

    status: str
    description: str
    point: Floats


def examine(survey: Survey) -> Flaw | None:
    """Run every search. None if all of them found f strongly aiming."""
    if flaw := _ruled_out(survey):
        return flaw
    flattest = scan_axes(survey)
    survey.settle()
    if survey.discarded:
        return _ruled_out(survey)
    seek_stationary_points(survey, flattest)
    jump = find_jump(survey)
    return Flaw("kink", *jump) if jump else classify(survey)


def undefined(survey: Survey) -> Flaw | None:
    point = survey.evidence.undefined
    if point is None or survey.evidence.shell_of(point) < survey.shell:
        return None
    return Flaw("not benign", "f or its gradient is too large, NaN or infinite", point)


def _ruled_out(survey: Survey) -> Flaw | None:
    """A flaw that ends the search."""
    if (flaw := undefined(survey)) or not survey.discarded:
        return flaw
    return Flaw("not benign", "aiming fails", survey.witnesses["aiming"].point)


def classify(survey: Survey) -> Flaw | None:
    """The worst thing that the points so far show, in a region without jumps."""
    survey.settle()
    if flaw := _ruled_out(survey):
        return flaw
    if singularity := find_singularity(survey):
        return Flaw("kink", *singularity)
    survey.settle()
    if not _aims(survey):
        flaw = _find_other_minimum(survey, [survey.witnesses[name].point for name in ("pl", "growth", "aiming")])
        survey.settle()
        if flaw := flaw or _find_saddle(survey):
            return flaw
    aiming, pl, growth = (survey.witnesses[name] for name in ("aiming", "pl", "growth"))
    if _flatter_than_a_parabola(survey):
        return Flaw("degenerate", "μ is 0, since f is flatter than a parabola", growth.point)
    if _aims(survey):
        return None
    # A narrow valley has a PL constant far below L. Only one far below the minimiser's own curvature is suspect.
    softest = max(survey.minimisers.softest, growth.score)
    if pl.score > 1e-6 * softest and growth.score > 1e-9 * softest:
        return Flaw("PL only", "aiming, which momentum needs, fails", aiming.point)
    return Flaw("not benign", "f is all but flat, off the minimisers", pl.point)


def _aims(survey: Survey) -> bool:
    """A search only approaches a constant of 0. A tiny one is believed if the Hessian at the minimiser bears it out."""
    least = max(min(1e-8 * survey.smoothness, 1e-3 * survey.minimisers.softest), 1e-13 * survey.smoothness)
    return survey.witnesses["aiming"].score > least


def _find_other_minimum(survey: Survey, starts: list[Floats]) -> Flaw | None:
    """Descend in short steps from suspicious points, and see whether that ends away from the minimisers."""
    minimisers = survey.minimisers
    for start in starts:
        reach = float(length(start - minimisers.centre))
        with survey.evidence.watching():
            end = descend(minimisers.field, start, 1e-3 * reach)
        if end.escape and end.value < minimisers.value - minimisers.noise:
            return Flaw("several local minima", f"the minimum is only local: from there, {end.escape}", start)
        apart = length(end.point - minimisers.nearest(end.point[None])[0])
        height = end.value - minimisers.value
        as_low = abs(height) <= minimisers.noise
        if apart < 1e-3 * reach or (minimisers.degenerate and as_low):
            continue
        if abs(minimisers.field.at((end.point + minimisers.centre) / 2)[0] - minimisers.value) <= minimisers.noise:
            return Flaw("plateau", "the minimisers fill a region with an edge, and not a manifold", end.point)
        if height > minimisers.noise and (end.escape or stationary_kind(minimisers, end.point) != "minimum"):
            continue  # Descent has not come to rest in a minimum.
        how = "as low" if as_low else f"{'higher' if height > 0 else 'lower'} by {abs(height):.3g}"
        where = "" if survey.region.contains(end.point[None])[0] else ", which descent reaches by leaving the region"
        return Flaw("several local minima", f"there is another local minimum, {how}{where}", end.point)
    return None


def _find_saddle(survey: Survey) -> Flaw | None:
    """A saddle or a summit may be a pass to another minimum, so descend on both of its sides."""
    minimisers, point = survey.minimisers, survey.witnesses["pl"].point
    if (kind := stationary_kind(minimisers, point)) not in ("saddle", "summit"):
        return None
    aside = 1e-3 * length(point - minimisers.centre) * survey.field.bend(point).vectors[0]
    height = survey.field.at(point)[0] - minimisers.value
    what = f"there is a {kind}, {height:.3g} above the minimum"
    beyond = _find_other_minimum(survey, [point + aside, point - aside])
    inside = beyond is not None and survey.region.contains(beyond.point[None])[0]
    return beyond if inside else Flaw("not PL", what, point)


def _flatter_than_a_parabola(survey: Survey) -> bool:
    """Whether the growth constant falls to 0 as the minimisers are approached."""
    samples = survey.samples.dropna(subset="growth")
    far = samples.distance > 1e3 * samples.distance.min()
    with survey.evidence.watching():
        steeper = local_power(survey.region, survey.witnesses["growth"]) > 2.02
    falls = 0 < samples.growth[~far].min() < 0.1 * samples.growth[far].min()
    return survey.minimisers.degenerate or steeper or bool(falls)


def trouble_outside(region: Region, scale: float) -> Floats | None:
    """The nearest point found, out to ten times the region's size, at which f no longer aims at the minimisers."""
    minimisers, field = region.minimisers, region.minimisers.field
    ways = unit(np.random.default_rng(0).standard_normal((field.batch, field.size)))
    points = minimisers.centre + scale * np.geomspace(1, 10, field.batch)[:, None] * ways
    points = points[~region.contains(points)]  # A sub-level set may reach far past its typical size.
    values, gradients = field.evaluate(points)
    gaps = values - minimisers.value - minimisers.noise
    failing = aiming_ratio(gaps, gradients, points - minimisers.nearest(points)) < 0
    return points[failing.argmax()] if failing.any() else None
