"""Nesterov's method on the ellipse of minimisers."""

import jax
import numpy as np
import pandas as pd

from optscape.arrays import Array, Result
from optscape.methods.momentum import Coefficients, Nesterov, State
from optscape.methods.runner import run
from optscape.objectives.examples import ELLIPSE_AXES_SQUARED, ellipse
from optscape.papers.nesterov.settings.manifold import Manifold


def trajectories(settings: Manifold) -> Result:
    """The paths, the landscape around them, and a chord between two minimisers."""
    objective, runs = ellipse(), []
    for step_size, steps in zip(settings.step_sizes, settings.steps, strict=True):
        path = run(objective, Nesterov(step_size, settings.mu), settings.start, steps, observe=_position)
        x, y = path.observed["position"].mean.T
        columns = {"step_size": step_size, "step": path.steps, "x": x, "y": y, "value": path.values}
        runs.append(pd.DataFrame(columns).assign(diverged_at=path.diverged_at or np.nan))
    paths = pd.concat(runs)

    tame = paths[paths.diverged_at.isna()]
    reach = 1.1 * np.abs([[1.8, 1.2], settings.start, *tame[["x", "y"]].to_numpy()]).max(axis=0)
    grid = np.meshgrid(*(np.linspace(-extent, extent, 161) for extent in reach))
    axes = np.sqrt(ELLIPSE_AXES_SQUARED)
    ends = axes * np.array([[np.cos(angle), np.sin(angle)] for angle in (0.8 * np.pi, 1.75 * np.pi)])
    t = np.linspace(0, 1, 101)
    chord = (1 - t[:, None]) * ends[0] + t[:, None] * ends[1]
    least_eigenvalue = np.linalg.eigvalsh(jax.jit(jax.vmap(jax.hessian(objective.function)))(chord))[:, 0]
    angle = np.linspace(0, 2 * np.pi, 201)
    return {
        "paths": paths,
        "landscape": _surface(*grid),
        "minimisers": _surface(axes[0] * np.cos(angle), axes[1] * np.sin(angle)),
        "chord": _surface(*chord.T).assign(t=t, least_eigenvalue=least_eigenvalue),
    }


def _position(state: State, _: State, __: Coefficients) -> dict[str, Array]:
    return {"position": state.point}


def _surface(x: Array, y: Array) -> pd.DataFrame:
    return pd.DataFrame({"x": x.ravel(), "y": y.ravel(), "value": ellipse().function((x.ravel(), y.ravel()))})
