"""The summary as labelled lines, for the terminal and the report."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.studies.summary import Line


def lines(summary: dict[str, Any]) -> Iterator[Line]:
    settings, theorem = summary["settings"], summary["theorem3"]
    positive = (
        f"; +1 is {settings['positive']!r} in {settings['label']}"
        if settings["positive"]
        else f"; it fits {settings['label']}"
    )
    yield "data", f"{summary['rows']} rows × {summary['features']} features{positive}"
    penalised = "not regularised" if settings["regulariser"] == "none" else "regularised like the other weights"
    yield (
        "objective",
        f"{settings['loss']} loss, regulariser {settings['regulariser']}, strength {settings['strength']:g}; "
        + (f"with an intercept, {penalised}" if settings["intercept"] else "no intercept"),
    )
    yield "F*", f"{summary['optimum']:.13g} ({summary['status'].replace('_', ' ')})"
    yield from _steps(summary["steps"])
    steps = (
        f"η = {theorem['scale']:.4g} / (t + {theorem['shift']:.4g})^{theorem['exponent']:.4g}, t in steps; "
        if "scale" in theorem
        else ""
    )
    yield "Theorem 3", steps + theorem["basis"]
    seeds = settings["seeds"]
    spread = f", with its 95% interval over {seeds} seeds" if seeds > 1 else "; one seed cannot tell schedules apart"
    if slopes := [row for row in summary["curvature"] if math.isfinite(row["curvature"])]:
        yield (
            "curvature h",
            ", ".join(f"{row['curvature']:.2f} at gap {row['gap']:.0e}" for row in (slopes[0], slopes[-1])),
        )
    yield (
        "ranking",
        f"mean F − F* near epoch {settings['epochs']} (from {summary['first_gap']:.2e}){spread}",
    )
    for row in summary["ranking"]:
        interval = f" ({row['low']:.2e} to {row['high']:.2e})" if math.isfinite(row["low"]) else ""
        standing = f"{row['mean']:.2e}{interval}  {row['standing'].replace('_', ' ')}"
        yield (
            f"  {row['schedule']}",
            f"diverged at epoch {row['diverged_at']:.0f}" if row["standing"] == "diverged" else standing,
        )


def _steps(all_steps: list[dict[str, Any]]) -> Iterator[Line]:
    """One line, or one for each reading where the readings' steps differ."""
    differ = len({(steps["constant_step"], steps["step_scale"]) for steps in all_steps}) > 1
    for steps in all_steps if differ else all_steps[:1]:
        sizes = f"constant η = {steps['constant_step']:.3g}; the others η = {steps['step_scale']:.3g} / t^(1/(2−h))"
        reading = f"; with row scaling {steps['row_scaling']}" if differ else ""
        yield "steps", f"{sizes}, t in {steps['counter']}s{reading}"
