"""What a probe says, in the terminal and on its page."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.studies.network.advice import answer, loss_name
from optscape.studies.summary import NESTEROV_PAPER, Line

__all__ = ["TERMS", "answer", "sections"]

TERMS = {
    "L, sharpness": "The Hessian's largest eigenvalue, which is the loss's curvature in its steepest direction.",
    "ε, negative curvature": "Minus the Hessian's least eigenvalue, where that is negative.",
    "residual": "‖Hv − λv‖ for a computed eigenvalue λ and its vector v. A true eigenvalue lies that close to λ.",
    "trace": "The sum of all eigenvalues. It is estimated from random vectors, with a 95% interval.",
    "μ, aiming constant": "2(∇f(w)·(w − z) − f(w) + f(z))/‖w − z‖², where z is the minimiser nearest to the weights w. "
    "Where it is positive, the gradient aims at the minimisers well enough for momentum to speed up training.",
    "normal eigenvalue": "An eigenvalue at a minimiser, for a direction that leads off the set of minimisers.",
    "checkpoint": "The weights at one moment of training.",
    "filter-normalised": "A random direction in which each unit's weights move in proportion to their own norm.",
    **NESTEROV_PAPER,
}


def sections(summary: dict[str, Any]) -> dict[str, list[Line]]:
    return {
        "The network": list(_network(summary)),
        "The Hessian at the final weights": list(_hessian(summary)),
        "The minimisers, and Theorem 11 of the Nesterov paper": list(_minimisers(summary)),
    }


def _network(summary: dict[str, Any]) -> Iterator[Line]:
    yield "parameters", f"{summary['parameters']:,}"
    when = f" after {summary['epochs']} epochs" if summary["epochs"] else ""
    yield "loss", f"{summary['final_loss']:.4g}{when} ({loss_name(summary)})"


def _hessian(summary: dict[str, Any]) -> Iterator[Line]:
    for side in ("largest", "least"):
        yield f"{side} eigenvalue", f"{summary[f'{side}_eigenvalue']:.6g} (residual {summary[f'{side}_residual']:.1e})"
    yield "trace", f"{summary['trace']:.4g} ({summary['trace_low']:.4g} to {summary['trace_high']:.4g})"


def _minimisers(summary: dict[str, Any]) -> Iterator[Line]:
    if geometry := summary["geometry"]:
        yield from _aiming(geometry)
    if summary["prescribed_momentum"] >= 0:
        loss = summary["prescribed_final_loss"]
        settings = f"η = {summary['step_size']:g} and the μ at the final weights"
        end = f"ends at a loss of {loss:.4g}" if math.isfinite(loss) else "diverges"
        yield "prescribed momentum", f"{summary['prescribed_momentum']:.6g}, for {settings}; it {end}"


def _aiming(geometry: dict[str, Any]) -> Iterator[Line]:
    if not geometry["failure"]:
        weights = f"the weights of epoch {geometry['epoch']}"
        yield "nearest minimiser", f"at distance {geometry['distance']:.3g} from {weights}"
        yield "least normal eigenvalue", f"{geometry['smallest_normal_eigenvalue']:.4g}"
        if math.isfinite(geometry["aiming"]):
            yield "aiming at that point", f"{geometry['aiming']:.4g}"
            yield "gradient as a proxy", f"cosine {geometry['cosine']:.4f}"
    if math.isfinite(geometry["least_aiming"]):
        yield "aiming μ", _least_aiming(geometry)
    if not geometry["failure"]:
        yield "Theorem 11's ε ≤ √(μ/η)", _theorem11(geometry["theorem11_from_epoch"], geometry["step_size"])


def _least_aiming(geometry: dict[str, Any]) -> str:
    least = f"{geometry['least_aiming']:.4g} at distance {geometry['least_aiming_distance']:.3g}"
    inside = f"the points measured within {geometry['aiming_radius']:.3g} of the minimisers"
    if geometry["least_aiming"] > 0:
        return f"{least}, the least of {inside}"
    nearby = f"; it is at least {geometry['aiming_within_radius']:.4g} at {inside}, and not positive at the next"
    return f"{least}, so no positive μ holds that far out" + nearby * math.isfinite(geometry["aiming_radius"])


def _theorem11(since: float, step_size: float) -> str:
    if math.isnan(step_size):
        return "not judged, since no step size η is known; give step_size"
    return f"with η = {step_size:g} and the μ along training, it " + (
        f"holds at the checkpoints from epoch {since:.0f} on" if since >= 0 else "fails"
    )
