"""Train students on the teacher's labels."""

import numpy as np
import pandas as pd

from optscape.arrays import Result, Tree
from optscape.measurements.rounded_training import Trained, train_in
from optscape.objectives.flat import Layout, flatten
from optscape.objectives.networks import MLP, Regression
from optscape.papers.nesterov.settings.students import Training


def student_problem(settings: Training, teacher: Result, seed: int) -> tuple[Regression, Tree]:
    """A student's loss and its first weights."""
    network = MLP([teacher["inputs"].shape[1], *[settings.width] * (settings.layers - 1), 1])
    regression = Regression(network, teacher["inputs"], teacher["targets"], settings.loss_factor)
    return regression, network.init(seed, settings.initialisation)


def restore(settings: Training, teacher: Result, student: Result) -> tuple[Regression, dict[int, Tree]]:
    """A trained student's loss, and its weights by epoch. Of one that has diverged, only the first are of use."""
    summary = student["summary"].iloc[0]
    regression, start = student_problem(settings, teacher, int(summary.seed))
    weights = map(Layout.of(start).unflatten, student["checkpoints"])
    checkpoints = dict(zip(student["checkpoint_epochs"].tolist(), weights, strict=True))
    return regression, {0: start} if summary.status == "diverged" else checkpoints


def train(settings: Training, seeds: list[int], teacher: Result, precision: str = "float64") -> list[Result]:
    """A float32 student is probed at the end, as in the paper. In float64 that end can be far past the paper's."""
    regressions, starts = zip(*(student_problem(settings, teacher, seed) for seed in seeds), strict=True)
    students = train_in(
        precision,
        regressions[0],
        starts,
        settings.epochs,
        step_size=settings.step_size,
        momentum=settings.momentum,
        target=settings.probe_at_loss if precision == "float64" else -np.inf,
    )
    return [_tables(seed, precision, student) for seed, student in zip(seeds, students, strict=True)]


def _tables(seed: int, precision: str, student: Trained) -> Result:
    path = student.path
    summary = {
        "seed": seed,
        "final_loss": path.values[-1],
        "diverged_at": path.diverged_at or np.nan,
        "status": "diverged" if path.diverged else "finished",
        "precision": precision,
        "probed_epoch": np.nan if path.diverged else student.arrival,
        "probed_loss": np.nan if path.diverged else path.values[student.arrival],
    }
    return {
        "summary": pd.DataFrame([summary]),
        "curve": pd.DataFrame({"seed": seed, "epoch": path.steps, "loss": path.values}),
        "checkpoint_epochs": np.array(list(path.kept)),
        "checkpoints": np.array([flatten(weights) for weights in path.kept.values()]),
        "probed_weights": flatten(student.arrived),
    }
