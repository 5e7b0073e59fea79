"""The measured curvature of logistic regression on the mushroom records."""

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.data.mushrooms import mushrooms
from optscape.measurements.profile import COLUMNS, profile_table
from optscape.objectives.linear import LinearModel
from optscape.papers.curvature.settings.logistic import Problem
from optscape.papers.curvature.settings.theory import Profile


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
