"""What a run leaves behind."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from optscape.arrays import Floats, Integers, Tree

BLOW_UP = 1e6


class Curve(NamedTuple):
    """The mean over runs at each record, and its standard error."""

    mean: Floats
    error: Floats


@dataclass(frozen=True)
class Path:
    """The record of `optscape.run`. With several runs, `values` is their mean and `final` has one row per run."""

    steps: Integers
    values: Floats
    errors: Floats
    final: Tree
    diverged_at: int | None
    observed: dict[str, Curve]
    kept: dict[int, Tree]
    medians: Floats | None = None
    run_values: Floats | None = None

    @property
    def diverged(self) -> bool:
        return self.diverged_at is not None


def first_divergence(values: Floats, scale: float) -> int | None:
    """The first record that is not finite, or else the one from which values stay `BLOW_UP` scales too high."""
    finite = np.isfinite(values)
    if not finite.all():
        return int(np.argmin(finite))
    tame = np.flatnonzero(values - values[0] <= BLOW_UP * scale)
    return None if tame[-1] == len(values) - 1 else int(tame[-1]) + 1
