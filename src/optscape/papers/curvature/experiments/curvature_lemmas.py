"""The curvature paper's lemmas and worked cases."""

from collections.abc import Iterator

import numpy as np

from optscape.arrays import Array, Floats, Result
from optscape.checks.check import Check, Entry, all_of, check_table, equal
from optscape.papers.curvature.experiments.omega_lemmas import omega_checks
from optscape.papers.curvature.experiments.step_size_lemmas import step_size_checks
from optscape.papers.curvature.lemmas import curvature, sgd_step
from optscape.settings.lemmas import Lemmas
from optscape.theory.curvature import Omega
from optscape.theory.rates import CurvatureSchedule


def check_lemmas(settings: Lemmas) -> Result:
    rng, count = np.random.default_rng(settings.seed), settings.points
    one_step = [*_least_squares(rng, count), *_scalar_sums(count)]
    return {"checks": check_table([*one_step, *omega_checks(rng, count), *step_size_checks(rng), *_worked_cases()])}


def _one_step(name: str, problem: sgd_step.FiniteSum, points: Floats, omega: Omega) -> Iterator[Entry]:
    """Each lemma up to its largest step size. The problem is ω-convex where the `points` lie and land."""
    for share in (0.1, 0.5, 1.0):
        label, eta = f"{name}, η = {share:g}/L", share / problem.smoothness
        yield "curvature.lemma1", label, sgd_step.lemma1(problem, points, eta, problem.smoothness, problem.noise)
        if share <= 0.5:
            yield "curvature.lemma6", label, sgd_step.lemma6(problem, points, eta, omega.v)


def _least_squares(rng: np.random.Generator, count: int) -> Iterator[Entry]:
    offsets = rng.normal(size=(count, 4)) * 10 ** rng.uniform(-2, 2, (count, 1))
    designs = {
        "least squares": rng.normal(size=(12, 4)),
        "least squares with columns of scales 1 to 100": rng.normal(size=(12, 4)) * np.geomspace(1, 100, 4),
        "least squares with a plane of minimisers": rng.normal(size=(12, 2)) @ rng.normal(size=(2, 4)),
    }
    for name, rows in designs.items():
        problem = sgd_step.LeastSquares(rows, rng.normal(size=12))
        softest = np.linalg.svd(rows)[2][-1]  # Lemma 3 is an equality along it.
        points = problem.minimiser + np.vstack([offsets, softest])
        yield from _one_step(name, problem, points, Omega(1.0, problem.growth, 1.0))
        if np.linalg.matrix_rank(rows) == 4:
            gaps, squares = problem.gap(points), problem.distance(points)
            yield "curvature.lemma3", name, curvature.lemma3(problem.growth, gaps, squares)


def _scalar_sums(count: int) -> Iterator[Entry]:
    w, signs, ones = np.linspace(-1, 1, count), np.array([1.0, -1.0]), np.ones(2)
    # At η = 1/L, Lemma 1 tends to an equality as the curved sample grows rare.
    rare = np.eye(100)[0]
    lopsided = sgd_step.ScalarSum(lambda w: w**2 / 2, lambda w: w, rare, rare - rare.mean())
    yield from _one_step("one curved sample in 100", lopsided, 5 * w, Omega(1.0, rare.mean(), 1.0))
    quartic = sgd_step.ScalarSum(lambda w: w**4 / 12, lambda w: w**3 / 3, ones, 0.2 * signs)
    yield from _one_step("w⁴/12 ± 0.2w on [−1, 1]", quartic, w, Omega(0.5, 4 / 12**0.5))

    def beyond(w: Array) -> Array:
        return w - np.clip(w, -1, 1)

    trough = sgd_step.ScalarSum(lambda w: beyond(w) ** 2 / 2, beyond, ones, 3 * signs, flat=1.0)
    yield from _one_step("a trough with a flat bottom, ± 3w", trough, 10 * w, Omega(1.0, 1.0, 1.0))
    far = 30 * w
    yield "curvature.lemma3", "w²/2 + |w|³, μ = 1", curvature.lemma3(1.0, far**2 / 2 + np.abs(far) ** 3, far**2)


def _worked_cases() -> Iterator[Entry]:
    t = np.geomspace(1, 1e6, 7)
    for mu, smoothness in ((0.3, 5.0), (100.0, 100.0), (1e-3, 0.5)):
        strong, name = CurvatureSchedule(1.0, mu / 2, smoothness), f"μ = {mu:g}, L = {smoothness:g}"
        base = mu * t + 8 * smoothness
        formulas = 2 / (mu * t / 2 + 4 * smoothness), 16 / (mu * base), 4 * (base + mu * t) / (mu * base * t)
        yield "curvature.worked.h1", name, worked_case(strong, t, *formulas)
        yield "curvature.worked.factor2", name, twice_as_slow(strong, mu, t)
        for form, constants in (
            ("printed", (8 * smoothness, 32, 2)),
            ("corrected", (4 * (2 * smoothness) ** 1.5, 256, 16)),
        ):
            check = worked_case(CurvatureSchedule(0.5, mu, smoothness), t, *half_formulas(mu, t, *constants))
            yield f"curvature.worked.half:{form}", name, check


def half_formulas(mu: float, t: Array, shift: float, first: float, second: float) -> tuple[Array, Array, Array]:
    """The steps and the two leading terms at h = ½. The text has the constants 8L, 32 and 2."""
    base = 3 * mu * t + shift
    gap = (second * (base + 3 * mu * t) ** 2 / (base * t**3)) ** (1 / 3) / mu
    return (4 / base) ** (2 / 3), (first / base) ** (1 / 3) / mu, gap


def twice_as_slow(schedule: CurvatureSchedule, mu: float, t: Array) -> Check:
    return equal("η at time 2t = 2/(μt + 4L)", schedule(2 * t), 2 / (mu * t + 4 * schedule.smoothness))


def worked_case(schedule: CurvatureSchedule, t: Array, steps: Array, distance: Array, gap: Array) -> Check:
    """A worked case's steps, and its leading terms without the factors A and 2N + A, against the general theorem."""
    return all_of(
        equal("its steps = the theorem's", steps, schedule(t)),
        equal("its leading term for E dist² = the theorem's", distance, schedule.envelope(t)),
        equal("its leading term for the gap = the theorem's", gap, schedule.envelope(t) / (schedule(2 * t) * t)),
    )
