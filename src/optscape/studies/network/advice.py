"""A probe's answer: which settings to use, on what evidence, and what is left open."""

import math
from collections.abc import Iterator
from typing import Any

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
    elif (sharpness := summary.get("largest_eigenvalue", 0)) > 0:
        yield (
            f"Near these weights, keep the step size η at most 1/L = {1 / sharpness:.3g}, as the Nesterov paper's "
            f"theorems ask; gradient descent is unstable there above {2 / sharpness:.3g}."
        )


def _prescribed_run(summary: Summary) -> str:
    first, second = summary["final_loss"], summary["prescribed_final_loss"]
    momentum = f"the momentum {summary['prescribed_momentum']:.6g}"
    source = f"which Theorem 11 of the Nesterov paper prescribes at the step size η = {summary['step_size']:g}"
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
        convex = "not convex" if least < -summary["least_residual"] else "convex, as far as the residual shows"
        yield (
            f"The Hessian's eigenvalues there run from {least:.3g} to L = {summary['largest_eigenvalue']:.4g}, so the "
            f"loss is {convex}."
        )
    if (geometry := summary["geometry"]) and known(geometry["least_aiming"]):
        yield _aiming(geometry)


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
    geometry = summary["geometry"]
    if not geometry or not known(geometry["least_aiming"]):
        yield "No minimiser was found, so μ is unknown and no momentum is prescribed."
    elif not known(summary["prescribed_momentum"]):
        yield "No momentum is prescribed: that needs a training with a known step size, and a positive μ at its end."
    yield "Only the measured points were seen, so elsewhere the landscape may be less benign."
