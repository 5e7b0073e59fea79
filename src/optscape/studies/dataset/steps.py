"""The step sizes of a sweep: the user's, or the paper's, scaled down where the data make those unstable."""

from dataclasses import dataclass, replace

import numpy as np

from optscape.methods.schedules import Schedule, curvature_grid
from optscape.methods.sparse_sgd import sparse_sgd
from optscape.objectives.linear import LinearModel
from optscape.studies.dataset.settings import Sweeping

PAPER = {"constant_step": 0.01, "step_scale": 0.1}
PAPER_SMOOTHNESS = 5.0
"""About that of the paper's own data. It makes the largest step 1/(2L), which is also Theorem 3's first."""
TRIAL_EPOCHS, TRIAL_SEEDS = 3, 2


@dataclass(frozen=True)
class Steps:
    """The steps under one variant. `scaled` names the settings that were fitted to the `smoothness`."""

    row_scaling: str
    counter: str
    constant_step: float
    step_scale: float
    smoothness: float
    scaled: list[str]

    def schedules(self, curvatures: list[float], rows: int) -> dict[str, Schedule]:
        return curvature_grid(self.constant_step, self.step_scale, curvatures, rows if self.counter == "epoch" else 1)


def choose_steps(model: LinearModel, settings: Sweeping, row_scaling: str, counter: str) -> Steps:
    given = {name: step for name in PAPER if (step := getattr(settings, name)) is not None}
    free = [name for name in PAPER if name not in given]
    steps = Steps(row_scaling, counter, **(PAPER | given), smoothness=model.row_smoothness, scaled=[])
    if not _unstable(model, steps, [name for name in free if PAPER[name] * steps.smoothness > 2], settings.curvatures):
        return steps
    sizes = {name: PAPER[name] * PAPER_SMOOTHNESS / steps.smoothness for name in free}
    return Steps(row_scaling, counter, **(sizes | given), smoothness=steps.smoothness, scaled=free)


def _unstable(model: LinearModel, steps: Steps, suspects: list[str], curvatures: list[float]) -> bool:
    """A step above 2/L overshoots on the longest row. That row may be a rare one, so a short trial decides."""
    schedules = [
        schedule
        for name, schedule in steps.schedules([min(curvatures)], len(model.targets)).items()
        if ("constant_step" if name == "constant" else "step_scale") in suspects
    ]
    if not schedules:
        return False
    plain = replace(model, regulariser="none") if callable(model.regulariser) else model
    start = np.zeros(model.features.shape[1])
    values = sparse_sgd(plain, schedules, start, TRIAL_EPOCHS, TRIAL_SEEDS, "independent").mean(axis=1)
    return bool((values > values[:, :1]).any())
