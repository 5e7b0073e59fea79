from dataclasses import replace

import jax
import numpy as np
import pytest

from optscape import Agnes, GaussianNoise, GradientDescent, Nesterov, exact_moments, quadratic, run
from optscape.methods.momentum import Coefficients
from optscape.papers.nesterov.experiments.problems import (
    ellipse_problem,
    product_problem,
    quadratic_problem,
    rippled_problem,
    strained_problem,
)
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_problem
from optscape.theory import guarantees
from optscape.theory.moments import growth_factor, growth_factors, stationary_gap
from optscape.theory.verification import verify, verify_exactly

EIGENVALUES, START = [0.01, 1.0], [10.0, 1.0]
VALLEY = quadratic_problem(EIGENVALUES)
THEOREMS = {
    "theorem11": guarantees.theorem11,
    "theorem13": lambda problem: guarantees.theorem13(problem, 0.01),
    "theorem14": lambda problem: guarantees.theorem14(problem, 0.01),
    "theorem15": lambda problem: guarantees.theorem15(problem, GaussianNoise(0.01, 2.0)),
    "descent": lambda problem: guarantees.descent_guarantee(problem, GaussianNoise(0.01), problem.aiming),
}


def test_stationary_levels_have_the_reference_values():
    levels = [stationary_gap([0.01], method, GaussianNoise(1.0)) for method in (Nesterov(1, 0.01), GradientDescent(1))]
    assert levels == pytest.approx([1.319434320, 0.2512562814], rel=1e-9)


def test_multiplicative_noise_has_the_reference_values():
    noise, methods = GaussianNoise(multiplicative=2.0), (Agnes(0.2, 0.01, 2.0), Nesterov(0.2, 0.01))
    ends = [exact_moments(EIGENVALUES, method, [1, 1], 500, noise).gap[-1] for method in methods]
    assert ends == pytest.approx([3.484370515e-9, 2.03979479e71], rel=1e-8, abs=0)
    factors = [growth_factor(EIGENVALUES, Nesterov(1 / (1 + s**2), 0.01), GaussianNoise(0, s)) for s in (0.864, 0.866)]
    assert factors[0] < 1 < factors[1]


@pytest.mark.parametrize(
    ("theorem", "value", "bound", "first_failure"),
    [
        (guarantees.theorem14_as_printed, 0.004955122389, 0.001194680797, [2083]),
        (guarantees.theorem14, 9.704867777e-5, 0.0007001753026, []),
    ],
)
def test_theorem14_has_the_reference_values(theorem, value, bound, first_failure):
    curve = verify_exactly(theorem(replace(quadratic_problem([0.01]), smoothness=1), 0.1), [0.01], [1.0], 10**4).curve
    assert (curve.value.iloc[-1], curve.bound.iloc[-1]) == pytest.approx((value, bound), rel=1e-9)
    assert curve.step[curve.value > curve.bound].tolist()[:1] == first_failure


def test_theorem14s_printed_constant_fails_at_the_first_step():
    problem = replace(quadratic_problem([100.0]), smoothness=1e4)
    value = verify_exactly(guarantees.theorem14(problem, 0), [100.0], [1.0], 1).curve.value[1]
    assert (value, guarantees.theorem14_as_printed(problem, 0).bound(1, 50, 1)) == pytest.approx(
        (49.18, 45.91), abs=0.005
    )


@pytest.mark.parametrize(
    "method", [GradientDescent(0.5), Nesterov(0.5, 0.1), Agnes(lambda n: 0.5 / (1 + 0.1 * n), 0.1, 0.5)]
)
def test_sampled_means_agree_with_exact_moments(method):
    noise, eigenvalues = GaussianNoise(0.3, 0.5), [0.1, 1.0]
    path = run(quadratic(eigenvalues), method, [1, 2], 30, noise=noise, runs=20_000)
    exact = exact_moments(eigenvalues, method, [1, 2], 30, noise).gap
    assert (np.abs(path.values - exact)[1:] < 4 * path.errors[1:]).all()
    assert (path.errors < 0.02 * exact).all()


@pytest.mark.parametrize("name", THEOREMS)
def test_each_guarantee_holds_on_random_quadratics(name):
    rng = np.random.default_rng(0)
    for _ in range(5):
        eigenvalues = [0.0, *10 ** rng.uniform(-2, 2, 3)]
        guarantee = THEOREMS[name](quadratic_problem(eigenvalues))
        assert verify_exactly(guarantee, eigenvalues, rng.normal(size=4), 300).check.outcome == "holds"


@pytest.mark.parametrize("name", THEOREMS)
def test_a_broken_method_constant_or_bound_turns_each_guarantee(name):
    sound = THEOREMS[name](VALLEY)
    broken = [
        replace(sound, method=GradientDescent(1e-4), has_lyapunov=False),
        THEOREMS[name](replace(VALLEY, aiming=0.5)),
        replace(sound, bound=lambda *arguments: sound.bound(*arguments) / 1000),
    ]
    assert [verify_exactly(each, EIGENVALUES, START, 500).check.outcome for each in broken] == ["violated"] * 3


