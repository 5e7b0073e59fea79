"""The paper's results on step sizes and rates, each as a check."""

import math

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from optscape.arrays import Array, Floats
from optscape.checks.check import Check, all_of, at_most, equal, not_applicable, unmet
from optscape.errors import InputError
from optscape.methods.ode import integrate
from optscape.methods.schedules import PowerSchedule
from optscape.theory.curvature import Curve
from optscape.theory.rates import CurvatureSchedule, lemma7_constants


class PrintedEnvelope(CurvatureSchedule):
    """Theorem 3 with the right Δ, but with C̄ and A′ as printed: smaller by the factor h."""

    def envelope(self, step: Array) -> Array:
        return self.curvature * super().envelope(step)


class PrintedSchedule(PrintedEnvelope):
    """Theorem 3 as printed."""

    @property
    def shift(self) -> float:
        return 2 * self.exponent / self.beta * max(2 * self.smoothness, 1 / self.step_limit)


def lemma7_integrals(schedule: Curve, v: Curve, times: Floats) -> tuple[Floats, Floats]:
    """M(t) and C(t) for any decreasing step-size function."""

    def field(t: float, state: Floats) -> list[float]:
        eta = schedule(t)
        return [eta * v(eta), eta**2 - eta * v(eta) * state[1]]

    total, filtered = integrate(field, [0, 0], times, "DOP853", rtol=1e-11, atol=1e-18).T
    return total, filtered


def lemma7(schedule: Curve, v: Curve, noise: float, distances: Floats, as_printed: bool = False) -> Check:
    """A sequence that obeys recurrence (13) stays below A·C(t) + B·exp(−M(t))."""
    times = np.arange(len(distances), dtype=np.float64)
    total, filtered = lemma7_integrals(schedule, v, times)
    rate = 1.0 if as_printed else v(schedule(0))
    a, b = lemma7_constants(noise, schedule(0), rate, math.exp(total[1]), distances[0])
    return at_most("Y ≤ A·C + B·exp(−M), by step", distances, a * filtered + b * np.exp(-total), at=times)


def worst_recurrence(schedule: Curve, v: Curve, noise: float, first_distance: float, steps: int) -> Floats:
    """Recurrence (13) with equality."""
    distances = [first_distance]
    for eta in schedule(np.arange(steps)):
        distances.append((1 - v(eta) * eta) * distances[-1] + (2 * noise + 1) * eta**2)
    return np.array(distances)


def solve_lemma8(v: Curve, first_step: float, times: Floats) -> pd.DataFrame:
    """Solve C̄ = 2n/v(n), n = √(−C̄′) for any v with n/v(n) increasing. `actual` is Lemma 7's C for these steps."""

    def step_for(log_envelope: float) -> float:
        def miss(log_step: float) -> float:
            return math.log(2 / v(math.exp(log_step))) + log_step - log_envelope

        if not miss(-300) < 0 < miss(math.log(first_step) + 1):
            raise InputError("Lemma 8 needs a v for which η/v(η) grows from 0; a linear v carries no information")
        return math.exp(brentq(miss, -300, math.log(first_step) + 1, xtol=1e-14))

    def field(_: float, state: Floats) -> list[float]:
        eta = step_for(state[0])
        return [-(eta**2) / math.exp(state[0]), eta**2 - eta * v(eta) * state[1]]

    first = [math.log(2 * first_step / v(first_step)), 0.0]
    logs, actual = integrate(field, first, times, "RK45", rtol=1e-10, atol=1e-16).T
    steps = [step_for(each) for each in logs]
    return pd.DataFrame({"time": times, "step_size": steps, "envelope": np.exp(logs), "actual": actual})


def lemma8(solution: pd.DataFrame) -> Check:
    """C ≤ C̄ always, and C ≥ C̄/2 in the end."""
    last = solution.iloc[-1]
    return all_of(
        at_most("C ≤ C̄, by time", solution.actual, solution.envelope, at=solution.time),
        at_most("C̄/2 ≤ C in the end", last.envelope / 2, last.actual),
    )


def near_optimal(schedule: Curve, v: Curve, steps: int = 5000) -> Check:
    """On recurrence (13), the schedule ends within a factor 2 of the best one, which minimises each step in turn."""
    choices = schedule(0) * np.geomspace(1e-4, 1, 1000)
    best = first = 2 * schedule(0) / v(schedule(0))
    for _ in range(steps):
        best = np.min((1 - v(choices) * choices) * best + choices**2)
    return at_most("Y ≤ twice the least possible", worst_recurrence(schedule, v, 0.0, first, steps)[-1], 2 * best)


def lemma9(schedule: CurvatureSchedule) -> Check:
    """The closed forms are the numerical solution of Lemma 8's equation from η₀ = min(1/2L, r)."""
    times = np.concatenate([[0], np.geomspace(1, 1e5, 11)])
    solution = solve_lemma8(schedule.v, min(0.5 / schedule.smoothness, schedule.step_limit), times)
    return all_of(
        equal("C̄ in closed form and solved", schedule.envelope(times), solution.envelope, 1e-6),
        equal("steps in closed form and solved", schedule(times), solution.step_size, 1e-6),
    )


def tail_means(curve: pd.DataFrame) -> pd.DataFrame:
    """From evenly spaced records: the mean gap over steps t … 2t, for each t of the first half."""
    half = np.arange(1, (len(curve) + 1) // 2)
    columns = [name for name in curve if name.startswith("gap")]
    sums = curve[columns].cumsum().to_numpy()
    means = (sums[2 * half] - sums[half]) / half[:, None]
    return pd.DataFrame(means, columns=columns).assign(step=curve.step.to_numpy()[half])


def theorem3(schedule: CurvatureSchedule, noise: float, curve: pd.DataFrame) -> Check:
    """`curve` has step, distance (squared) and gap, with their standard errors, from a run with these steps."""
    first = curve.distance.iloc[0]
    tail = tail_means(curve)
    distance_bound = schedule.distance_bound(curve.step, noise, first)
    gap_bound = schedule.gap_bound(tail.step, noise, first)
    return all_of(
        at_most(
            "E dist² ≤ bound, by step",
            curve.distance[1:],
            distance_bound[1:],
            errors=curve.distance_error[1:],
            at=curve.step[1:],
        ),
        at_most("mean E gap ≤ bound, by step", tail.gap, gap_bound, errors=tail.gap_error, at=tail.step),
    )


def theorem1(schedule: PowerSchedule, smoothness: float, steps: Array, worst_gap: Floats) -> Check:
    """Every run converges: the worst gap over runs at least halves while the step size falls tenfold or more."""
    hypotheses = {"η ≤ 1/L": schedule(0) * smoothness <= 1, "Ση = ∞ and Ση² < ∞": 0.5 < schedule.exponent <= 1}
    window = max(len(steps) // 100, 1)
    early = np.flatnonzero(schedule(steps) >= 10 * schedule(steps[-window]))[-window:]
    if not len(early):
        return not_applicable("the step size does not fall tenfold within the horizon")
    return unmet(hypotheses) or at_most(
        "worst late gap ≤ half the earlier", worst_gap[-window:].max(), worst_gap[early].max() / 2
    )
