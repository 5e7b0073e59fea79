"""A diagnosis's answer: which method to use under each noise, on what evidence, and what is left open."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.notation import listed, point_text, sentence
from optscape.studies.function.progress import GOAL

METHODS = {"gd": "gradient descent", "nesterov": "Nesterov's method", "agnes": "AGNES", "own": "your optimiser"}
SETTINGS = {"step_size": ("step size", "η"), "momentum": ("momentum", "ρ"), "alpha": ("look-ahead step", "α")}
NO_PROOF = "The constants come from a search, which can miss a worse point, so none of this is a proof."
NEXT_STEP = {
    "kink": "The theorems need a smooth function, so smooth the kink and diagnose that function.",
    "degenerate": "The theorems need f to rise at least like a parabola, so they give no rate here.",
    "plateau": "The theorems need the minimisers to be a point or a manifold.",
    "no minimiser": "Try another start, or add a regulariser.",
    "unsettled": "Try a start nearer to a minimiser, or rescale the variables.",
}


def answer(summary: dict[str, Any]) -> list[str]:
    ball, said = summary["benign_ball"], []
    if summary["status"] == "benign":
        said += [*_advice(summary), f"These settings hold {_where(summary)}. {sentence(summary['finding'])}"]
    elif summary["status"] == "PL only":
        said += [*_advice(summary), f"No momentum is prescribed {_where(summary)}. {sentence(summary['finding'])}"]
    else:
        whole = " for the whole region" if ball else ""
        parts = [f"No settings are prescribed{whole}.", sentence(summary["finding"])]
        said.append(" ".join([*parts, NEXT_STEP.get(summary["status"], "") * (not ball)]).strip())
    if ball:
        said += [f"Nearer in, f is benign: the settings that follow hold {_where(ball)}.", *_advice(ball)]
    said += _own(summary["checks"])
    if advised := [part for part in (summary, ball) if part and part["prescription"]]:
        said.append(" ".join([*dict.fromkeys(doubt for part in advised for doubt in _doubts(part)), NO_PROOF]))
    return said


def settings_text(check: dict[str, Any], in_words: bool = False) -> str:
    """What this check's run used."""
    used = list(SETTINGS.items())[: {"gd": 1, "nesterov": 2}.get(check["method"])]
    if in_words:
        return listed([f"{words} {letter} = {check[name]:.6g}" for name, (words, letter) in used])
    return ", ".join(f"{letter} = {check[name]:.6g}" for name, (_, letter) in used)


def noise_text(check: dict[str, Any]) -> str:
    letter = "σₐ" if check["noise"] == "additive" else "σₘ"
    return (
        "without noise" if check["noise"] == "none" else f"with {check['noise']} noise {letter} = {check['sigma']:.2g}"
    )


def progress_text(check: dict[str, Any]) -> str:
    if math.isfinite(check["steps_to_goal"]):
        return f"cut f − f* by a factor of {1 / GOAL:,.0f} in {_steps(check['steps_to_goal'])}"
    if not math.isfinite(check["final_gap"]):
        return "diverged"
    return f"took f − f* from {check['first_gap']:.3g} to {check['final_gap']:.3g} in {_steps(check['steps'])}"


def _advice(part: dict[str, Any]) -> Iterator[str]:
    """The fastest of the methods that a theorem covers, and whose runs bore the theorem out."""
    for noise in dict.fromkeys(check["noise"] for check in part["checks"]):
        runs = [check for check in part["checks"] if check["noise"] == noise and check["method"] != "own"]
        if not (held := [check for check in runs if check["outcome"] == "holds"]):
            yield from (
                sentence(f"{noise_text(run)}, no run bore out its bound, so nothing is advised") for run in runs[:1]
            )
            continue
        best = min(held, key=_slowness)
        subject = "Its run" if noise == "none" else "The mean of its runs"
        said = sentence(f"{noise_text(best)}, use {METHODS[best['method']]} with {settings_text(best, in_words=True)}")
        said += f" {subject} stayed within {_bound(best)}, and {progress_text(best)}"
        rivals = [_rival(run) for run in runs if run is not best and math.isfinite(best["steps_to_goal"])]
        yield said + (f"; {listed(rivals)}." if rivals else ".")


def _bound(check: dict[str, Any]) -> str:
    if check["method"] == "gd":
        return "its bound under the PL condition"
    number = 15 if check["method"] == "agnes" else 11 if check["noise"] == "none" else 13
    return f"the bound of the Nesterov paper's Theorem {number}"


def _slowness(check: dict[str, Any]) -> tuple[float, float]:
    """Of two methods that reach the goal together, the first and simpler one is advised."""
    reached = math.isfinite(check["steps_to_goal"])
    return (check["steps_to_goal"], 0.0) if reached else (math.inf, check["final_gap"])


def _rival(check: dict[str, Any]) -> str:
    name = METHODS[check["method"]] + ("" if check["outcome"] == "holds" else ", with no guarantee,")
    if math.isfinite(check["steps_to_goal"]):
        return f"{name} took {check['steps_to_goal']:,.0f}"
    return f"{name} {'did not in ' + format(check['steps'], ',') if math.isfinite(check['final_gap']) else 'diverged'}"


def _own(checks: list[dict[str, Any]]) -> list[str]:
    runs = [f"{noise_text(check)} it {progress_text(check)}" for check in checks if check["method"] == "own"]
    return [f"No theorem covers your optimiser: {'; '.join(runs)}."] if runs else []


def _doubts(part: dict[str, Any]) -> Iterator[str]:
    if part["start_distance"] > 0:
        yield (
            f"Your start lies {part['start_distance']:.3g} outside the region of these settings, "
            "so the runs began at its edge, and nothing is known about the way in."
        )
    for check in part["checks"]:
        if check["outcome"] == "violated":
            yield sentence(f"{noise_text(check)}, {METHODS[check['method']]} broke its bound: do not rely on it")


def _where(part: dict[str, Any]) -> str:
    region = part["region"]
    minimiser = point_text([x if abs(x) > 1e-9 * region["radius"] else 0 for x in part["minimiser"]])
    if "level" in region:
        return f"on the set f − f* < {region['level']:g} around the minimiser {minimiser}"
    return f"within {region['radius']:.4g} of the minimiser {minimiser}"


def _steps(count: float) -> str:
    return f"{count:,.0f} step{'s' * (count != 1)}"
