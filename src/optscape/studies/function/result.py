"""What `diagnose` returns."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result, Tree
from optscape.objectives.flat import flatten
from optscape.studies.function.trials import Trials, no_trials

SIDES = {
    "smoothness": "can only be too small",
    **dict.fromkeys(("convexity", "aiming", "pl", "growth", "quasar"), "can only be too large"),
}
"""A search can miss the worst point, but never invents a worse one."""


@dataclass(frozen=True)
class Diagnosis:
    """The worst that was found in the region. Each constant has a point in `witnesses`, and errs as `sides` says.

    `finding` says in words what the `status` rests on. Only the statuses `benign` (strongly aiming) and `PL only` get
    a `prescription`. Where a ball is not benign, `benign_ball` is the diagnosis of the largest one inside it that is.
    """

    status: str
    finding: str
    notes: list[str] = field(default_factory=list)
    minimum: float = np.nan
    minimiser: Tree = None
    minimisers: str = "none"
    dimension: int = 0
    region: dict[str, float] = field(default_factory=dict)
    start_distance: float = np.nan
    """From the start to the region, whose edge the runs then start at; 0 for a start inside it."""
    smoothness: float = np.nan
    convexity: float = np.nan
    aiming: float = np.nan
    pl: float = np.nan
    growth: float = np.nan
    quasar: float = np.nan
    witnesses: dict[str, Tree] = field(default_factory=dict, repr=False)
    samples: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    theorems: dict[str, str] = field(default_factory=dict, repr=False)
    """For each theorem, `applies` with any condition, or why it does not."""
    trials: Trials = field(default_factory=no_trials, repr=False)
    """The prescribed methods, run with and without noise against their bounds."""
    benign_ball: "Diagnosis | None" = field(default=None, repr=False)
    search: dict[str, pd.DataFrame] = field(default_factory=dict, repr=False)
    """Where there are no constants or no runs: f along the `descent`, and on the `line` to what was found."""

    @property
    def sides(self) -> dict[str, str]:
        return SIDES

    @property
    def prescriptions(self) -> dict[str, dict[str, dict[str, Any]]]:
        """A `prescription` for each noise: `none`, `additive` and `multiplicative`."""
        return self.trials.prescriptions

    @property
    def prescription(self) -> dict[str, dict[str, Any]]:
        """Without noise: η, ρ and α by method, and whether they are a `heuristic` and not a guarantee."""
        return self.prescriptions.get("none", {})

    @property
    def benign_radius(self) -> float:
        """Of the largest ball that was found benign, out to the region's own; NaN if there is none."""
        ball = self.benign_ball or self
        return ball.region["radius"] if ball.status == "benign" and "level" not in ball.region else np.nan

    def tables(self) -> Result:
        parts = {"whole": self} | ({"benign ball": self.benign_ball} if self.benign_ball else {})
        runs = {name: part.trials for name, part in parts.items() if len(part.trials.checks)}
        curves = [trials.curves.assign(region=name) for name, trials in runs.items()]
        checks = [trials.checks.assign(region=name) for name, trials in runs.items()]
        return {
            "summary": {"kind": "function", **self._summary()},
            "samples": self.samples,
            "curves": pd.concat(curves or [self.trials.curves]),
            "checks": pd.concat(checks or [self.trials.checks], ignore_index=True),
            **self.search,
        }

    def _summary(self) -> dict[str, Any]:
        names = ["status", "finding", "notes", "minimum", "minimisers", "dimension", "region", "start_distance", *SIDES]
        names += ["sides", "theorems", "prescription", "prescriptions", "benign_radius"]
        return {name: getattr(self, name) for name in names} | {
            "minimiser": None if self.minimiser is None else flatten(self.minimiser).tolist(),
            "witnesses": {name: flatten(point).tolist() for name, point in self.witnesses.items()},
            "checks": self.trials.checks.to_dict("records"),
            "benign_ball": self.benign_ball._summary() if self.benign_ball else None,
        }
