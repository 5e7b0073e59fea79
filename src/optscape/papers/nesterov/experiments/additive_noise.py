"""Theorems 13 and 14: noise floors, and decreasing steps as printed and as corrected."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, all_of, at_most, check_table, equal, fact, unmet
from optscape.methods.momentum import Nesterov
from optscape.methods.noise import GaussianNoise
from optscape.methods.schedules import PowerSchedule, Schedule
from optscape.papers.nesterov.experiments.problems import quadratic_problem, rippled_problem
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_problem
from optscape.papers.nesterov.settings.theory import Additive
from optscape.theory.guarantees import descent_guarantee, theorem13, theorem14, theorem14_as_printed
from optscape.theory.moments import exact_moments, stationary_gap
from optscape.theory.verification import verify, verify_exactly


def additive_noise(settings: Additive) -> Result:
    (fixed, fixed_checks), floors = _fixed_step(settings), _floors(settings)
    decreasing, decreasing_checks = _decreasing_steps(settings)
    checks = [*fixed_checks, *floor_checks(floors, settings.mu), *decreasing_checks, *_remarks(settings)]
    return {"fixed": fixed, "floors": floors, "decreasing": decreasing, "checks": check_table(checks)}


def _fixed_step(settings: Additive) -> tuple[pd.DataFrame, list[Entry]]:
    eigenvalues, start, noise = [settings.mu, 1.0], [10.0, 1.0], GaussianNoise(settings.sigma)
    problem, sampling = quadratic_problem(eigenvalues), (settings.steps, settings.runs, settings.seed)
    curves, checks = [], []
    for claim, method, guarantee in (
        ("nesterov.thm13", "nesterov", theorem13(problem, settings.sigma)),
        ("nesterov.sgd_floor", "gd", descent_guarantee(problem, noise, settings.mu)),
    ):
        exact, sampled = (
            verify_exactly(guarantee, eigenvalues, start, settings.steps),
            verify(guarantee, start, *sampling),
        )
        curves.append(sampled.curve.assign(method=method, exact=exact.curve.value))
        checks += [(claim, "quadratic, exact", exact.check), (claim, "quadratic, sampled", sampled.check)]
    for name, other, point in (
        ("rippled valley", rippled_problem(), [1.0, 3.0]),
        ("oscillating, ε = 0.03", oscillating_problem(0.03, 6), [1.0]),
    ):
        checks.append(("nesterov.thm13", name, verify(theorem13(other, settings.sigma), point, *sampling).check))
    return pd.concat(curves), checks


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


def floor_checks(floors: pd.DataFrame, mu: float) -> list[Entry]:
    largest = floors[floors.step_size == floors.step_size.max()].set_index("method").loc[["nesterov", "gd"]]
    name, skipped, least = "quadratic, η = 1/L", unmet({"L > 4μ": 4 * mu < 1}), floors.exact.min()
    return [
        ("nesterov.noise_level", name, skipped or at_most("Nesterov's true floor ≤ SGD's", *largest.exact)),
        ("nesterov.noise_level:corrected", name, skipped or at_most("Nesterov's bound ≤ SGD's", *largest.bound)),
        ("nesterov.fixed_step", "quadratic", fact(least > 0, f"the least limit of E f is {least:.3g}", least)),
    ]


def _decreasing_steps(settings: Additive) -> tuple[pd.DataFrame, list[Entry]]:
    # Each case is f = μx²/2 in a class with a larger L. The second has no noise, and isolates the bound's constant.
    curves, checks = [], []
    for mu, smoothness, sigma, steps in (
        (settings.mu, 1.0, settings.sigma, settings.decreasing_steps),
        (100.0, 1e4, 0.0, 100),
    ):
        problem, name = (
            replace(quadratic_problem([mu]), smoothness=smoothness),
            f"f = {mu:g}x²/2, L = {smoothness:g}, σ = {sigma:g}",
        )
        for form, theorem in (("printed", theorem14_as_printed), ("corrected", theorem14)):
            check, curve = verify_exactly(theorem(problem, sigma), [mu], [1.0], steps)
            checks.append((f"nesterov.thm14:{form}", name, check))
            if sigma:
                shown = np.unique(np.geomspace(1, steps, 300).round().astype(int))
                curves.append(curve.iloc[shown].assign(form=form, outcome=check.outcome))
    rippled, sampling = theorem14(rippled_problem(), settings.sigma), (settings.steps, settings.runs, settings.seed)
    checks.append(("nesterov.thm14:corrected", "rippled valley", verify(rippled, [1.0, 3.0], *sampling).check))
    return pd.concat(curves), checks


def _remarks(settings: Additive) -> Iterator[Entry]:
    mu, smoothness, shift = 1.0, 100.0, 10.0
    for form, schedule in (
        ("printed", PowerSchedule(mu, 1.0, shift)),
        ("corrected", PowerSchedule(1 / mu, 2.0, shift + 1)),
    ):
        yield f"nesterov.thm14.remark:{form}", "f = 50x², μ = 1, n₀ = 10", stays_stable(schedule, mu, smoothness)
    problem = quadratic_problem([settings.mu, 1.0])
    for form, theorem in (("printed", theorem14_as_printed), ("corrected", theorem14)):
        allowed = math.sqrt(settings.mu / theorem(problem, 0.0).method.coefficients().step_size)
        check = equal("√(μ/η₀) and μ + √(Lμ)", allowed, settings.mu + math.sqrt(settings.mu))
        yield f"nesterov.thm14.epsilon:{form}", f"μ = {settings.mu:g}, L = 1", check


def stays_stable(schedule: Schedule, mu: float, smoothness: float) -> Check:
    gap = exact_moments([smoothness], Nesterov(schedule, mu), [1.0], 1000, GaussianNoise()).gap
    return all_of(
        at_most("largest f ≤ 2f(x₀)", gap.max(), 2 * gap[0]), at_most("η₀ ≤ 1/L", schedule(0), 1 / smoothness)
    )
