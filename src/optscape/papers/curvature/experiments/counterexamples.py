"""Search convex functions for one on which an inequality fails without noise, where N = 0 and SGD is descent."""

import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Result
from optscape.families.classes import smooth_convex, strongly_convex
from optscape.methods.momentum import GradientDescent
from optscape.theory.claim_ratios import Claim, Run
from optscape.theory.rates import CurvatureSchedule
from optscape.theory.tightness import Search, searched

STEPS = 20
Sides = tuple[Array, Array]


def search(mu: float, seed: int) -> Result:
    """At L = 1. The steps run from the largest that Lemma 1 allows down to a hundredth of it."""
    steps = np.geomspace(1, 0.01, STEPS)
    convex: dict[tuple[str, str], Claim] = {
        ("curvature.lemma1", "inequality (5)"): Partial(_lemma1, steps, 1.0),
        ("curvature.lemma1:control", "inequality (5) with thrice its decrease"): Partial(_lemma1, steps, 3.0),
    }
    schedule = CurvatureSchedule(1.0, mu / 2, 1.0)
    searches = [
        Search(
            "convex functions with L = 1, and no noise", GradientDescent(steps.__getitem__), smooth_convex(1.0), convex
        ),
        Search(
            f"strongly convex functions with μ = {mu:g}, L = 1, h = 1, and no noise",
            GradientDescent(schedule),
            strongly_convex(mu, 1.0),
            _strongly_convex_claims(mu, schedule),
        ),
    ]
    return searched(searches, STEPS, seed)


def _lemma1(steps: Array, factor: Array, run: Run) -> Sides:
    squares = run.distances**2
    return squares[1:] + factor * 2 * steps * (1 - steps) * run.gaps[:-1], squares[:-1]


def _strongly_convex_claims(mu: float, schedule: CurvatureSchedule) -> dict[tuple[str, str], Claim]:
    """At h = 1, Theorem 3's printed bounds are the corrected ones. Both are affine in the first squared distance."""
    later, halves = np.arange(1, STEPS + 1), np.arange(1, STEPS // 2 + 1)
    eta = schedule(later - 1)

    def recurrence(run: Run) -> Sides:
        return run.distances[1:] ** 2, (1 - schedule.v(eta) * eta) * run.distances[:-1] ** 2 + eta**2

    def distance(run: Run) -> Sides:
        base, unit = (schedule.distance_bound(later, 0.0, first) for first in (0.0, 1.0))
        return run.distances[1:] ** 2, base + (unit - base) * run.distances[0] ** 2

    def mean_gap(run: Run) -> Sides:
        base, unit = (schedule.gap_bound(halves, 0.0, first) for first in (0.0, 1.0))
        total = jnp.cumsum(run.gaps)
        return (total[2 * halves] - total[halves]) / halves, base + (unit - base) * run.distances[0] ** 2

    return {
        ("curvature.lemma3", "dist² ≤ 2(F − F*)/μ"): lambda run: (run.distances**2, 2 * run.gaps / mu),
        ("curvature.lemma6", "recurrence (13)"): recurrence,
        ("curvature.thm3", "dist² ≤ bound"): distance,
        ("curvature.thm3", "mean of F − F* ≤ bound"): mean_gap,
    }
