"""Descend from a start to the minimiser of its basin, to the last digit, or find that there is none."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from optscape.arrays import Floats
from optscape.geometry.field import EPS, Bend, Field, length, scaled_inverse, unit

MOST_STEPS = 500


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
    if field.size > 50 and (rough := _head_start(field, start, 1e6 * scale)) is not None:
        point, radius = rough, 1e6 * scale
    value, gradient = field.at(point)
    # A start at or near the origin says nothing about lengths, but the way to the nearest parabola's vertex does.
    stiffness = np.abs(field.bend(point).eigenvalues).max()
    stride = min(float(length(gradient) / stiffness), 1e90) if stiffness else 0.0
    horizon = 1e12 * max(scale, stride)
    if not start.any() and 0 < stride < 1e-6:
        scale = stride
    for _ in range(MOST_STEPS):
        bend = field.bend(point)
        blur = 1e3 * EPS * np.abs(bend.eigenvalues).max() * length(point)
        trials = (
            _line_search(field, point, value, gradient, step, scale, blur) for step in _steps(bend, gradient, radius)
        )
        if (found := next(filter(None, trials), None)) is None:
            break
        moved = float(length(found[0] - point))
        point, value, gradient = found
        radius = max(4 * moved, radius / 2)
        if value == -np.inf or length(point) > horizon:
            return Descent(point, value, f"f keeps falling as x runs off; it has reached {value:.3g}")
        if moved < 1e-15 * scale:
            break
    settled = found is None or moved < 1e-9 * scale
    return Descent(point, value, _levels_off(field, start, point, value, gradient), settled)


def _head_start(field: Field, start: Floats, bound: float) -> Floats | None:
    """L-BFGS covers most of the way in many dimensions, where each Newton step costs a whole Hessian."""
    options = {"maxiter": 500, "ftol": 1e-13, "gtol": 0}
    rough = minimize(field.at, start, jac=True, method="L-BFGS-B", options=options)
    return rough.x if np.isfinite(rough.fun) and length(rough.x) < bound else None


def _steps(bend: Bend, gradient: Floats, radius: float) -> list[Floats]:
    """The steps to try, in order, each within about `radius`."""
    hessian, eigenvalues, vectors = bend
    stiffness = np.abs(eigenvalues).max()
    floor = 1e-12 * stiffness + length(gradient) / radius + np.finfo(float).tiny
    steps = [-(vectors @ gradient / (np.abs(eigenvalues) + floor)) @ vectors]
    if abs(eigenvalues[0]) < 1e-10 * eigenvalues[-1] and (inverse := scaled_inverse(hessian)) is not None:
        newton = -inverse @ gradient  # Variables in very different units, which the floor would all but freeze.
        steps.insert(0, newton * min(1.0, float(radius / length(newton))))
    if eigenvalues[0] < -1e-6 * stiffness:  # A way off a saddle or a summit.
        steps += [radius * vectors[0], -radius * vectors[0]]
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


def _levels_off(field: Field, start: Floats, point: Floats, value: float, gradient: Floats) -> str | None:
    """Whether descent has stalled on a slope that flattens for ever, as on exp(x), and not at a minimiser."""
    travelled = length(point - start)
    _, eigenvalues, vectors = field.bend(point)
    soft = vectors[np.abs(eigenvalues) <= max(1e-8 * np.abs(eigenvalues).max(), 1e-300)]
    tolerance = 1e-12 * (field.at(start)[0] - value) + 8 * EPS * abs(value)
    for way in (unit(point - start), unit(-gradient), unit(soft @ (point - start) @ soft)):
        values, gradients = field.evaluate(point + travelled * np.array([[-1], [1e-3], [1], [10]]) * way)
        if values[0] > value + 1e6 * tolerance and gradients[1] @ way < 0 and (values[1:] <= value + tolerance).all():
            limit = value if abs(value) > tolerance else 0
            return f"f levels off towards {limit:.6g} as x runs off, but never gets there"
    return None
