"""The lemmas' checks on problems with known answers. test_nesterov_verdicts.py has the negative controls."""

from dataclasses import replace

import jax.numpy as jnp
import numpy as np
import pytest

from optscape import MLP, Objective, Regression
from optscape.papers.nesterov.experiments.problems import (
    disc_problem,
    fading_problem,
    quadratic_problem,
    rippled_problem,
    sphere_problem,
)
from optscape.papers.nesterov.lemmas import critical_points as critical
from optscape.papers.nesterov.lemmas import landscape_lemmas as lemmas
from optscape.papers.nesterov.lemmas.regularity import has_no_kink, lemma24_on_a_slit_plane

POINTS = np.random.default_rng(0).normal(size=(300, 2))
BOWL, RIPPLED, CIRCLE = quadratic_problem([0.5, 1.0]), rippled_problem(), sphere_problem(2.0)


def test_lemma5s_counterexample_meets_the_hypotheses_and_falls_in_its_tail():
    problem = fading_problem()
    assert problem.at([[0.6, 0.8]]).eigenvalues[0] == pytest.approx([0, 8 / np.e], abs=1e-12)
    radius = np.array([3.0, 5.0, 20.0])
    tail = problem.at(radius[:, None] * [0.6, 0.8])
    slope = 2 * radius * (radius**2 - 1) * (3 - radius**2) * np.exp(-(radius**2))
    assert np.sum(tail.gradient * tail.offset, axis=1) == pytest.approx(slope * (radius - 1), rel=1e-12, abs=0)
    assert (slope < 0).all()
    assert 0 < tail.gap[-1] < 1e-160


def test_lemma5_needs_full_rank_and_remark17_fails_without_it():
    quartic = replace(CIRCLE, objective=replace(CIRCLE.objective, function=lambda x: (jnp.linalg.norm(x) - 1) ** 4))
    assert lemmas.lemma5(quartic.at(POINTS), 1).outcome == "not_applicable"
    assert lemmas.remark17(quartic.at(POINTS), 0.0).outcome == "violated"


def test_an_understated_smoothness_turns_lemma24s_fourth_part():
    checks = [lemmas.lemma24_pl_below_smoothness(replace(BOWL, smoothness=each).at(POINTS)) for each in (1.0, 0.4)]
    assert [check.outcome for check in checks] == ["holds", "violated"]


def test_a_slit_refutes_lemma24s_sixth_part_only_if_it_cuts_into_the_minimisers():
    sample = disc_problem().at([[0, 0], [0.75, 0.1], [0.75, -0.1], [0, 2]])
    assert [lemma24_on_a_slit_plane(sample, tip).outcome for tip in (0.7, 0.8)] == ["violated", "holds"]
    assert lemma24_on_a_slit_plane(sample, 0.7, every=True).unmet


def test_a_kink_is_told_from_a_jump_in_curvature():
    shapes = np.cos, lambda t: np.maximum(t, 0) ** 2, lambda t: np.abs(t) ** 1.5, np.abs
    assert [has_no_kink(shape).outcome for shape in shapes] == ["holds", "holds", "violated", "violated"]


def test_a_convex_function_is_not_called_otherwise():
    assert [lemmas.not_convex(each.at(POINTS)).outcome for each in (RIPPLED, BOWL)] == ["holds", "violated"]


def test_quasar_constants():
    assert lemmas.quasar_constant(BOWL.at(POINTS)) == pytest.approx(2)
    assert lemmas.strong_quasar_constant(BOWL.at(POINTS)) == pytest.approx(1, rel=1e-3)
    assert lemmas.strong_quasar_constant(RIPPLED.at(POINTS)) < 1e-6
    assert lemmas.quasar_constant(CIRCLE.at(POINTS)) < 0


def test_critical_points_of_networks():
    rng, network = np.random.default_rng(0), MLP([2, 2, 2, 1])
    regression = Regression(network, rng.normal(size=(6, 2)), 1 + rng.normal(size=6), 1.0)
    zero = critical.with_zero_layers(network.init(0), range(3))
    centred = critical.with_mean_output(regression, zero)
    assert [critical.is_critical(regression, w).outcome for w in (centred, zero)] == ["holds", "violated"]
    assert critical.is_no_strict_saddle(regression, centred).outcome == "holds"
    assert critical.hessian_vanishes(regression, centred).measured == pytest.approx(2)  # That of the output bias.
    assert critical.is_no_strict_saddle(regression, zero).measured == pytest.approx(-2 * regression.targets.mean())

    shallow = replace(regression, apply=MLP([2, 2, 1]))
    saddle = critical.with_mean_output(shallow, critical.with_zero_layers(shallow.apply.init(0), range(2)))
    assert critical.is_no_strict_saddle(shallow, saddle).outcome == "violated"
    assert critical.hessian_vanishes(replace(shallow, apply=lambda w, x: 0 * x[:, 0]), saddle).outcome == "holds"


def test_a_problem_needs_its_minimum_and_projection():
    with pytest.raises(ValueError, match="projection"):
        replace(BOWL, objective=Objective(lambda x: x @ x))
