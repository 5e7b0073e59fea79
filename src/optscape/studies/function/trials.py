"""From a diagnosed problem to prescribed parameters, and to runs that put them to the test."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax.flatten_util import ravel_pytree

from optscape.arrays import Array, Floats
from optscape.checks.check import Check, not_applicable, unmet
from optscape.geometry.region import Region
from optscape.methods.momentum import Coefficients, Method, State
from optscape.methods.noise import GaussianNoise
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import Path
from optscape.methods.runner import run
from optscape.objectives.flat import Layout
from optscape.objectives.objective import Objective
from optscape.runtime.progress import track
from optscape.studies.function.settings import Trial
from optscape.theory.guarantees import (
    SILENCE,
    Guarantee,
    descent_guarantee,
    remark12_step_size,
    theorem13,
    theorem14,
    theorem15,
)
from optscape.theory.problem import Problem
from optscape.theory.verification import verify

IN_THE_REGION = "applies while the iterates stay in the region"


class Trials(NamedTuple):
    """`curves` has f − f* and its bound by noise, method and step; `checks` has one outcome for each such run."""

    curves: pd.DataFrame
    checks: pd.DataFrame


@dataclass(frozen=True)
class Prescriber:
    problem: Problem
    pl: float
    region: Region
    start: Floats
    settings: Trial
    optimiser: Optimiser | None
    layout: Layout

    @property
    def _aims(self) -> bool:
        return self.problem.aiming > 0

    def _guarantees(self, noise: GaussianNoise) -> dict[str, Guarantee]:
        """What each method is promised. AGNES is always tuned for the study's multiplicative noise."""
        problem, sigma = self.problem, self.settings.multiplicative
        guarantees = {"gd": descent_guarantee(problem, noise, self.pl)}
        if self._aims:
            nesterov = theorem13(problem, noise.additive, remark12_step_size(problem, noise.multiplicative))
            guarantees["nesterov"] = replace(
                nesterov,
                hypotheses={"noise that is not multiplicative": False} if noise.multiplicative else nesterov.hypotheses,
            )
            guarantees["agnes"] = theorem15(
                problem, GaussianNoise(noise.additive, sigma), remark12_step_size(problem, sigma)
            )
        return {
            name: replace(each, has_lyapunov=each.has_lyapunov and problem.flat) for name, each in guarantees.items()
        }

    def parameters(self) -> dict[str, dict[str, Any]]:
        return {
            name: {key: float(value) for key, value in guarantee.method.coefficients()._asdict().items()}
            | {"sigma": guarantee.noise.multiplicative, "heuristic": unmet(guarantee.hypotheses) is not None}
            for name, guarantee in self._guarantees(SILENCE).items()
        }

    def theorems(self) -> dict[str, str]:
        verdicts = {"gradient descent under PL": IN_THE_REGION}
        if not self._aims:
            return verdicts | {"Theorems 6 to 15": "do not apply: they need strong aiming"}
        verdicts |= {"Theorem 6": IN_THE_REGION, "Theorem 8": "cannot be told: it needs f everywhere"}
        prescribed = self._guarantees(SILENCE)
        by_number = {
            11: prescribed["nesterov"],
            13: prescribed["nesterov"],
            14: theorem14(self.problem, 0.0),
            15: prescribed["agnes"],
        }
        for number, guarantee in by_number.items():
            failure = unmet(guarantee.hypotheses)
            verdicts[f"Theorem {number}"] = f"does not apply: it {failure.detail}" if failure else IN_THE_REGION
        return verdicts

    def run(self) -> Trials:
        size, slope = len(self.start), float(np.linalg.norm(self.problem.at(self.start).gradient))
        slowest = list(self._guarantees(SILENCE).values())[-1]
        rate = 1 - slowest.bound(1, 1.0, 0.0)
        steps = self.settings.steps or int(np.clip(math.ceil(20 / max(rate, 1e-9)), 50, 2000 if size <= 50 else 200))
        runs = self.settings.runs or (200 if size <= 50 else 30)
        # By default, the noise floors lie some six decades below the start.
        additive = self.settings.additive or 1e-3 * slope * (self.pl / self.problem.smoothness) ** 0.5
        noises = {
            "none": SILENCE,
            "additive": GaussianNoise(additive),
            "multiplicative": GaussianNoise(0.0, self.settings.multiplicative),
        }
        curves, checks = [], []
        for kind, noise in track(list(noises.items()), "Running the prescriptions"):
            results = {
                name: self._try(guarantee, noise, steps, runs) for name, guarantee in self._guarantees(noise).items()
            }
            if self.optimiser is not None:
                results["own"] = self._try_own(self.optimiser, noise, steps, runs)
            for method, (check, curve) in results.items():
                labels = {"noise": kind, "sigma": noise.additive + noise.multiplicative, "method": method}
                curves.append(curve.assign(**labels, outcome=check.outcome, floor=self.problem.resolution))
                checks.append(labels | asdict(check))
        return Trials(pd.concat(curves), pd.DataFrame(checks))

    def _try(self, guarantee: Guarantee, noise: GaussianNoise, steps: int, runs: int) -> tuple[Check, pd.DataFrame]:
        check, curve = verify(guarantee, self.start, steps, runs, self.settings.seed, noise)
        if check.outcome == "violated" and self._leaves_region(guarantee.method, noise, steps, runs):
            check = not_applicable(f"the iterates leave the region, and the bound fails ({check.detail})")
        if "noise that is not multiplicative" in guarantee.hypotheses:
            curve["bound"] = np.nan
        return check, curve

    def _try_own(self, optimiser: Optimiser, noise: GaussianNoise, steps: int, runs: int) -> tuple[Check, pd.DataFrame]:
        """It sees the point as the user's own pytree."""
        on_trees = Objective(lambda tree: self.problem.objective.function(ravel_pytree(tree)[0]))
        path = self._run(on_trees, optimiser, self.layout.unflatten(self.start), noise, steps, runs)
        curve = pd.DataFrame(
            {"step": path.steps, "value": path.values - self.problem.minimum, "error": path.errors, "bound": np.nan}
        )
        ending = (
            f"it diverged at step {path.diverged_at}" if path.diverged else f"it ends at {curve.value.iloc[-1]:.3g}"
        )
        return not_applicable(f"no theorem covers your optimiser; {ending}"), curve

    def _leaves_region(self, method: Method, noise: GaussianNoise, steps: int, runs: int) -> bool:
        region, problem = self.region, self.problem

        def outside(state: State, _: State, __: Coefficients) -> dict[str, Array]:
            near = jnp.linalg.norm(state.lookahead - region.minimisers.centre) <= region.radius * (1 + 1e-9)
            low = problem.objective.function(state.lookahead) - problem.minimum <= region.level * (1 + 1e-9)
            return {"outside": 1.0 - (near & low)}

        return bool(
            self._run(problem.objective, method, self.start, noise, steps, runs, observe=outside)
            .observed["outside"]
            .mean.any()
        )

    def _run(
        self,
        objective: Objective,
        method: Method | Optimiser,
        start: Any,
        noise: GaussianNoise,
        steps: int,
        runs: int,
        **more: Any,
    ) -> Path:
        ensemble: dict[str, Any] = (
            {} if noise == SILENCE else {"noise": noise, "runs": runs, "seed": self.settings.seed}
        )
        return run(objective, method, start, steps, warn=False, **ensemble, **more)
