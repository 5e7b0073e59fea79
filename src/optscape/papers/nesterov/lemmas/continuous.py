"""Theorems 6 and 8 of the Nesterov paper: the heavy-ball ODE with friction 2√μ."""

import numpy as np
import pandas as pd

from optscape.arrays import Floats
from optscape.checks.check import Check, all_of, at_most, fact, not_applicable, unmet
from optscape.errors import require_non_negative
from optscape.methods.heavy_ball import heavy_ball
from optscape.methods.momentum import Nesterov
from optscape.methods.ode import integrate
from optscape.methods.runner import run
from optscape.objectives.flat import flat_function, value_and_gradient_at
from optscape.theory.conditions import dot
from optscape.theory.problem import Problem, Sample

SOLVER_FLOOR = 1e-18
"""The square of the solver's relative error: values below this share of the first are noise."""


def lyapunov(sample: Sample, velocity: Floats) -> Floats:
    """f − f* + ‖ẋ + √μ(x − π(x))‖²/2."""
    mixed = velocity + sample.problem.aiming**0.5 * sample.offset
    return np.asarray(sample.gap + dot(mixed, mixed) / 2)


def trajectory(problem: Problem, start: Floats, times: Floats, friction: float | None = None) -> pd.DataFrame:
    """The solution's f − f*, Lyapunov function and Theorem 6's bound. `times` starts at 0."""
    require_non_negative(aiming=problem.aiming)
    root = problem.aiming**0.5
    position, velocity = heavy_ball(problem.objective, 2 * root if friction is None else friction, start, times)
    sample = problem.at(position)
    energy = lyapunov(sample, velocity)
    return pd.DataFrame(
        {
            "time": times,
            "value": sample.gap,
            "lyapunov": energy,
            "bound": energy[0] * np.exp(-root * times),
            "distance_squared": dot(sample.offset, sample.offset),
            "unrest": dot(sample.gradient, sample.gradient) + dot(velocity, velocity),
        }
    )


def theorem6(problem: Problem, path: pd.DataFrame) -> Check:
    floor = SOLVER_FLOOR * path.lyapunov[0] + problem.resolution
    if skipped := unmet({"strong aiming": problem.aiming > 0, "f(x₀) < α": path.value[0] < problem.level}):
        return skipped
    allowed = path.lyapunov[:-1].to_numpy() * np.exp(-(problem.aiming**0.5) * np.diff(path.time))
    return all_of(
        at_most("f − f* ≤ bound", path.value[1:], path.bound[1:], floor=floor, at=path.time[1:], unit="time"),
        at_most("Lyapunov decrease", path.lyapunov[1:], allowed, floor=floor, at=path.time[1:], unit="time"),
        at_most("largest f − f* ≤ its first value", path.value.max(), path.value[0], floor=problem.resolution),
    )


def theorem8(problem: Problem, path: pd.DataFrame, alpha: float, delta: float, cloud: Sample, base: float) -> Check:
    """From any start, the path enters U = {f < base + α} and then decays at the same rate. T is the proof's.

    The print has the `base` 0, and the correction inf f. `cloud` tests the hypothesis on δ.
    """
    level = alpha - (problem.minimum - base)
    flat_spots = (dot(cloud.gradient, cloud.gradient) < delta) & (cloud.gap >= alpha / 2)
    hypotheses = {
        "strong aiming in U": problem.aiming > 0 and 0 < level <= problem.level + problem.resolution,
        "‖∇f‖² < δ only where f − f* < α/2": not flat_spots.any(),
    }
    if skipped := unmet(hypotheses):
        return skipped
    later = path[(path.unrest < min(delta, level)).cummax()]
    if len(later) < 2:
        return not_applicable("the path does not settle within the horizon")
    entry, end = later.iloc[0], later.iloc[-1]
    if end.value >= level:
        detail = f"the path comes to rest where f − f* = {end.value:.3g}, and U ends at {level:.3g}"
        return fact(False, detail, end.value)
    bound = (1.5 * alpha + entry.distance_squared) * np.exp(problem.aiming**0.5 * (entry.time - later.time))
    what = f"f − f* ≤ bound after T = {entry.time:.3g}"
    return all_of(
        at_most(what, later.value, bound, floor=problem.resolution, at=later.time, unit="time"),
        at_most("the path stays in U after T", later.value.max(), level),
    )


def gradient_flow(problem: Problem, start: Floats, times: Floats) -> Check:
    """Without momentum, ẋ = −∇f converges like exp(−μt)."""
    function, point, _ = flat_function(problem.objective, start)

    def field(_: float, x: Floats) -> Floats:
        return -np.asarray(value_and_gradient_at(function, x)[1])

    gap = problem.at(integrate(field, point, times, "LSODA", rtol=1e-10, atol=1e-14 * (np.abs(point).max() or 1.0))).gap
    bound = gap[0] * np.exp(-problem.aiming * times[1:])
    floor = SOLVER_FLOOR * gap[0] + problem.resolution
    return unmet({"f(x₀) < α": gap[0] < problem.level}) or at_most(
        "f − f* ≤ bound", gap[1:], bound, floor=floor, at=times[1:], unit="time"
    )


def scheme_errors(
    problem: Problem, start: Floats, time: float, step_counts: list[int], damping: float = 2.0
) -> pd.DataFrame:
    """The distance at `time` between Nesterov's scheme with time step √η and the ODE with friction `damping`·√μ."""
    exact = heavy_ball(problem.objective, damping * problem.aiming**0.5, start, np.array([time]))[0][0]
    ends = [run(problem.objective, Nesterov((time / n) ** 2, problem.aiming), start, n).final for n in step_counts]
    return pd.DataFrame({"time_step": time / np.array(step_counts), "error": np.linalg.norm(ends - exact, axis=1)})


def scheme_converges(errors: pd.DataFrame) -> Check:
    """Scheme (5) is a first-order discretisation."""
    order = np.polyfit(np.log(errors.time_step), np.log(errors.error), 1)[0]
    return fact(order >= 0.9, f"the distance to the ODE's solution falls like √η to the power {order:.2f}", order)
