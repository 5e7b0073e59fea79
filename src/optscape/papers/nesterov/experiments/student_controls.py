"""Negative controls: Figure 3's own probe and rules, on functions for which each claim is known to be false."""

import jax.numpy as jnp
import numpy as np
import pandas as pd
from jax.tree_util import Partial

from optscape.arrays import Array, Result
from optscape.checks.check import check_table
from optscape.geometry.rounded_probe import probe_in
from optscape.objectives.objective import Objective
from optscape.papers.nesterov.claims.students import student_findings

CASES = {
    "final_loss": ("parabolas at a loss near 1e-6", [(1.0, 0.0)] * 2, 1e-3),
    "convex": ("wells that are concave beyond |t| = 0.053", [(1.0, 30.0)] * 2, 1e-5),
    "aiming": ("parabolas, whose two constants are equal", [(1.0, 0.0), (2.0, 0.0)], 1e-5),
    "varied": ("wells of different shapes with the same φ″(0)", [(1.0, 0.0), (1.0, 10.0)], 1e-5),
    "flat": ("a steep parabola and a shallow one", [(1.0, 0.0), (1e-3, 0.0)], 1e-5),
    "line": ("parabolas, whose lines pass through their minimisers", [(1.0, 0.0), (2.0, 0.0)], 1e-5),
}
"""By claim: the case in words, each well's curvature and frequency, and the distance from its minimiser."""


def check_controls() -> Result:
    entries = []
    for name, (case, wells, distance) in CASES.items():
        objectives = (Objective.of_self_contained(Partial(_well, *np.array(well))) for well in wells)
        lines = pd.concat(
            probe_in("float64", objective, distance, 1.0, 0.01).assign(seed=seed)
            for seed, objective in enumerate(objectives)
        )
        findings = dict(student_findings(lines, pd.DataFrame({"final_loss": lines.loss[lines.t == 0]})))
        entries.append((f"nesterov.fig3.{name}:control", case, findings[f"nesterov.fig3.{name}"]))
    return {"checks": check_table(entries)}


def _well(curvature: Array, frequency: Array, x: Array) -> Array:
    """Its second derivative is curvature × cos(frequency × x)."""
    return curvature * (x * jnp.sinc(frequency * x / (2 * np.pi))) ** 2 / 2
