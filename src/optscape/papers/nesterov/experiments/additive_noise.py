"""Theorems 13 and 14: noise floors, and decreasing steps as printed and as corrected."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, check_table, equal, fact
from optscape.methods.momentum import GradientDescent, Nesterov
from optscape.methods.noise import GaussianNoise
from optscape.methods.schedules import PowerSchedule, Schedule
from optscape.papers.nesterov.experiments.problems import (
    RIPPLED,
    quadratic_name,
    quadratic_problem,
    rippled_problem,
    strained_problem,
)
from optscape.papers.nesterov.settings.theory import Additive
from optscape.theory.guarantees import descent_guarantee, theorem13, theorem14, theorem14_as_printed
from optscape.theory.moments import exact_moments, stationary_gap
from optscape.theory.verification import verify, verify_exactly


def additive_noise(settings: Additive) -> Result:
    (fixed, fixed_checks), floors = _fixed_step(settings), _floors(settings)
    decreasing, decreasing_checks = _decreasing_steps(settings)
    checks = [*fixed_checks, *_levels(settings.sigma), *decreasing_checks, *_remarks(settings)]
    return {"fixed": fixed, "floors": floors, "decreasing": decreasing, "checks": check_table(checks)}


def _fixed_step(settings: Additive) -> tuple[pd.DataFrame, list[Entry]]:
    eigenvalues, start, noise = [settings.mu, 1.0], [10.0, 1.0], GaussianNoise(settings.sigma)
    problem, sampling = quadratic_problem(eigenvalues), (settings.steps, settings.runs, settings.seed)
    curves, checks, name = [], list(_tightest(settings.sigma)), quadratic_name(eigenvalues)
    for claim, method, guarantee in (
        ("nesterov.thm13", "nesterov", theorem13(problem, settings.sigma)),
        ("nesterov.sgd_floor", "gd", descent_guarantee(problem, noise, settings.mu)),
    ):
        exact, sampled = (
            verify_exactly(guarantee, eigenvalues, start, settings.steps),
            verify(guarantee, start, *sampling),
        )
        curves.append(sampled.curve.assign(method=method, exact=exact.curve.value))
        checks += [(claim, f"{name}, by exact moments", exact.check), (claim, f"{name}, by samples", sampled.check)]
    for name, other, point in (
        (f"{RIPPLED}, where ε = √(μ/η)", rippled_problem(), [1.0, 3.0]),
        ("the oscillating function, where ε = √(μ/η)", strained_problem(), [1.0]),
    ):
        checks.append(("nesterov.thm13", name, verify(theorem13(other, settings.sigma), point, *sampling).check))
    return pd.concat(curves), checks


def _tightest(sigma: float) -> Iterator[Entry]:
    """At μ = L = 1/η and from the minimiser, SGD meets its bound exactly, and Nesterov's method half of it."""
    problem, name = quadratic_problem([1.0]), "x²/2 from its minimiser"
    for claim, guarantee in (
        ("nesterov.thm13", theorem13(problem, sigma)),
        ("nesterov.sgd_floor", descent_guarantee(problem, GaussianNoise(sigma), 1.0)),
    ):
        yield claim, name, verify_exactly(guarantee, [1.0], [0.0], 20).check
        louder = replace(guarantee, noise=GaussianNoise(1.5 * sigma))
        yield f"{claim}:control", f"{name}, with 1.5 times the noise", verify_exactly(louder, [1.0], [0.0], 20).check


def _floors(settings: Additive) -> pd.DataFrame:
    eigenvalues, noise, rows = [settings.mu, 1.0], GaussianNoise(settings.sigma), []
    problem = quadratic_problem(eigenvalues)
    for eta in np.geomspace(1e-3, 1, 13):
        both = {
            "nesterov": theorem13(problem, settings.sigma, eta),
            "gd": descent_guarantee(problem, noise, settings.mu, eta),
        }
        for method, guarantee in both.items():
            exact = stationary_gap(eigenvalues, guarantee.method, noise)
            rows.append({"method": method, "step_size": eta, "exact": exact, "bound": guarantee.bound(0, 0.0, 0.0)})
    return pd.DataFrame(rows)


