"""The curvature paper's lemmas and worked cases."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.special import expit

from optscape.arrays import Array, Result
from optscape.checks.check import Check, Entry, all_of, check_table, equal
from optscape.papers.curvature.lemmas import curvature, rates, sgd_step
from optscape.papers.curvature.lemmas.rates import PrintedSchedule
from optscape.settings.lemmas import Lemmas
from optscape.theory.curvature import Curve, Omega, delta
from optscape.theory.rates import CurvatureSchedule

CURVATURES = (0.25, 0.5, 0.75, 1.0)


def check_lemmas(settings: Lemmas) -> Result:
    rng = np.random.default_rng(settings.seed)
    entries = [*_one_step(rng, settings.points), *_separation(rng, settings.points), *_appendix(), *_recurrences()]
    return {"checks": check_table([*entries, *_worked_cases()])}


def _one_step(rng: np.random.Generator, count: int) -> Iterator[Entry]:
    points = rng.normal(size=(count, 4)) * 10 ** rng.uniform(-2, 2, (count, 1))
    for name, rank in (("least squares", 4), ("least squares of rank 2", 2)):
        problem = sgd_step.LeastSquares(rng.normal(size=(12, rank)) @ rng.normal(size=(rank, 4)), rng.normal(size=12))
        near, smoothness = problem.minimiser + points, problem.smoothness
        for share in (0.1, 0.5, 1.0):
            label, eta = f"{name}, η = {share:g}/L", share / smoothness
            yield "curvature.lemma1", label, sgd_step.lemma1(problem, near, eta, smoothness, problem.noise)
            yield "curvature.lemma6", label, sgd_step.lemma6(problem, near, eta, Omega(1.0, problem.growth, 1.0).v)
        if rank == 4:
            yield "curvature.lemma3", name, curvature.lemma3(problem.growth, problem.gap(near), problem.distance(near))


def _separation(rng: np.random.Generator, count: int) -> Iterator[Entry]:
    x = np.geomspace(1e-4, 10, 30)
    for h in CURVATURES:
        # F = Σ|wᵢ|^p on a square has ‖w‖² ≤ 2^(1−h)·F^h, with equality on the diagonals.
        w, name, omega = rng.uniform(-1, 1, (count, 2)), f"Σ|wᵢ|^{2 / h:.3g} on a square", Omega(h, 2**h / h)
        gaps, squares = np.sum(np.abs(w) ** (2 / h), axis=1), np.sum(w**2, axis=1)
        envelope = partial(delta, gaps, squares)
        properties = curvature.lemma2(envelope, omega, gaps, squares)
        yield "curvature.lemma2", name, all_of(properties, curvature.lemma2_strictly_increasing(envelope, gaps))
        yield "curvature.lemma2:corrected", name, properties
        mixtures = rng.dirichlet(np.full(count, 1 / count), 200)
        means = mixtures @ gaps, mixtures @ squares
        yield "curvature.lemma4", name, curvature.lemma4(omega, *means, x)
        yield "curvature.cor1", name, curvature.corollary1(omega.v, *means, x)
        bent = Omega(h, 1.0, 1.0)
        yield "curvature.lemma5", f"h = {h:g}, μ = r = 1", curvature.lemma5(bent, bent.reach)
        yield "curvature.lemma5:corrected", f"h = {h:g}, μ = r = 1", curvature.lemma5(bent, min(bent.step_limit, 10))


def _appendix() -> Iterator[Entry]:
    x, lifted = np.geomspace(0.01, 10, 31), Omega(0.5, 1.0, 1.0, offset=0.3)
    curves: dict[str, tuple[Curve, Curve]] = {
        "ω = log(1 + x)": (np.log1p, lambda x: 1 / (1 + x)),
        "ω of h = ½, τ = 0.3": (lifted, lifted.slope),
    }
    for name, (omega, slope) in curves.items():
        doubling = omega(2 * x) / omega(x)
        yield "curvature.lemma15", name, curvature.lemma15(omega, slope, x)
        # The printed sup over e of the inf over [α, e] is reached at e = α.
        yield "curvature.lemma16", name, curvature.lemma16(omega, doubling[0], x, x)
        yield "curvature.lemma16:corrected", name, curvature.lemma16(omega, np.minimum.accumulate(doubling), x, x)
    yield "curvature.lemma17", "h = ½, τ = 0.3", curvature.lemma4(lifted, x, lifted(x), x)
    yield "curvature.lemma18", "h = ½, τ = 0.3", curvature.lemma18(lifted, lifted.offset, x)


def _recurrences() -> Iterator[Entry]:
    times = np.concatenate([[0], np.geomspace(1, 1e6, 25)])
    for h in CURVATURES:
        schedule, name = CurvatureSchedule(h, 1.0, 5.0), f"h = {h:g}, β = 1, L = 5"
        yield from _lemma7(name, schedule, schedule.v, 1.0, 5000)
        yield "curvature.lemma8.optimal", name, rates.near_optimal(schedule, schedule.v)
        yield "curvature.lemma8", name, rates.lemma8(rates.solve_lemma8(schedule.v, 0.1, times))
        yield "curvature.lemma9", name, rates.lemma9(PrintedSchedule(h, 1.0, 5.0))
        yield "curvature.lemma9:corrected", name, rates.lemma9(schedule)
    yield (
        "curvature.lemma8",
        "v = √η/(1 + √η)",
        rates.lemma8(rates.solve_lemma8(lambda n: 1 / (1 + n**-0.5), 0.1, times)),
    )
    yield from _lemma7("v = 50, and steps that drop tenfold after step 60", dropping_steps, lambda _: 50.0, 0.0, 100)
    yield "curvature.linear_v", "v = 2η", linear_v_stalls(lambda eta: 2 * eta, 2.0)
    yield "curvature.plain_convex", "h = 10⁻⁶", steps_fall_like_a_root(CurvatureSchedule(1e-6, 1.0, 5.0))


def dropping_steps(t: Array) -> Array:
    return 0.0005 + 0.0045 * expit(8 * (60.5 - t))


def _lemma7(name: str, schedule: Curve, v: Curve, first: float, steps: int) -> Iterator[Entry]:
    worst = rates.worst_recurrence(schedule, v, 1.0, first, steps)
    yield "curvature.lemma7", name, rates.lemma7(schedule, v, 1.0, worst, as_printed=True)
    yield "curvature.lemma7:corrected", name, rates.lemma7(schedule, v, 1.0, worst)


def linear_v_stalls(v: Curve, slope: float) -> Check:
    filtered = rates.lemma7_integrals(lambda t: (t + 1) ** -0.25, v, np.array([0, 300.0]))[1]
    return equal("C in the end and 1/c", filtered[-1], 1 / slope, 1e-6)


def steps_fall_like_a_root(schedule: CurvatureSchedule) -> Check:
    return equal("exponent of the steps", np.log10(schedule(1e8) / schedule(1e9)), 0.5, 1e-4)


def _worked_cases() -> Iterator[Entry]:
    mu, smoothness, t = 0.3, 5.0, np.geomspace(1, 1e6, 7)
    strong, name = CurvatureSchedule(1.0, mu / 2, smoothness), "μ = 0.3, L = 5"
    base = mu * t + 8 * smoothness
    formulas = 2 / (mu * t / 2 + 4 * smoothness), 16 / (mu * base), 4 * (base + mu * t) / (mu * base * t)
    yield "curvature.worked.h1", name, worked_case(strong, t, *formulas)
    yield "curvature.worked.factor2", name, twice_as_slow(strong, mu, t)
    for form, shift, first, second in (
        ("printed", 8 * smoothness, 32, 2),
        ("corrected", 4 * (2 * smoothness) ** 1.5, 256, 16),
    ):
        base = 3 * mu * t + shift
        tail = (second * (base + 3 * mu * t) ** 2 / (base * t**3)) ** (1 / 3) / mu
        check = worked_case(
            CurvatureSchedule(0.5, mu, smoothness), t, (4 / base) ** (2 / 3), (first / base) ** (1 / 3) / mu, tail
        )
        yield f"curvature.worked.half:{form}", name, check


def twice_as_slow(schedule: CurvatureSchedule, mu: float, t: Array) -> Check:
    return equal("η at 2t and 2/(μt + 4L)", schedule(2 * t), 2 / (mu * t + 4 * schedule.smoothness))


def worked_case(schedule: CurvatureSchedule, t: Array, steps: Array, distance: Array, gap: Array) -> Check:
    """A worked case's steps, and its leading terms without the factors A and 2N + A, against the general theorem."""
    return all_of(
        equal("steps", steps, schedule(t)),
        equal("leading term for E dist²", distance, schedule.envelope(t)),
        equal("leading term for the mean gap", gap, schedule.envelope(t) / (schedule(2 * t) * t)),
    )
