"""The results on step sizes that recurrences and small simulations decide: Theorem 1, section 4 and appendix D."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from optscape.arrays import Array, Floats
from optscape.checks.check import Check, Entry, all_of, equal, fact
from optscape.methods.schedules import PowerSchedule
from optscape.papers.curvature.lemmas import rates
from optscape.papers.curvature.lemmas.rates import PrintedSchedule
from optscape.theory.curvature import Curve, Omega
from optscape.theory.rates import CurvatureSchedule

SCHEDULES = {
    **{f"h = {h:g}, β = 1, L = 5": (h, 1.0, 5.0) for h in (0.5, 0.1, 0.75, 1.0)},
    "h = 0.5, β = 1, L = 0.5": (0.5, 1.0, 0.5),
    "h = 0.25, β = 3, L = 5, r = 0.01": (0.25, 3.0, 5.0, 0.01),
    "h = 1, β = 50, L = 100": (1.0, 50.0, 100.0),
}
POWERS = (0.25, 0.4, 0.5, 0.6, 0.75, 1.0)


def step_size_checks(rng: np.random.Generator) -> Iterator[Entry]:
    yield from _almost_sure(rng)
    yield from _closed_forms()
    yield from _other_steps_and_v()
    yield from _strongly_convex()
    yield from _first_steps()
    for claim, noise in (("curvature.plain_convex", 1.0), ("curvature.plain_convex:control", 0.0)):
        name = f"the worst of the quadratics with L = 1, {'under' if noise else 'without'} noise"
        yield claim, name, fastest_power(worst_case_exponents(POWERS, noise), 0.5)


def _almost_sure(rng: np.random.Generator, steps: int = 10_000, runs: int = 100) -> Iterator[Entry]:
    """Both ends of the exponents that Theorem 1 admits, from the largest first step, with noise of no third moment."""
    cases = (("curvature.thm1", 0.51, 0.0), ("curvature.thm1", 1.0, 0.0), ("curvature.thm1:control", 0.75, 0.5))
    times, w = np.arange(steps), np.full((len(cases), runs), 3.0)
    schedules = [PowerSchedule(1.0, exponent, 1.0) for _, exponent, _ in cases]
    biases, paths = np.array([[bias] for *_, bias in cases]), np.empty((len(cases), steps, runs))
    for time, eta in enumerate(np.transpose([schedule(times) for schedule in schedules])):
        w -= eta[:, None] * (np.tanh(w) + rng.standard_t(3, runs) + biases)
        paths[:, time] = w
    for (claim, exponent, bias), schedule, path in zip(cases, schedules, paths, strict=True):
        name = f"log cosh w with heavy-tailed{', biased' if bias else ''} noise, η = 1/(L(t + 1)^{exponent:g})"
        yield claim, name, rates.theorem1(schedule, 1.0, times, np.log(np.cosh(path)))


def _closed_forms() -> Iterator[Entry]:
    for name, arguments in SCHEDULES.items():
        schedule = CurvatureSchedule(*arguments)
        yield from _lemma7(f"Theorem 3's steps for {name}", schedule, schedule.v, 1.0, 1000)
        solution = _solved(schedule.v, schedule(0), vanishing=True)
        yield from _lemma8(name, solution, rates.near_optimal(schedule, schedule.v, 1e6 * schedule.shift), True)
        yield "curvature.lemma9", name, rates.lemma9(PrintedSchedule(*arguments))
        yield "curvature.lemma9:corrected", name, rates.lemma9(schedule)
        yield "curvature.rate.start", name, forgets_the_start(schedule, 1e200)


def _other_steps_and_v() -> Iterator[Entry]:
    name = "v = 50 (μ = L = 100), and steps that drop tenfold from 1/2L after step 60"
    yield from _lemma7(name, dropping_steps, lambda _: 50.0, 0.0, 100)
    yield from _lemma7("v = 1, and the same steps", dropping_steps, lambda _: 1.0, 0.0, 100)
    for name, v, first_step, vanishing in (
        ("v = √η/(1 + √η)", lambda eta: 1 / (1 + eta**-0.5), 0.1, True),
        ("ω = 1 + √x", lifted_root_v, 0.1, False),
        ("ω = 1 + √x", lifted_root_v, 10.0, False),
    ):
        solution = _solved(v, first_step, vanishing)
        optimal = rates.near_rival(solution, PowerSchedule(first_step, 1.0, 1.0), v)
        optimal = replace(optimal, detail=f"against the steps {first_step:g}/(t + 1), {optimal.detail}")
        yield from _lemma8(f"{name}, from n(0) = {first_step:g}", solution, optimal, vanishing)
    for name, schedule, horizon, endless in (
        ("n = 0.1/(t + 1)", PowerSchedule(0.1, 1.0, 1.0), 1e12, False),
        ("n = 1/√(t + 1)", PowerSchedule(1.0, 0.5, 1.0), 1e6, True),
    ):
        limit, formula = rates.linear_v(schedule, 2.0, horizon)
        both = all_of(limit, formula)
        yield "curvature.linear_v", f"c = 2, {name}", both
        yield "curvature.linear_v:corrected", f"c = 2, {name}", both if endless else formula


def lifted_root_v(eta: Array) -> Array:
    """The v of ω = 1 + √x."""
    return 2 * eta / (1 + (1 + eta) ** 0.5)


def dropping_steps(t: Array) -> Array:
    return 0.0005 + 0.0045 * expit(8 * (60.5 - t))


def _lemma7(name: str, schedule: Curve, v: Curve, first: float, steps: int) -> Iterator[Entry]:
    worst = rates.worst_recurrence(schedule, v, 1.0, first, steps)
    yield "curvature.lemma7", name, rates.lemma7(schedule, v, 1.0, worst, as_printed=True)
    yield "curvature.lemma7:corrected", name, rates.lemma7(schedule, v, 1.0, worst)


def _solved(v: Curve, first_step: float, vanishing: bool) -> pd.DataFrame:
    """`vanishing` says whether η/v(η) → 0, that is, whether ω(0) = 0."""
    horizon = 1e11 if vanishing else 1e6  # Otherwise C̄ has a positive limit, and later lies within rounding of it.
    return rates.solve_lemma8(v, first_step, np.append(0, np.geomspace(1, horizon, 23)))


def _lemma8(name: str, solution: pd.DataFrame, optimal: Check, vanishing: bool) -> Iterator[Entry]:
    """Both corrections only add the hypothesis that η/v(η) is `vanishing`."""
    for form in ("printed", "corrected") if vanishing else ("printed",):
        yield f"curvature.lemma8:{form}", name, rates.lemma8(solution)
        yield f"curvature.lemma8.optimal:{form}", name, optimal


def forgets_the_start(schedule: CurvatureSchedule, t: float) -> Check:
    far, near = ([bound(t, 1.0, y) for bound in (schedule.distance_bound, schedule.gap_bound)] for y in (1e3, 0.0))
    return equal(f"each bound at t = {t:g} from Y₀ = 1000 = that from Y₀ = 0", far, near, 1e-6)


def quadratic_distances(mu: Array, steps: Floats, noise: float, first: float) -> Floats:
    """The exact E w² of SGD on μw²/2 + ξw with E ξ² = `noise`: a row for the start, and one for each of the `steps`."""
    distances = [np.full(np.broadcast(mu, steps[0]).shape, first)]
    for eta in steps:
        distances.append((1 - eta * mu) ** 2 * distances[-1] + eta**2 * noise)
    return np.array(distances)


def _strongly_convex() -> Iterator[Entry]:
    """Theorem 3 at h = 1, with v on both sides of 1, where Lemma 7's printed A stops being valid for other steps."""
    for mu, smoothness, noise, first in ((100.0, 100.0, 1e4, 0.0), (1e4, 1e5, 1.0, 1.0), (0.1, 1.0, 1.0, 100.0)):
        schedule = CurvatureSchedule(1.0, mu / 2, smoothness)
        name = f"{mu:g}w²/2 + ξw with N = {noise:g}, in exact moments"
        yield from rates.theorem3_checks(name, schedule, noise, _exact_curve(mu, schedule, noise, first))


