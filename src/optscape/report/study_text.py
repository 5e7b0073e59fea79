"""A study's summary as labelled lines, for the terminal and the report."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.notation import point_text

Line = tuple[str, str]
CONSTANTS = {
    "smoothness": "smoothness L",
    "convexity": "least eigenvalue",
    "aiming": "aiming μ",
    "pl": "PL constant",
    "growth": "quadratic growth",
    "quasar": "quasar γ",
}
METHODS = {"gd": "gradient descent", "nesterov": "Nesterov", "agnes": "AGNES", "own": "your optimiser"}


def describe(summary: dict[str, Any]) -> list[Line]:
    lines = {"function": _function, "dataset": _dataset, "network": _network}[summary["kind"]](summary)
    return [*lines, *(("note", note) for note in summary["notes"])]


def _function(summary: dict[str, Any]) -> Iterator[Line]:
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


def _dataset(summary: dict[str, Any]) -> Iterator[Line]:
    settings, theorem = summary["settings"], summary["theorem3"]
    positive = (
        f"; +1 is {settings['positive']!r} in {settings['label']}"
        if settings["positive"]
        else f"; it fits {settings['label']}"
    )
    yield "data", f"{summary['rows']} rows × {summary['features']} features{positive}"
    yield (
        "objective",
        f"{settings['loss']} loss, regulariser {settings['regulariser']}, strength {settings['strength']:g}",
    )
    yield "F*", f"{summary['optimum']:.13g} ({summary['status'].replace('_', ' ')})"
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
        f"mean F − F* near epoch {settings['epochs']}{spread}",
    )
    for row in summary["ranking"]:
        interval = f" ({row['low']:.2e} to {row['high']:.2e})" if math.isfinite(row["low"]) else ""
        standing = f"{row['mean']:.2e}{interval}  {row['standing']}"
        yield (
            f"  {row['schedule']}",
            f"diverged at epoch {row['diverged_at']:.0f}" if row["standing"] == "diverged" else standing,
        )


def _network(summary: dict[str, Any]) -> Iterator[Line]:
    yield "parameters", f"{summary['parameters']:,}"
    yield "loss", f"{summary['final_loss']:.4g} after {summary['epochs']} epochs"
    for side in ("largest", "least"):
        yield f"{side} eigenvalue", f"{summary[f'{side}_eigenvalue']:.6g} (residual {summary[f'{side}_residual']:.1e})"
    yield "trace", f"{summary['trace']:.4g} ({summary['trace_low']:.4g} to {summary['trace_high']:.4g})"
    if (geometry := summary["geometry"]) and not geometry["failure"]:
        yield (
            "nearest minimiser",
            f"at distance {geometry['distance']:.3g} from the weights of epoch {geometry['epoch']}",
        )
        yield (
            "aiming μ",
            f"{geometry['aiming']:.4g}; the least normal eigenvalue is {geometry['smallest_normal_eigenvalue']:.4g}",
        )
        yield "gradient as a proxy", f"cosine {geometry['cosine']:.4f}"
        since = geometry["theorem11_from_epoch"]
        yield (
            "Theorem 11's ε ≤ √(μ/η)",
            f"holds at the checkpoints from epoch {since:.0f} on" if since >= 0 else "fails",
        )
    if summary["prescribed_momentum"] >= 0:
        yield "prescribed momentum", f"{summary['prescribed_momentum']:.6g}"
