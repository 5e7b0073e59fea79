"""The closed forms of Examples 1 and 25 against automatic differentiation over one period of log x."""

import numpy as np

from optscape.checks.check import Check, all_of, at_most, equal, fact, unmet
from optscape.objectives.examples import oscillating
from optscape.papers.nesterov.lemmas.oscillating import OscillatingConstants, oscillating_constants
from optscape.theory.conditions import aiming_ratio, growth_ratio, pl_ratio, quasar_ratio
from optscape.theory.problem import Problem

GRID_ERROR = 1e-5


def oscillating_problem(epsilon: float, frequency: float) -> Problem:
    constants = oscillating_constants(epsilon, frequency)
    return Problem(oscillating(epsilon, frequency), constants.smoothness, constants.aiming, constants.convexity)


def check_constants(epsilon: float, frequency: float, claimed: OscillatingConstants) -> dict[str, Check]:
    """One check for each constant. All but the printed PL constant are claimed to be sharp."""
    x = np.exp(-np.linspace(0, np.pi / frequency, 4000))
    sample = oscillating_problem(epsilon, frequency).at(x[:, None])
    parts = sample.gap, sample.gradient, sample.offset
    second = sample.eigenvalues
    growth = growth_ratio(*parts)
    true_pl = pl_ratio(*parts).min()
    turns = int(np.count_nonzero(np.diff(np.sign(sample.gradient[:, 0]))))
    not_pl = unmet({"ε√(1+R²) < 1": claimed.pl > 0})
    tolerance = {"tolerance": GRID_ERROR, "floor": GRID_ERROR}
    return {
        "smoothness": equal("max |f″|", np.abs(second).max(), claimed.smoothness, **tolerance),
        "convexity": equal("min f″", second.min(), claimed.convexity, **tolerance),
        "aiming": equal("aiming constant", aiming_ratio(*parts).min(), claimed.aiming, **tolerance),
        "quasar": equal("largest γ", quasar_ratio(*parts).min(), claimed.quasar, **tolerance),
        "pl": not_pl or at_most("printed ≤ true PL", claimed.pl, true_pl),
        "pl_slack": not_pl or fact(claimed.pl < true_pl, f"printed {claimed.pl:.6g}, true {true_pl:.6g}"),
        "growth": all_of(
            equal("min 2f/x²", growth.min(), claimed.growth, **tolerance),
            equal("max 2f/x²", growth.max(), 2 - claimed.growth, **tolerance),
        ),
        "local_minima": unmet({"ε√(1+R²) > 1": claimed.pl == 0})
        or fact(turns > 0, f"f′ changes sign {turns} times in each period of log x", turns),
    }
