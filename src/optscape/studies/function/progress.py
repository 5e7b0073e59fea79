"""The measure by which a diagnosis compares its methods."""

import math

import numpy as np

from optscape.arrays import Floats

GOAL = 1e-4
"""Methods are compared by the steps that they take to cut f − f* to this share of its first value."""


def progress(gaps: Floats) -> dict[str, float]:
    """How far a run got, and the step from which it stayed at the goal. That is NaN if it ended short of it."""
    reached = int(np.flatnonzero(~(gaps <= GOAL * gaps[0])).max(initial=-1)) + 1
    steps = reached if reached < len(gaps) else math.nan
    return {"steps": len(gaps) - 1, "first_gap": gaps[0], "final_gap": gaps[-1], "steps_to_goal": steps}
