"""What the runs show: a table, the numbers that the text quotes, and a check of each claim."""

import pandas as pd
from settings import Race

from optscape.checks import Check, at_most, check_table, lower_on_average
from optscape.intervals import mean_table


def final_values(runs: pd.DataFrame) -> pd.DataFrame:
    return mean_table(runs[runs.step == runs.step.max()], "value", by=["method"])


def numbers(runs: pd.DataFrame, settings: Race) -> dict[str, float]:
    """In LaTeX, `early_ratio` is \\earlyRatio."""
    early, late = (_values(runs, step).mean() for step in (settings.early_step, settings.steps))
    return {
        "least_curvature": settings.mu,
        "noise_level": settings.noise,
        "seed_count": settings.seeds,
        "early_step": settings.early_step,
        "last_step": settings.steps,
        "early_ratio": early["Nesterov"] / early["gradient descent"],
        "late_ratio": late["Nesterov"] / late["gradient descent"],
    }


def check(races: list[pd.DataFrame], variants: dict[str, Race]) -> pd.DataFrame:
    """Each entry is a claim's id, what it was tried on, and the outcome."""
    entries = []
    for runs, (label, settings) in zip(races, variants.items(), strict=True):
        entries.append(("bound", label, _below_the_bound(runs, settings)))
        for claim, step in (("early", settings.early_step), ("late", settings.steps)):
            values = _values(runs, step)
            entries.append(
                (claim, label, lower_on_average(f"f at step {step}", values["Nesterov"], values["gradient descent"]))
            )
    return check_table(entries)


def _values(runs: pd.DataFrame, step: int) -> pd.DataFrame:
    """One row for each seed, and one column for each method."""
    return runs[runs.step == step].pivot(index="seed", columns="method", values="value")


def _below_the_bound(runs: pd.DataFrame, settings: Race) -> Check:
    values = runs[runs.method == "gradient descent"].groupby("step").value
    mean = values.mean()
    bound = (1 - settings.mu) ** mean.index * mean[0] + settings.noise**2 / (2 * settings.mu)
    return at_most("E f ≤ bound, by step", mean, bound, errors=values.sem(), at=mean.index)
