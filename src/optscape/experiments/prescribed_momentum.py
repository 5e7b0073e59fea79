"""Train a student again, with the momentum that Theorem 11 prescribes for its measured aiming constant."""

import numpy as np
import pandas as pd

from optscape.arrays import Result, Tree
from optscape.experiments.students import fit, student_problem
from optscape.methods.momentum import Nesterov
from optscape.objectives.networks import Regression
from optscape.settings.students import Training


def retrain_students(
    training: Training, teacher: Result, students: list[Result], geometry: list[Result]
) -> list[Result]:
    return [_retrain_student(training, teacher, *each) for each in zip(students, geometry, strict=True)]


def _retrain_student(training: Training, teacher: Result, student: Result, geometry: Result) -> Result:
    regression, start = student_problem(training, teacher, int(student["summary"].seed.item()))
    curve = student["curve"].assign(momentum=training.momentum)
    return retrain(regression, start, training.step_size, curve, geometry["training"].mu.iloc[-1])


def retrain(regression: Regression, start: Tree, step_size: float, curve: pd.DataFrame, mu: float) -> Result:
    """The first training's curve with the second beside it. Without a positive μ there is none, and it is NaN."""
    momentum, losses = np.nan, np.full(len(curve), np.nan)
    if 0 < mu * step_size <= 1:
        method = Nesterov(step_size, mu)
        momentum, losses = method.coefficients().momentum, fit(regression, method, [start], len(curve) - 1)[0].values
    return {"curve": curve.assign(prescribed_momentum=momentum, prescribed_loss=losses)}
