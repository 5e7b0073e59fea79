"""What a probe says, in the terminal and on its page."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.studies.network.advice import answer, known, loss_name, method
from optscape.studies.summary import NESTEROV_PAPER, Line

__all__ = ["TERMS", "answer", "sections"]

TERMS = {
    "L, sharpness": "The Hessian's largest eigenvalue, which is the loss's curvature in its steepest direction.",
    "ε, negative curvature": "Minus the Hessian's least eigenvalue, where that is negative.",
    "loss": "The mean over all rows. A model is measured in evaluation mode, so dropout is off.",
    "residual": "‖Hv − λv‖ for a computed eigenvalue λ and its vector v. A true eigenvalue lies that close to λ.",
    "trace": "The sum of all eigenvalues. It is estimated from random vectors, with a 95% interval.",
    "μ, aiming constant": "2(∇f(w)·(w − z) − f(w) + f(z))/‖w − z‖², where z is the minimiser nearest to the weights w. "
    "Where it is positive, the gradient aims at the minimisers well enough for momentum to speed up training.",
    "normal eigenvalue": "An eigenvalue at a minimiser, for a direction that leads off the set of minimisers.",
    "checkpoint": "The weights at one moment of training.",
    "aiming toward the last checkpoint": "The formula of μ, with the last checkpoint for z. It is not μ.",
    "stability threshold": "The sharpness above which the optimiser diverges on a quadratic, without noise. For "
    "gradient descent with the step size η it is 2/η.",
    "σₐ, σₘ": "The additive and multiplicative noise: a mini-batch's gradient g has E‖g − ∇f‖² ≤ σₐ² + σₘ²‖∇f‖².",
    "AGNES": "Nesterov's method with a second step size α for its velocity, which lets it bear multiplicative noise.",
    "filter-normalised": "A random direction in which each unit's weights move in proportion to their own norm.",
    **NESTEROV_PAPER,
}


def sections(summary: dict[str, Any]) -> dict[str, list[Line]]:
    return {
        "The network": list(_network(summary)),
        "The Hessian at the final weights": list(_hessian(summary)),
        "The Hessian's block of each layer": list(_layers(summary)),
        "The checkpoints": list(_checkpoints(summary)),
        "Theorem 15 of the Nesterov paper, at the checkpoints": list(_theorem15(summary.get("theory"))),
        "The minimisers, and Theorem 11 of the Nesterov paper": list(_minimisers(summary)),
    }


def _network(summary: dict[str, Any]) -> Iterator[Line]:
    yield "parameters", f"{summary['parameters']:,}"
    if "rows" in summary:
        yield "rows", f"{summary['rows']:,}"
    when = f" after {summary['epochs']} epochs" if summary["epochs"] else ""
    yield "loss", f"{summary['final_loss']:.4g}{when} ({loss_name(summary)})"


def _hessian(summary: dict[str, Any]) -> Iterator[Line]:
    for side in ("largest", "least") * ("least_eigenvalue" in summary):
        yield f"{side} eigenvalue", f"{summary[f'{side}_eigenvalue']:.6g} (residual {summary[f'{side}_residual']:.1e})"
    if further := summary.get("top_eigenvalues", [])[1:]:
        values = ", ".join(f"{row['eigenvalue']:.5g}" for row in further)
        yield "next largest", f"{values} (residuals up to {max(row['residual'] for row in further):.1e})"
    if "trace" in summary:
        yield "trace", _trace(summary)


def _trace(row: dict[str, Any]) -> str:
    return f"{row['trace']:.4g} ({row['trace_low']:.4g} to {row['trace_high']:.4g})"


def _layers(summary: dict[str, Any]) -> Iterator[Line]:
    for row in summary.get("layers", ()):
        ends = f"eigenvalues from {row['least_eigenvalue']:.3g} to {row['largest_eigenvalue']:.4g}"
        yield f"layer {row['layer']}", f"{ends}; trace {_trace(row)}"


def _checkpoints(summary: dict[str, Any]) -> Iterator[Line]:
    rows, noise = summary.get("checkpoints", []), summary.get("noise")
    if len(rows) > 1:
        yield "checkpoints", f"{len(rows)}, from {rows[0]['checkpoint']} to {rows[-1]['checkpoint']}"
        yield "their loss", f"from {rows[0]['loss']:.4g} to {rows[-1]['loss']:.4g}"
    if rows and known(rows[-1]["threshold"]):
        optimiser = f"η = {rows[-1]['step_size']:g} and momentum {rows[-1]['momentum']:g}"
        yield "stability threshold", f"{rows[-1]['threshold']:.4g} at the end, for {optimiser}"
    if noise:
        last = rows[-1]
        spread = f" ({last['noise_low']:.3g} to {last['noise_high']:.3g})" * (last["noise_low"] < last["noise_high"])
        sizes = f"in batches of {noise['batch_size']}, against ‖∇f‖² = {last['gradient_norm'] ** 2:.3g}"
        yield "noise at the end", f"E‖g − ∇f‖² = {last['noise']:.4g}{spread} {sizes}"
        if len(rows) > 1:
            yield "fitted noise", f"σₐ = {noise['additive']:.3g} and σₘ = {noise['multiplicative']:.3g}"


def _theorem15(theory: dict[str, Any] | None) -> Iterator[Line]:
    if not theory:
        return
    yield "largest curvature L", f"{theory['smoothness']:.4g}"
    yield "negative curvature ε", f"{theory['negative_curvature']:.4g}"
    if known(theory["mu"]):
        yield "aiming μ", f"{theory['mu']:.4g}, toward a strict local minimiser"
    elif known(theory["aiming_toward_last"]):
        yield "aiming toward the last checkpoint", f"{theory['aiming_toward_last']:.4g} at its least"
    statements = {
        "aiming": "positive aiming",
        "step_size": "η ≤ 1/(L(1 + σₘ²))",
        "negative_curvature": "ε ≤ √(μ(1 + σₘ²)/η)",
    }
    for name, outcome in theory["hypotheses"].items():
        standing_in = (
            name != "step_size" and not known(theory["mu"]) and (name == "aiming" or theory["negative_curvature"] > 0)
        )
        basis = ", toward the last checkpoint" * standing_in
        yield statements[name], {True: f"holds{basis}", False: f"fails{basis}", None: "not judged"}[outcome]
    yield "an affine set of minimisers", "not judged"
    if theory["needed_mu"] > 0:
        yield "at the largest step size", f"η = {theory['largest_step_size']:.3g} needs μ ≥ {theory['needed_mu']:.3g}"
    if settings := theory["prescription"]:
        call = (
            f"Agnes(step_size={settings['step_size']:.3g}, mu={settings['aiming']:.3g}, sigma={settings['sigma']:.3g})"
        )
        yield "prescribed", f"{method(settings)}, which is {call}"


def _minimisers(summary: dict[str, Any]) -> Iterator[Line]:
    if geometry := summary["geometry"]:
        yield from _aiming(geometry)
    if summary["prescribed_momentum"] >= 0:
        loss = summary["prescribed_final_loss"]
        settings = f"η = {summary['step_size']:g} and " * known(summary["step_size"]) + "the μ at the final weights"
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
