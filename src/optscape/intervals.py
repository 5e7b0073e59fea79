"""Intervals for means over seeds, and comparisons on paired seeds."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from optscape.arrays import Floats

CONFIDENCE = 0.95


def mean_interval(samples: Floats, confidence: float = CONFIDENCE) -> tuple[Floats, Floats, Floats]:
    """The mean over the first axis, and the ends of Student's interval for it. One sample has no interval."""
    count = len(samples)
    with np.errstate(invalid="ignore", over="ignore"):
        mean = np.mean(samples, axis=0)
        # A power of two keeps the squares in range, and changes no digit.
        unit = np.ldexp(0.5, np.frexp(np.abs(samples).max(axis=0))[1])
        spread = unit * np.std(samples / unit, axis=0, ddof=1) if count > 1 else np.nan
        half = stdtrit(max(count - 1, 1), (1 + confidence) / 2) * spread / count**0.5
        return mean, mean - half, mean + half


def rank_paired(scores: pd.DataFrame) -> pd.DataFrame:
    """Rank the columns by their mean over rows (seeds), least first, and say which the data cannot tell from the best.

    `standing` is `best` (alone), `tie` (for best), `worse` or `diverged`. A column is worse if the interval of its
    paired differences from the best excludes 0. The best is picked from the data, so the intervals allow for every
    pair (Bonferroni).
    """
    mean, low, high = mean_interval(scores.to_numpy())
    table = pd.DataFrame({"mean": mean, "low": low, "high": high}, scores.columns).sort_values("mean", kind="stable")
    pairs = max(len(table) * (len(table) - 1) // 2, 1)
    with np.errstate(invalid="ignore"):
        differences = scores[table.index].to_numpy() - scores[[table.index[0]]].to_numpy()
    _, table["excess_low"], table["excess_high"] = mean_interval(differences, 1 - (1 - CONFIDENCE) / pairs)
    table["standing"] = np.select([~np.isfinite(table["mean"]), table["excess_low"] > 0], ["diverged", "worse"], "tie")
    if (table["standing"] == "tie").sum() == 1:
        table["standing"] = table["standing"].replace("tie", "best")
    return table


def final_ranking(runs: pd.DataFrame, horizon: int, window: int) -> pd.DataFrame:
    """Schedules by each seed's mean gap over the `window` epochs up to `horizon`."""
    late = runs[runs.epoch.between(max(horizon - window + 1, 1), horizon)]
    return rank_paired(late.groupby(["seed", "schedule"], sort=False).gap.mean(skipna=False).unstack(sort=False))
