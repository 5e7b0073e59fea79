"""Intervals for means over seeds, and comparisons on paired seeds."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from optscape.arrays import Floats

CONFIDENCE = 0.95
TIE = 0.1
"""A difference below this share of the least mean is small."""
FAILURES = ("worse_than_start", "diverged")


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


def rank_paired(
    scores: pd.DataFrame, regressed: Collection[str] = (), resolution: float = 0.0, ratios: bool = False
) -> pd.DataFrame:
    """Rank the columns by their mean over rows (seeds), least first, and compare each with the leader.

    A column's `standing` is `diverged` if its mean is not finite, and `worse_than_start` if it is among `regressed`.
    These come last and never lead. For the rest, the interval of the paired differences from the leader decides: it is
    `worse` if that lies above 0, a `tie` if it lies below `TIE` of the leader's mean, and otherwise `undecided`. The
    leader is `undecided` if any other is, else a `tie` if any other is, and else `best`. Differences below `resolution`
    are rounding. The leader is picked from the data, so the intervals allow for every pair (Bonferroni).

    With `ratios`, the scores are heights above a floor, and the differences are those of their logarithms. Scores that
    span many powers of ten are then told apart, although the largest seed rules their means.
    """
    mean, low, high = mean_interval(scores.to_numpy())
    table = pd.DataFrame({"mean": mean, "low": low, "high": high}, scores.columns)
    table = table.iloc[np.lexsort((mean, table.index.isin(regressed), ~np.isfinite(mean)))]
    pairs = max(len(table) * (len(table) - 1) // 2, 1)
    ordered = scores[table.index].to_numpy()
    with np.errstate(invalid="ignore"):
        differences = ordered - ordered[:, :1]
        if ratios:
            logs = np.log(np.maximum(ordered, max(resolution, np.finfo(float).tiny)))
            differences = np.where(np.abs(differences) <= resolution, 0.0, logs - logs[:, :1])
    _, table["excess_low"], table["excess_high"] = mean_interval(differences, 1 - (1 - CONFIDENCE) / pairs)
    tests = {
        "diverged": ~np.isfinite(table["mean"]),
        "worse_than_start": table.index.isin(regressed),
        "worse": table["excess_low"] > resolution,
        "tie": table["excess_high"] <= max(TIE * abs(table["mean"].iloc[0]), resolution),
    }
    if ratios:
        tests["worse"] = table["excess_low"] > 0
        tests["tie"] = np.maximum(-table["excess_low"], table["excess_high"]) <= np.log1p(TIE)
    leader, *others = np.select(list(tests.values()), list(tests), "undecided").tolist()
    if leader not in FAILURES:
        leader = next((standing for standing in ("undecided", "tie") if standing in others), "best")
    return table.assign(standing=[leader, *others])


def final_ranking(runs: pd.DataFrame, horizon: int, window: int) -> pd.DataFrame:
    """Schedules by each seed's mean gap over the `window` epochs up to `horizon`.

    A schedule is worse than its start if its mean gap over the window, or at the horizon, exceeds that at epoch 0.
    """

    def gaps(first: int, last: int) -> pd.DataFrame:
        within = runs[runs.epoch.between(first, last)]
        return within.groupby(["seed", "schedule"], sort=False).gap.mean(skipna=False).unstack(sort=False)

    scores = gaps(max(horizon - window + 1, 1), horizon)
    start, end = (gaps(epoch, epoch).mean().reindex(scores.columns).astype(float) for epoch in (0, horizon))
    resolution = 1e-12 * start.abs().fillna(0).max()
    return rank_paired(scores, scores.columns[np.fmax(scores.mean(), end) > start + resolution], resolution)


def mean_table(runs: pd.DataFrame, value: str, by: Sequence[str]) -> pd.DataFrame:
    """The `mean` of the column `value` in each group of rows, with the ends `low` and `high` of its 95% interval.

    The rows of a group must be independent, as those of different seeds are. One NaN makes its group's mean NaN.

    >>> mean_table(pd.DataFrame({"method": ["a", "a"], "loss": [1.0, 3.0]}), "loss", ["method"]).round(1)
      method  mean   low  high
    0      a   2.0 -10.7  14.7
    """
    groups, values = (
        runs.groupby(by if isinstance(by, str) else list(by), sort=False, dropna=False),
        runs[value].to_numpy(float),
    )
    codes, sizes = groups.ngroup().to_numpy(), groups.size()
    ordered, counts = values[np.argsort(codes, kind="stable")], sizes.to_numpy()
    estimates, starts = np.empty((3, len(counts))), np.cumsum(counts) - counts
    for count in np.unique(counts):
        estimates[:, counts == count] = mean_interval(ordered[starts[counts == count] + np.arange(count)[:, None]])
    return sizes.index.to_frame(index=False).assign(**dict(zip(("mean", "low", "high"), estimates, strict=True)))
