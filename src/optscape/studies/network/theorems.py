"""What the checkpoints say about the hypotheses of the Nesterov paper's Theorem 15, and what it then prescribes.

Without noise, that is Theorem 11.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from optscape.geometry.gradient_noise import NoiseFit


def optimiser_columns(given: Mapping[str, Any], saved: Mapping[str, Any]) -> dict[str, float]:
    """The step size and momentum at a checkpoint, and the sharpness above which they diverge on a quadratic.

    The user's settings come before those that the checkpoint holds. Adam and its kin have no such fixed threshold.

    >>> optimiser_columns({"step_size": 0.1}, {"lr": 1, "momentum": 0.5, "dampening": 0, "nesterov": False})
    {'step_size': 0.1, 'momentum': 0.5, 'threshold': 30.0}
    """
    if saved and not ({"nesterov", "dampening"} <= set(saved) and not saved["dampening"]):
        return dict.fromkeys(("step_size", "momentum", "threshold"), math.nan)
    values = {"step_size": saved.get("lr") or math.nan, "momentum": saved.get("momentum", 0.0)}
    values |= {"nesterov": saved.get("nesterov")} | {key: value for key, value in given.items() if value is not None}
    eta, beta = values["step_size"], values["momentum"]
    threshold = 2 * (1 + beta) / eta / (1 + 2 * beta if values["nesterov"] else 1)
    return {"step_size": eta, "momentum": math.nan if math.isnan(eta) else beta, "threshold": threshold}


def judge(series: pd.DataFrame, noise: NoiseFit | None, mu: float) -> dict[str, Any]:
    """`mu` is NaN unless a minimiser was found. The aiming toward the last checkpoint then stands in for it."""
    negative = (-series.least_eigenvalue).where(series.least_eigenvalue < -series.least_residual, 0.0)
    epsilon = float(negative.max())
    smoothness = max(float(series.largest_eigenvalue.max()), epsilon)
    toward_last = series.aiming_toward_last.min() if "aiming_toward_last" in series else math.nan
    aiming = min(toward_last if math.isnan(mu) else mu, smoothness)
    inflation = 1 + (noise.multiplicative if noise else 0) ** 2
    steps = series.step_size.to_numpy()
    hypotheses: dict[str, bool | None] = {"aiming": None if math.isnan(aiming) else bool(aiming > 0)}
    hypotheses |= {"step_size": None, "negative_curvature": None if epsilon else True}
    if np.isfinite(steps).all():
        hypotheses["step_size"] = bool(steps.max() * smoothness * inflation <= 1)
        if epsilon and not math.isnan(aiming):
            hypotheses["negative_curvature"] = bool(epsilon**2 * steps.max() <= aiming * inflation)
    largest = 1 / (smoothness * inflation) if smoothness > 0 else math.nan
    return {
        "smoothness": smoothness,
        "negative_curvature": epsilon,
        "mu": mu,
        "aiming_toward_last": toward_last,
        "step_size": steps.max(),
        "largest_step_size": largest,
        "needed_mu": epsilon**2 * largest / inflation,
        "hypotheses": hypotheses,
        "prescription": _prescription(largest, aiming, epsilon, inflation) if aiming > 0 else None,
    }


def _prescription(largest: float, aiming: float, epsilon: float, inflation: float) -> dict[str, float]:
    """At the largest step size that both the sharpness and the negative curvature allow (Remark 12)."""
    from optscape.methods.momentum import Agnes  # It loads JAX.

    step_size, sigma = min(largest, aiming * inflation / epsilon**2 if epsilon else math.inf), (inflation - 1) ** 0.5
    return {**Agnes(step_size, aiming, sigma).coefficients()._asdict(), "aiming": aiming, "sigma": sigma}
