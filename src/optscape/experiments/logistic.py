"""The grid of step-size rules for SGD on the mushroom records."""

import numpy as np
import pandas as pd

from optscape.arrays import Floats, Result
from optscape.data.mushrooms import mushrooms
from optscape.intervals import mean_interval
from optscape.methods.sampling import first_weights
from optscape.methods.schedules import curvature_grid
from optscape.methods.sparse_sgd import sparse_sgd
from optscape.objectives.linear import LinearModel
from optscape.settings.logistic import Grid


def step_sizes(settings: Grid, regulariser: str, optima: Result) -> Result:
    data = mushrooms().scaled(settings.row_scaling)
    rows, features = data.features.shape
    period = rows if settings.counter == "epoch" else 1
    schedules = curvature_grid(settings.constant_step, settings.step_scale, settings.curvatures, period)
    model = LinearModel(data.features, data.targets, regulariser, settings.strength)
    start = first_weights(features, settings.start)
    values = sparse_sgd(model, list(schedules.values()), start, settings.epochs, settings.seeds, settings.sampling)
    optimum = optima["optima"].set_index("regulariser").optimum[regulariser]
    return gap_tables(dict(zip(schedules, values - optimum, strict=True)), regulariser)


def gap_tables(gaps: dict[str, Floats], regulariser: str) -> Result:
    """From each schedule's F − F* by seed and epoch: every seed's curve, and the mean curve with its interval."""
    runs, curves = [], []
    for schedule, gap in gaps.items():
        labels = {"regulariser": regulariser, "schedule": schedule}
        seed, epoch = np.mgrid[: gap.shape[0], : gap.shape[1]]
        runs.append(pd.DataFrame({**labels, "seed": seed.ravel(), "epoch": epoch.ravel(), "gap": gap.ravel()}))
        mean, low, high = mean_interval(gap)
        curves.append(pd.DataFrame({**labels, "epoch": epoch[0], "mean": mean, "low": low, "high": high}))
    return {"runs": pd.concat(runs), "curves": pd.concat(curves)}
