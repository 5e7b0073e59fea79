"""Gaps F − F* by schedule, seed and epoch."""

import numpy as np
import pandas as pd

from optscape.arrays import Floats, Result
from optscape.intervals import mean_interval


def gap_tables(gaps: dict[str, Floats], regulariser: str) -> Result:
    """From each schedule's F − F* by seed and epoch: every seed's curve, and the mean curve with its interval."""
    runs, curves = [], []
    for schedule, gap in gaps.items():
        labels = {"regulariser": regulariser, "schedule": schedule}
        seed, epoch = np.mgrid[: gap.shape[0], : gap.shape[1]]
        runs.append(pd.DataFrame({**labels, "seed": seed.ravel(), "epoch": epoch.ravel(), "gap": gap.ravel()}))
        mean, low, high = mean_interval(gap)
        curves.append(pd.DataFrame({**labels, "epoch": epoch[0], "mean": mean, "low": low, "high": high}))
    return {"runs": pd.concat(runs), "curves": pd.concat(curves)}
