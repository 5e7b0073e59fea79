"""Descend from a start to the minimiser of its basin, to the last digit, or find that there is none."""

from typing import NamedTuple

import numpy as np
import scipy  # It loads its optimisers on first use, and most descents need none.

from optscape.arrays import Floats
from optscape.geometry.field import EPS, Bend, Field, length, scaled_inverse, unit

FEW_DIMENSIONS = 50
MOST_STEPS, MOST_DEAR_STEPS = 5000, 500
"""A narrow, curved valley takes thousands of steps. Past a few dimensions each is dear, and L-BFGS goes first."""
CAREFUL_STEPS = 100
"""These follow the gradient closely, and so decide the basin. Later ones use the whole trust radius."""


class Descent(NamedTuple):
    """`escape` says how f keeps falling, if it has no minimiser."""

    point: Floats
    value: float
    escape: str | None = None
    settled: bool = False


def descend(field: Field, start: Floats, first_step: float | None = None) -> Descent:
    """Damped Newton steps inside a trust radius that starts small, so that they do not jump to another basin."""
    scale = float(length(start)) or 1.0
    point, radius = start, first_step or 0.01 * scale
    if field.size > FEW_DIMENSIONS and (rough := _head_start(field, start, 1e6 * scale)) is not None:
        point, radius = rough, 1e6 * scale
    value, gradient = field.at(point)
    # A start at or near the origin says nothing about lengths, but the way to the nearest parabola's vertex does.
    stiffness = np.abs(field.bend(point).eigenvalues).max()
    stride = min(float(length(gradient) / stiffness), 1e90) if stiffness else 0.0
    horizon = 1e12 * max(scale, stride)
    if not start.any() and 0 < stride < 1e-6:
        scale = stride
    (first, slope), next_probe = field.at(start), 0
    for count in range(MOST_STEPS if field.size <= FEW_DIMENSIONS else MOST_DEAR_STEPS):
        bend = field.bend(point)
        blur = 1e3 * EPS * np.abs(bend.eigenvalues).max() * length(point)
        steps = _steps(bend, gradient, radius, bold=count >= CAREFUL_STEPS)
        trials = (_line_search(field, point, value, gradient, step, scale, blur) for step in steps)
        if (found := next(filter(None, trials), None)) is None:
            break
        moved = float(length(found[0] - point))
        stalled = found[1] >= value or length(found[2]) < 1e-60 * length(slope)
        point, value, gradient = found
        radius = max(4 * moved, radius / 2)
        if value == -np.inf or length(point) > horizon:
            return Descent(point, value, f"f keeps falling as x runs off; it has reached {value:.3g}")
        if stalled and count >= next_probe:  # Further steps may only follow rounding, or run into underflow.
            next_probe = count + 20
            if escape := _levels_off(field, start, first, point, ended=False):
                return Descent(point, value, escape)
        if moved < 1e-15 * scale:
            break
    settled = found is None or moved < 1e-9 * scale
    return Descent(point, value, _levels_off(field, start, first, point, ended=True), settled)


def _head_start(field: Field, start: Floats, bound: float) -> Floats | None:
    """L-BFGS covers most of the way in many dimensions, where each Newton step costs a whole Hessian."""
    options = {"maxiter": 500, "ftol": 1e-13, "gtol": 0}
    rough = scipy.optimize.minimize(field.at, start, jac=True, method="L-BFGS-B", options=options)
    return rough.x if np.isfinite(rough.fun) and length(rough.x) < bound else None


def _steps(bend: Bend, gradient: Floats, radius: float, bold: bool) -> list[Floats]:
    """The steps to try, in order, each within about `radius`."""
    hessian, eigenvalues, vectors = bend
    stiffness = np.abs(eigenvalues).max()
    # The first damping is sure to keep the step short enough, but along a narrow valley it is far more than needed.
    shares = 0.5 ** np.arange(40 if bold else 1)
    dampings = 1e-12 * stiffness + length(gradient) / radius * shares + np.finfo(float).tiny
    candidates = -(vectors @ gradient) / (np.abs(eigenvalues) + dampings[:, None])
    steps = [candidates[max(int((length(candidates) <= radius).sum()) - 1, 0)] @ vectors]
    if abs(eigenvalues[0]) < 1e-10 * eigenvalues[-1] and (inverse := scaled_inverse(hessian)) is not None:
        newton = -inverse @ gradient  # Variables in very different units, which the floor would all but freeze.
        steps.insert(0, newton * min(1.0, float(radius / length(newton))))
    if eigenvalues[0] < -1e-6 * stiffness:  # A way off a saddle or a summit.
        place = 0 if length(steps[-1]) < 1e-6 * radius else len(steps)
        steps[place:place] = [radius * vectors[0], -radius * vectors[0]]
    return steps


def _line_search(
    field: Field, point: Floats, value: float, gradient: Floats, step: Floats, scale: float, blur: float
) -> tuple[Floats, float, Floats] | None:
    """Where f can no longer tell points apart, the gradient judges: by its size, or above its `blur` by its slope."""
    while length(step) > EPS * max(float(length(point)), 1e-3 * scale):
        trial, trial_gradient = field.at(point + step)
        downhill = length(gradient) > blur and (gradient + trial_gradient) @ step < 0.2 * gradient @ step < 0
        level = trial <= value + 8 * EPS * abs(value) and (downhill or length(trial_gradient) < 0.9 * length(gradient))
        lower = trial < value + 0.1 * min(float(gradient @ step), 0) - 2 * EPS * abs(value)
        if trial == -np.inf or ((lower or level) and np.isfinite(trial_gradient).all()):
            return point + step, trial, trial_gradient
        step = step / 2
    return None


def _levels_off(field: Field, start: Floats, first: float, point: Floats, ended: bool) -> str | None:
    """Whether descent has stalled on a slope that flattens for ever, as on exp(x), and not at a minimiser.

    `first` is f at the start. As far again along some way, f must be no higher and still falling. Once descent has
    `ended`, rounding may hide that slope, and it is enough that f is no higher ten times as far.
    """
    value, gradient = field.at(point)
    travelled = length(point - start)
    _, eigenvalues, vectors = field.bend(point)
    soft = vectors[np.abs(eigenvalues) <= max(1e-8 * np.abs(eigenvalues).max(), 1e-300)]
    tolerance = 1e-12 * (first - value) + 8 * EPS * abs(value)
    for way in (unit(point - start), unit(-gradient), unit(soft @ (point - start) @ soft), unit(point)):
        values, gradients = field.evaluate(point + travelled * np.array([[-1], [1e-3], [1], [10]]) * way)
        level, falling = values <= value + tolerance, gradients @ way < 0
        onwards = falling[2] or (ended and level[3])
        if values[0] > value + 1e6 * tolerance and falling[1] and level[1:3].all() and onwards:
            limit = value if abs(value) > tolerance else 0
            return f"f levels off towards {limit:.6g} as x runs off, but never gets there"
    return None
