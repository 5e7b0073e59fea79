from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit

from optscape import CurvatureSchedule, GradientDescent, InputError, PowerSchedule, run
from optscape.objectives.examples import power
from optscape.objectives.linear import g_penalty
from optscape.papers.curvature.experiments.curvature_rates import known_curvature
from optscape.papers.curvature.experiments.step_size_lemmas import dropping_steps, lifted_root_v, quadratic_distances
from optscape.papers.curvature.lemmas import curvature, rates, sgd_step
from optscape.theory.curvature import Omega, delta, theorem2_omega

RNG = np.random.default_rng(0)
W = RNG.uniform(-1, 1, 200)
GAPS, SQUARES, GRID = W**4, W**2, np.geomspace(1e-3, 10, 20)
ROOT, TOO_SMALL = Omega(0.5, 4.0), Omega(0.5, 8.0)  # √x, which is exact for w⁴, and half of it.
SCHEDULE = CurvatureSchedule(0.5, 1.0, 5.0)


def outcomes(*checks):
    return [check.outcome for check in checks]


def test_delta_is_the_linear_program_of_lemma2():
    gaps, squares = RNG.random((2, 30))
    for epsilon in (0.01, 0.2, 0.9):
        best = -linprog(-squares, [gaps, np.ones(30)], [epsilon, 1]).fun
        assert delta(gaps, squares, epsilon) == pytest.approx(best)


def test_lemma2():
    envelope = partial(delta, GAPS, SQUARES)
    checks = (curvature.lemma2(each, ROOT, GAPS, SQUARES) for each in (envelope, lambda e: 0.9 * envelope(e)))
    assert outcomes(*checks) == ["holds", "violated"]
    assert outcomes(*(curvature.lemma2_strictly_increasing(each, GAPS) for each in (ROOT, envelope))) == [
        "holds",
        "violated",
    ]


def test_lemma3():
    assert outcomes(*(curvature.lemma3(mu, SQUARES, SQUARES) for mu in (2.0, 2.1))) == ["holds", "violated"]


def test_lemma4_and_corollary1():
    assert outcomes(*(curvature.lemma4(omega, omega.slope, GAPS, SQUARES, GRID) for omega in (ROOT, TOO_SMALL))) == [
        "holds",
        "violated",
    ]
    assert outcomes(*(curvature.corollary1(o.v, GAPS, SQUARES, GRID) for o in (ROOT, TOO_SMALL))) == [
        "holds",
        "violated",
    ]


def test_lemma5_ends_before_r_with_the_reference_values():
    omega = Omega(0.75, 1.0, 1.0)
    printed = curvature.lemma5(omega, 1.0)
    assert outcomes(curvature.lemma5(omega, omega.step_limit), printed) == ["holds", "violated"]
    assert (printed.limit, printed.measured, omega.v(1.0)) == pytest.approx((0.6580, 0.5, 0.5), abs=5e-5)
    assert curvature.lemma5_corrected(omega).outcome == "holds"
    assert Omega(1.0, 3.0, 2.0).beta == 3


def test_theorem2_has_the_reference_counterexample():
    gap, printed, corrected = (
        900 * g_penalty(np.array([[0.1]])),
        curvature.theorem2_omega_as_printed,
        theorem2_omega,
    )
    checks = [curvature.separable(omega(900, 1), gap, np.array([0.01])) for omega in (corrected, printed)]
    assert outcomes(*checks) == ["holds", "violated"]
    assert checks[1].limit == pytest.approx(0.003465, abs=5e-7)
    assert printed(36, 1).mu == pytest.approx(corrected(36, 1).mu)
    assert corrected(1e-3, 112).mu / printed(1e-3, 112).mu == pytest.approx(2008, abs=0.5)


def test_lemmas_15_and_16():
    slopes = (lambda x: 1 / (1 + x), lambda x: 2 / (1 + x))
    assert outcomes(*(curvature.lemma15(np.log1p, slope, GRID) for slope in slopes)) == ["holds", "violated"]
    doubling = np.log1p(2 * GRID) / np.log1p(GRID)
    assert outcomes(*(curvature.lemma16(np.log1p, c, GRID, GRID) for c in (doubling, doubling[0]))) == [
        "holds",
        "violated",
    ]


def test_lemma18_is_a_bound_and_a_tight_one():
    checks = (curvature.lemma18(replace(ROOT, offset=0.3), tau, GRID) for tau in (0.3, 0.6, 0.15))
    assert outcomes(*checks) == ["holds", "violated", "violated"]


