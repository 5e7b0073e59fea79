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


def oscillating_name(epsilon: float, frequency: float) -> str:
    return f"the oscillating function at R = {frequency:g}, ε = {epsilon:.4g}"


def zero_is_the_minimiser(epsilon: float) -> Check:
    """2f/x² is 1 + ε sin of a phase that takes every value, whatever R > 0 is."""
    least = float(np.min(1 + epsilon * np.sin(np.linspace(0, 2 * np.pi, 4001))))
    return fact(least > 0, f"f(0) = 0, and elsewhere the least 2f/x² is {least:.3g}", least)


def check_constants(epsilon: float, frequency: float, claimed: OscillatingConstants) -> dict[str, Check]:
    """One check for each constant. All but the printed PL constant are claimed to be sharp."""
    x = np.exp(-np.linspace(0, np.pi / frequency, 4000))
    sample = oscillating_problem(epsilon, frequency).at(x[:, None])
    parts = sample.gap, sample.gradient, sample.offset
    second = sample.eigenvalues
    growth = growth_ratio(*parts)
    true_pl, aiming = pl_ratio(*parts).min(), aiming_ratio(*parts).min()
    strength = aiming_ratio(sample.gap, sample.gradient / (0.9 * claimed.quasar or 1), sample.offset).min()
    turns = int(np.count_nonzero(np.diff(np.sign(sample.gradient[:, 0]))))
    not_pl = unmet({"ε√(1+R²) < 1": claimed.pl > 0})
    tolerance = {"tolerance": GRID_ERROR, "floor": GRID_ERROR}
    return {
        "smoothness": equal("max |f″| = its formula", np.abs(second).max(), claimed.smoothness, **tolerance),
        "convexity": equal("min f″ = its formula", second.min(), claimed.convexity, **tolerance),
        "aiming": equal("aiming constant = its formula", aiming, claimed.aiming, **tolerance),
        "quasar": equal("largest γ = its formula", quasar_ratio(*parts).min(), claimed.quasar, **tolerance),
        "strong_quasar": unmet({"quasar-convexity": claimed.quasar > 0})
        or fact(strength > 0, f"at 90% of the largest γ, the best μ is {strength:.3g}", strength),
        "pl": not_pl or at_most("printed PL constant ≤ best one", claimed.pl, true_pl),
        "pl_slack": not_pl
        or fact(claimed.pl < true_pl, f"the printed PL constant is {claimed.pl:.6g}, and the best one {true_pl:.6g}"),
        "growth": all_of(
            equal("min 2f/x² = 1 − ε", growth.min(), claimed.growth, **tolerance),
            equal("max 2f/x² = 1 + ε", growth.max(), 2 - claimed.growth, **tolerance),
        ),
        "local_minima": unmet({"ε√(1+R²) > 1": claimed.pl == 0})
        or fact(turns > 0, f"f′ changes sign {turns} times in each period of log x", turns),
        "strict": unmet({"ε between the thresholds of convexity and aiming": claimed.convexity < 0 < claimed.aiming})
        or fact(
            second.min() < 0 < aiming,
            f"the aiming constant is {aiming:.3g}, and the least f″ is {second.min():.3g}",
            aiming,
        ),
    }
