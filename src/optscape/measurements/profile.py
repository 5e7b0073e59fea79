"""The measured curvature of a linear model."""

import numpy as np
import pandas as pd

from optscape.geometry.curvature import curvature_profile
from optscape.objectives.linear import LinearModel
from optscape.theory.curvature import Omega, theorem2_omega

COLUMNS = ["regulariser", "gap", "delta", "envelope", "slope", "curvature", "omega"]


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
