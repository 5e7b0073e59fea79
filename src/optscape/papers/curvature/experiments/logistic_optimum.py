"""F* of logistic regression on the mushroom records, for each regulariser."""

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.data.mushrooms import mushrooms
from optscape.geometry.optimum import solve_optimum
from optscape.objectives.linear import REGULARISERS, LinearModel
from optscape.papers.curvature.settings.logistic import Problem


def solve(settings: Problem) -> Result:
    data = mushrooms().scaled(settings.row_scaling)
    optima = [solve_optimum(LinearModel(data.features, data.targets, name, settings.strength)) for name in REGULARISERS]
    table = {
        "regulariser": list(REGULARISERS),
        "optimum": [optimum.value for optimum in optima],
        "status": [optimum.status for optimum in optima],
    }
    return {"optima": pd.DataFrame(table), "weights": np.array([optimum.weights for optimum in optima])}
