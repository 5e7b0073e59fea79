"""The loss along its own gradient, with the difference quotients of the Nesterov paper's Figure 3."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from optscape.arrays import Floats, Tree
from optscape.errors import InputError, require_positive
from optscape.objectives.landscape import Landscape, landscape_of
from optscape.objectives.vectors import norm

MOST_POINTS = 10**7
NEGLIGIBLE = 0.05
"""At a minimiser, the loss can fall by at most this share of its rise over one step of the grid.

On a parabola, that is also the relative error of the aiming estimate one step from the centre.
"""


def difference_estimates(t: Floats, loss: Floats) -> pd.DataFrame:
    """φ″ and the aiming estimate 2(φ′t − φ + inf φ)/t² at the inner points of an even grid. At t = 0 that is NaN."""
    spacing, inner, values = t[1] - t[0], t[1:-1], loss[1:-1]
    slope = (loss[2:] - loss[:-2]) / (2 * spacing)
    squares = np.where(np.abs(inner) < spacing / 2, np.nan, inner**2)
    return pd.DataFrame(
        {
            "t": inner,
            "loss": values,
            "second_derivative": (loss[2:] - 2 * values + loss[:-2]) / spacing**2,
            "aiming": 2 * (slope * inner - values + loss.min()) / squares,
        }
    )


def no_line() -> pd.DataFrame:
    columns = ["t", "loss", "second_derivative", "aiming", "gradient_norm"]
    return pd.DataFrame(columns=columns, dtype=float).assign(at_minimiser=False)


def probe_line(objective: Any, point: Tree = None, reach: float = 1.0, spacing: float = 0.01) -> pd.DataFrame:
    """Evaluate φ(t) = f(w + t∇f/‖∇f‖), the loss along its own gradient, as in the Nesterov paper's Figure 3.

    Args:
        objective: A scalar JAX function of one vector or pytree, an `Objective` or a `NetworkLoss`.
        point: The point w. A `NetworkLoss` has its own.
        reach: The line covers |t| ≤ reach.
        spacing: The distance between its points.

    Returns:
        A table with one row for each `t`, which is empty if the gradient is 0. It has the `loss` φ, its
        `second_derivative`, the `aiming` estimate 2(φ′t − φ + inf φ)/t², and the `gradient_norm` at w. The aiming
        estimate takes w for a minimiser, and means nothing unless the column `at_minimiser` says that it is one.

    >>> line = probe_line(lambda w: w @ w, [3.0, 4.0], reach=1.0, spacing=1.0)
    >>> line.loss.round(6).tolist(), line.second_derivative.round(6).tolist()
    ([16.0, 25.0, 36.0], [2.0, 2.0, 2.0])
    """
    require_positive(reach=reach, spacing=spacing)
    if reach > MOST_POINTS * spacing:
        raise InputError(f"reach may be at most {MOST_POINTS:.0e} times the spacing")
    landscape = landscape_of(objective, point)
    return along_gradient(landscape, reach, spacing, judge=landscape)


def along_gradient(landscape: Landscape, reach: float, spacing: float, judge: Landscape) -> pd.DataFrame:
    """`probe_line` in the landscape's precision. `judge` is the same one, or the same in a higher precision."""
    gradient = landscape.value_and_gradient(landscape.point)[1]
    if not np.isfinite(peak := float(np.abs(gradient).max())):
        raise InputError("the gradient at these weights is not finite, so it gives no direction to probe")
    if peak == 0:
        return no_line()
    length = peak * norm(gradient.astype(float) / peak)
    count = round(reach / spacing) + 1
    t = np.arange(-count, count + 1, dtype=np.float64) * np.float64(spacing)
    loss = landscape.values(gradient[None] / length, t[:, None])
    at_minimiser = _is_minimiser(judge, loss)
    return difference_estimates(t, loss).assign(gradient_norm=length, at_minimiser=at_minimiser)


def _is_minimiser(landscape: Landscape, line: Floats) -> bool:
    """The line alone cannot tell: on the floor of a narrow valley it rises to both sides. So descend from there too."""
    before, here, after = line[len(line) // 2 - 1 :][:3]
    allowed = NEGLIGIBLE * ((before + after) / 2 - here)
    if not here - np.nanmin(line) < allowed < np.inf:
        return False

    def fall(point: Floats) -> tuple[float, Floats]:
        value, gradient = landscape.value_and_gradient(point)
        return float(value - here) / allowed, gradient.astype(float) / allowed

    options = {"maxfun": 100, "maxcor": 5, "ftol": 0, "gtol": 0}
    return not minimize(fall, landscape.point.astype(float), jac=True, method="L-BFGS-B", options=options).fun < -1
