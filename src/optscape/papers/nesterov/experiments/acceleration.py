"""Theorem 11 and Remark 12: steps against the condition number, and what negative curvature does."""

import math

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, all_of, at_most, check_table, equal, unmet
from optscape.papers.nesterov.experiments.problems import (
    ellipse_problem,
    product_problem,
    quadratic_problem,
    rippled_problem,
)
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_problem
from optscape.papers.nesterov.settings.theory import Acceleration
from optscape.theory.guarantees import SILENCE, Guarantee, descent_guarantee, remark12_step_size, theorem11
from optscape.theory.verification import steps_to_reach, verify

FREQUENCY = 6.0
MOST_STEPS = 20_000


def accelerate(settings: Acceleration) -> Result:
    rows, checks = [], []

    def measure(claim: str, name: str, guarantee: Guarantee, start: list[float], **labels: object) -> None:
        sample = guarantee.problem.at(start)
        first = sample.gap[0], float(np.sum(sample.offset**2))
        shrink = guarantee.bound(1, *first) / guarantee.bound(0, *first)
        promised = math.ceil(math.log(settings.tolerance * first[0] / guarantee.bound(0, *first), shrink))
        check, curve = verify(guarantee, start, promised if "condition" in labels else min(promised, MOST_STEPS))
        steps = steps_to_reach(curve.value.to_numpy(), settings.tolerance)
        rows.append({**labels, "steps": steps, "bound": promised, "applies": check.outcome != "not_applicable"})
        checks.append((claim, name, check))

    for condition in settings.condition_numbers:
        problem, name = quadratic_problem([1 / condition, 1.0]), f"quadratic, L/μ = {condition:g}"
        start = [condition**0.5, 1.0]  # Both directions hold the same share of f.
        measure("nesterov.thm11", name, theorem11(problem), start, method="nesterov", condition=condition)
        descent = descent_guarantee(problem, SILENCE, problem.aiming)
        measure("nesterov.descent", name, descent, start, method="gd", condition=condition)
    for epsilon in settings.epsilons:
        problem, name = oscillating_problem(epsilon, FREQUENCY), f"oscillating, ε = {epsilon:g}"
        labels = {
            "epsilon": epsilon,
            "strain": problem.negative_curvature / (problem.aiming * problem.smoothness) ** 0.5,
        }
        measure("nesterov.thm11", name, theorem11(problem), [1.0], method="nesterov", **labels)
        measure(
            "nesterov.descent", name, descent_guarantee(problem, SILENCE, problem.aiming), [1.0], method="gd", **labels
        )
        cautious = theorem11(problem, remark12_step_size(problem))
        measure("nesterov.remark12", f"{name}, η = min(1/L, μ/ε²)", cautious, [1.0], method="cautious", **labels)

    table = pd.DataFrame(rows)
    hard = oscillating_problem(0.075, FREQUENCY)
    others = [
        ("nesterov.thm11", "rippled valley", theorem11(rippled_problem()), [1.0, 3.0]),
        (
            "nesterov.thm11",
            "quadratic with a flat direction",
            theorem11(quadratic_problem([0, 0.1, 1])),
            [1.0, 1.0, 1.0],
        ),
        ("nesterov.thm11", "product valley", theorem11(product_problem(), 0.25), [0.0, 5.0]),
        ("nesterov.thm11", "ellipse", theorem11(ellipse_problem(0.05)), [1.0, 0.48]),
        ("nesterov.remark12", "oscillating, η = μ/L²", theorem11(hard, hard.aiming / hard.smoothness**2), [1.0]),
    ]
    checks += [(claim, name, verify(guarantee, start, 1000).check) for claim, name, guarantee, start in others]
    checks.append(
        ("nesterov.acceleration", "quadratics", square_root_law(table.dropna(subset="condition"), settings.tolerance))
    )
    return {"steps": table, "checks": check_table(checks)}


def square_root_law(table: pd.DataFrame, tolerance: float) -> Check:
    """Steps grow like L/μ for gradient descent, and no faster than its root for Nesterov's method."""
    slopes = {
        name: np.polyfit(np.log(rows.condition), np.log(rows.steps), 1)[0] for name, rows in table.groupby("method")
    }
    hypotheses = {
        "two decades of L/μ from 10 on": table.condition.max() >= 100 * table.condition.min() >= 1000,
        "a tolerance of 1e-6 or less": tolerance <= 1e-6,
    }
    return unmet(hypotheses) or all_of(
        at_most("exponent of L/μ in Nesterov's steps ≤ ½ + 0.05", slopes["nesterov"], 0.55),
        equal("in gradient descent's, within 0.05", slopes["gd"], 1.0, 0.05),
    )
