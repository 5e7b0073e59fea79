"""Nesterov's method on the ellipse of minimisers."""

import numpy as np
import pandas as pd

from optscape.arrays import Array, Floats, Result
from optscape.methods.momentum import Coefficients, Nesterov, State
from optscape.methods.runner import run
from optscape.objectives.examples import ELLIPSE_AXES_SQUARED, ellipse
from optscape.objectives.objective import Objective
from optscape.papers.nesterov.settings.manifold import Manifold
from optscape.theory.problem import hessian_eigenvalues

AXES = np.sqrt(ELLIPSE_AXES_SQUARED)


def trajectories(settings: Manifold) -> Result:
    """The paths, the landscape around them, and a chord between two minimisers."""
    paths = descend(ellipse(), settings)
    tame = paths[paths.diverged_at.isna()]
    reach = 1.1 * np.abs([[1.8, 1.2], settings.start, *tame[["x", "y"]].to_numpy()]).max(axis=0)
    grid = np.meshgrid(*(np.linspace(-extent, extent, 161) for extent in reach))
    return {
        "paths": paths,
        "landscape": _surface(*grid),
        "minimisers": _surface(*minimisers(np.linspace(0, 2, 201)).T),
        "chord": chord(*minimisers([0.8, 1.75])),
    }


def descend(objective: Objective, settings: Manifold) -> pd.DataFrame:
    """One path in the plane for each step size."""
    runs = []
    for step_size, steps in zip(settings.step_sizes, settings.steps, strict=True):
        path = run(objective, Nesterov(step_size, settings.mu), settings.start, steps, observe=_position)
        x, y = path.observed["position"].mean.T
        columns = {"step_size": step_size, "step": path.steps, "x": x, "y": y, "value": path.values}
        runs.append(pd.DataFrame(columns).assign(diverged_at=path.diverged_at or np.nan))
    return pd.concat(runs)


def minimisers(half_turns: Array) -> Floats:
    angle = np.pi * np.asarray(half_turns)
    return np.asarray(AXES * np.stack([np.cos(angle), np.sin(angle)], axis=-1))


def chord(first: Floats, last: Floats) -> pd.DataFrame:
    t = np.linspace(0, 1, 101)
    points = (1 - t[:, None]) * first + t[:, None] * last
    return _surface(*points.T).assign(t=t, least_eigenvalue=hessian_eigenvalues(ellipse(), points)[:, 0])


def _position(state: State, _: State, __: Coefficients) -> dict[str, Array]:
    return {"position": state.point}


def _surface(x: Array, y: Array) -> pd.DataFrame:
    return pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "value": ellipse().function((x.ravel(), y.ravel()))})
