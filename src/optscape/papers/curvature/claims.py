"""The claims about Figure 1, and about measured curvature."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, at_most, check_table, fact, not_applicable
from optscape.checks.variants import Finding, variant_checks
from optscape.checks.winners import winner_check
from optscape.intervals import final_ranking

CURVATURES = {"norm": 0.75, "g": 0.5, "l2": 1.0}
CLAIMED_WINNERS = {"none": "h=0"} | {name: f"h={h:g}" for name, h in CURVATURES.items()}
PREDICTED = ("none", "g", "l2")
"""The regularisers for which the theory names a schedule. For ‖w‖ the paper reads h off the experiment."""
OBJECTIVES = {
    "none": "the mushroom records without a regulariser",
    "norm": "the mushroom records with λ‖w‖",
    "g": "the mushroom records with λG",
    "l2": "the mushroom records with λ‖w‖²/2",
}
ALLOWANCE = 0.05
"""An exponent is a limit; one that is measured at a finite scale may fall this far short of it."""


def check_variants(grid: str, window: int, variants: list[dict[str, Any]], runs: list[Result]) -> Result:
    """`runs` has each regulariser's result under the first variant, then under the second, and so on."""
    size = len(runs) // len(variants)
    findings = [
        logistic_findings(runs[place * size : (place + 1) * size], variant["horizon"], window)
        for place, variant in enumerate(variants)
    ]
    findings[0] = chain(findings[0], logistic_controls(runs[:size], variants[0]["horizon"], window))
    return {"checks": variant_checks("logistic", grid, variants, findings)}


def logistic_findings(grids: list[Result], horizon: int, window: int) -> Iterator[Finding]:
    rankings = _rankings(grids, horizon, window)
    return _winners({name: winner_check(ranking, CLAIMED_WINNERS[name]) for name, ranking in rankings.items()})


def logistic_controls(grids: list[Result], horizon: int, window: int) -> Iterator[Finding]:
    """The same rules, for the claim that the schedule with the highest mean gap wins."""
    rankings = _rankings(grids, horizon, window)
    for claim, check in _winners({name: winner_check(each, each.index[-1]) for name, each in rankings.items()}):
        yield f"{claim}:control", replace(check, detail=f"with the last schedule claimed as the winner, {check.detail}")


def _rankings(grids: list[Result], horizon: int, window: int) -> dict[str, pd.DataFrame]:
    return {grid["runs"].regulariser.iloc[0]: final_ranking(grid["runs"], horizon, window) for grid in grids}


def _winners(checks: dict[str, Check]) -> Iterator[Finding]:
    """From each regulariser's check."""
    yield from ((f"curvature.fig1.{name}", check) for name, check in checks.items())
    outcomes = [checks[name].outcome for name in PREDICTED if name in checks]
    wins, losses, count = outcomes.count("holds"), outcomes.count("violated"), len(PREDICTED)
    detail, brief = (
        f"of the {count} schedules that the theory predicts, {wins} won and {losses} lost",
        f"{wins} of {count}",
    )
    decided = losses or wins == count
    yield (
        "curvature.fig1.all",
        fact(not losses, detail, wins, brief=brief) if decided else not_applicable(detail, brief=brief),
    )


def check_measurements(optima: Result, profiles: list[Result]) -> Result:
    entries = [
        ("curvature.fig1.minimiser", OBJECTIVES[row.regulariser], has_minimiser(row.status, row.optimum))
        for row in optima["optima"].itertuples()
    ]
    for result in profiles:
        entries += _measured_curvature(result["profile"])
    return {"checks": check_table(entries)}


def has_minimiser(status: str, optimum: float) -> Check:
    if status == "approximate":
        return not_applicable("the solver did not converge")
    return fact(status == "attained", f"inf F = {optimum:.6g} is {status.replace('_', ' ')}", optimum)


def _measured_curvature(profile: pd.DataFrame) -> Iterator[Entry]:
    if profile.empty:
        return
    name = profile.regulariser.iloc[0]
    if name in CURVATURES:
        yield f"curvature.h.{name}", OBJECTIVES[name], has_curvature(profile, CURVATURES[name])
    if profile.omega.notna().all():
        what, floor = "δ ≤ the theory's ω at each gap", 1e-6 * profile.omega
        check = at_most(what, profile.delta, profile.omega, floor=floor, at=profile.gap)
        yield f"curvature.h.{name}", f"{OBJECTIVES[name]}, against the proved ω", check
    yield "curvature.h.scale", OBJECTIVES[name], one_at_every_scale(profile)


def has_curvature(profile: pd.DataFrame, claimed: float) -> Check:
    """Definition 3 near the minimiser: δ(ε)/ε^h stays bounded as ε → 0. So a larger exponent has curvature h too."""
    slopes = profile.dropna(subset="curvature")
    gap, first, second = slopes.gap.iloc[0], slopes.curvature.iloc[0], slopes.curvature.iloc[1]
    detail = (
        f"Definition 3 asks only for at least {claimed:g}; "
        f"the largest curvature, which is the exponent of δ(ε) at ε = {gap:.0e}, is {first:.2f}"
    )
    if second + 0.01 < first < claimed - ALLOWANCE:
        return not_applicable(f"{detail}, but it still rises as ε falls")
    return fact(first >= claimed - ALLOWANCE, detail, first)


def one_at_every_scale(profile: pd.DataFrame) -> Check:
    h = profile.curvature.dropna()
    return fact(
        np.ptp(h) <= 2 * ALLOWANCE, f"h lies between {h.min():.2f} and {h.max():.2f} over the scales", np.ptp(h)
    )
