"""A probe's answer: which settings to use, on what evidence, and what is left open."""

import math
from collections.abc import Iterator
from typing import Any

from optscape.notation import listed

Summary = dict[str, Any]


def answer(summary: Summary) -> list[str]:
    parts = (_settings(summary), _evidence(summary), _open_questions(summary))
    return list(filter(None, map(" ".join, parts)))


def known(value: float | None) -> bool:
    """A number that is missing is NaN in a result, and None once it has been through JSON."""
    return value is not None and math.isfinite(value)


def loss_name(summary: Summary) -> str:
    return str(summary.get("loss", "half the mean squared error"))


def _settings(summary: Summary) -> Iterator[str]:
    if known(summary["prescribed_momentum"]):
        yield _prescribed_run(summary)
    elif (theory := summary.get("theory")) and known(theory["largest_step_size"]):
        yield from _prescribed(theory, summary["noise"])
    elif (sharpness := summary.get("largest_eigenvalue", 0)) > 0:
        yield (
            f"Near these weights, keep the step size η at most 1/L = {1 / sharpness:.3g}, as the Nesterov paper's "
            f"theorems ask; gradient descent is unstable there above {2 / sharpness:.3g}."
        )


def _prescribed(theory: Summary, noise: Summary | None) -> Iterator[str]:
    batches = f" with batches of {noise['batch_size']}" if noise else " with exact gradients"
    bound = "1/(L(1 + σₘ²))" if noise and noise["multiplicative"] else "1/L"
    yield (
        f"Keep the step size η at most {bound} = "
        f"{theory['largest_step_size']:.3g}{batches}, which is one hypothesis of the Nesterov paper's theorems."
        + (f" Yours is {theory['step_size']:g}." if known(theory["step_size"]) else "")
    )
    if settings := theory["prescription"]:
        basis = (
            "With the measured μ" if known(theory["mu"]) else "If the aiming toward the last checkpoint stands for μ"
        )
        yield f"{basis}, Theorem 15 prescribes {method(settings)}; that was not run."


def method(settings: Summary) -> str:
    steps = f"η = {settings['step_size']:.3g}" + f", α = {settings['alpha']:.3g}" * bool(settings["sigma"])
    return (
        "AGNES" if settings["sigma"] else "Nesterov's method"
    ) + f" with {steps} and momentum {settings['momentum']:.6g}"


def _prescribed_run(summary: Summary) -> str:
    first, second = summary["final_loss"], summary["prescribed_final_loss"]
    momentum = f"the momentum {summary['prescribed_momentum']:.6g}"
    step_size = f" at the step size η = {summary['step_size']:g}" * known(summary["step_size"])
    source = f"which Theorem 11 of the Nesterov paper prescribes{step_size}"
    if not known(second):
        return f"Keep your settings: Nesterov's method diverged with {momentum}, {source}."
    ends = f"it ended at a loss of {second:.3g}, against {first:.3g} with your settings"
    if max(first, second) < summary.get("rounding_loss", 0):
        return f"Your settings fit the data to rounding, and so does Nesterov's method with {momentum}, {source}."
    if second < first:
        return f"Use Nesterov's method with {momentum}, {source}: from the same start {ends}."
    return f"Keep your settings. Nesterov's method did no better with {momentum}, {source}: {ends}."


def _evidence(summary: Summary) -> Iterator[str]:
    when = f" after {summary['epochs']} epochs" if summary["epochs"] else ""
    yield f"The loss ({loss_name(summary)}) is {summary['final_loss']:.4g}{when}."
    if known(least := summary.get("least_eigenvalue")):
        negative = least < -summary["least_residual"]
        finding = ", so the loss is not convex" if negative else "; none is clearly negative"
        yield f"The Hessian's eigenvalues there run from {least:.3g} to {summary['largest_eigenvalue']:.4g}{finding}."
    if (geometry := summary["geometry"]) and known(geometry["least_aiming"]):
        yield _aiming(geometry)
    if judged := [row for row in summary.get("checkpoints", ()) if known(row["threshold"]) and "least_residual" in row]:
        above = sum(row["largest_eigenvalue"] > row["threshold"] for row in judged)
        nearest = max(row["largest_eigenvalue"] / row["threshold"] for row in judged)
        yield (
            f"The sharpness is above your optimiser's stability threshold at {above} of {len(judged)} checkpoints."
            if above
            else f"The sharpness reaches {100 * nearest:.2g}% of your optimiser's stability threshold."
        )
    if theory := summary.get("theory"):
        yield from _hypotheses(theory)


def _hypotheses(theory: Summary) -> Iterator[str]:
    names = {"aiming": "positive aiming", "step_size": "the bound on η", "negative_curvature": "the bound on ε"}
    groups = {
        outcome: [names[name] for name, each in theory["hypotheses"].items() if each is outcome]
        for outcome in (True, False)
    }
    verbs = {True: ("holds", "hold"), False: ("fails", "fail")}
    if said := [f"{listed(group)} {verbs[outcome][len(group) > 1]}" for outcome, group in groups.items() if group]:
        standing_in = known(theory["aiming_toward_last"]) and not known(theory["mu"])
        target = ", with the last checkpoint in place of a minimiser" * standing_in
        yield f"Of Theorem 15's hypotheses, {', but '.join(said)}{target}."


def _aiming(geometry: Summary) -> str:
    if geometry["least_aiming"] > 0:
        return f"The aiming constant μ is at least {geometry['least_aiming']:.3g} at every measured point."
    far = f"at a distance of {geometry['least_aiming_distance']:.3g} from the minimisers"
    if not known(geometry["aiming_radius"]):
        return f"The aiming constant μ is not positive even at the nearest measured point, and is least {far}."
    return (
        f"The aiming constant μ is at least {geometry['aiming_within_radius']:.3g} at the points measured within "
        f"{geometry['aiming_radius']:.3g} of the minimisers, but it is {geometry['least_aiming']:.3g} {far}."
    )


def _open_questions(summary: Summary) -> Iterator[str]:
    geometry, theory = summary["geometry"], summary.get("theory")
    if theory and known(theory["mu"]):
        yield "The minimiser that was found is a local one; others may be lower or nearer."
    elif not geometry or not known(geometry["least_aiming"]):
        yield "No minimiser is known, so the aiming constant μ is unknown."
    elif not known(summary["prescribed_momentum"]):
        yield "No momentum is prescribed: that needs a training with a known step size, and a positive μ at its end."
    if theory and not known(theory["step_size"]):
        yield "SGD's step size is not known at every checkpoint, so the bound on η was not judged; give step_size."
    if summary.get("noise") and len(summary["checkpoints"]) < 2:
        yield "One checkpoint cannot tell additive from multiplicative noise."
    yield "Only the measured points were seen, so elsewhere the landscape may be less benign."
