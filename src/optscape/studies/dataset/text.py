"""What a sweep says, in the terminal and on its page."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.studies.dataset.advice import NAMES, answer, formula
from optscape.studies.summary import CURVATURE_PAPER, Line

__all__ = ["TERMS", "answer", "captions", "sections"]

TERMS = {
    "F*, gap": "F is the mean loss plus strength × regulariser, F* is its least value, and a gap is F − F*.",
    "epoch": "As many steps of SGD as the data have rows. Each step uses one row.",
    "seed": "One random sequence of rows. All schedules are run on the same seeds.",
    "schedule": "A rule for the step size η. The schedule h has η = scale/t^(1/(2−h)), which suits the curvature h.",
    "curvature h": "How sharply F rises from its minimiser: 1 is like a parabola, and 0 is flat. It is the slope of "
    "log δ(ε) against log ε, where δ(ε) is the largest squared distance from the minimiser within a gap of ε.",
    "best, worse": "The 95% interval of the difference from the leader, seed by seed, excludes 0.",
    "tie": "That interval holds 0, and shows that any difference is small.",
    "undecided": "The seeds are too few to tell a schedule from the leader.",
    "variant": "Another choice of the number of epochs, the start, the sampling, the row scaling, or what t counts.",
    **CURVATURE_PAPER,
}


def sections(summary: dict[str, Any]) -> dict[str, list[Line]]:
    settings = summary["settings"]
    spread = f", with its 95% interval over {settings['seeds']} seeds" * (settings["seeds"] > 1)
    return {
        "The problem": list(_problem(summary)),
        f"The mean gap near epoch {settings['epochs']}{spread}": list(_ranking(summary)),
        "The step sizes that were run": list(_steps(summary)),
    }


def captions(summary: dict[str, Any]) -> dict[str, str]:
    ray = "The curvature h was not measured, so this shows the gap on the ray from 0 through the solver's last weights."
    return {} if summary["curvature"] else {"curvature_profile": ray}


def _problem(summary: dict[str, Any]) -> Iterator[Line]:
    settings = summary["settings"]
    label = f"+1 is {settings['positive']!r} in" if settings["positive"] else "it fits"
    yield "data", f"{summary['rows']} rows × {summary['features']} features; {label} {settings['label']}"
    penalised = "not regularised" if settings["regulariser"] == "none" else "regularised like the other weights"
    yield (
        "objective",
        f"{settings['loss']} loss, regulariser {settings['regulariser']}, strength {settings['strength']:g}; "
        + (f"with an intercept, {penalised}" if settings["intercept"] else "no intercept"),
    )
    yield "F*", f"{summary['optimum']:.13g} ({summary['status'].replace('_', ' ')})"
    yield "gap at the start", f"{summary['first_gap']:.2e}"
    if slopes := [row for row in summary["curvature"] if math.isfinite(row["curvature"])]:
        ends = (f"{row['curvature']:.2f} at gap {row['gap']:.0e}" for row in (slopes[0], slopes[-1]))
        yield "curvature h", ", ".join(ends)


def _ranking(summary: dict[str, Any]) -> Iterator[Line]:
    for row in summary["ranking"]:
        interval = f" ({row['low']:.2e} to {row['high']:.2e})" if math.isfinite(row["low"]) else ""
        text = f"{row['mean']:.2e}{interval}: {row['standing'].replace('_', ' ')}"
        name, steps = NAMES.get(row["schedule"], row["schedule"]), formula(row["schedule"], summary)
        yield (
            f"{name}, {steps}" if steps and row["schedule"] != "theorem3" else name,
            f"diverged at epoch {row['diverged_at']:.0f}" if row["standing"] == "diverged" else text,
        )


def _steps(summary: dict[str, Any]) -> Iterator[Line]:
    """One line for the grid of schedules, or one for each variant where their steps differ."""
    all_steps, theorem = summary["steps"], summary["theorem3"]
    differ = len({(steps["constant_step"], steps["step_scale"]) for steps in all_steps}) > 1
    for steps in all_steps if differ else all_steps[:1]:
        sizes = f"η = {steps['constant_step']:.3g} and η = {steps['step_scale']:.3g}/t^(1/(2−h))"
        variant = f"; with row scaling {steps['row_scaling']}" if differ else ""
        yield "constant, and each h", f"{sizes}, where t = 1, 2, … counts {steps['counter']}s{variant}"
    sizes = f"{formula('theorem3', summary)}, where t = 0, 1, … counts steps; " if "scale" in theorem else ""
    yield "Theorem 3 of the curvature paper", sizes + theorem["basis"]
