"""A sweep's answer: which schedule to use, on what evidence, and what is left open."""

import math
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from optscape.intervals import FAILURES, TIE
from optscape.notation import listed

NO_WINNER = "No schedule wins, since none ended better than it started."
OPEN = ("undecided", "tie")
NAMES = {"theorem3": "Theorem 3", "own": "your optimiser"}


def answer(summary: dict[str, Any]) -> list[str]:
    (leader, *others), settings = summary["ranking"], summary["settings"]
    if leader["standing"] in FAILURES:
        advice = list(dropwhile(lambda note: note != NO_WINNER, summary["notes"]))[
            1:
        ]  # The later notes say what to try.
        return [f"{NO_WINNER} The gap F − F* was {summary['first_gap']:.2e} at the start.", *advice]
    interval = f" (95% interval {leader['low']:.2e} to {leader['high']:.2e})" if math.isfinite(leader["low"]) else ""
    seeds = f"{settings['seeds']} seed{'s' * (settings['seeds'] > 1)}"
    evidence = (
        f"In {settings['epochs']} epochs it took the mean gap F − F* over {seeds} from {summary['first_gap']:.2e} "
        f"to {leader['mean']:.2e}{interval}."
    )
    if beaten := [row for row in others if row["standing"] == "worse"]:
        share = f"{len(beaten)} of the {len(others)} other schedules" if beaten != others else "every other schedule"
        evidence += (
            f" On the same samples it clearly beat {share}; the nearest of "
            f"those, {_name(beaten[0]['schedule'])}, ended at {beaten[0]['mean']:.2e}."
        )
    opening = "The seeds do not single out one schedule. The leader is" if leader["standing"] == "undecided" else "Use"
    return [f"{opening} {_spelt_out(leader['schedule'], summary)}.", evidence, " ".join(_open_questions(summary))]


def too_few_seeds(seeds: int, schedules: list[str]) -> str:
    count = "One seed is" if seeds == 1 else f"{seeds} seeds are"
    return f"{count} too few to say which of {listed(list(map(_name, schedules)))} is best."


def formula(schedule: str, summary: dict[str, Any]) -> str:
    """The step sizes that this schedule ran with."""
    settings, theorem = summary["settings"], summary["theorem3"]
    if schedule == "constant":
        return f"η = {settings['constant_step']:.3g}"
    if schedule == "theorem3":
        return f"η = {theorem['scale']:.4g}/(t + {theorem['shift']:.4g}){_power(theorem['exponent'])}"
    exponents = {f"h={curvature:g}": 1 / (2 - curvature) for curvature in settings["curvatures"]}
    return f"η = {settings['step_scale']:.3g}/t{_power(exponents[schedule])}" if schedule in exponents else ""


def _power(exponent: float) -> str:
    return "" if exponent == 1 else f"^{exponent:.4g}"


def _name(schedule: str) -> str:
    return (NAMES | {"constant": "the constant step", "theorem3": "Theorem 3's schedule"}).get(schedule, schedule)


def _spelt_out(schedule: str, summary: dict[str, Any]) -> str:
    steps, counter = formula(schedule, summary), summary["settings"]["counter"]
    named = {
        "own": "your optimiser",
        "constant": f"SGD with the constant step size {steps}",
        "theorem3": f"SGD with step sizes {steps}, where t = 0, 1, … counts steps (Theorem 3 of the curvature paper)",
    }
    return named.get(
        schedule, f"SGD with step sizes {steps}, where t = 1, 2, … counts {counter}s (schedule {schedule})"
    )


def _open_questions(summary: dict[str, Any]) -> Iterator[str]:
    (leader, *others), seeds = summary["ranking"], summary["settings"]["seeds"]
    if level := [_name(row["schedule"]) for row in others if row["standing"] == "tie"]:
        yield f"It is level with {listed(level)}, to within {TIE:.0%} of its gap."
    if leader["standing"] == "undecided":
        yield too_few_seeds(seeds, [row["schedule"] for row in summary["ranking"] if row["standing"] in OPEN])
    variants = summary["variants"][1:]
    if lost := [variant for variant in variants if variant["standing"] in ("worse", *FAILURES)]:
        cases = [f"with {variant['change']} ({_instead(variant)})" for variant in lost[:3]]
        yield f"The leader loses under {len(lost)} of the {len(variants)} other variants tried, as {listed(cases)}."
    elif variants:
        changes = [variant["change"] for variant in variants]
        tried = f"with {listed(changes, 'or')}" if len(changes) <= 3 else f"under the {len(changes)} other variants"
        yield f"No schedule clearly beats the leader {tried}."
    yield "Only these schedules were tried, and their scales were not tuned, so other step sizes may do better."


def _instead(variant: dict[str, Any]) -> str:
    return f"{_name(variant['leader'])} leads" if variant["leader"] else "all fail"
