"""The loss along its own gradient, with the difference quotients of the Nesterov paper's Figure 3."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize

from optscape.arrays import Floats, Tree
from optscape.errors import InputError, require_positive
from optscape.geometry.field import length
from optscape.geometry.slices import values_on
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.objectives.objective import Function, Objective
from optscape.runtime.precision import double_precision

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


@double_precision()
def probe_line(objective: Objective | Function, point: Tree, reach: float = 1.0, spacing: float = 0.01) -> pd.DataFrame:
    """Evaluate φ(t) = f(w + t∇f/‖∇f‖), the loss along its own gradient, as in the Nesterov paper's Figure 3.

    Args:
        objective: A scalar JAX function of one vector or pytree, or an `Objective`.
        point: The point w.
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
    function, centre, _ = flat_function(objective, point)
    return along_gradient(function, centre, reach, spacing, judge=function)


def along_gradient(function: Function, centre: Floats, reach: float, spacing: float, judge: Function) -> pd.DataFrame:
    """`probe_line` of a flat function, in the precision of `centre`. `judge` is that function in float64."""
    gradient = np.asarray(value_and_gradient_at(function, centre)[1])
    norm = float(length(gradient.astype(float)))
    if not np.isfinite(norm):
        raise InputError("the gradient at these weights is not finite, so it gives no direction to probe")
    if norm == 0:
        return no_line()
    count = round(reach / spacing) + 1
    t = np.arange(-count, count + 1, dtype=np.float64) * np.float64(spacing)
    loss = values_on(function, centre, gradient[None] / norm, t[:, None].astype(centre.dtype))
    at_minimiser = _is_minimiser(judge, centre.astype(float), loss)
    return difference_estimates(t, loss).assign(gradient_norm=norm, at_minimiser=at_minimiser)


def _is_minimiser(function: Function, centre: Floats, line: Floats) -> bool:
    """The line alone cannot tell: on the floor of a narrow valley it rises to both sides. So descend from there too."""
    before, here, after = line[len(line) // 2 - 1 :][:3]
    allowed = NEGLIGIBLE * ((before + after) / 2 - here)
    if not here - np.nanmin(line) < allowed < np.inf:
        return False

    def fall(point: Floats) -> tuple[float, Floats]:
        value, gradient = map(np.asarray, value_and_gradient_at(function, point))
        return float(value - here) / allowed, gradient / allowed

    options = {"maxfun": 100, "maxcor": 5, "ftol": 0, "gtol": 0}
    return not minimize(fall, centre, jac=True, method="L-BFGS-B", options=options).fun < -1
