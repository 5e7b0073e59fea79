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
    yield "status", summary["status"]
    if summary["minimiser"] is None:
        return
    shape = summary["minimisers"] + (f" of dimension {summary['dimension']}" if summary["dimension"] else "")
    yield "minimum", f"{summary['minimum']:.10g} at {point_text(summary['minimiser'])}"
    yield "minimisers", shape
    region = summary["region"]
    within = f"within {region['radius']:.4g} of that point"
    yield "region", f"f − min f < {region['level']:g}, {within}" if "level" in region else within
    for name, label in CONSTANTS.items():
        if math.isfinite(summary[name]):
            yield (
                label,
                f"{summary[name]:<11.6g} {summary['sides'][name]}; worst at {point_text(summary['witnesses'][name])}",
            )
    yield from summary["theorems"].items()
    for method, values in summary["prescription"].items():
        text = f"η = {values['step_size']:.6g}"
        text += "" if method == "gd" else f", ρ = {values['momentum']:.6g}, α = {values['alpha']:.6g}"
        text += f" for σₘ = {values['sigma']:g}" if values["sigma"] else ""
        yield METHODS[method], text + (" (a heuristic)" if values["heuristic"] else "")
    for noise in dict.fromkeys(check["noise"] for check in summary["checks"]):
        runs = [check for check in summary["checks"] if check["noise"] == noise]
        outcomes = ", ".join(f"{METHODS[check['method']]}: {check['outcome'].replace('_', ' ')}" for check in runs)
        yield "no noise" if noise == "none" else f"{noise} noise {runs[0]['sigma']:.2g}", outcomes
    for check in summary["checks"]:
        if check["outcome"] == "violated" or "diverged" in check["detail"]:
            yield "warning", f"{METHODS[check['method']]}, noise {check['noise']}: {check['detail']}"
