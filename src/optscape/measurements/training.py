"""Full-batch training, and a second one with the momentum that Theorem 11 prescribes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from optscape.arrays import Result, Tree
from optscape.methods.momentum import Method, Nesterov
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import Path
from optscape.methods.runner import run_batch
from optscape.objectives.networks import Regression
from optscape.runtime.precision import double_precision

CHECKPOINTS = 10


def checkpoint_epochs(epochs: int) -> set[int]:
    return {0, *np.geomspace(10, max(epochs, 10), CHECKPOINTS).round().astype(int).clip(max=epochs).tolist()}


@double_precision()
def fit(regression: Regression, method: Method | Optimiser, starts: Sequence[Tree], epochs: int) -> list[Path]:
    """Full-batch training, with weights kept at evenly spread log epochs.

    Our own methods are reported at x′, as in PyTorch. An optimiser is reported where `run` scores it.
    """
    ours, checkpoints = isinstance(method, Method), checkpoint_epochs(epochs)
    return run_batch(regression.objective, method, starts, epochs, at_lookahead=ours, keep=checkpoints, warn=False)


def retrain(regression: Regression, start: Tree, step_size: float, curve: pd.DataFrame, mu: float) -> Result:
    """The first training's curve with the second beside it. Without a positive μ there is none, and it is NaN."""
    momentum, losses = np.nan, np.full(len(curve), np.nan)
    if 0 < mu * step_size <= 1:
        method = Nesterov(step_size, mu)
        momentum, losses = method.coefficients().momentum, fit(regression, method, [start], len(curve) - 1)[0].values
    return {"curve": curve.assign(prescribed_momentum=momentum, prescribed_loss=losses)}
