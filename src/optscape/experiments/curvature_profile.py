"""The measured curvature of logistic regression on the mushroom records."""

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.data.mushrooms import mushrooms
from optscape.geometry.curvature import curvature_profile
from optscape.objectives.linear import LinearModel
from optscape.settings.geometry import Profile
from optscape.settings.logistic import Problem
from optscape.theory.curvature import Omega, theorem2_omega

COLUMNS = ["regulariser", "gap", "delta", "envelope", "slope", "curvature", "omega"]


def measure(settings: Profile, problem: Problem, regulariser: str, optima: Result) -> Result:
    data, index = mushrooms().scaled(problem.row_scaling), list(optima["optima"].regulariser).index(regulariser)
    decades = -np.log10(settings.smallest_gap)
    gaps = np.logspace(-decades, 0, round(decades * settings.points_per_decade) + 1)
    model = LinearModel(data.features, data.targets, regulariser, problem.strength)
    status = optima["optima"].status[index]
    profile = (
        profile_table(model, optima["weights"][index], gaps) if status == "attained" else pd.DataFrame(columns=COLUMNS)
    )
    return {"profile": profile, "optimum": optima["optima"].iloc[[index]]}


def profile_table(model: LinearModel, minimiser: np.ndarray, gaps: np.ndarray) -> pd.DataFrame:
    """The profile, beside the ω that the theory proves for this regulariser if it has one."""
    table = curvature_profile(model, minimiser, gaps)
    name = model.regulariser if isinstance(model.regulariser, str) else "own"
    omega = (
        Omega(1.0, model.strength, 1.0)
        if name == "l2"
        else theorem2_omega(model.strength, len(minimiser))
        if name == "g"
        else None
    )
    return table.assign(regulariser=name, omega=np.nan if omega is None else omega(table.gap))[COLUMNS]
