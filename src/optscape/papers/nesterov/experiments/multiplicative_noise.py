"""Theorem 15: Nesterov's method against AGNES under multiplicative noise."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, at_most, check_table, fact
from optscape.methods.momentum import Agnes, Coefficients, Method, Nesterov
from optscape.methods.noise import GaussianNoise
from optscape.methods.runner import Options, compare
from optscape.papers.nesterov.experiments.problems import (
    RIPPLED,
    quadratic_name,
    quadratic_problem,
    rippled_problem,
    strained_problem,
)
from optscape.papers.nesterov.settings.theory import Multiplicative
from optscape.theory.guarantees import theorem11, theorem15
from optscape.theory.moments import exact_moments, growth_factor, growth_factors
from optscape.theory.verification import verify, verify_exactly

CONDITIONS = (1e3, 1e5)


def multiplicative_noise(settings: Multiplicative) -> Result:
    mu, start = settings.mu, [1.0, 1.0]
    eigenvalues, curves, checks = [mu, 1.0], [], list(_rates())
    problem = quadratic_problem(eigenvalues)
    for sigma in dict.fromkeys([settings.sigma, settings.large_sigma]):
        noise = GaussianNoise(multiplicative=sigma)
        check, promised = verify_exactly(theorem15(problem, noise), eigenvalues, start, settings.steps)
        checks.append(("nesterov.thm15", f"{quadratic_name(eigenvalues)}, σₘ = {sigma:g}", check))
        methods = _methods(mu, sigma)
        ensemble = Options(noise=noise, runs=settings.runs, seed=settings.seed, medians=True, warn=False)
        for name, path in compare(problem.objective, methods, start, settings.steps, **ensemble).items():
            columns = {"step": path.steps, "value": path.values, "error": path.errors, "median": path.medians}
            exact = exact_moments(eigenvalues, methods[name], start, settings.steps, noise).gap
            bound = promised.bound if name == "agnes" else np.nan
            curves.append(pd.DataFrame({"sigma": sigma, "method": name, **columns, "exact": exact, "bound": bound}))

    mixed = GaussianNoise(0.1, settings.sigma)
    for spectrum in ([0.0, *eigenvalues], [1.0, 1.0, 1.0]):  # At μ = L the theorem's α is 0.
        check = verify_exactly(
            theorem15(quadratic_problem(spectrum), mixed), spectrum, np.ones(3), settings.steps
        ).check
        checks.append(("nesterov.thm15", f"{quadratic_name(spectrum)}, under both noises", check))
    for name, other, point in (
        (f"{RIPPLED}, under both noises", rippled_problem(), [1.0, 3.0]),
        ("the oscillating function with ε at its limit, under both noises", strained_problem(settings.sigma), [1.0]),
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
    return {"curves": pd.concat(curves), "growth": growth.assign(threshold=threshold), "checks": check_table(checks)}


def _methods(mu: float, sigma: float) -> dict[str, Method]:
    step_size = 1 / (1 + sigma**2)
    return {"nesterov": Nesterov(step_size, mu), "agnes": Agnes(step_size, mu, sigma)}


def _rates() -> Iterator[Entry]:
    for form, sigma in (("printed", 0.5), ("printed", 2.0), ("corrected", 2.0), ("corrected", 5.0), ("control", 0.0)):
        yield f"nesterov.needs_agnes:{form}", f"quadratics, σₘ = {sigma:g}", loses_acceleration(sigma)
    for sigma in (0.5, 0.9):
        name = f"{quadratic_name([0.01, 1])}, σₘ = {sigma:g}, at η = (1 − σₘ²)/(L(1 + σₘ²))"
        yield "nesterov.needs_agnes:corrected", name, keeps_theorem11(sigma, (1 - sigma**2) / (1 + sigma**2))
    for mu, sigma in ((0.01, 0.5), (0.01, 2.0), (1e-4, 5.0), (1.0, 2.0)):
        name = f"quadratics with L/μ = {1 / mu:g}, σₘ = {sigma:g}"
        yield "nesterov.thm15.rate", name, accelerated_rate(_methods(mu, sigma)["agnes"], mu, sigma)
    eigenvalues, plain = [0.01, 1.0], _methods(0.01, 2.0)["nesterov"]
    name = "Nesterov's method in place of AGNES, σₘ = 2"
    yield "nesterov.thm15.rate:control", name, accelerated_rate(plain, 0.01, 2.0)
    promise = theorem15(quadratic_problem(eigenvalues), GaussianNoise(multiplicative=2.0))
    broken = replace(promise, method=plain, has_lyapunov=False)
    yield "nesterov.thm15:control", name, verify_exactly(broken, eigenvalues, [1.0, 1.0], 100).check


def accelerated_rate(method: Method, mu: float, sigma: float) -> Check:
    factor = growth_factor(np.geomspace(mu, 1, 20), method, GaussianNoise(multiplicative=sigma))
    return at_most("growth of E f per step ≤ 1 − √(μ/L)/(1 + σₘ²)", factor, 1 - mu**0.5 / (1 + sigma**2))


def keeps_theorem11(sigma: float, step_size: float) -> Check:
    """Its bound on the exact E f, at L = 1, although the gradients have multiplicative noise."""
    eigenvalues = [0.01, 1.0]
    promise = theorem11(quadratic_problem(eigenvalues), step_size)
    noisy = replace(promise, noise=GaussianNoise(multiplicative=sigma), has_lyapunov=False)
    return verify_exactly(noisy, eigenvalues, [1.0, 1.0], 100).check


def loses_acceleration(sigma: float) -> Check:
    """Even at its best η and ρ, the steps that Nesterov's method needs grow more like L/μ than like its root."""
    eta, drag = (grid.ravel() for grid in np.meshgrid(np.geomspace(1e-3, 1, 25), np.geomspace(1e-4, 1, 33)))
    choices, noise = Coefficients(eta, eta, 1 - drag), GaussianNoise(multiplicative=sigma)
    gaps = [1 - growth_factors(np.geomspace(1 / each, 1, 4), choices, noise).min() for each in CONDITIONS]
    exponent = -np.polyfit(np.log(CONDITIONS), np.log(gaps), 1)[0]
    detail = (
        f"at the best η and ρ of a grid, E f falls by {gaps[0]:.2g} of itself per step at L/μ = {CONDITIONS[0]:,.0f} "
        f"and by {gaps[1]:.2g} at {CONDITIONS[1]:,.0f}, so the steps grow like (L/μ)^{exponent:.2f}"
    )
    return fact(exponent > 0.75, detail, exponent)
