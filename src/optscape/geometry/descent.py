"""Descend from a start to the minimiser of its basin, to the last digit, or find that there is none."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from optscape.arrays import Floats
from optscape.geometry.field import Field, length, scaled_inverse, unit

MOST_STEPS = 500
EPS = np.finfo(float).eps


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
    if field.size > 50:  # Each Newton step costs a whole Hessian.
        rough = minimize(
            field.at, start, jac=True, method="L-BFGS-B", options={"maxiter": 500, "ftol": 1e-13, "gtol": 0}
        )
        point, radius = (
            (rough.x, 1e6 * scale) if np.isfinite(rough.fun) and length(rough.x) < 1e6 * scale else (point, radius)
        )
    value, gradient = field.at(point)
    for _ in range(MOST_STEPS):
        eigenvalues, vectors = field.eigen(point)
        floor = 1e-12 * np.abs(eigenvalues).max() + length(gradient) / radius + np.finfo(float).tiny
        steps = [-(vectors @ gradient / (np.abs(eigenvalues) + floor)) @ vectors]
        if (
            abs(eigenvalues[0]) < 1e-10 * eigenvalues[-1]
            and (inverse := scaled_inverse(field.hessian(point))) is not None
        ):
            newton = -inverse @ gradient  # Variables in very different units, which the floor would all but freeze.
            steps.insert(0, newton * min(1.0, float(radius / length(newton))))
        if eigenvalues[0] < -1e-6 * np.abs(eigenvalues).max():  # A way off a saddle or a summit.
            steps += [radius * vectors[0], -radius * vectors[0]]
        blur = 1e3 * EPS * np.abs(eigenvalues).max() * length(point)
        found = next(
            filter(None, (_line_search(field, point, value, gradient, step, scale, blur) for step in steps)), None
        )
        if found is None:
            break
        moved, (point, value, gradient) = float(length(found[0] - point)), found
        radius = max(4 * moved, radius / 2)
        if value == -np.inf or length(point) > 1e12 * scale:
            return Descent(point, value, f"f keeps falling as x runs off; it has reached {value:.3g}")
        if moved < 1e-15 * scale:
            break
    return Descent(
        point, value, _levels_off(field, start, point, value, gradient), found is None or moved < 1e-9 * scale
    )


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
    eigenvalues, vectors = field.eigen(point)
    soft = vectors[np.abs(eigenvalues) <= max(1e-8 * np.abs(eigenvalues).max(), 1e-300)]
    tolerance = 1e-12 * (field.at(start)[0] - value) + 8 * EPS * abs(value)
    for way in (unit(point - start), unit(-gradient), unit(soft @ (point - start) @ soft)):
        values, gradients = field.evaluate(point + travelled * np.array([[-1], [1e-3], [1], [10]]) * way)
        if values[0] > value + 1e6 * tolerance and gradients[1] @ way < 0 and (values[1:] <= value + tolerance).all():
            return (
                f"f levels off towards {value if abs(value) > tolerance else 0:.6g} as x runs off, but never gets there"
            )
    return None
