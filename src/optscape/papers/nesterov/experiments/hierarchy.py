"""Which condition the oscillating function meets where, and its closed forms against differentiation."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Entry, check_table
from optscape.papers.nesterov.lemmas.oscillating import largest_amplitude, oscillating_constants, thresholds
from optscape.papers.nesterov.lemmas.oscillating_checks import check_constants, oscillating_name, zero_is_the_minimiser
from optscape.papers.nesterov.settings.oscillating import Landscapes


def hierarchy(settings: Landscapes, race_frequency: float, race_epsilons: list[float]) -> Result:
    groups = {
        "Figure 1 as printed": (settings.printed_frequency, settings.epsilons),
        "Figure 1, corrected": (settings.frequency, settings.epsilons),
        "Figure 4": (race_frequency, race_epsilons),
    }
    marks = pd.DataFrame(
        [
            {"figure": name, "R": frequency, "epsilon": epsilon}
            for name, (frequency, epsilons) in groups.items()
            for epsilon in epsilons
        ]
    )
    frequency = np.geomspace(min(0.5, marks.R.min() / 1.5), max(15, 1.5 * marks.R.max()), 200)
    boundaries = pd.DataFrame({"R": frequency, **thresholds(frequency), "theorem11": largest_amplitude(frequency)})
    checks = check_table(_checks(marks[["R", "epsilon"]].drop_duplicates().to_numpy().tolist()))
    return {"boundaries": boundaries, "marks": marks, "checks": checks}


def _checks(panels: list[list[float]]) -> Iterator[Entry]:
    """The figures' panels, and 1% to either side of each threshold at a small and a large R."""
    edges = [[r, side * limit] for r in (0.5, 20) for limit in thresholds(r).values() for side in (0.99, 1.01)]
    for frequency, epsilon in (*panels, *edges):
        for claim, check in check_constants(epsilon, frequency, oscillating_constants(epsilon, frequency)).items():
            yield f"nesterov.ex1.{claim}", oscillating_name(epsilon, frequency), check
    for epsilon, other, claims in (
        (0.16, 0.17, ("smoothness", "convexity", "aiming", "quasar", "growth", "local_minima")),
        (0.16, 0.15, ("pl", "pl_slack", "strong_quasar")),
        (0.01, 0.02, ("strict",)),
    ):
        checks = check_constants(epsilon, 6, oscillating_constants(other, 6))
        name = f"{oscillating_name(epsilon, 6)}, against the formulas for ε = {other:g}"
        yield from ((f"nesterov.ex1.{claim}:control", name, checks[claim]) for claim in claims)
    for form, epsilon in (("printed", 0.99), ("printed", 1.01), ("corrected", 0.01), ("corrected", 0.99)):
        name = f"the oscillating function at ε = {epsilon:g}"
        yield f"nesterov.ex1.minimiser:{form}", name, zero_is_the_minimiser(epsilon)
