"""Theorem 11 and Remark 12: steps against the condition number, and what negative curvature does."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Check, Entry, check_table, fact, unmet
from optscape.methods.momentum import GradientDescent, Nesterov
from optscape.methods.runner import run
from optscape.papers.nesterov.experiments.problems import (
    RIPPLED,
    displaced,
    quadratic_name,
    quadratic_problem,
    rippled_problem,
    strained_problem,
)
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_name, oscillating_problem
from optscape.papers.nesterov.settings.theory import Acceleration
from optscape.theory.guarantees import NO_NOISE, Guarantee, descent_guarantee, remark12_step_size, theorem11
from optscape.theory.verification import steps_to_reach, verify, verify_exactly

FREQUENCY = 6.0
MOST_STEPS = 20_000


def accelerate(settings: Acceleration) -> Result:
    rows: list[dict[str, Any]] = []
    checks, untuned = list(_edges()), []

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
        problem, name = quadratic_problem([1 / condition, 1.0]), quadratic_name([1 / condition, 1])
        start = [condition**0.5, 1.0]  # Both directions hold the same share of f.
        measure("nesterov.thm11", name, theorem11(problem), start, method="nesterov", condition=condition)
        descent = descent_guarantee(problem, NO_NOISE, problem.aiming)
        measure("nesterov.descent", name, descent, start, method="gd", condition=condition)
        path = run(problem.objective, Nesterov.from_momentum(1.0, 0.3), start, rows[-1]["bound"])
        untuned.append(steps_to_reach(path.values, settings.tolerance))
    for epsilon in settings.epsilons:
        problem, name = oscillating_problem(epsilon, FREQUENCY), oscillating_name(epsilon, FREQUENCY)
        labels = {
            "epsilon": epsilon,
            "strain": problem.negative_curvature / (problem.aiming * problem.smoothness) ** 0.5,
        }
        measure("nesterov.thm11", name, theorem11(problem), [1.0], method="nesterov", **labels)
        measure(
            "nesterov.descent", name, descent_guarantee(problem, NO_NOISE, problem.aiming), [1.0], method="gd", **labels
        )
        cautious = theorem11(problem, remark12_step_size(problem))
        measure(
            "nesterov.remark12",
            f"{name}, at the largest step that (7) allows",
            cautious,
            [1.0],
            method="cautious",
            **labels,
        )

    table = pd.DataFrame(rows)
    counts = table.dropna(subset="condition").pivot(index="condition", columns="method", values="steps")
    counts = counts.loc[list(settings.condition_numbers)]
    for form, name, steps in (
        ("printed", "quadratics", counts.nesterov),
        ("control", "quadratics, with the momentum fixed at 0.3", untuned),
    ):
        checks.append(
            (f"nesterov.acceleration:{form}", name, square_root_law(counts.assign(nesterov=steps), settings.tolerance))
        )
    return {"steps": table, "checks": check_table(checks)}


def _edges() -> Iterator[Entry]:
    """Hypotheses at their edges, and the negative controls."""
    hard = oscillating_problem(0.075, FREQUENCY)
    cautious = theorem11(hard, hard.aiming / hard.smoothness**2)
    for claim, name, guarantee, start in (
        ("thm11", f"{RIPPLED}, where ε = √(μ/η)", theorem11(rippled_problem()), [1.0, 3.0]),
        ("thm11", f"{RIPPLED}, turned, moved and raised", theorem11(displaced(rippled_problem())), [9.0, -7.0]),
        ("thm11", "the oscillating function, where ε = √(μ/η)", theorem11(strained_problem()), [1.0]),
        ("remark12", f"{oscillating_name(0.075, FREQUENCY)}, at η = μ/L²", cautious, [1.0]),
    ):
        yield f"nesterov.{claim}", name, verify(guarantee, start, 1000).check
    for eigenvalues in ([0.0, 0.1, 1.0], [1.0, 1.0, 1.0], [100.0, 1e3, 1e6]):
        check = verify_exactly(theorem11(quadratic_problem(eigenvalues)), eigenvalues, np.ones(3), 1000).check
        yield "nesterov.thm11", quadratic_name(eigenvalues), check
    eigenvalues = [0.01, 1.0]
    problem = quadratic_problem(eigenvalues)
    for claim, flaw, guarantee in (
        ("thm11", "without momentum", replace(theorem11(problem), method=GradientDescent(1.0), has_lyapunov=False)),
        ("remark12", "with μ taken 10 times", theorem11(replace(problem, aiming=0.1), 0.1)),
        ("descent", "with μ taken 3 times", descent_guarantee(problem, NO_NOISE, 0.03)),
    ):
        check = verify_exactly(guarantee, eigenvalues, [10.0, 1.0], 1000).check
        yield f"nesterov.{claim}:control", f"{quadratic_name(eigenvalues)}, {flaw}", check


def square_root_law(counts: pd.DataFrame, tolerance: float) -> Check:
    """The steps in the column `gd` grow like the index L/μ, and those in `nesterov` no faster than its root."""
    conditions = counts.index.to_numpy()
    fast, slow = (np.polyfit(np.log(conditions), np.log(counts[name]), 1)[0] for name in ("nesterov", "gd"))
    hypotheses = {
        "two decades of L/μ from 10 on": conditions.max() >= 100 * conditions.min() >= 1000,
        "a tolerance of 1e-6 or less": tolerance <= 1e-6,
    }
    detail = f"Nesterov's steps grow like (L/μ)^{fast:.2f}, and gradient descent's like (L/μ)^{slow:.2f}"
    return unmet(hypotheses) or fact(fast <= 0.55 and abs(slow - 1) <= 0.05, detail, fast)
