"""Each lemma holds on a problem that meets it, and a false constant, projection or label turns it."""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest

from optscape import MLP, Objective, Regression
from optscape.papers.nesterov.experiments.problems import (
    product_problem,
    quadratic_problem,
    rippled_problem,
    sphere_problem,
)
from optscape.papers.nesterov.lemmas import critical_points as critical
from optscape.papers.nesterov.lemmas import landscape_lemmas as lemmas
from optscape.papers.nesterov.lemmas.oscillating import oscillating_constants
from optscape.papers.nesterov.lemmas.oscillating_checks import check_constants, oscillating_problem

POINTS = np.random.default_rng(0).normal(size=(300, 2))
BOWL, RIPPLED, CIRCLE = quadratic_problem([0.5, 1.0]), rippled_problem(), sphere_problem(2.0)
BUMPY = replace(oscillating_problem(0.4, 6), aiming=0.1)
MIRRORED = replace(CIRCLE, objective=replace(CIRCLE.objective, projection=lambda x: -x / jnp.linalg.norm(x)))
CONCAVE = replace(
    CIRCLE, objective=replace(CIRCLE.objective, function=lambda x: 1 - jnp.cos(2e3 * (jnp.linalg.norm(x) - 1)))
)
NOT_REALLY_CURVED = replace(quadratic_problem([0.0, 1.0]), flat=False)

CASES = {
    "strong_aiming": (lemmas.strong_aiming, CIRCLE, replace(CIRCLE, aiming=2.1)),
    "not_convex": (lemmas.not_convex, product_problem(), BOWL),
    "lemma4": (lemmas.lemma4, CIRCLE, NOT_REALLY_CURVED),
    "lemma5": (lambda sample: lemmas.lemma5(sample, 1), CIRCLE, CONCAVE),
    "remark17": (lemmas.remark17, CIRCLE, replace(CIRCLE, smoothness=1.9)),
    "lemma7": (lemmas.lemma7, CIRCLE, MIRRORED),
    "lemma10": (lemmas.lemma10, RIPPLED, replace(RIPPLED, convexity=-0.1)),
    "lemma19": (lemmas.lemma19, RIPPLED, replace(RIPPLED, smoothness=1.0)),
    "lemma21": (lambda sample: lemmas.lemma21(sample, 0.3, 1.0), BOWL, replace(BOWL, smoothness=0.9)),
    "lemma24.1": (lemmas.lemma24_convex_is_aiming, BOWL, replace(BOWL, convexity=0.6)),
    "lemma24.2": (lemmas.lemma24_aiming_is_pl, BOWL, replace(BOWL, aiming=0.6)),
    "lemma24.3": (lemmas.lemma24_segments_stay_inside, RIPPLED, BUMPY),
    "lemma24.4": (lemmas.lemma24_pl_below_smoothness, BOWL, replace(BOWL, smoothness=0.4)),
    "lemma24.5": (lambda sample: lemmas.lemma24_one_minimiser(sample, 1.0), BOWL, RIPPLED),
    "lemma24.6": (lambda sample: lemmas.lemma24_star_shaped(sample, 1.0), BOWL, CIRCLE),
}


@pytest.mark.parametrize(("lemma", "sound", "broken"), CASES.values(), ids=CASES)
def test_lemma_holds_and_can_fail(lemma, sound, broken):
    assert (lemma(sound.at(POINTS)).outcome, lemma(broken.at(POINTS)).outcome) == ("holds", "violated")


def test_lemma5_needs_full_rank():
    quartic = replace(CIRCLE, objective=replace(CIRCLE.objective, function=lambda x: (jnp.linalg.norm(x) - 1) ** 4))
    assert lemmas.lemma5(quartic.at(POINTS), 1).outcome == "not_applicable"


def test_quasar_constants():
    assert lemmas.quasar_constant(BOWL.at(POINTS)) == pytest.approx(2)
    assert lemmas.strong_quasar_constant(BOWL.at(POINTS)) == pytest.approx(1, rel=1e-3)
    assert lemmas.strong_quasar_constant(RIPPLED.at(POINTS)) < 1e-6
    assert lemmas.quasar_constant(CIRCLE.at(POINTS)) < 0


def test_lemma22():
    sequence = 1 + 4 * 0.9 ** np.arange(100)
    assert [lemmas.lemma22(sequence, 0.9, inflow).outcome for inflow in (0.1, 0.09)] == ["holds", "violated"]


@pytest.mark.parametrize("name", ["smoothness", "convexity", "aiming", "quasar", "pl", "pl_slack", "growth"])
def test_each_closed_form_of_example1_is_right_and_a_wrong_one_is_caught(name):
    claimed = oscillating_constants(0.2, 2)
    wrong = replace(claimed, **{(field := name.removesuffix("_slack")): getattr(claimed, field) + 0.1})
    assert [check_constants(0.2, 2, each)[name].outcome for each in (claimed, wrong)] == ["holds", "violated"]


def test_local_minima_appear_only_past_the_threshold():
    past = oscillating_constants(0.2, 6)
    assert [check_constants(epsilon, 6, past)["local_minima"].outcome for epsilon in (0.2, 0.16)] == [
        "holds",
        "violated",
    ]


def test_critical_points_of_networks():
    rng, network = np.random.default_rng(0), MLP([2, 2, 2, 1])
    regression = Regression(network, rng.normal(size=(6, 2)), 1 + rng.normal(size=6), 1.0)
    zero = critical.with_zero_layers(network.init(0), range(3))
    centred = critical.with_mean_output(regression, zero)
    assert [critical.is_critical(regression, w).outcome for w in (centred, zero)] == ["holds", "violated"]
    assert critical.is_no_strict_saddle(regression, centred).outcome == "holds"
    assert critical.hessian_vanishes(regression, centred).measured == pytest.approx(2)  # That of the output bias.

    shallow = replace(regression, apply=MLP([2, 2, 1]))
    saddle = critical.with_mean_output(shallow, critical.with_zero_layers(shallow.apply.init(0), range(2)))
    assert critical.is_no_strict_saddle(shallow, saddle).outcome == "violated"
    assert critical.hessian_vanishes(replace(shallow, apply=lambda w, x: 0 * x[:, 0]), saddle).outcome == "holds"


def test_a_problem_needs_its_minimum_and_projection():
    with pytest.raises(ValueError, match="projection"):
        replace(BOWL, objective=Objective(lambda x: x @ x))
