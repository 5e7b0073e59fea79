"""What a comparison says, in the terminal and on its page."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.intervals import FAILURES
from optscape.notation import listed
from optscape.studies.comparison.ranking import NOT_RUN
from optscape.studies.comparison.wording import settings_text
from optscape.studies.summary import Line

Row = dict[str, Any]

TERMS = {
    "f*, gap": "f is the training objective on all rows, f* is its least value, and a gap is f − f*.",
    "call": "One evaluation of the value, the gradient or both, at one point and on one batch.",
    "seed": "One start and one sequence of batches or noise. All methods run on the same seeds, and tune on others.",
    "trial": "One candidate for a method's settings, run for the whole budget on each tuning seed.",
    "best, worse": "Compared seed by seed, a method's 95% interval lies above the leader.",
    "tie": "That interval shows that any difference is within a tenth.",
    "undecided": "The seeds are too few to tell a method from the leader.",
    "diverged": "On at least one seed, f overflowed or ended a million times too high.",
    "prescribed": "With the settings that a theorem derives from the problem's constants.",
    "constants": "L is the largest curvature, μ the strong convexity or aiming constant, and σ the gradient's noise "
    "as a multiple of its length.",
}


def answer(summary: dict[str, Any]) -> list[str]:
    return [" ".join(_verdict(name, problem, _rows(summary, name))) for name, problem in summary["problems"].items()]


def sections(summary: dict[str, Any]) -> dict[str, list[Line]]:
    problems = summary["problems"]
    ranked = {
        f"{name}: the mean {_height(problem)} after {problem['budget']:,} calls": [
            (row["method"], _result(row, problem)) for row in _rows(summary, name)
        ]
        for name, problem in problems.items()
    }
    return ranked | {
        "The problems": [(name, _problem(problem)) for name, problem in problems.items()],
        "How the methods were compared": list(_protocol(summary)),
    }


def _rows(summary: dict[str, Any], problem: str) -> list[Row]:
    return [row for row in summary["ranking"] if row["problem"] == problem]


def _height(problem: Row) -> str:
    return "f" if problem["minimum"] is None else "gap"


def _shown(value: float, problem: Row) -> str:
    if problem["minimum"] is None:
        return f"{value:.10g}" if problem["model"] == "function" else f"{value:.3g}"
    return f"{value - problem['minimum']:.2e}"


def _is_exact(value: float, problem: Row) -> bool:
    """Whether it is f* to within rounding."""
    return problem["minimum"] is not None and bool(value - problem["minimum"] <= problem["resolution"])


def _verdict(name: str, problem: Row, rows: list[Row]) -> Iterator[str]:
    leader, *others = rows
    if leader["outcome"] in (*FAILURES, NOT_RUN):
        yield f"On {name}, no method " + ("was run." if leader["outcome"] == NOT_RUN else "ended below its start.")
        others = rows
    else:
        chosen = f" ({settings_text(leader['settings'])})" if leader["settings"] else ""
        end = f"with a mean {_height(problem)} of {_shown(leader['mean'], problem)}"
        end = "at f* to within rounding" if _is_exact(leader["mean"], problem) else end
        yield f"On {name}, {leader['method']}{chosen} ends lowest after {problem['budget']:,} calls, {end}."
    for outcome, words in {
        "worse": "It is ahead of {}.",
        "tie": "It ties with {}.",
        "undecided": "The seeds are too few to tell it from {}.",
        "worse_than_start": "{} ended above the start.",
        "diverged": "{} diverged.",
        NOT_RUN: "The theory prescribes no settings for {} here.",
    }.items():
        if methods := [row["method"] for row in others if row["outcome"] == outcome]:
            yield words.format(listed(methods))
    short = [row for row in rows if not _is_exact(row["mean"], problem)]
    if edges := [f"{key} of {row['method']} ({row['settings'][key]:g})" for row in short for key in row["edges"]]:
        lie = "lies at the edge of its grid" if len(edges) == 1 else "lie at the edges of their grids"
        yield f"The best {listed(edges)} {lie}, so better settings may lie beyond."
    yield from _worth_of_prescriptions(problem, [row for row in rows if row["outcome"] not in (*FAILURES, NOT_RUN)])


def _worth_of_prescriptions(problem: Row, rows: list[Row]) -> Iterator[str]:
    """Each beside the same method tuned, or else beside the best tuned one."""

    def ends(row: Row) -> str:
        height = ("f = " if problem["minimum"] is None else "a gap of ") + _shown(row["mean"], problem)
        return f"{row['method']} ends " + (
            "within rounding of f*" if _is_exact(row["mean"], problem) else f"at {height}"
        )

    tuned, prescribed = [row for row in rows if row["trials"]], [r for r in rows if r["basis"] and not r["trials"]]
    rivals = [next((other for other in tuned if other["use"] == row["use"]), tuned[0]) for row in prescribed if tuned]
    for rival in tuned:
        if own := [ends(row) for row, other in zip(prescribed, rivals, strict=True) if other is rival]:
            yield f"Without tuning, {listed(own)}; after {rival['trials']} trials, {ends(rival)}."


def _result(row: Row, problem: Row) -> str:
    if row["outcome"] == NOT_RUN:
        return "not run, since the theory prescribes no settings here"
    if row["outcome"] == "diverged":
        parts = ["diverged" + (f" on {row['diverged_seeds']} seeds" if row["diverged_seeds"] > 1 else "")]
    else:
        has_interval = math.isfinite(row["low"]) and row["low"] != row["high"]
        interval = f" ({_shown(row['low'], problem)} to {_shown(row['high'], problem)})" if has_interval else ""
        value = "0 to within rounding" if _is_exact(row["mean"], problem) else _shown(row["mean"], problem) + interval
        parts = [f"{value}: {row['outcome'].replace('_', ' ')}"]
        parts += [f"{row['steps']:,.0f} steps"] * (row["steps"] != problem["budget"])
        if "accuracy" in row:
            parts.append(f"held-out accuracy {row['accuracy']:.1%}")
        elif "held_out_loss" in row:
            parts.append(f"held-out loss {row['held_out_loss']:.3g}")
    how = f"best of {row['trials']} trials" if row["trials"] else "prescribed" if row["basis"] else "not tuned"
    return "; ".join([*parts, f"{settings_text(row['settings']) or 'its own settings'} ({how})"])


def _problem(problem: Row) -> str:
    if problem["model"] == "function":
        noise = [f"{kind} noise {size:g}" for kind, size in problem["noise"].items() if size]
        parts = [f"{problem['source']} of {problem['parameters']:,} variables, with {listed(noise) or 'no noise'}"]
    else:
        model = {"linear": "a linear model", "MLP": f"an MLP with {problem['activation']}"}.get(
            problem["model"], problem["model"]
        )
        model += " and an intercept" * problem["intercept"]
        model += f", of sizes {'-'.join(map(str, problem['sizes']))}" if problem["sizes"] else ""
        held = f", and {problem['held_out_rows']:,} held out" if problem["held_out_rows"] else ""
        scaled = "" if problem["row_scaling"] == "raw" else f", row scaling {problem['row_scaling']}"
        classes = f" on {problem['classes']} classes" if problem["classes"] else ""
        penalty = f"regulariser {problem['regulariser']}" + f" of strength {problem['strength']:g}" * bool(
            problem["strength"]
        )
        parts = [
            f"{model} ({problem['parameters']:,} parameters)",
            f"{problem['rows']:,} rows of {problem['source']}{held}{scaled}",
            f"{problem['loss']} loss{classes}, {penalty}",
            f"{problem['sampling']} batches of {problem['batch_size']}" if problem["sampling"] else "full batch",
        ]
    minimum = "f* is not known" if problem["minimum"] is None else f"f* = {problem['minimum']:.12g}"
    if problem["minimum"] is not None and problem.get("minimum_is_local"):
        minimum += ", where descent from the start ends; no run went lower"
    return "; ".join([*parts, problem["precision"], minimum])


def _protocol(summary: dict[str, Any]) -> Iterator[Line]:
    settings, rows = summary["settings"], summary["ranking"]
    exact = [name for name in summary["problems"] if not any(row["is_random"] for row in _rows(summary, name))]
    if len(exact) < len(summary["problems"]):
        spread = "with 95% intervals" if settings["seeds"] > 1 else "so there are no intervals"
        tuning = f"; settings were chosen on {settings['tuning_seeds']} more" * any(row["trials"] for row in rows)
        yield "seeds", f"{settings['seeds']} reported, {spread}{tuning}"
    if exact:
        yield "no seeds", f"nothing is random in {listed(exact)}, so one run serves both the tuning and the result"
    for problem, basis in {row["problem"]: row["basis"] for row in rows if row["basis"]}.items():
        yield f"constants of {problem}", basis
