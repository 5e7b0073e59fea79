"""What a reader of a sweep must know, and what they can do about it."""

import pandas as pd

from optscape.geometry.optimum import Optimum
from optscape.intervals import FAILURES
from optscape.objectives.linear import LinearModel
from optscape.objectives.linear_calculus import DENSE_FEATURES
from optscape.studies.dataset.advice import NO_WINNER, OPEN, too_few_seeds
from optscape.studies.dataset.settings import Sweeping
from optscape.studies.dataset.steps import PAPER, Steps

UNEVEN = 10
"""Columns whose sizes differ by more than this factor slow SGD down."""


def optimum_notes(optimum: Optimum, profile: pd.DataFrame) -> list[str]:
    if optimum.status == "not_attained":
        return ["No minimiser exists: some rows can be separated, so F only tends to its infimum. Gaps are to that."]
    if optimum.status == "approximate":
        return ["F* is only an upper bound: the regulariser is not convex, or the solver did not converge."]
    if profile.empty:
        return [f"Measuring the curvature needs a convex F, and a regulariser past {DENSE_FEATURES} features."]
    return []


def step_notes(all_steps: list[Steps]) -> list[str]:
    return list(
        dict.fromkeys(
            f"The paper's steps are unstable on these data with row scaling {steps.row_scaling}, so they are scaled by "
            f"the smoothness L = {steps.smoothness:.3g}: "
            + " and ".join(f"{name} is {getattr(steps, name):.3g} in place of {PAPER[name]}" for name in steps.scaled)
            + "."
            for steps in all_steps
            if steps.scaled
        )
    )


def ranking_notes(
    ranking: pd.DataFrame, first_gap: float, model: LinearModel, settings: Sweeping, steps: Steps
) -> list[str]:
    def named(*standings: str) -> list[str]:
        return list(ranking.schedule[ranking.standing.isin(standings)])

    failed, notes = named(*FAILURES), []
    if len(failed) == len(ranking):
        notes.append(NO_WINNER)
    for standing, words in (("diverged", "Diverged"), ("worse_than_start", "Ended worse than they started")):
        notes += [f"{words}: {', '.join(named(standing))}."] if named(standing) else []
    notes += _step_advice(failed, settings, steps)
    if named("undecided"):
        notes.append(too_few_seeds(settings.seeds, named(*OPEN)))
    slow = bool(failed or steps.scaled) or ranking["mean"].iloc[0] > first_gap / 2
    if slow and settings.row_scaling == "raw" and "columns" not in settings.readings.row_scaling:
        sizes = abs(model.features).max(axis=0).data
        if sizes.max() > UNEVEN * sizes.min():
            notes.append(
                f"The columns' largest values run from {sizes.min():.3g} to {sizes.max():.3g}, and a step that suits "
                "the largest hardly moves the others' weights. --row-scaling columns evens them out."
            )
    return notes


def _step_advice(failed: list[str], settings: Sweeping, steps: Steps) -> list[str]:
    """Neither setting has a say in Theorem 3's steps or a user's optimiser."""
    blamed = {"constant_step": "constant" in failed, "step_scale": any(name.startswith("h=") for name in failed)}
    return [
        f"Take a {name.replace('_', ' ')} below {min(getattr(steps, name), 1 / steps.smoothness):.3g}"
        + (f" (--{name.replace('_', '-')})." if getattr(settings, name) is None else ".")
        for name in PAPER
        if blamed[name]
    ]
