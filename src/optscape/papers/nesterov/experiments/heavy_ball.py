"""The heavy-ball ODE against Theorems 6 and 8, and Nesterov's scheme against the ODE."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Entry, check_table
from optscape.papers.nesterov.experiments.problems import (
    ellipse_problem,
    product_problem,
    quadratic_name,
    quadratic_problem,
    terraced_problem,
)
from optscape.papers.nesterov.lemmas.continuous import (
    gradient_flow,
    scheme_converges,
    scheme_errors,
    theorem6,
    theorem8,
    trajectory,
)
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_name, oscillating_problem
from optscape.papers.nesterov.settings.theory import HeavyBall
from optscape.theory.problem import Problem

LEVEL = 0.05
STEP_COUNTS = [400, 800, 1600, 3200, 6400]
ELLIPSE = "(x²/2 + 3y² − 1)²"


def decay(settings: HeavyBall) -> Result:
    ellipse = ellipse_problem(LEVEL)
    cases = {
        "quadratic": (quadratic_name([0.01, 1]), quadratic_problem([0.01, 1.0]), [1.0, 1.0]),
        "oscillating": (oscillating_name(0.075, 6), oscillating_problem(0.075, 6), [1.0]),
        "product valley": ("(2 + sin x)·y²/2", product_problem(), [0.0, 5.0]),
        "ellipse, near start": (f"{ELLIPSE} from (1, 0.48)", ellipse, [1.0, 0.48]),
        "ellipse, far start": (f"{ELLIPSE} from (2, 1.5)", ellipse, [2.0, 1.5]),
    }
    curves, errors, checks = [], [], list(_edges())
    for title, (name, problem, start) in cases.items():
        point, path = np.array(start), _path(problem, start, settings.horizon)
        local = theorem6(problem, path)
        curves.append(path.assign(problem=title, mu=problem.aiming, outcome=local.outcome))
        # Under global PL, δ = μα meets Theorem 8's hypothesis. The cloud holds the ellipse's centre, which does not.
        cloud = problem.at(np.random.default_rng(0).normal(size=(500, len(start))) * np.linspace(0, 3, 500)[:, None])
        eventual = theorem8(problem, path, LEVEL, problem.aiming * LEVEL, cloud, 0.0)
        checks += [
            ("nesterov.thm6", name, local),
            ("nesterov.flow", name, gradient_flow(problem, point, path.time.to_numpy())),
            *((f"nesterov.thm8:{form}", name, eventual) for form in ("printed", "corrected")),
        ]
        if local.outcome != "not_applicable":
            errors.append(scheme_errors(problem, point, 2.0, STEP_COUNTS).assign(problem=title))
            checks.append(("nesterov.scheme", name, scheme_converges(errors[-1])))
    return {"curves": pd.concat(curves), "errors": pd.concat(errors), "checks": check_table(checks)}


def _path(problem: Problem, start: list[float], horizon: float, friction: float | None = None) -> pd.DataFrame:
    return trajectory(problem, np.array(start), np.linspace(0, horizon / problem.aiming**0.5, 801), friction)


def _edges(horizon: float = 20.0) -> Iterator[Entry]:
    """Hypotheses at their edges, and the negative controls. Their paths must settle, whatever the figure's horizon."""
    widest, stiff = ellipse_problem((11 / 36) ** 2), quadratic_problem([100.0, 100.0])
    name = f"{ELLIPSE}, from the rim of the largest U with unique closest points"
    yield "nesterov.thm6", name, theorem6(widest, _path(widest, [1.1785, 0.005], horizon))
    name, start = quadratic_name([100, 100]), [1.0, 1.0]
    yield "nesterov.thm6", name, theorem6(stiff, _path(stiff, start, horizon))
    yield "nesterov.thm6:control", f"{name}, with friction √μ/2", theorem6(stiff, _path(stiff, start, horizon, 5.0))
    boastful = gradient_flow(replace(stiff, aiming=204.0), np.array(start), np.linspace(0, 0.05, 11))
    yield "nesterov.flow:control", f"{name}, with μ = 204", boastful
    errors = scheme_errors(quadratic_problem([0.01, 1.0]), np.array(start), 2.0, STEP_COUNTS, damping=1.0)
    yield "nesterov.scheme:control", "the ODE with half the friction", scheme_converges(errors)

    # Here Theorem 8 says more than Theorem 6: the paths start where f does not aim.
    for name, problem, delta in (
        ("x² + 3 sin²x from 3", terraced_problem(), LEVEL / 32),
        ("30 + x² + 10 sin²x from 3", terraced_problem(10.0, 30.0), 0.5),
    ):
        path, cloud = _path(problem, [3.0], 3 * horizon), problem.at(np.linspace(-10, 10, 2000)[:, None])
        for form, base in (("printed", 0.0), ("corrected", problem.minimum)):
            alpha = problem.minimum - base + LEVEL
            yield f"nesterov.thm8:{form}", f"{name}, α = {alpha:g}", theorem8(problem, path, alpha, delta, cloud, base)
