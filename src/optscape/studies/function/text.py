"""What a diagnosis says, in the terminal and on its page."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.notation import point_text
from optscape.studies.function.advice import METHODS, answer, noise_text, progress_text, settings_text
from optscape.studies.summary import NESTEROV_PAPER, Line

__all__ = ["TERMS", "answer", "captions", "sections"]

CONSTANTS = {
    "smoothness": "smoothness L",
    "convexity": "least eigenvalue",
    "aiming": "aiming μ",
    "pl": "PL constant",
    "growth": "quadratic growth",
    "quasar": "quasar γ",
}
TERMS = {
    "f*": "The value of f at the minimiser x* that descent reaches from your start.",
    "benign": "Strong aiming held at every point that was tried, so momentum has a proved rate.",
    "aiming": "How well the gradient points at the nearest minimiser π(x): the least value of "
    "2(⟨∇f, x − π(x)⟩ − (f − f*))/‖x − π(x)‖². Strong aiming means that this μ is positive.",
    "smoothness": "The largest absolute eigenvalue L of the Hessian.",
    "least eigenvalue": "That of the Hessian. Where it is negative, f is not convex.",
    "PL": "The Polyak–Łojasiewicz constant is the least value of ‖∇f‖²/2(f − f*). Gradient descent needs it positive.",
    "quadratic growth": "The least value of 2(f − f*)/‖x − π(x)‖².",
    "quasar": "The least value γ of ⟨∇f, x − x*⟩/(f − f*).",
    "η, ρ, α": "The step size, the momentum and the look-ahead step. With g the gradient at x′, a step is "
    "x ← x′ − ηg, v ← ρ(v − √α g), x′ ← x + √α v. Nesterov's method has α = η.",
    "AGNES": "A form of Nesterov's method for multiplicative noise, whose α is smaller than η.",
    "additive noise": "Gaussian noise in the gradient whose mean squared length is σₐ².",
    "multiplicative noise": "Gaussian noise in the gradient whose mean squared length is σₘ²‖∇f‖².",
    "heuristic": "Settings that no theorem covers here.",
    **NESTEROV_PAPER,
}


def sections(summary: dict[str, Any]) -> dict[str, list[Line]]:
    found = {"The function": list(_overview(summary))}
    if summary["minimiser"] is None:
        return found
    found |= _region_sections(summary, "in the region")
    if ball := summary["benign_ball"]:
        found["The largest benign ball"] = [("radius", f"{summary['benign_radius']:.4g}"), *_start(ball)]
        found |= _region_sections(ball, "in the benign ball")
    return found


def captions(summary: dict[str, Any]) -> dict[str, str]:
    found = {}
    if not (summary["checks"] or summary["benign_ball"]):
        found["convergence"] = "No method was run, so this shows the search for a minimiser."
    if not math.isfinite(summary.get("smoothness", math.nan)):
        found["geometry"] = "No constant could be estimated, so this shows f on a line from the start."
    return found


def _overview(summary: dict[str, Any]) -> Iterator[Line]:
    yield "status", summary["status"]
    if summary["minimiser"] is None:
        return
    shape = summary["minimisers"] + (f" of dimension {summary['dimension']}" if summary["dimension"] else "")
    yield "minimum f*", f"{summary['minimum']:.10g} at {point_text(summary['minimiser'])}"
    yield "minimisers", shape
    region = summary["region"]
    within = f"within {region['radius']:.4g} of that point"
    yield "region", f"f − f* < {region['level']:g}, {within}" if "level" in region else within
    yield from _start(summary)


def _start(part: dict[str, Any]) -> Iterator[Line]:
    if (distance := part["start_distance"]) > 0:
        yield "start", f"{distance:.4g} outside, and nothing is claimed for the way in; runs start at the edge"
    elif distance == 0:
        yield "start", "inside"


def _region_sections(part: dict[str, Any], where: str) -> dict[str, list[Line]]:
    constants = [
        (label, f"{part[name]:.6g} at {point_text(part['witnesses'][name])}; it {part['sides'][name]}")
        for name, label in CONSTANTS.items()
        if math.isfinite(part[name])
    ]
    found = {
        f"Estimated constants {where}, each at its worst point": constants,
        f"Theorems of the Nesterov paper {where}": list(part["theorems"].items()),
    }
    for check in part["checks"]:
        found.setdefault(f"Runs {where}, {noise_text(check)}", []).append((METHODS[check["method"]], _run(part, check)))
    return found


def _run(part: dict[str, Any], check: dict[str, Any]) -> str:
    if check["method"] == "own":
        return f"it {progress_text(check)}"
    settings = settings_text(check)
    if part["prescriptions"][check["noise"]][check["method"]]["heuristic"]:
        settings += " (a heuristic)"
    outcome = {
        "holds": f"its bound holds, and it {progress_text(check)}",
        "violated": f"its bound is violated ({check['detail']})",
        "not_applicable": f"no bound applies ({check['detail']})",
    }
    return f"{settings}: {outcome[check['outcome']]}"
