"""The paper's results on step sizes and rates, each as a check."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from optscape.arrays import Array, Floats
from optscape.checks.check import Check, Entry, all_of, at_most, equal, not_applicable, unmet
from optscape.errors import InputError
from optscape.methods.ode import integrate
from optscape.methods.schedules import PowerSchedule
from optscape.theory.curvature import Curve
from optscape.theory.rates import CurvatureSchedule, lemma7_constants


class PrintedSchedule(CurvatureSchedule):
    """Lemma 9 and Theorem 3 as printed: Δ lacks the power 2 − h, and C̄ and A′ are smaller by the factor h."""

    @property
    def shift(self) -> float:
        return 2 * self.exponent / self.beta * max(2 * self.smoothness, 1 / self.step_limit)

    def envelope(self, step: Array) -> Array:
        return self.curvature * super().envelope(step)


def printed_with_steps_of(schedule: CurvatureSchedule) -> PrintedSchedule:
    """The printed theorem with the L that gives the corrected steps. It applies, since any larger L is valid too."""
    inverse_step = max(2 * schedule.smoothness, 1 / schedule.step_limit)
    if inverse_step < 1:
        raise InputError("no valid L gives the corrected steps unless max(2L, 1/r) ≥ 1")
    smoothness = inverse_step ** (2 - schedule.curvature) / 2
    return PrintedSchedule(schedule.curvature, schedule.beta, smoothness, schedule.step_limit)


def lemma7_integrals(schedule: Curve, v: Curve, times: Floats) -> tuple[Floats, Floats]:
    """M(t) and C(t) for any decreasing step-size function."""

    def field(t: float, state: Floats) -> list[float]:
        eta = schedule(t)
        return [eta * v(eta), eta**2 - eta * v(eta) * state[1]]

    total, filtered = integrate(field, [0, 0], times, "DOP853", rtol=1e-11, atol=1e-18).T
    return total, filtered


def lemma7(schedule: Curve, v: Curve, noise: float, distances: Floats, as_printed: bool = False) -> Check:
    """A sequence that obeys recurrence (13) stays below A·C(t) + B·exp(−M(t)).

    The corrected A needs no more than decreasing steps: on [i − 1, i], n(i) ≤ n(x) and M(i + 1) ≤ M(x) + 2n(0)v(n(0)).
    """
    times, first = np.arange(len(distances), dtype=np.float64), schedule(0)
    total, filtered = lemma7_integrals(schedule, v, times)
    exponent = first if as_printed else 2 * first * v(first)
    a, b = lemma7_constants(noise, first, exponent, math.exp(total[1]), distances[0])
    return at_most("Y ≤ A·C + B·exp(−M) at each step", distances, a * filtered + b * np.exp(-total), at=times)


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
    logs, actual = integrate(field, first, times, "RK45", rtol=1e-10, atol=1e-24).T
    steps = [step_for(each) for each in logs]
    return pd.DataFrame({"time": times, "step_size": steps, "envelope": np.exp(logs), "actual": actual})


def lemma8(solution: pd.DataFrame) -> Check:
    """C ≤ C̄ always, and C ≥ C̄/2 in the end."""
    last, accuracy = solution.iloc[-1], 1e-8 * solution.envelope
    return all_of(
        at_most("C ≤ C̄ at each time", solution.actual, solution.envelope, floor=accuracy, at=solution.time),
        at_most("C̄/2 ≤ C in the end", last.envelope / 2, last.actual),
    )


def near_optimal(schedule: Curve, v: Curve, horizon: float) -> Check:
    """The schedule's C ends within a factor 2 of the least C, which takes at each time the step that lowers it most.

    That one starts from 2n(0)/v(n(0)) and not from 0, where the best step would be none at all.
    """
    choices = schedule(0) * np.geomspace(1e-6, 1e6, 2000)
    contractions = choices * v(choices)

    def field(_: float, state: Floats) -> list[float]:
        return [np.min(choices**2 - contractions * state[0])]

    least = integrate(field, [2 * schedule(0) / v(schedule(0))], [horizon], "RK45", rtol=1e-6, atol=0)[0, 0]
    actual = lemma7_integrals(schedule, v, np.array([horizon]))[1][0]
    return at_most("C ≤ twice the least possible C", actual, 2 * least)


def near_rival(solution: pd.DataFrame, rival: Curve, v: Curve) -> Check:
    """The C of a `solve_lemma8` ends within a factor 2 of the C of the `rival` schedule."""
    last = solution.iloc[-1]
    other = lemma7_integrals(rival, v, np.array([last.time]))[1][0]
    return at_most("C ≤ twice the other schedule's C in the end", last.actual, 2 * other)


def linear_v(schedule: Curve, slope: float, horizon: float) -> tuple[Check, Check]:
    """For v = cη: whether C has reached 1/c by the `horizon`, and whether it is (1 − exp(−M))/c."""
    total, filtered = lemma7_integrals(schedule, lambda eta: slope * eta, horizon * np.array([0.01, 0.1, 1]))
    return (
        equal(f"C({horizon:g}) = 1/c", filtered[-1], 1 / slope, 1e-6),
        equal("C = (1 − exp(−M))/c", filtered, -np.expm1(-total) / slope, 1e-6),
    )


def lemma9(schedule: CurvatureSchedule) -> Check:
    """The closed forms are the numerical solution of Lemma 8's equation from η₀ = min(1/2L, r)."""
    times = np.concatenate([[0], np.geomspace(1, 1e5, 11)])
    solution = solve_lemma8(schedule.v, min(0.5 / schedule.smoothness, schedule.step_limit), times)
    return all_of(
        equal("C̄ in closed form = C̄ solved numerically", schedule.envelope(times), solution.envelope, 1e-6),
        equal("n in closed form = n solved numerically", schedule(times), solution.step_size, 1e-6),
    )


