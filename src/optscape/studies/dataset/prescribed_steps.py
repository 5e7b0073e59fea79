"""Theorem 3's schedule for a linear model."""

from typing import Any

import numpy as np
import pandas as pd

from optscape.errors import InputError
from optscape.geometry.optimum import Optimum
from optscape.geometry.spectrum import Hessian
from optscape.objectives.linear import LinearModel
from optscape.theory.curvature import Omega, theorem2_omega
from optscape.theory.rates import CurvatureSchedule


def prescribe_steps(
    model: LinearModel, optimum: Optimum, profile: pd.DataFrame
) -> tuple[CurvatureSchedule | None, dict[str, Any]]:
    """The schedule, and its parameters with what they rest on. Its t counts single steps."""
    if optimum.status == "not_attained":
        return None, {"basis": "does not apply: F has no minimiser"}
    smoothness = model.row_smoothness
    if model.regulariser == "l2":
        omega, basis = Omega(1.0, model.strength, 1.0), "proved: F is strongly convex"
    else:
        smoothness += model.strength * _penalty_curvature(model, optimum)
        if model.regulariser == "g":
            omega = theorem2_omega(model.strength, len(optimum.weights))
            basis = "heuristic: h and β are Theorem 2's, but G is not L-smooth, so L is taken at the minimiser"
        elif profile.empty:
            return None, {"basis": "not prescribed: the curvature could not be measured"}
        else:
            # The least line through the origin that stays above δ over the measured gaps.
            omega = Omega(1.0, 2 * float((profile.gap / profile.delta).min()), 1.0)
            basis = f"heuristic: β is measured, for gaps up to {profile.gap.max():g}"
    schedule = CurvatureSchedule(omega.curvature, omega.beta, smoothness)
    parameters = {"curvature": omega.curvature, "beta": omega.beta, "smoothness": smoothness, "first_step": schedule(0)}
    return schedule, {
        "basis": basis,
        **parameters,
        "scale": schedule.steps.scale,
        "shift": schedule.shift,
        "exponent": schedule.exponent,
    }


def _penalty_curvature(model: LinearModel, optimum: Optimum) -> float:
    """The largest second derivative at the minimiser; a kink there counts as none."""
    hessian = Hessian(model.penalty, optimum.weights)
    try:
        hessian @ np.ones_like(optimum.weights)
    except InputError:  # It is not finite.
        return 0.0
    return max(float(hessian.eigenvalues(tolerance=1e-3).values[0]), 0.0)
