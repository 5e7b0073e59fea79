"""Runs that put a prescription to the test, beside the user's own optimiser."""

import math
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from optscape.arrays import Floats, Tree
from optscape.checks.check import not_applicable
from optscape.geometry.constants import Survey
from optscape.geometry.field import length
from optscape.methods.noise import GaussianNoise
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import Path
from optscape.objectives.flat import Layout
from optscape.runtime.progress import track
from optscape.studies.function import defaults
from optscape.studies.function.prescription import NOT_MULTIPLICATIVE, Prescriber, parameters
from optscape.studies.function.progress import progress
from optscape.studies.function.settings import Trial
from optscape.studies.function.watched_run import WatchedRuns
from optscape.theory.guarantees import NO_NOISE, Guarantee
from optscape.theory.verification import Verification, judge_path, lyapunov_observer

NO_SETTINGS = dict.fromkeys(("step_size", "alpha", "momentum"), np.nan)


class Trials(NamedTuple):
    """`curves` has f − f* and its bound by noise, method and step; `checks` has one outcome for each such run.

    Each row of both carries the `step_size`, `alpha` and `momentum` that were run.
    """

    curves: pd.DataFrame
    checks: pd.DataFrame
    prescriptions: dict[str, dict[str, dict[str, float]]]
    """The settings by noise and method."""


def no_trials() -> Trials:
    return Trials(pd.DataFrame(), pd.DataFrame(), {})


def run_trials(
    survey: Survey,
    prescriber: Prescriber | None,
    start: Floats,
    settings: Trial,
    optimiser: Optimiser | None,
    layout: Layout,
) -> Trials:
    """Without noise, and with each kind of it. The points that the runs visit go to the survey's evidence."""
    if prescriber is None and optimiser is None:
        return no_trials()
    few = len(start) <= defaults.FEW_DIMENSIONS
    steps = defaults.MOST_STEPS if few else defaults.MOST_STEPS_IN_MANY_DIMENSIONS
    count = defaults.RUNS if few else defaults.RUNS_IN_MANY_DIMENSIONS
    additive = 1e-3 * float(length(survey.field.at(start)[1]))
    if prescriber:
        rate = 1 - list(prescriber.guarantees(NO_NOISE).values())[-1].bound(1, 1.0, 0.0)
        steps = int(np.clip(math.ceil(20 / max(rate, 1e-9)), 50, steps))
        # The floors then lie six decades below the start.
        additive *= (prescriber.pl / prescriber.problem.smoothness) ** 0.5
    runs = WatchedRuns(survey, settings.steps or steps, settings.runs or count, settings.seed)
    noises = {
        "none": NO_NOISE,
        "additive": GaussianNoise(settings.additive or additive),
        "multiplicative": GaussianNoise(0.0, settings.multiplicative),
    }
    floor = prescriber.problem.resolution if prescriber else survey.minimisers.noise
    curves, checks, prescriptions = [], [], {}
    for kind, noise in track(list(noises.items()), "Running the prescriptions"):
        guarantees = prescriber.guarantees(noise) if prescriber else {}
        prescriptions[kind] = {name: parameters(guarantee) for name, guarantee in guarantees.items()}
        results = {name: _try(runs, guarantee, start, noise) for name, guarantee in guarantees.items()}
        if optimiser is not None:
            results["own"] = _try_own(runs, optimiser, layout.unflatten(start), noise)
        for method, ((check, curve), left) in results.items():
            labels = {"noise": kind, "sigma": noise.additive + noise.multiplicative, "method": method}
            ran = {key: prescriptions[kind].get(method, NO_SETTINGS)[key] for key in NO_SETTINGS}
            curves.append(curve.assign(**labels, outcome=check.outcome, floor=floor, **ran))
            checks.append(labels | asdict(check) | ran | {"left_region": left} | progress(curve.value.to_numpy()))
    return Trials(pd.concat(curves), pd.DataFrame(checks), prescriptions if prescriber else {})


def _try(runs: WatchedRuns, guarantee: Guarantee, start: Floats, noise: GaussianNoise) -> tuple[Verification, bool]:
    path, left = runs.run(guarantee.method, start, noise, lyapunov_observer(guarantee, runs.survey.field.function))
    check, curve = judge_path(guarantee, path, start - guarantee.problem.projection(start))
    if check.outcome == "violated" and left:
        check = not_applicable(f"the iterates leave the region, and the check fails: {check.detail}")
    elif check.outcome == "not_applicable":
        check = not_applicable(f"{check.detail}; {_ending(path, curve)}")
    if NOT_MULTIPLICATIVE in guarantee.hypotheses:
        curve["bound"] = np.nan
    return Verification(check, curve), left


def _try_own(runs: WatchedRuns, optimiser: Optimiser, start: Tree, noise: GaussianNoise) -> tuple[Verification, bool]:
    path, left = runs.run(optimiser, start, noise)
    gaps = path.values - runs.survey.minimisers.value
    curve = pd.DataFrame({"step": path.steps, "value": gaps, "error": path.errors, "bound": np.nan})
    return Verification(not_applicable(f"no theorem covers your optimiser; {_ending(path, curve)}"), curve), left


def _ending(path: Path, curve: pd.DataFrame) -> str:
    return f"it diverged at step {path.diverged_at}" if path.diverged else f"it ends at {curve.value.iloc[-1]:.3g}"
