"""Theorem 11 beside the worst case that PEPit finds for its hypotheses, and beside the worst that our search finds."""

from functools import partial
from itertools import permutations

import numpy as np
import pandas as pd

from optscape.arrays import Array, Result
from optscape.errors import InputError
from optscape.families.classes import aiming
from optscape.methods.momentum import Nesterov, State, advance
from optscape.papers.nesterov.experiments.problems import quadratic_problem
from optscape.papers.nesterov.settings.theory import WorstCase
from optscape.theory.claim_ratios import Run
from optscape.theory.guarantees import theorem11
from optscape.theory.refutation import refute_all
from optscape.theory.verification import verify_exactly


def compare(settings: WorstCase) -> Result:
    """Each as a share of f(x₀) − f* + μ·dist²/2, at L = η = 1 and the largest allowed ε = √μ."""
    mu, steps = settings.mu, sorted(settings.steps)
    runs = []
    for curvature in np.geomspace(mu, 1, 50):
        guarantee = theorem11(quadratic_problem([mu, curvature, 1.0]))
        curve = verify_exactly(guarantee, [mu, curvature, 1.0], [0.0, 1.0, 0.0], steps[-1]).curve[["value", "bound"]]
        runs.append(curve.iloc[steps] / curve.bound[0])
    claims = {f"step {step}": partial(_share_left, mu, step) for step in steps}
    searched = refute_all(claims, Nesterov(1.0, mu), aiming(mu, 1.0, mu**0.5), steps[-1], effort=3)
    table = {
        "step": steps,
        "bound": runs[0].bound.to_numpy(),
        "worst_case": [pepit_worst_case(mu, mu**0.5, n) for n in steps],
        "measured": np.max([run.value for run in runs], axis=0),
        "searched": [found.ratio for found in searched.values()],
    }
    return {"ratios": pd.DataFrame(table).assign(mu=mu)}


def _share_left(mu: float, step: int, run: Run) -> tuple[Array, Array]:
    return run.gaps[step], run.gaps[0] + mu * run.distances[0] ** 2 / 2


def pepit_worst_case(mu: float, epsilon: float, steps: int) -> float:
    """An upper bound on the true worst case: PEPit has no aiming class, so the conditions hold only at the iterates."""
    try:
        from PEPit import PEP
        from PEPit.functions import SmoothFunction
    except ModuleNotFoundError as error:
        raise InputError('the target worst_case needs PEPit: pip install ".[worst-case]"') from error

    problem = PEP()
    function = problem.declare_function(SmoothFunction, L=1.0)
    minimiser, start = function.stationary_point(), problem.set_initial_point()
    minimum = function(minimiser)
    problem.set_initial_condition(function(start) - minimum + mu / 2 * (start - minimiser) ** 2 <= 1)
    state, coefficients = State(start, start, 0 * start), Nesterov(1.0, mu).coefficients()
    for _ in range(steps):
        function(state.point)
        state = advance(state, function.gradient(state.lookahead), coefficients)
    problem.set_performance_metric(function(state.point) - minimum)
    for x, gradient, value in function.list_of_points:
        if x is not minimiser:
            problem.add_constraint(gradient * (x - minimiser) >= value - minimum + mu / 2 * (x - minimiser) ** 2)
            problem.add_constraint(value - minimum >= gradient**2 / 2)
    for (x, gradient, value), (y, _, other) in permutations(function.list_of_points, 2):
        problem.add_constraint(gradient * (x - y) >= value - other - epsilon / 2 * (x - y) ** 2)
    return float(problem.solve(verbose=0, solver="CLARABEL"))