def test_lemma17_has_the_reference_counterexample():
    printed, corrected = (curvature.lemma17(0.5, 1.0, 4.0, 0.3, tail) for tail in (4 / 2, 2 / 4))
    assert outcomes(printed, corrected) == ["violated", "holds"]
    assert (printed.measured, printed.limit) == pytest.approx((39.2, 12.2))
    assert corrected.measured == pytest.approx(corrected.limit)


def test_the_doubling_constant_belongs_to_its_omega():
    omega = curvature.appendix_omega(0.5, 2.0, 3.0, 0.3)
    assert omega(0.5) == pytest.approx(0.3 + 2 / 3 * 0.25**0.5)
    checks = (curvature.doubling_constant(omega, 0.5, 2.0, 3.0, offset) for offset in (0.3, 0.31))
    assert outcomes(*checks) == ["holds", "violated"]


def test_rho_falls_where_a_level_set_leaves_the_set():
    checks = [curvature.farthest_point_recedes(np.square, ends, np.array([1.0, 4.0])) for ends in ((-1, 2), (-2, 2))]
    assert outcomes(*checks) == ["holds", "holds"]
    lopsided = curvature.farthest_point_recedes(lambda w: w**2 * (1 if w > 0 else 16), (-1, 1), np.array([1.0, 4.0]))
    assert (lopsided.outcome, lopsided.measured, lopsided.limit) == ("violated", 1, pytest.approx(0.25))


def test_a_level_set_is_not_convex_and_a_sublevel_set_is_if_the_function_is():
    assert outcomes(*curvature.level_set_is_convex(np.square, (-2, 2), 1.0)) == ["violated", "holds"]
    humped = curvature.level_set_is_convex(lambda w: w**2 + 5 * np.sin(np.pi * w) ** 2, (-1, 1), 1.0)
    assert outcomes(*humped) == ["violated", "violated"]


def test_lemma1_is_tight_when_the_curved_sample_is_rare():
    rare, w = np.eye(100)[0], np.linspace(-2, 2, 401)
    problem = sgd_step.ScalarSum(lambda w: w**2 / 2, lambda w: w, rare, rare - rare.mean())
    by_hand = np.mean([(0.7 - (c * 0.7 + s)) ** 2 for c, s in zip(problem.weights, problem.tilts, strict=True)])
    assert problem.distance_after_step(np.array([0.7]), 1.0) == pytest.approx(by_hand)
    checks = (sgd_step.lemma1(problem, w, 1.0, 1.0, share * problem.noise) for share in (1, 0.98))
    assert outcomes(*checks) == ["holds", "violated"]


def test_lemmas_1_and_6():
    problem, points = sgd_step.LeastSquares(RNG.normal(size=(12, 3)), RNG.normal(size=12)), RNG.normal(size=(200, 3))
    points, eta = problem.minimiser + points * np.geomspace(1e-3, 100, 200)[:, None], 0.5 / problem.smoothness
    noises = problem.noise, problem.noise / 4
    assert outcomes(*(sgd_step.lemma1(problem, points, eta, problem.smoothness, n) for n in noises)) == [
        "holds",
        "violated",
    ]
    omegas = Omega(1.0, problem.growth, 1.0), Omega(1.0, 10 * problem.growth, 1.0)
    assert outcomes(*(sgd_step.lemma6(problem, points, eta, omega.v) for omega in omegas)) == ["holds", "violated"]


def test_lemma7():
    sequences = (rates.worst_recurrence(SCHEDULE, SCHEDULE.v, noise, 1.0, 2000) for noise in (1.0, 2.0))
    assert outcomes(*(rates.lemma7(SCHEDULE, SCHEDULE.v, 1.0, each) for each in sequences)) == ["holds", "violated"]


def test_lemma7s_printed_constant_fails_where_v_exceeds_one():
    worst = rates.worst_recurrence(dropping_steps, lambda _: 50.0, 1.0, 0.0, 100)
    checks = (rates.lemma7(dropping_steps, lambda _: 50.0, 1.0, worst, as_printed) for as_printed in (False, True))
    assert outcomes(*checks) == ["holds", "violated"]