@pytest.mark.parametrize("name", ["theorem11", "theorem13"])
def test_the_lyapunov_decrease_catches_a_momentum_that_the_bound_lets_pass(name):
    sound = THEOREMS[name](rippled_problem())
    broken = replace(sound, method=Nesterov.from_momentum(sound.method.step_size, 0.9))
    assert verify(sound, [1.0, 3.0], 12, runs=500).check.outcome == "holds"
    assert verify(replace(broken, has_lyapunov=False), [1.0, 3.0], 4, runs=500).check.outcome == "holds"
    assert verify(broken, [1.0, 3.0], 4, runs=500).check.detail.startswith("Lyapunov")


@pytest.mark.parametrize(
    ("guarantee", "missing"),
    [
        (guarantees.theorem11(VALLEY, 1.5), "η ≤ 1/L"),
        (guarantees.theorem11(ellipse_problem(0.01)), "affine projection"),
        (guarantees.theorem11(product_problem(), 0.25), "global L-smoothness"),
        (guarantees.theorem11(oscillating_problem(0.0333, 6)), "negative curvature"),
    ],
)
def test_an_unmet_hypothesis_is_named_and_is_no_violation(guarantee, missing):
    check = verify(replace(guarantee, has_lyapunov=False), [1.0, 0.5], 5).check
    assert check.outcome == "not_applicable"
    assert missing in check.detail


def test_theorem11_covers_the_oscillating_function_up_to_the_reference_amplitude():
    assert all(guarantees.theorem11(oscillating_problem(0.0332, 6)).hypotheses.values())


@pytest.mark.parametrize("sigma", [0.0, 0.5, 2.0])
def test_the_strained_problem_has_all_the_negative_curvature_that_is_allowed(sigma):
    problem = strained_problem(sigma)
    allowed = (problem.aiming * problem.smoothness) ** 0.5 * (1 + sigma**2)
    assert problem.negative_curvature == pytest.approx(allowed, rel=1e-7)
    assert all(guarantees.theorem15(problem, GaussianNoise(0, sigma)).hypotheses.values())


def test_many_growth_factors_are_those_of_long_exact_runs():
    eta, rho, noise = np.array([0.1, 0.5, 0.9]), np.array([0.5, 0.3, 0.8]), GaussianNoise(0, 1.5)
    runs = [
        exact_moments([0.1, 1], Nesterov.from_momentum(*each), 1, 300, noise).gap for each in zip(eta, rho, strict=True)
    ]
    factors = growth_factors([0.1, 1], Coefficients(eta, eta, rho), noise)
    assert factors == pytest.approx([gap[-1] / gap[-2] for gap in runs], rel=1e-6)


@pytest.mark.parametrize("sigma", [0.1, 0.5, 0.95])
def test_below_a_multiplicative_noise_of_one_a_smaller_step_keeps_theorem11s_bound(sigma):
    for eigenvalues in ([0.0, 1e-4, 0.03, 1.0], [1.0] * 4):
        promise = guarantees.theorem11(quadratic_problem(eigenvalues), (1 - sigma**2) / (1 + sigma**2))
        noisy = replace(promise, noise=GaussianNoise(0, sigma), has_lyapunov=False)
        assert verify_exactly(noisy, eigenvalues, np.ones(4), 2000).check.outcome == "holds"


def test_remark12s_step_restores_the_guarantee():
    problem = oscillating_problem(0.075, 6)
    assert (
        verify(guarantees.theorem11(problem, guarantees.remark12_step_size(problem)), [1.0], 300).check.outcome
        == "holds"
    )


@pytest.mark.parametrize(("height", "always"), [(1.0, True), (5.0, False)])
def test_example2s_lyapunov_sequence_is_sure_to_fall_only_from_a_low_start(height, always):
    pretended = guarantees.theorem11(replace(product_problem(), smoothness=4.0, convexity=0.0))
    outcomes = {verify(pretended, [x, height], 50).check.outcome for x in np.linspace(-np.pi, np.pi, 13)}
    assert (outcomes == {"holds"}) == always


@pytest.mark.parametrize(("share", "outcome"), [(1.0, "holds"), (1e-3, "violated")])
def test_a_guarantee_of_ones_own_is_held_to_its_bound_alone(share, outcome):
    """Gradient descent on a smooth convex function: L·dist²/2n, which is infinite at the start."""

    def bound(step, gap, distance_squared):
        return share * VALLEY.smoothness * distance_squared / (2 * step)

    own = guarantees.Guarantee(VALLEY, GradientDescent(1 / VALLEY.smoothness), guarantees.NO_NOISE, {}, bound)
    for check, _ in (verify(own, START, 200), verify_exactly(own, EIGENVALUES, START, 200)):
        assert check.outcome == outcome
        assert "Lyapunov" not in check.detail


def test_verification_is_in_double_precision_whatever_the_callers_is():
    with jax.enable_x64(False):
        curve = verify(guarantees.theorem11(VALLEY), START, 30).curve
        sample = VALLEY.at(np.add(START, 1e-12))
        assert sample.offset.dtype == sample.gap.dtype == np.float64
        assert sample.eigenvalues[0] == pytest.approx(np.sort(EIGENVALUES), rel=1e-13)
    exact = verify_exactly(guarantees.theorem11(VALLEY), EIGENVALUES, START, 30).curve
    assert curve.value.to_numpy() == pytest.approx(exact.value.to_numpy(), rel=1e-11)
