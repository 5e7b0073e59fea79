"""The grid of step-size rules for SGD on the mushroom records."""

from optscape.arrays import Result
from optscape.data.mushrooms import mushrooms
from optscape.measurements.gaps import gap_tables
from optscape.methods.sampling import first_weights
from optscape.methods.schedules import curvature_grid
from optscape.methods.sparse_sgd import sparse_sgd
from optscape.objectives.linear import LinearModel
from optscape.papers.curvature.settings.logistic import Grid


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
