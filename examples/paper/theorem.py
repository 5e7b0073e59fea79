"""Search for a counterexample to Proposition 2."""

import numpy as np

import optscape
from optscape import families
from optscape.checks import check_table


def search(mu: float, steps: int) -> dict:
    """The negative control claims three times the rate, which no proof gives. The search must refute it."""

    def bound_with(rate: float):
        return lambda run: (run.gaps[1:], (1 - rate) ** np.arange(1, steps + 1) * run.gaps[0])

    claims = {"descent": bound_with(mu), "descent:control": bound_with(3 * mu)}
    found = optscape.refute_all(claims, optscape.GradientDescent(1.0), families.pl(mu, 1.0, dimensions=1), steps)
    checks = check_table((name, "PL functions", each.as_check("f − f* ≤ bound")) for name, each in found.items())
    return {"checks": checks}
