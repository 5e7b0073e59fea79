"""The line along the gradient as a chosen precision computes it, and how much of it is rounding."""

import numpy as np
import pandas as pd

from optscape.arrays import Floats, Tree
from optscape.geometry.field import unit
from optscape.geometry.line_probe import along_gradient, no_line
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.objectives.function_landscape import FunctionLandscape, values_on
from optscape.objectives.objective import Function, Objective
from optscape.runtime.rounding import full_products, rounded

NUDGES = 4
MOST_CHANGE, LEAST_COSINE = 0.1, 0.9
"""Rounding decides a line if it moves φ″(0) by a larger share, or turns the direction further."""


def no_rounded_line() -> pd.DataFrame:
    return no_line().assign(remaining=np.nan, cosine=np.nan, curvature_change=np.nan, set_by_rounding=False)


@full_products()
def probe_in(precision: str, objective: Objective, point: Tree, reach: float, spacing: float) -> pd.DataFrame:
    """`probe_line` with the gradient and the losses in the precision. The objective must keep its data as leaves.

    The direction is compared with float64 gradients: at these weights, and at weights that are nudged by no more than
    their own rounding. `cosine` is the least one to them, and `curvature_change` the largest share by which φ″(0)
    along them differs. `remaining` is the share of the loss that is left at the line's lowest point, in float64.
    """
    exact, centre, _ = flat_function(objective, point)
    working, weights = rounded((exact, centre), precision)
    exact, centre = rounded((working, weights), "float64")
    line = along_gradient(
        FunctionLandscape.of_flat(working, weights), reach, spacing, FunctionLandscape.of_flat(exact, centre)
    )
    if line.empty:
        return no_rounded_line()
    nudges = np.random.default_rng(0).uniform(-0.5, 0.5, (NUDGES, len(centre))) * float(np.finfo(precision).eps)
    gradients = np.array([_gradient(exact, each) for each in (centre, *(centre + centre * nudges))])
    direction = unit(_gradient(working, weights))
    curvature, *others = (_curvature(exact, centre, each, spacing) for each in (direction, *unit(gradients)))
    cosine = (unit(gradients) @ direction).min()
    with np.errstate(all="ignore"):
        change = np.abs(np.array(others) / curvature - 1).max()
        # This close to the minimisers φ is a parabola, whose vertex the grid is too coarse to see.
        vertex = np.clip(np.nan_to_num(-gradients[0] @ direction / curvature), -reach, reach)
        here, lowest = values_on(exact, centre, direction[None], np.array([[0], [vertex]]))
        remaining = min(lowest / here, line.loss.min() / line.loss[line.t == 0].item())
    decided = not (change <= MOST_CHANGE and cosine >= LEAST_COSINE)
    return line.assign(remaining=remaining, cosine=cosine, curvature_change=change, set_by_rounding=decided)


def _gradient(function: Function, point: Floats) -> Floats:
    return np.asarray(value_and_gradient_at(function, point)[1], float)


def _curvature(function: Function, centre: Floats, direction: Floats, spacing: float) -> float:
    values = values_on(function, centre, direction[None], np.array([[-spacing], [0], [spacing]]))
    return float(np.diff(values, 2).item() / spacing**2)
