"""The theory where its formulas degenerate: μ = L, h = 1, no noise, no steps, and extreme scales of f."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from optscape import (
    Agnes,
    CurvatureSchedule,
    GaussianNoise,
    GradientDescent,
    InputError,
    Nesterov,
    exact_moments,
    quadratic,
)
from optscape.checks.check import at_most, equal
from optscape.papers.nesterov.lemmas import landscape_lemmas as lemmas
from optscape.papers.nesterov.lemmas.continuous import gradient_flow, trajectory
from optscape.papers.nesterov.lemmas.oscillating import oscillating_constants
from optscape.theory.curvature import Omega, delta, theorem2_omega
from optscape.theory.guarantees import descent_guarantee, remark12_step_size, theorem11, theorem14, theorem15
from optscape.theory.moments import BLOCK, stationary_gap
from optscape.theory.problem import Problem
from optscape.theory.verification import verify_exactly

VALLEY = quadratic([0.01, 1.0])


def valley(scale=1.0, mu=0.01, **more):
    return Problem(quadratic([mu * scale, scale]), scale, mu * scale, mu * scale, **more)


@pytest.mark.parametrize("scale", [1e-200, 1e-100, 1e100, 1e200])
def test_exact_moments_scale_with_f(scale):
    def gap(s):
        return exact_moments([0.01 * s, s], Agnes(0.2 / s, 0.01 * s, 2.0), [1, 1], 200, GaussianNoise(s, 2.0)).gap / s

    assert gap(scale) == pytest.approx(gap(1.0), rel=1e-11)


@pytest.mark.parametrize(("size", "steps"), [(1, 0), (3, BLOCK), (BLOCK + 1, 3)])
def test_exact_moments_of_sgd_follow_the_closed_form_across_blocks(size, steps):
    curvature, start = np.random.default_rng(0).uniform(0.01, 1, (2, size))
    kept = (1 - 0.1 * curvature) ** 2 + (0.1 * 0.5 * curvature) ** 2
    powers = kept ** np.arange(steps + 1)[:, None]
    squares = powers * start**2 + (0.1 * 0.3) ** 2 / size * (1 - powers) / (1 - kept)
    gap = exact_moments(curvature, GradientDescent(0.1), start, steps, GaussianNoise(0.3, 0.5)).gap
    assert gap == pytest.approx(squares @ curvature / 2, rel=1e-11)


def test_exact_moments_need_no_memory_for_each_step_and_coordinate():
    tracemalloc.start()
    exact_moments(np.ones(1000), Nesterov(0.5, 0.1), np.ones(1000), 200)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 200 * 16 * 8 / 5


def test_exact_moments_take_whole_numbers_and_overflow_to_infinity():
    assert exact_moments([1], GradientDescent(1), [10**10], 1).gap.tolist() == [5e19, 0]
    assert exact_moments([0, 1], GradientDescent(100), [1, 1], 400, GaussianNoise(1, 1)).gap[-1] == np.inf


def test_a_flat_direction_takes_its_share_of_the_noise_out_of_the_stationary_gap():
    method, noise = Nesterov(0.5, 0.1), GaussianNoise(1.0)
    assert stationary_gap([0, 1], method, noise) == pytest.approx(stationary_gap([1], method, noise) / 2)


@pytest.mark.parametrize("scale", [1e-100, 1.0, 1e100])
@pytest.mark.parametrize("mu", [0.01, 1.0])
@pytest.mark.parametrize(("additive", "multiplicative"), [(0, 0), (0.1, 0), (0, 1), (0.1, 2)])
@pytest.mark.parametrize("start", [0.0, 1.0])
def test_the_guarantees_hold_at_their_edges(scale, mu, additive, multiplicative, start):
    problem, noise = valley(scale, mu), GaussianNoise(additive * scale, multiplicative)
    guarantees = [theorem15(problem, noise), descent_guarantee(problem, noise, problem.aiming)]
    if not multiplicative:
        guarantees.append(theorem14(problem, noise.additive))
    for guarantee in guarantees:
        check = verify_exactly(guarantee, [mu * scale, scale], [start, start], 30).check
        assert check.outcome == "holds", check.detail


def test_a_guarantee_outlasts_underflow_and_says_nothing_of_no_steps():
    guarantee = theorem11(valley(mu=0.5))
    assert verify_exactly(guarantee, [0.5, 1], [1, 1], 1000).check.outcome == "holds"
    assert verify_exactly(guarantee, [0.5, 1], [1, 1], 0).check.outcome == "not_applicable"


def test_descent_without_a_pl_constant_is_not_covered():
    guarantee = descent_guarantee(valley(), GaussianNoise(0.1), 0.0)
    assert verify_exactly(guarantee, [0.01, 1], [1, 1], 5).check.detail == "it needs a PL constant"


def test_negative_curvature_too_small_to_square_leaves_the_step_size_alone():
    assert remark12_step_size(Problem(VALLEY, 2.0, 0.01, -1e-200)) == 0.5


@pytest.mark.parametrize("h", [1e-12, 0.25, 1.0])
@pytest.mark.parametrize("scale", [1e-200, 1.0, 1e200])
def test_theorem3s_first_step_is_half_of_one_over_l(h, scale):
    assert CurvatureSchedule(h, scale, 5 * scale)(0) * scale == pytest.approx(0.1, rel=1e-12)


def test_theorem3s_bound_overflows_to_infinity():
    assert CurvatureSchedule(1.0, 1e-4, 1e-4).gap_bound(10, 1.0, 1.0) == np.inf


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_the_concave_envelope_scales(scale):
    gaps, squares = np.random.default_rng(0).random((2, 30))
    assert delta(scale * gaps, scale * squares, scale * gaps) / scale == pytest.approx(delta(gaps, squares, gaps))


def test_omega_is_infinite_at_infinity():
    assert Omega(0.5, 1.0)(np.inf) == Omega(1.0, 1.0, 1.0)(np.inf) == np.inf


def test_gradient_flow_is_followed_as_closely_from_a_tiny_start():
    first, tiny = (gradient_flow(valley(), np.full(2, x), np.linspace(0, 50, 6)).measured / x**2 for x in (1, 1e-50))
    assert tiny == pytest.approx(first, rel=1e-8)


def test_a_minimiser_in_the_cloud_violates_no_lemma():
    sample = valley().at([[0, 0], [1, 1], [1, -2]])
    for lemma in (
        lambda each: lemmas.remark17(each, 0.0),
        lemmas.lemma24_convex_is_aiming,
        lemmas.lemma24_aiming_is_pl,
        lemmas.lemma24_pl_below_smoothness,
    ):
        assert lemma(sample).outcome == "holds"
    assert lemmas.quasar_constant(sample) == pytest.approx(2)


def test_a_cloud_above_the_level_tests_nothing():
    sample = valley(level=1e-6).at([[1, 1]])
    for lemma in (
        lemmas.strong_aiming,
        lemmas.lemma10,
        lemmas.lemma24_aiming_is_pl,
        lemmas.lemma24_pl_below_smoothness,
    ):
        assert lemma(sample).outcome == "not_applicable"


def test_infinities_excuse_nothing():
    assert at_most("x", 5, 1, errors=np.inf).outcome == at_most("x", 1, -np.inf).outcome == "violated"
    assert at_most("x", [1, 1], [np.inf, 2]).limit == 2
    assert [equal("x", x, np.inf).outcome for x in (np.inf, 1, [])] == ["holds", "violated", "not_applicable"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: exact_moments([-1], GradientDescent(1), [1], 2), "at least 0"),
        (lambda: exact_moments(np.eye(2), GradientDescent(1), [1, 1], 2), "a list of finite"),
        (lambda: exact_moments([1, 2], GradientDescent(1), [1, 2, 3], 2), "each of the 2"),
        (lambda: exact_moments([1], GradientDescent(1), [np.nan], 2), "finite number"),
        (lambda: exact_moments([1], GradientDescent(1), [1], -1), "steps must be"),
        (lambda: exact_moments([1], GradientDescent(lambda n: 1 - n), [1], 5), "-1.0 at step 2"),
        (lambda: exact_moments([1], object(), [1], 5), "Nesterov or Agnes"),
        (lambda: Problem(VALLEY, 0, 0.1, 0.1), "must be positive"),
        (lambda: Problem(VALLEY, 1, 0.1, np.nan), "numbers"),
        (lambda: valley(1e200), "rescale"),
        (lambda: theorem11(valley(), 0), "step_size must be positive"),
        (lambda: theorem11(Problem(VALLEY, np.inf, 0.1, 0.1)), "gives no step size"),
        (lambda: trajectory(Problem(VALLEY, 1, -0.1, -0.1), np.ones(2), np.arange(2.0)), "aiming must be"),
        (lambda: CurvatureSchedule(0, 1, 1), "0 < h"),
        (lambda: CurvatureSchedule(1, 1, 1).gap_bound(pd.Series([0, 1]), 1, 1), "t > 0"),
        (lambda: CurvatureSchedule(1, 1, 1).distance_bound(1, -1, 1), "noise must be"),
        (lambda: theorem2_omega(1, 0), "dimension must be"),
        (lambda: oscillating_constants(1, 2), "ε < 1"),
    ],
)
def test_input_that_makes_no_sense_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
