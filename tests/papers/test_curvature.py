from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog

from optscape import CurvatureSchedule, GradientDescent, InputError, PowerSchedule, run
from optscape.objectives.examples import power
from optscape.objectives.linear import g_penalty
from optscape.papers.curvature.experiments.curvature_lemmas import dropping_steps
from optscape.papers.curvature.experiments.curvature_rates import known_curvature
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
    assert outcomes(*(curvature.lemma4(omega, GAPS, SQUARES, GRID) for omega in (ROOT, TOO_SMALL))) == [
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


def test_lemmas_15_16_and_18():
    slopes = (lambda x: 1 / (1 + x), lambda x: 2 / (1 + x))
    assert outcomes(*(curvature.lemma15(np.log1p, slope, GRID) for slope in slopes)) == ["holds", "violated"]
    doubling = np.log1p(2 * GRID) / np.log1p(GRID)
    assert outcomes(*(curvature.lemma16(np.log1p, c, GRID, GRID) for c in (doubling, doubling[0]))) == [
        "holds",
        "violated",
    ]
    assert outcomes(*(curvature.lemma18(replace(ROOT, offset=0.3), tau, GRID) for tau in (0.3, 0.6))) == [
        "holds",
        "violated",
    ]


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


def test_theorem3s_steps_are_near_optimal_and_a_constant_step_is_not():
    assert outcomes(*(rates.near_optimal(s, SCHEDULE.v) for s in (SCHEDULE, PowerSchedule(0.1, 0.0)))) == [
        "holds",
        "violated",
    ]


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
    right, printed = (
        replace(known_curvature(0.1, 0.75, kind), step_limit=np.inf)
        for kind in (CurvatureSchedule, rates.PrintedEnvelope)
    )
    assert (right.beta, right.smoothness) == pytest.approx((13.84145, 2.14233), abs=5e-6)
    path = run(power(20, 0.75), GradientDescent(right), 0.75, 10**7, every=10**6)
    curve = pd.DataFrame(
        {"step": path.steps, "gap": path.values, "distance": path.values**0.1, "gap_error": 0, "distance_error": 0}
    )
    assert outcomes(rates.theorem3(right, 0, curve), rates.theorem3(printed, 0, curve)) == ["holds", "violated"]
    ends = curve.distance.iloc[-1], *(each.distance_bound(10**7, 0, 0.75**2) for each in (printed, right))
    assert ends == pytest.approx((0.238185, 0.184238, 0.798198), abs=1e-6)


def test_theorem1():
    steps, decaying = np.arange(1000), PowerSchedule(0.1, 0.75)
    assert rates.theorem1(decaying, 1.0, steps, decaying(steps)).outcome == "holds"
    assert rates.theorem1(decaying, 1.0, steps, 1 + decaying(steps)).outcome == "violated"
    assert rates.theorem1(PowerSchedule(0.1, 0.5), 1.0, steps, decaying(steps)).outcome == "not_applicable"
