"""From a region's constants to the settings that the theorems prescribe."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Floats
from optscape.checks.check import unmet
from optscape.geometry.constants import Survey
from optscape.methods.noise import GaussianNoise
from optscape.objectives.objective import Objective
from optscape.theory.guarantees import (
    NO_NOISE,
    Guarantee,
    descent_guarantee,
    remark12_step_size,
    theorem13,
    theorem14,
    theorem15,
)
from optscape.theory.problem import Problem

IN_THE_REGION = "applies while the iterates stay in the region"
NOT_MULTIPLICATIVE = "noise that is not multiplicative"


@dataclass(frozen=True)
class Prescriber:
    """AGNES is always tuned for the study's `multiplicative` noise, since without it AGNES is Nesterov's method."""

    problem: Problem
    pl: float
    multiplicative: float

    @staticmethod
    def of(survey: Survey, aims: bool, start: Floats, multiplicative: float) -> "Prescriber":
        """For runs from `start`. On a curved manifold the theorems need the projection only there."""
        minimisers, witnesses = survey.minimisers, survey.witnesses
        anchor = np.nan_to_num(minimisers.nearest(start[None])[0] - minimisers.centre) + minimisers.centre
        projection = Partial(_affine_projection, anchor, minimisers.tangents[: 0 if minimisers.curved else None])
        problem = Problem(
            Objective(survey.field.function, minimisers.value, projection),
            survey.smoothness,
            witnesses["aiming"].score if aims else 0.0,
            witnesses["convexity"].score,
            not minimisers.curved,
            resolution=minimisers.noise + survey.smoothness * (1e-14 * float(np.linalg.norm(minimisers.centre))) ** 2,
        )
        return Prescriber(problem, witnesses["pl"].score, multiplicative)

    @property
    def aims(self) -> bool:
        return self.problem.aiming > 0

    def guarantees(self, noise: GaussianNoise) -> dict[str, Guarantee]:
        """Each method's settings under this noise, and what it is promised."""
        problem, sigma = self.problem, self.multiplicative
        guarantees = {"gd": descent_guarantee(problem, noise, self.pl)}
        if self.aims:
            nesterov = theorem13(problem, noise.additive, remark12_step_size(problem, noise.multiplicative))
            unproved = replace(nesterov, hypotheses={NOT_MULTIPLICATIVE: False})
            guarantees["nesterov"] = unproved if noise.multiplicative else nesterov
            guarantees["agnes"] = theorem15(
                problem, GaussianNoise(noise.additive, sigma), remark12_step_size(problem, sigma)
            )
        return {
            name: replace(each, has_lyapunov=each.has_lyapunov and problem.flat) for name, each in guarantees.items()
        }

    def theorems(self) -> dict[str, str]:
        theorems = {"gradient descent under PL": IN_THE_REGION}
        if not self.aims:
            return theorems | {"Theorems 6 to 15": "do not apply: they need strong aiming"}
        theorems |= {"Theorem 6": IN_THE_REGION, "Theorem 8": "cannot be told: it needs f everywhere"}
        prescribed = self.guarantees(NO_NOISE)
        by_number = {
            11: prescribed["nesterov"],
            13: prescribed["nesterov"],
            14: theorem14(self.problem, 0.0),
            15: prescribed["agnes"],
        }
        for number, guarantee in by_number.items():
            failure = unmet(guarantee.hypotheses)
            theorems[f"Theorem {number}"] = f"does not apply: {failure.detail}" if failure else IN_THE_REGION
        return theorems


def parameters(guarantee: Guarantee) -> dict[str, Any]:
    """η, α and ρ, the multiplicative noise that they allow for, and whether they are only a heuristic."""
    coefficients = {key: float(value) for key, value in guarantee.method.coefficients()._asdict().items()}
    return coefficients | {
        "sigma": guarantee.noise.multiplicative,
        "heuristic": unmet(guarantee.hypotheses) is not None,
    }


def _affine_projection(anchor: Array, tangents: Array, point: Array) -> Array:
    return anchor + tangents @ (point - anchor) @ tangents
