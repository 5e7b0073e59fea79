from dataclasses import replace

import numpy as np
import pytest

from optscape import heavy_ball, quadratic
from optscape.papers.nesterov.experiments.problems import ellipse_problem, quadratic_problem, terraced_problem
from optscape.papers.nesterov.lemmas.continuous import (
    gradient_flow,
    scheme_converges,
    scheme_errors,
    theorem6,
    theorem8,
    trajectory,
)

VALLEY, START, TIMES = quadratic_problem([0.25, 1.0]), np.array([2.0, 1.0]), np.linspace(0, 40, 201)
CLOUD = VALLEY.at(np.random.default_rng(0).normal(size=(200, 2)))


def test_the_solver_follows_critical_damping():
    position, velocity = heavy_ball(quadratic([1.0]), 2.0, [1.0], TIMES[:50])
    assert position[:, 0] == pytest.approx((1 + TIMES[:50]) * np.exp(-TIMES[:50]), rel=1e-8)
    assert velocity[:, 0] == pytest.approx(-TIMES[:50] * np.exp(-TIMES[:50]), rel=1e-8)


@pytest.mark.parametrize(("friction", "outcome"), [(None, "holds"), (0.3, "violated"), (4.0, "violated")])
def test_theorems_6_and_8_need_their_friction(friction, outcome):
    path = trajectory(VALLEY, START, TIMES, friction)
    assert theorem6(VALLEY, path).outcome == outcome
    assert theorem8(VALLEY, path, 0.05, 0.25 * 0.05, CLOUD, 0.0).outcome == outcome


def test_a_far_start_and_a_critical_point_are_outside_the_theorems():
    problem = ellipse_problem(0.05)
    path = trajectory(problem, np.array([2.0, 1.5]), TIMES[:20])
    assert theorem6(problem, path).detail == "it needs f(x₀) < α"
    assert theorem8(problem, path, 0.05, 0.1, problem.at([[0, 0]]), 0.0).outcome == "not_applicable"


@pytest.mark.parametrize(
    ("height", "delta", "outcomes"), [(3.0, 0.05 / 32, ["holds", "holds"]), (10.0, 0.5, ["violated", "not_applicable"])]
)
def test_theorem8_as_printed_allows_local_minimisers_above_a_positive_infimum(height, delta, outcomes):
    problem = terraced_problem(height, 30.0)
    path, cloud = trajectory(problem, np.array([3.0]), TIMES / 2), problem.at(np.linspace(-10, 10, 2000)[:, None])
    forms = (30.05, 0.0), (0.05, 30.0)
    assert [theorem8(problem, path, alpha, delta, cloud, base).outcome for alpha, base in forms] == outcomes
    assert problem.at(np.linspace(-1, 1, 2000)[:, None]).inside().eigenvalues.min() >= problem.convexity


def test_the_scheme_has_order_one_towards_the_ode_and_no_other():
    errors = scheme_errors(VALLEY, START, 2.0, [200, 400, 800])
    assert scheme_converges(errors).outcome == "holds"
    assert scheme_converges(errors.assign(error=errors.error + 0.01)).outcome == "violated"


def test_gradient_flow_meets_its_rate_and_no_overstated_one():
    outcomes = [gradient_flow(replace(VALLEY, aiming=mu), START, TIMES).outcome for mu in (0.25, 0.6)]
    assert outcomes == ["holds", "violated"]


def test_an_overstated_aiming_constant_turns_theorem6():
    boastful = replace(VALLEY, aiming=1.0)
    assert theorem6(boastful, trajectory(boastful, START, TIMES)).outcome == "violated"


@pytest.mark.parametrize(
    ("level", "aiming"), [(0.01, 3.5973665961), (0.05, 2.9587079124), ((11 / 36) ** 2, 2.0991420422)]
)
def test_the_ellipses_aiming_constant_has_the_reference_values(level, aiming):
    assert ellipse_problem(level).aiming == pytest.approx(aiming, abs=1e-8)