@pytest.mark.parametrize("seed", range(4))
def test_lemma7s_corrected_constant_serves_steps_that_drop_at_random(seed):
    rng = np.random.default_rng(seed)
    drops, slope = rng.integers(0, 20, 3) + rng.uniform(0.05, 0.5, 3), 10 ** rng.uniform(0, 2)

    def staircase(t):
        return 0.005 * np.prod([0.4 + 0.6 * expit(60 * (drop - t)) for drop in drops], axis=0)

    worst = rates.worst_recurrence(staircase, lambda _: slope, 1.0, 0.0, 25)
    assert rates.lemma7(staircase, lambda _: slope, 1.0, worst).outcome == "holds"


def test_theorem3s_bound_covers_the_recurrence_with_the_printed_a_for_any_v():
    rng, steps = np.random.default_rng(1), np.arange(301)
    for _ in range(200):
        h, smoothness = rng.choice([1, rng.uniform(0.05, 1)]), 10 ** rng.uniform(0, 4)
        first, contraction = 0.5 / smoothness, rng.uniform(0.01, 1)
        schedule, start = CurvatureSchedule(h, contraction / (h * first ** (2 - h)), smoothness), rng.choice([0, 1.0])
        bound = schedule.distance_bound(steps, 1.0, start)
        assert (rates.worst_recurrence(schedule, schedule.v, 1.0, start, 300) <= bound).all()
    strong = CurvatureSchedule(1.0, 50.0, 100.0)
    assert strong.distance_bound(1e20, 1.0, 0.0) / strong.envelope(1e20) == pytest.approx(3 * np.exp(1 / 200))


@pytest.mark.parametrize("h", [0.5, 0.75, 1.0])
def test_theorem3s_steps_miss_the_best_by_the_factor_of_the_closed_form(h):
    schedule = CurvatureSchedule(h, 1.0, 5.0)
    check = rates.near_optimal(schedule, schedule.v, 1e6 * schedule.shift)
    assert check.outcome == "holds"
    assert check.measured / (check.limit / 2) == pytest.approx(h ** (h / (2 - h)) * (2 - h), rel=0.02)


def test_a_constant_step_is_not_near_optimal():
    assert rates.near_optimal(PowerSchedule(0.1, 0.0), SCHEDULE.v, 5000).outcome == "violated"


def test_a_linear_v_reaches_its_limit_only_if_the_squared_steps_have_no_sum():
    limit, formula = rates.linear_v(PowerSchedule(0.1, 1.0), 2.0, 1e12)
    assert outcomes(limit, formula) == ["violated", "holds"]
    assert limit.measured == pytest.approx((1 - np.exp(-0.02)) / 2)
    assert outcomes(*rates.linear_v(PowerSchedule(1.0, 0.5), 2.0, 1e6)) == ["holds", "holds"]


def test_lemma8_for_a_v_without_a_closed_form():
    solution = rates.solve_lemma8(lambda eta: np.log1p(eta**0.5), 0.1, np.linspace(0, 1e4, 20))
    # With these steps, Lemma 7's integral is exactly C̄(1 − C̄/C̄(0)).
    assert solution.actual.to_numpy() == pytest.approx(
        solution.envelope * (1 - solution.envelope / solution.envelope[0]), abs=1e-8
    )
    assert outcomes(rates.lemma8(solution), rates.lemma8(solution.assign(envelope=solution.envelope / 2))) == [
        "holds",
        "violated",
    ]
    with pytest.raises(InputError, match="linear"):
        rates.solve_lemma8(lambda eta: eta, 0.1, np.array([0.0, 1.0]))


@pytest.mark.parametrize(("first_step", "outcome"), [(0.1, "violated"), (10.0, "holds")])
def test_where_omega_starts_above_zero_the_first_step_decides_lemma8(first_step, outcome):
    lifted = replace(ROOT, offset=1.0)
    assert lifted_root_v(GRID) == pytest.approx(curvature.v_values(lifted, lifted.slope, GRID))
    solution = rates.solve_lemma8(lifted_root_v, first_step, np.array([0, 1e5]))
    # C̄ falls from 1 + √(1 + n(0)) to 2.
    assert solution.actual.iloc[-1] == pytest.approx(2 - 4 / (1 + (1 + first_step) ** 0.5), rel=1e-3)
    rival = rates.near_rival(solution, PowerSchedule(first_step, 1.0, 1.0), lifted_root_v)
    assert outcomes(rates.lemma8(solution), rival) == [outcome] * 2
    assert rival.limit / 2 <= first_step**2  # C ≤ ∫n².


