"""Theorem 15: Nesterov's method against AGNES under multiplicative noise."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from optscape.arrays import Result
from optscape.checks.check import Check, at_most, check_table, fact, unmet
from optscape.methods.momentum import Agnes, Method, Nesterov
from optscape.methods.noise import GaussianNoise
from optscape.methods.runner import Options, compare
from optscape.papers.nesterov.experiments.problems import quadratic_problem, rippled_problem
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_problem
from optscape.papers.nesterov.settings.theory import Multiplicative
from optscape.theory.guarantees import theorem15
from optscape.theory.moments import exact_moments, growth_factor
from optscape.theory.verification import verify, verify_exactly


def multiplicative_noise(settings: Multiplicative) -> Result:
    mu, start = settings.mu, [1.0, 1.0]
    eigenvalues, curves, checks = [mu, 1.0], [], []
    problem = quadratic_problem(eigenvalues)
    for sigma in dict.fromkeys([settings.sigma, settings.large_sigma]):
        noise = GaussianNoise(multiplicative=sigma)
        check, promised = verify_exactly(theorem15(problem, noise), eigenvalues, start, settings.steps)
        checks.append(("nesterov.thm15", f"quadratic, σₘ = {sigma:g}, exact", check))
        methods = _methods(mu, sigma)
        ensemble = Options(noise=noise, runs=settings.runs, seed=settings.seed, medians=True, warn=False)
        for name, path in compare(problem.objective, methods, start, settings.steps, **ensemble).items():
            columns = {"step": path.steps, "value": path.values, "error": path.errors, "median": path.medians}
            exact = exact_moments(eigenvalues, methods[name], start, settings.steps, noise).gap
            bound = promised.bound if name == "agnes" else np.nan
            curves.append(pd.DataFrame({"sigma": sigma, "method": name, **columns, "exact": exact, "bound": bound}))

    mixed = GaussianNoise(0.1, settings.sigma)
    singular = theorem15(quadratic_problem([0.0, *eigenvalues]), mixed)
    name = "quadratic with a flat direction, both noises, exact"
    checks.append(
        ("nesterov.thm15", name, verify_exactly(singular, [0.0, *eigenvalues], [1, 1, 1], settings.steps).check)
    )
    for name, other, point in (
        ("rippled valley, both noises", rippled_problem(), [1.0, 3.0]),
        ("oscillating, ε = 0.05, both noises", oscillating_problem(0.05, 6), [1.0]),
    ):
        check = verify(theorem15(other, mixed), point, settings.steps, settings.runs, settings.seed).check
        checks.append(("nesterov.thm15", name, check))

    def factor(name: str, sigma: float) -> float:
        return growth_factor(eigenvalues, _methods(mu, sigma)[name], GaussianNoise(multiplicative=sigma))

    sigmas = np.linspace(0, max(settings.sigma, settings.large_sigma), 101)
    growth = pd.DataFrame(
        [{"method": n, "sigma": s, "factor": factor(n, s)} for n in ("nesterov", "agnes") for s in sigmas]
    )
    unstable = growth.query("method == 'nesterov' and factor > 1").sigma
    threshold = brentq(lambda s: factor("nesterov", s) - 1, 0, unstable.min()) if len(unstable) else np.nan
    factors = {name: factor(name, settings.sigma) for name in ("nesterov", "agnes")}
    name = f"quadratic, σₘ = {settings.sigma:g}"
    checks.append(("nesterov.needs_agnes", name, loses_acceleration(factors["nesterov"], mu, settings.sigma)))
    checks.append(("nesterov.thm15.rate", name, accelerated_rate(factors["agnes"], mu, settings.sigma)))
    return {"curves": pd.concat(curves), "growth": growth.assign(threshold=threshold), "checks": check_table(checks)}


def _methods(mu: float, sigma: float) -> dict[str, Method]:
    step_size = 1 / (1 + sigma**2)
    return {"nesterov": Nesterov(step_size, mu), "agnes": Agnes(step_size, mu, sigma)}


def accelerated_rate(factor: float, mu: float, sigma: float) -> Check:
    return at_most("growth of E f per step ≤ 1 − √(μ/L)/(1 + σₘ²)", factor, 1 - mu**0.5 / (1 + sigma**2))


def loses_acceleration(factor: float, mu: float, sigma: float) -> Check:
    promised = accelerated_rate(factor, mu, sigma)
    detail = f"Nesterov's E f changes by the factor {factor:.4g} per step, where AGNES is promised {promised.limit:.4g}"
    return unmet({"σₘ ≥ 1": sigma >= 1}) or fact(promised.outcome == "violated", detail, factor)
