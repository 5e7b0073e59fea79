"""The rules that judge Figures 1, 2 and 4, on cases that are known to be false, and on the extreme chords."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.checks.check import Entry, check_table
from optscape.methods.momentum import GradientDescent, Nesterov
from optscape.objectives.examples import quadratic
from optscape.papers.nesterov.claims.captions import chord_has_a_summit, figure1, pl_is_larger
from optscape.papers.nesterov.claims.experiments import (
    descent_wins,
    limits_apart,
    momentum_defined,
    parameters_guaranteed,
    similar_decay,
)
from optscape.papers.nesterov.experiments.manifold import chord, descend, minimisers
from optscape.papers.nesterov.experiments.oscillating import race_panels
from optscape.papers.nesterov.lemmas.oscillating import oscillating_constants
from optscape.papers.nesterov.settings.manifold import Manifold
from optscape.theory.moments import exact_moments


def check_controls() -> Result:
    convex = oscillating_constants(0.001, 6)
    entries = [("fig1:control", "a convex function", figure1(0.05, convex.geometry)), *_figure2(), *_figure4()]
    entries.append(("fig4.pl:control", "a convex function", pl_is_larger(convex.pl, convex.aiming)))
    return {"checks": check_table((f"nesterov.{claim}", name, check) for claim, name, check in entries)}


def _figure2() -> Iterator[Entry]:
    for form, name, ends in (
        ("printed", "the ellipse's long axis", minimisers([0, 1])),
        ("printed", "a short chord where the ellipse curves least", minimisers([0.49, 0.51])),
        ("control", "a line from a minimiser outwards", minimisers([0, 0]) * [[1], [2]]),
    ):
        yield f"fig2.chord:{form}", name, chord_has_a_summit(chord(*ends))
    tuned, loose = (
        descend(quadratic([2.0, 12.0]), Manifold(step_sizes=[0.01, 0.001], steps=[800, 8000], start=(2, 1.5), mu=mu))
        for mu in (2, 0.1)
    )
    yield "fig2.limits:control", "a quadratic with one minimiser", limits_apart(tuned)
    mixed = pd.concat([tuned.query("step_size == 0.01"), loose.query("step_size == 0.001")])
    yield "fig2.decay:control", "a quadratic, with μ twenty times too small on one path", similar_decay(mixed)


def _figure4() -> Iterator[Entry]:
    name = "R = 6, ε = 0.034, just past Theorem 11's limit"
    yield "fig4.guarantee:control", name, parameters_guaranteed(race_panels(6, [0.034], "aiming"))
    yield "fig4.mu:control", "R = 6, ε = 0.2, which is not even PL", momentum_defined(race_panels(6, [0.2], "pl"))
    steps, eigenvalues = np.arange(201), [0.01, 1.0]
    curves = pd.concat(
        pd.DataFrame({"method": name, "step": steps, "value": exact_moments(eigenvalues, method, 1.0, 200).gap})
        for name, method in (("gd", GradientDescent(1.0)), ("nesterov", Nesterov(1.0, 0.01)))
    )
    panel = pd.DataFrame({"epsilon": [0.0], "aiming": 0.01, "mu": 0.01})
    name = "a quadratic with L/μ = 100, where Nesterov's method is faster"
    yield "fig4:control", name, descent_wins(panel, curves.assign(epsilon=0.0))
