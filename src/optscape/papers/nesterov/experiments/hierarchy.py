"""Which condition the oscillating function meets where, and its closed forms against differentiation."""

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import check_table
from optscape.papers.nesterov.lemmas.oscillating import oscillating_constants, thresholds
from optscape.papers.nesterov.lemmas.oscillating_checks import check_constants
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
    checks = [
        (f"nesterov.ex1.{name}", f"R = {frequency:g}, ε = {epsilon:g}", check)
        for frequency, epsilon in marks[["R", "epsilon"]].drop_duplicates().to_numpy()
        for name, check in check_constants(epsilon, frequency, oscillating_constants(epsilon, frequency)).items()
    ]
    frequency = np.geomspace(min(0.5, marks.R.min() / 1.5), max(15, 1.5 * marks.R.max()), 200)
    limits = thresholds(frequency)
    # Theorem 11 at η = 1/L needs (L − 2)² ≤ μL, with L = 1 + aε and μ = 1 − bε.
    a, b = 1 / limits["convex"], 1 / limits["aiming"]
    boundaries = pd.DataFrame({"R": frequency, **limits, "theorem11": (3 * a - b) / (a * (a + b))})
    return {"boundaries": boundaries, "marks": marks, "checks": check_table(checks)}