def _levels(sigma: float) -> Iterator[Entry]:
    noise = GaussianNoise(sigma)
    for form, condition in (("printed", 100), ("printed", 10_000), ("control", 2)):
        mu = 1 / condition
        problem, name = quadratic_problem([mu, 1.0]), f"{quadratic_name([mu, 1])}, at η = 1/L"
        both = theorem13(problem, sigma), descent_guarantee(problem, noise, mu)
        yield f"nesterov.noise_level:{form}", name, much_lower(*(float(each.bound(0, 0.0, 0.0)) for each in both))
        if form == "printed":
            limits = [stationary_gap([mu, 1.0], each.method, noise) for each in both]
            detail = f"E f tends to {limits[0]:.3g} for Nesterov's method, and to {limits[1]:.3g} for SGD"
            yield "nesterov.noise_level.true", name, fact(limits[0] < limits[1], detail, limits[0])
    for form, name, method, each in (
        ("printed", "Nesterov's method at η = 1/L", Nesterov(1.0, 0.01), noise),
        ("printed", "Nesterov's method at η = 0.001/L", Nesterov(0.001, 0.01), noise),
        ("printed", "SGD at η = 0.001/L", GradientDescent(0.001), noise),
        ("control", "Nesterov's method under multiplicative noise alone", Nesterov(0.5, 0.01), GaussianNoise(0, 0.5)),
    ):
        limit = stationary_gap([0.01, 1.0], method, each)
        yield f"nesterov.fixed_step:{form}", name, fact(limit > 0, f"on a quadratic, E f tends to {limit:.3g}", limit)


def much_lower(nesterov: float, descent: float) -> Check:
    detail = f"the noise term of the bound is {nesterov:.3g} for Nesterov's method, and {descent:.3g} for SGD"
    return fact(2 * nesterov <= descent, detail, nesterov)


def _decreasing_steps(settings: Additive) -> tuple[pd.DataFrame, list[Entry]]:
    # Each case is f = μx²/2 in a class with a larger L. The second has no noise, and isolates the bound's constant.
    # In the third, print and proof agree.
    curves, checks = [], []
    for mu, smoothness, sigma, steps in (
        (settings.mu, 1.0, settings.sigma, settings.decreasing_steps),
        (100.0, 1e4, 0.0, 100),
        (1.0, 1.0, settings.sigma, 100),
    ):
        problem, name = (
            replace(quadratic_problem([mu]), smoothness=smoothness),
            f"f = {mu:g}·x²/2, L = {smoothness:g}, σ = {sigma:g}",
        )
        for form, theorem in (("printed", theorem14_as_printed), ("corrected", theorem14)):
            check, curve = verify_exactly(theorem(problem, sigma), [mu], [1.0], steps)
            checks.append((f"nesterov.thm14:{form}", name, check))
            if mu == settings.mu:
                shown = np.unique(np.geomspace(1, steps, 300).round().astype(int))
                curves.append(curve.iloc[shown].assign(form=form, outcome=check.outcome))
    rippled, sampling = theorem14(rippled_problem(), settings.sigma), (settings.steps, settings.runs, settings.seed)
    checks.append(("nesterov.thm14:corrected", RIPPLED, verify(rippled, [1.0, 3.0], *sampling).check))
    return pd.concat(curves), checks


def _remarks(settings: Additive) -> Iterator[Entry]:
    mu, smoothness = 1.0, 100.0  # At μ = 1 the theorem's own misprint plays no part.
    for shift in (11.0, 30.0):
        for form, schedule in (
            ("printed", PowerSchedule(mu, 1.0, shift)),
            ("corrected", PowerSchedule(1 / mu, 2.0, shift + 1)),
        ):
            name = f"f = 50x², μ = 1, n₀ = {shift:g}"
            yield f"nesterov.thm14.remark:{form}", name, starts_smaller(schedule, mu, smoothness)
    problem = quadratic_problem([settings.mu, 1.0])
    for form, theorem in (("printed", theorem14_as_printed), ("corrected", theorem14)):
        allowed = math.sqrt(settings.mu / theorem(problem, 0.0).method.coefficients().step_size)
        check = equal("√(μ/η₀) = μ + √(Lμ)", allowed, settings.mu + math.sqrt(settings.mu))
        yield f"nesterov.thm14.epsilon:{form}", f"μ = {settings.mu:g}, L = 1", check


def starts_smaller(schedule: Schedule, mu: float, smoothness: float) -> Check:
    """The first step is below Theorem 14's, and the run on Lx²/2 does not blow up."""
    gap = exact_moments([smoothness], Nesterov(schedule, mu), [1.0], 1000, GaussianNoise()).gap
    first, theorems = schedule(0), 1 / (mu * (math.sqrt(smoothness / mu) + 1) ** 2)
    detail = (
        f"the first step is {first:.3g} where the theorem's is {theorems:.3g}, "
        f"and the largest f is {gap.max() / gap[0]:.2g} times f(x₀)"
    )
    return fact(first < theorems and gap.max() <= 2 * gap[0], detail, gap.max())
