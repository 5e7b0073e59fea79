"""The summary as labelled lines, for the terminal and the report."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.notation import point_text
from optscape.studies.summary import Line

CONSTANTS = {
    "smoothness": "smoothness L",
    "convexity": "least eigenvalue",
    "aiming": "aiming μ",
    "pl": "PL constant",
    "growth": "quadratic growth",
    "quasar": "quasar γ",
}
METHODS = {"gd": "gradient descent", "nesterov": "Nesterov", "agnes": "AGNES", "own": "your optimiser"}


def lines(summary: dict[str, Any]) -> Iterator[Line]:
    # A flaw is also the first note, which in a short summary is near enough.
    spelt_out = summary["status"] == "benign" or summary["benign_ball"]
    yield "status", summary["status"] + (f": {summary['finding']}" if spelt_out else "")
    if summary["minimiser"] is None:
        return
    shape = summary["minimisers"] + (f" of dimension {summary['dimension']}" if summary["dimension"] else "")
    yield "minimum", f"{summary['minimum']:.10g} at {point_text(summary['minimiser'])}"
    yield "minimisers", shape
    region = summary["region"]
    within = f"within {region['radius']:.4g} of that point"
    yield "region", f"f − min f < {region['level']:g}, {within}" if "level" in region else within
    yield from _region_lines(summary)
    if ball := summary["benign_ball"]:
        yield "largest benign ball", f"within {summary['benign_radius']:.4g} of that point"
        yield from ((f"in it, {label}", text) for label, text in _region_lines(ball))


def _region_lines(summary: dict[str, Any]) -> Iterator[Line]:
    if (distance := summary["start_distance"]) > 0:
        yield "start", f"{distance:.4g} outside, and nothing is claimed for the way in; runs start at the edge"
    elif distance == 0:
        yield "start", "in the region"
    for name, label in CONSTANTS.items():
        if math.isfinite(summary[name]):
            worst = point_text(summary["witnesses"][name])
            yield label, f"{summary[name]:<11.6g} {summary['sides'][name]}; worst at {worst}"
    yield from summary["theorems"].items()
    for check in summary["checks"]:
        noise = "no noise" if check["noise"] == "none" else f"{check['noise']} noise {check['sigma']:.2g}"
        outcome = check["outcome"].replace("_", " ") + ("" if check["outcome"] == "holds" else f" ({check['detail']})")
        if check["method"] == "own":
            yield noise, f"{METHODS['own']}: {outcome}"
        else:
            settings = _settings(check["method"], summary["prescriptions"][check["noise"]][check["method"]])
            yield noise, f"{METHODS[check['method']]}, {settings}: {outcome}"


def _settings(method: str, values: dict[str, Any]) -> str:
    text = f"η = {values['step_size']:.6g}"
    text += "" if method == "gd" else f", ρ = {values['momentum']:.6g}"
    text += f", α = {values['alpha']:.6g} for σₘ = {values['sigma']:g}" if method == "agnes" else ""
    return text + (" (a heuristic)" if values["heuristic"] else "")
