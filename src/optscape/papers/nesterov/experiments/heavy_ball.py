"""The heavy-ball ODE against Theorems 6 and 8, and Nesterov's scheme against the ODE."""

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import check_table
from optscape.papers.nesterov.experiments.problems import (
    ellipse_problem,
    product_problem,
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
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_problem
from optscape.papers.nesterov.settings.theory import HeavyBall

LEVEL = 0.05


def decay(settings: HeavyBall) -> Result:
    ellipse = ellipse_problem(LEVEL)
    cases = {
        "quadratic": (quadratic_problem([0.01, 1.0]), [1.0, 1.0]),
        "oscillating": (oscillating_problem(0.075, 6), [1.0]),
        "product valley": (product_problem(), [0.0, 5.0]),
        "ellipse, near start": (ellipse, [1.0, 0.48]),
        "ellipse, far start": (ellipse, [2.0, 1.5]),
    }
    curves, errors, checks = [], [], []
    for name, (problem, start) in cases.items():
        point = np.array(start)
        path = trajectory(problem, point, np.linspace(0, settings.horizon / problem.aiming**0.5, 801))
        local = theorem6(problem, path)
        curves.append(path.assign(problem=name, mu=problem.aiming, outcome=local.outcome))
        # Under global PL, δ = μα meets Theorem 8's hypothesis. The cloud holds the ellipse's centre, which does not.
        cloud = problem.at(np.random.default_rng(0).normal(size=(500, len(start))) * np.linspace(0, 3, 500)[:, None])
        checks += [
            ("nesterov.thm6", name, local),
            ("nesterov.flow", name, gradient_flow(problem, point, path.time.to_numpy())),
            ("nesterov.thm8", name, theorem8(problem, path, LEVEL, problem.aiming * LEVEL, cloud)),
        ]
        if local.outcome != "not_applicable":
            errors.append(scheme_errors(problem, point, 2.0, [400, 800, 1600, 3200, 6400]).assign(problem=name))
            checks.append(("nesterov.scheme", name, scheme_converges(errors[-1])))
    # Here Theorem 8 says more than Theorem 6: the path starts where f does not aim.
    terraced = terraced_problem()
    path = trajectory(terraced, np.array([3.0]), np.linspace(0, 3 * settings.horizon / terraced.aiming**0.5, 801))
    cloud = terraced.at(np.linspace(-5, 5, 500)[:, None])
    checks.append(("nesterov.thm8", "x² + 3 sin²x", theorem8(terraced, path, LEVEL, LEVEL / 32, cloud)))
    return {"curves": pd.concat(curves), "errors": pd.concat(errors), "checks": check_table(checks)}
