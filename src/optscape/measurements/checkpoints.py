"""Measurements over a series of checkpoints: of each alone, and of each against the last."""

import tempfile
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from optscape.arrays import Floats, Result
from optscape.geometry.gradient_noise import gradient_noise, mixes_rows
from optscape.geometry.spectrum import Hessian
from optscape.measurements.surfaces import extremes
from optscape.objectives.batched.engine import Engine
from optscape.objectives.landscape import Landscape
from optscape.objectives.vectors import inner, norm
from optscape.runtime.progress import track
from optscape.theory.conditions import aiming_ratio

Series = Sequence[Callable[[], Landscape]]
"""Each checkpoint is loaded when it is needed, so that memory holds one or two."""
NOISE_ROWS, DESCENT_STEPS = 2000, 300


def measure_point(landscape: Landscape, curvature: bool, batch_size: int | None) -> dict[str, float | str]:
    """One row of the series. The noise is measured if there is a `batch_size`."""
    value, gradient = landscape.value_and_gradient(landscape.point)
    row: dict[str, float | str] = {"loss": value, "gradient_norm": norm(gradient)}
    if curvature:
        row |= extremes(landscape, Hessian(landscape))[2]
    if batch_size and isinstance(landscape, Engine):
        row |= {"noise": np.nan, "noise_low": np.nan, "noise_high": np.nan, "noise_failure": mixes_rows(landscape)}
        if not row["noise_failure"]:
            noise = gradient_noise(landscape, batch_size, rows=NOISE_ROWS)
            row |= {"noise": noise.variance, "noise_low": noise.low, "noise_high": noise.high}
    return row


class Target(NamedTuple):
    """A point to aim at. Nearer than `resolution`, the direction to it is not known."""

    point: Floats
    value: float
    resolution: float = 0.0
    least_eigenvalue: float = np.nan


def strict_minimiser(last: Landscape) -> Target | None:
    """The end of a descent from the last checkpoint, if the gradient vanishes there and the Hessian is positive."""
    options = {"maxfun": DESCENT_STEPS, "maxiter": DESCENT_STEPS, "ftol": 0, "gtol": 0}

    def in_double(point: Floats) -> tuple[float, Floats]:
        value, gradient = last.value_and_gradient(point)
        return value, gradient.astype(float)

    end = minimize(in_double, last.point.astype(float), jac=True, method="L-BFGS-B", options=options)
    if not (np.isfinite(end.fun) and np.isfinite(end.jac).all()):
        return None
    there = last.moved(end.x)
    ends = extremes(there, Hessian(there))[2]
    if (least := ends["least_eigenvalue"]) <= 10 * ends["least_residual"]:
        return None
    error = norm(end.jac) / least  # The distance to the minimiser, on the Hessian's parabola.
    if error > max(1e-5, 3 * last.tolerance) * max(norm(end.x), norm(last.point)):
        return None
    return Target(there.point, float(end.fun), 100 * error, least)


def aiming_toward(series: Series, last: Landscape, target: Target) -> pd.DataFrame:
    """For each checkpoint w, its `distance` from the target z and the `aiming` 2(∇f·(w − z) − f(w) + f(z))/‖w − z‖².

    f is the `last` checkpoint's loss throughout. With its own buffers, each checkpoint would have another f than z.
    """
    rows = []
    for load in track(series, "Aiming"):
        point = load().point
        (value, gradient), offset = last.value_and_gradient(point), point - target.point
        gap, distance = value - target.value, norm(offset)
        clear = distance > target.resolution and abs(gap) > 100 * last.precision * abs(value)
        aiming = aiming_ratio(gap, gradient.astype(float), offset.astype(float)) if clear else np.nan
        rows.append({"distance": distance, "aiming": aiming})
    return pd.DataFrame(rows)


def principal_plane(series: Series, points: int) -> Result:
    """The plane through the last checkpoint that lies nearest to all of them, by least squares.

    `checkpoints` has their coordinates and the `share` of their squared distances that each direction holds, and
    `plane` has the loss. The result is empty if they do not span a plane.
    """
    last = series[-1]()
    with tempfile.TemporaryFile() as file:
        offsets = np.memmap(file, last.point.dtype, "w+", shape=(len(series), len(last.point)))
        for place, load in enumerate(series):
            offsets[place] = load().point - last.point
        squares, mixes = np.linalg.eigh([inner(offsets, row) for row in offsets])
        shares, sizes, mixes = squares[:-3:-1] / (squares.sum() or 1), squares[:-3:-1].clip(0) ** 0.5, mixes.T[:-3:-1]
        if not shares[1] > 10 * last.precision:
            return {}
        mixes = mixes * np.where(mixes[:, :1] > 0, -1, 1)  # Training runs to the right and upward.
        basis = np.asarray((mixes / sizes[:, None]).astype(offsets.dtype) @ offsets)
    t, u = mixes * sizes[:, None]
    axes = (np.linspace(each.min() - np.ptp(each) / 5, each.max() + np.ptp(each) / 5, points) for each in (t, u))
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, 2)
    return {
        "checkpoints": pd.DataFrame({"t": t, "u": u, "t_share": shares[0], "u_share": shares[1]}),
        "plane": pd.DataFrame({"t": grid[:, 0], "u": grid[:, 1], "loss": last.values(basis, grid)}),
    }