def test_the_printed_shift_breaks_theorem3_at_the_first_step_on_a_parabola():
    omega, w = Omega(0.5, 100.0, 1.0), np.geomspace(1e-4, 1e4, 100)
    assert curvature.separable(omega, 50 * w**2, w**2).outcome == "holds"
    printed, right = (kind(0.5, omega.beta, 100.0, 1.0) for kind in (rates.PrintedSchedule, CurvatureSchedule))
    ends = [quadratic_distances(100.0, each(np.arange(1)), 0.0, 1.0)[1] for each in (printed, right)]
    assert ends == pytest.approx([(1 - 100 / 200 ** (2 / 3)) ** 2, 0.25])
    assert ends[0] > printed.distance_bound(1, 0.0, 1.0) > ends[1]


def test_lemma9_fails_as_printed_with_the_reference_values():
    printed, steps = rates.PrintedSchedule(0.5, 1.0, 5.0), np.array([99.999, 100, 100.001])
    assert outcomes(rates.lemma9(SCHEDULE), rates.lemma9(printed)) == ["holds", "violated"]
    assert rates.lemma9(rates.PrintedSchedule(1.0, 1.0, 5.0)).outcome == "holds"
    assert printed(0) == pytest.approx(0.2154, abs=5e-5)
    envelope = printed.envelope(steps)
    implied = np.sqrt(-np.gradient(envelope, steps)[1])
    assert envelope[1] / (2 * implied / printed.v(implied)) == pytest.approx(0.5946, abs=5e-5)


@pytest.mark.parametrize(
    ("h", "expected"),
    [
        (0.25, (64.2675800218, 0.0201092059689, 3.01258089506, 10.4501957392, 1.19632337325)),
        (0.5, (42.1637021356, 0.011785152205, 0.434237763535, 1.56116359429, 0.32283180617)),
        (1, (20, 0.00196078431373, 0.00392156862745, 0.0133991945764, 0.0214547551496)),
    ],
)
def test_theorem3_has_the_reference_values(h, expected):
    s = CurvatureSchedule(h, 1.0, 5.0)
    assert s(0) == pytest.approx(0.1)
    values = s.shift, s(1000), s.envelope(1000), s.distance_bound(1000, 1, 1), s.gap_bound(1000, 1, 1)
    assert values == pytest.approx(expected, rel=1e-10)


def test_theorem3_fails_as_printed_on_the_reference_counterexample():
    right = replace(known_curvature(0.1, 0.75), step_limit=np.inf)
    printed = rates.printed_with_steps_of(right)
    assert printed(np.arange(5)) == pytest.approx(right(np.arange(5)))
    assert printed.smoothness > right.smoothness
    assert (right.beta, right.smoothness) == pytest.approx((13.84145, 2.14233), abs=5e-6)
    path = run(power(20, 0.75), GradientDescent(right), 0.75, 10**7, every=10**6)
    curve = pd.DataFrame(
        {"step": path.steps, "gap": path.values, "distance": path.values**0.1, "gap_error": 0, "distance_error": 0}
    )
    assert outcomes(rates.theorem3(right, 0, curve), rates.theorem3(printed, 0, curve)) == ["holds", "violated"]
    ends = curve.distance.iloc[-1], *(each.distance_bound(10**7, 0, 0.75**2) for each in (printed, right))
    assert ends == pytest.approx((0.238185, 0.184238, 0.798198), abs=1e-6)


def test_tail_means_are_exact_for_a_line_at_any_spacing():
    for spacing in (1, 100):
        steps = spacing * np.arange(11)
        tail = rates.tail_means(pd.DataFrame({"step": steps, "gap": 5000.0 - steps}))
        assert tail.gap.tolist() == pytest.approx([np.mean(5000 - np.arange(t + 1, 2 * t + 1)) for t in tail.step])


def test_theorem1():
    steps, decaying = np.arange(1000), PowerSchedule(0.1, 0.75)
    scatter = decaying(steps)[:, None] * np.eye(100)[0]
    assert rates.theorem1(decaying, 1.0, steps, scatter).outcome == "holds"
    assert rates.theorem1(decaying, 1.0, steps, 1 + scatter).outcome == "violated"
    assert rates.theorem1(decaying, 1.0, steps, 1e-3 + scatter).outcome == "violated"  # Only the worst run improves.
    assert rates.theorem1(PowerSchedule(0.1, 0.5), 1.0, steps, scatter).outcome == "not_applicable"
