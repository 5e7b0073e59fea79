"""The claims about Figure 1, and about measured curvature."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, at_most, check_table, fact, not_applicable
from optscape.checks.variants import Finding, variant_checks
from optscape.checks.winners import winner_check
from optscape.intervals import final_ranking


def check_variants(grid: str, window: int, variants: list[dict[str, Any]], runs: list[Result]) -> Result:
    """`runs` has each regulariser's result under the first variant, then under the second, and so on."""
    size = len(runs) // len(variants)
    findings = (
        logistic_findings(runs[place * size : (place + 1) * size], variant["horizon"], window)
        for place, variant in enumerate(variants)
    )
    return {"checks": variant_checks("logistic", grid, variants, findings)}


def check_measurements(optima: Result, profiles: list[Result]) -> Result:
    entries = [
        ("curvature.fig1.minimiser", f"regulariser {row.regulariser}", has_minimiser(row.status, row.optimum))
        for row in optima["optima"].itertuples()
    ]
    for result in profiles:
        entries += _measured_curvature(result["profile"])
    return {"checks": check_table(entries)}


CLAIMED_WINNERS = {"none": "h=0", "norm": "h=0.75", "g": "h=0.5", "l2": "h=1"}


def logistic_findings(grids: list[Result], horizon: int, window: int) -> Iterator[Finding]:
    checks = {}
    for grid in grids:
        regulariser = grid["runs"].regulariser.iloc[0]
        checks[regulariser] = winner_check(final_ranking(grid["runs"], horizon, window), CLAIMED_WINNERS[regulariser])
        yield f"curvature.fig1.{regulariser}", checks[regulariser]
    outcomes = [check.outcome for check in checks.values()]
    wins = outcomes.count("holds")
    detail = f"{wins} of {len(outcomes)}; claimed winners that win"
    decided = "violated" in outcomes or wins == len(CLAIMED_WINNERS)
    yield "curvature.fig1.all", fact("violated" not in outcomes, detail, wins) if decided else not_applicable(detail)


def has_minimiser(status: str, optimum: float) -> Check:
    if status == "approximate":
        return not_applicable("the solver did not converge")
    return fact(status == "attained", f"inf F = {optimum:.6g} is {status.replace('_', ' ')}", optimum)


def _measured_curvature(profile: pd.DataFrame) -> Iterator[Entry]:
    if profile.empty:
        return
    name, slopes = profile.regulariser.iloc[0], profile.dropna(subset="curvature")
    if name == "norm":
        for row in slopes.itertuples():
            check = fact(abs(row.curvature - 0.75) <= 0.1, f"h = {row.curvature:.2f}", row.curvature)
            yield "curvature.h.norm", f"ε = {row.gap:.1e}", check
    elif name in ("g", "l2"):
        yield (
            f"curvature.h.{name}",
            "mushrooms",
            at_most("δ ≤ ω, by ε", profile.delta, profile.omega, floor=1e-6 * profile.omega, at=profile.gap),
        )
    detail = f"h runs from {slopes.curvature.max():.2f} to {slopes.curvature.min():.2f} with the scale"
    yield (
        "curvature.h.scale",
        f"regulariser {name}",
        fact(np.ptp(slopes.curvature) <= 0.1, detail, np.ptp(slopes.curvature)),
    )
