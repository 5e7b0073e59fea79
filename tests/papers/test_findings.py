"""Each experimental claim, on made-up tables that support it and on ones that do not."""

import numpy as np
import pandas as pd
import pytest

from optscape.papers.nesterov.claims import captions
from optscape.papers.nesterov.claims.experiments import (
    descent_wins,
    manifold_findings,
    momentum_defined,
    parameters_guaranteed,
)

BOTH = pytest.mark.parametrize("true", [True, False], ids=["supported", "refuted"])


def verdicts(findings):
    return {claim: check.outcome for claim, *_, check in findings}


def all_are(outcomes, true, count):
    return list(outcomes.values()) == ["holds" if true else "violated"] * count


@BOTH
def test_figure2(true):
    step = np.arange(400)
    paths = [
        pd.DataFrame({"step_size": 0.01, "step": step, "x": 0.0, "y": 0.0, "value": 0.5**step}),
        pd.DataFrame(
            {
                "step_size": 0.01 / 4,
                "step": step,
                "x": 0.5 if true else 0.01,
                "y": 0.0,
                "value": (0.7 if true else 0.9) ** step,
            }
        ),
    ]
    assert all_are(verdicts(manifold_findings({"paths": pd.concat(paths)})), true, 2)
    t = np.linspace(0, 1, 11)
    chord = pd.DataFrame({"t": t, "value": t * (1 - t) if true else t, "least_eigenvalue": -2.0})
    assert captions.chord_has_a_summit(chord).outcome == ("holds" if true else "violated")


@BOTH
def test_figure4(true):
    panels = pd.DataFrame(
        [{"R": 6, "epsilon": 0.08, "aiming": 0.03, "mu": 0.03, "pl": 0.2 if true else 0.04, "theorem_applies": true}]
    )
    rates = {"gd": 0.5, "nesterov": 0.6 if true else 0.4}
    curves = pd.concat(
        pd.DataFrame({"epsilon": 0.08, "method": m, "step": range(50), "value": r ** np.arange(50)})
        for m, r in rates.items()
    )
    panels = panels.assign(mu=0.03 if true else -0.03)
    checks = [
        descent_wins(panels.assign(mu=0.03), curves),
        parameters_guaranteed(panels),
        momentum_defined(panels),
        captions.pl_is_larger(panels.pl[0], 0.03),
    ]
    assert [check.outcome for check in checks] == ["holds" if true else "violated"] * 4
    assert descent_wins(panels.assign(mu=-0.03), curves).brief == "no panel"
    assert descent_wins(panels.assign(mu=0.03), curves.assign(value=1.0)).brief == "tie"


def test_captions():
    assert [captions.figure1(0.1, g).outcome for g in ("PL, not strongly aiming", "strongly convex")] == [
        "holds",
        "violated",
    ]