def _first_steps() -> Iterator[Entry]:
    """Theorem 3 at h = ½ and r = 1 on 50w², which has that curvature for any μ ≤ 100. Each form takes its own Δ."""
    for mu in (100.0, 1.0):
        omega, name = Omega(0.5, mu, 1.0), f"50w² from w = 1 without noise, with L = 100, h = ½, r = 1, μ = {mu:g}"
        for form, kind in (("printed", PrintedSchedule), ("corrected", CurvatureSchedule)):
            schedule = kind(omega.curvature, omega.beta, 100.0, omega.step_limit)
            yield f"curvature.thm3:{form}", name, rates.theorem3(schedule, 0.0, _exact_curve(100.0, schedule, 0.0, 1.0))


def _exact_curve(mu: float, schedule: CurvatureSchedule, noise: float, first: float) -> pd.DataFrame:
    times = np.arange(2001)
    distances = quadratic_distances(mu, schedule(times[:-1]), noise, first)
    curve = pd.DataFrame({"step": times, "distance": distances, "gap": mu * distances / 2})
    return curve.assign(distance_error=0.0, gap_error=0.0)


def worst_case_exponents(powers: Sequence[float], noise: float, t: int = 400) -> dict[float, float]:
    """For the steps 1/(2(t + 1)^p): the exponent at which the worst averaged gap falls from t to 10t.

    The worst is over all μw²/2 + ξw with μ ≤ 1 and E ξ² = `noise`. No curvature holds for them with common constants.
    """
    mu, times = np.geomspace(1e-4, 1, 41), np.arange(20 * t)
    gaps = mu / 2 * quadratic_distances(mu, 0.5 * (times[:, None, None] + 1.0) ** -np.c_[list(powers)], noise, 1.0)
    early, late = (gaps[each + 1 : 2 * each + 1].mean(axis=0).max(axis=1) for each in (t, 10 * t))
    return dict(zip(powers, np.log10(early / late), strict=True))


def fastest_power(exponents: dict[float, float], claimed: float) -> Check:
    best = max(exponents, key=exponents.__getitem__)
    detail = f"the averaged gap falls fastest with steps like t^(−{best:g}), and then like t^(−{exponents[best]:.3f})"
    return fact(best == claimed, detail, best)