def tail_means(curve: pd.DataFrame) -> pd.DataFrame:
    """The mean gap over steps t + 1 … 2t, for each t of the first half. Evenly spaced records are joined by lines."""
    half, steps = np.arange(1, (len(curve) + 1) // 2), curve.step.to_numpy()
    columns = [name for name in curve if name.startswith("gap")]
    values = curve[columns].to_numpy()
    sums = values.cumsum(axis=0) - (1 - 1 / (steps[1] - steps[0])) / 2 * values
    return pd.DataFrame((sums[2 * half] - sums[half]) / half[:, None], columns=columns).assign(step=steps[half])


def theorem3(schedule: CurvatureSchedule, noise: float, curve: pd.DataFrame) -> Check:
    """`curve` has step, distance (squared) and gap, with their standard errors, from a run with these steps."""
    first = curve.distance.iloc[0]
    tail = tail_means(curve)
    distance_bound = schedule.distance_bound(curve.step, noise, first)
    gap_bound = schedule.gap_bound(tail.step, noise, first)
    return all_of(
        at_most(
            "E dist² ≤ its bound at each step",
            curve.distance[1:],
            distance_bound[1:],
            errors=curve.distance_error[1:],
            at=curve.step[1:],
        ),
        at_most("averaged gap ≤ its bound at each step", tail.gap, gap_bound, errors=tail.gap_error, at=tail.step),
    )


def theorem3_checks(name: str, schedule: CurvatureSchedule, noise: float, curve: pd.DataFrame) -> Iterator[Entry]:
    """One run with the corrected steps tests both forms."""
    printed = printed_with_steps_of(schedule)
    raised = f", with L raised from {schedule.smoothness:.4g} to {printed.smoothness:.4g} to give the corrected steps"
    yield "curvature.thm3", name + (raised if schedule.curvature < 1 else ""), theorem3(printed, noise, curve)
    yield "curvature.thm3:corrected", name, theorem3(schedule, noise, curve)


def theorem1(schedule: PowerSchedule, smoothness: float, steps: Array, gaps: Floats) -> Check:
    """`gaps` has a column for each run. Their worst and their mean both halve while the step size falls tenfold.

    The worst gap alone would pass runs that settle at a wrong point, since their scatter shrinks too.
    """
    hypotheses = {"η ≤ 1/L": schedule(0) * smoothness <= 1, "Ση = ∞ and Ση² < ∞": 0.5 < schedule.exponent <= 1}
    window = max(len(steps) // 100, 1)
    early = gaps[np.flatnonzero(schedule(steps) >= 10 * schedule(steps[-window]))[-window:]]
    if not len(early):
        return not_applicable("the step size does not fall tenfold within the horizon")
    late, before = gaps[-window:], "at the end ≤ half that at a tenfold step size"
    return unmet(hypotheses) or all_of(
        at_most(f"the worst gap {before}", late.max(), early.max() / 2),
        at_most(f"the mean gap {before}", late.mean(), early.mean() / 2),
    )
