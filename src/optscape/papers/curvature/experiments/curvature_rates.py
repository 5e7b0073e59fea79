"""Theorems 1 and 3: SGD with the prescribed steps on objectives of known curvature."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import jax
import numpy as np
import pandas as pd

from optscape.arrays import Array, Floats, Result
from optscape.checks.check import Check, Entry, check_table
from optscape.intervals import mean_interval
from optscape.methods.momentum import Coefficients, GradientDescent, State
from optscape.methods.noise import GaussianNoise
from optscape.methods.path import Path
from optscape.methods.runner import run
from optscape.objectives.examples import power
from optscape.objectives.objective import Objective
from optscape.papers.curvature.lemmas.rates import PrintedSchedule, tail_means, theorem1, theorem3, theorem3_checks
from optscape.papers.curvature.settings.theory import Rates
from optscape.theory.curvature import Omega
from optscape.theory.rates import CurvatureSchedule

START, RECORDS = 0.75, 1000
FIT_ALLOWANCE = 0.02
"""An exponent is a limit; a fit over a finite range may fall this far short of it."""
RESOLUTION = 1.5
"""A fit supports an exponent only if it rules out one that is smaller by this factor."""


def known_curvature(h: float, edge: float, kind: type[CurvatureSchedule] = CurvatureSchedule) -> CurvatureSchedule:
    """Theorem 3 for `power(2/h, edge)`, whose squared distance is exactly at most ω of its gap."""
    p = 2 / h
    omega = Omega(h, 2 / (h * edge**2), edge**p)
    return kind(h, omega.beta, p * (p - 1) * edge ** (p - 2), omega.step_limit)


def rates(settings: Rates) -> Result:
    curves, exponents, checks = [], [], [*_counterexample(settings.counterexample_steps)]
    for h in settings.curvatures:
        schedule, name, noise = known_curvature(h, 1.0), f"|w|^{2 / h:.3g} + ξw", settings.sigma**2
        path = _run(settings, power(2 / h), schedule)
        curve = _curve(path, slice(None))
        checks += [
            (
                "curvature.thm1",
                name,
                theorem1(schedule.steps, schedule.smoothness, path.steps, np.asarray(path.run_values)),
            ),
            *theorem3_checks(name, schedule, noise, curve),
        ]
        tail = tail_means(curve).set_index("step").add_prefix("tail_")
        curve = curve.join(tail, on="step").assign(h=h)[1:]
        curve["distance_bound"] = schedule.distance_bound(curve.step, noise, START**2)
        curve["tail_gap_bound"] = schedule.gap_bound(curve.step, noise, START**2).where(curve.tail_gap.notna())
        curves.append(curve)
        fits = np.array([_fitted_exponents(_curve(path, [k]), schedule.shift) for k in range(settings.batches)])
        for quantity, predicted, samples in zip(("distance", "gap"), (h / (2 - h), 1 / (2 - h)), fits.T, strict=True):
            fitted, low, high = map(float, mean_interval(samples))
            exponents.append(
                {"h": h, "quantity": quantity, "predicted": predicted, "fitted": fitted, "low": low, "high": high}
            )
            checks.append((f"curvature.rate.{quantity}", name, no_slower(predicted, samples)))
            # Additive noise keeps the gap near a multiple of the step size, so no faster rate is true here.
            control = f"{name}, against {RESOLUTION:g} times the exponent"
            checks.append((f"curvature.rate.{quantity}:control", control, no_slower(RESOLUTION * predicted, samples)))
    return {"curves": pd.concat(curves), "exponents": pd.DataFrame(exponents), "checks": check_table(checks)}


def _run(settings: Rates, objective: Objective, schedule: CurvatureSchedule) -> Path:
    """The objective is a sum over coordinates, so each coordinate is an independent batch of one-dimensional runs."""
    return run(
        objective,
        GradientDescent(schedule),
        np.full(settings.batches, START),
        settings.steps,
        noise=GaussianNoise(settings.sigma * settings.batches**0.5),
        runs=settings.runs,
        seed=settings.seed,
        every=settings.steps // RECORDS,
        observe=partial(_by_coordinate, objective),
        keep_runs=True,
    )


def no_slower(predicted: float, fits: Floats) -> Check:
    """The exponents are upper bounds on the error, so a faster decay is no violation."""
    fitted, low, high = map(float, mean_interval(fits, 0.999))
    detail = f"the fitted exponent is {fitted:.3f} ({low:.3f} to {high:.3f}), against {predicted:.3f}"
    if high < predicted - FIT_ALLOWANCE:
        return Check("violated", detail, fitted, predicted, low, high)
    if low < predicted / RESOLUTION:
        return Check("not_applicable", f"the runs are too few to tell: {detail}", fitted, predicted, low, high)
    return Check("holds", detail, fitted, predicted, low, high)


def _counterexample(steps: int) -> Iterator[Entry]:
    """Without noise, on w²⁰, the printed bound falls below the iterates."""
    objective, name = power(20, START), f"w²⁰, continued by a parabola beyond {START:g}, without noise"
    observe = partial(_by_coordinate, objective)

    def curve(schedule: CurvatureSchedule) -> pd.DataFrame:
        path = run(objective, GradientDescent(schedule), [START], steps, every=steps // RECORDS, observe=observe)
        return _curve(path, [0])

    # The iterates never pass the start, where the objective is the pure power and r is infinite.
    printed, corrected = (
        replace(known_curvature(0.1, START, kind), step_limit=np.inf) for kind in (PrintedSchedule, CurvatureSchedule)
    )
    yield "curvature.thm3", name, theorem3(printed, 0.0, curve(printed))
    yield from theorem3_checks(name, corrected, 0.0, curve(corrected))


def _by_coordinate(objective: Objective, state: State, _: State, __: Coefficients) -> dict[str, Array]:
    return {"distance": state.point**2, "gap": jax.vmap(objective.function)(state.point)}


def _curve(path: Path, batches: slice | list[int]) -> pd.DataFrame:
    table = {"step": path.steps}
    for name, (means, errors) in path.observed.items():
        means, errors = means[:, batches], errors[:, batches]
        table |= {name: means.mean(axis=1), f"{name}_error": np.linalg.norm(errors, axis=1) / errors.shape[1]}
    return pd.DataFrame(table)


def _fitted_exponents(curve: pd.DataFrame, shift: float) -> tuple[float, float]:
    """Slopes over the last decade, against t + Δ at the middle of each window."""
    late, tail = (table[table.step >= table.step.max() / 10] for table in (curve, tail_means(curve)))
    return (
        -np.polyfit(np.log(late.step + shift), np.log(late.distance), 1)[0],
        -np.polyfit(np.log(1.5 * tail.step + shift), np.log(tail.gap), 1)[0],
    )
