from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from optscape import (
    MLP,
    Agnes,
    DivergenceWarning,
    GaussianNoise,
    GradientDescent,
    InputError,
    Nesterov,
    Objective,
    Regression,
    ellipse,
    oscillating,
    quadratic,
    run,
)
from optscape.papers.nesterov.lemmas.oscillating import oscillating_constants

VALLEY = quadratic([0.01, 1.0])


def test_nesterov_on_the_valley_has_the_reference_value():
    valley = Objective(lambda x: (0.01 * x[0] ** 2 + x[1] ** 2) / 2, minimum=0.0)
    path = run(valley, Nesterov(step_size=1.0, mu=0.01), [1.0, 1.0], steps=100)
    assert len(path.values) == 101
    assert path.values[-1] == pytest.approx(4.268322861e-10, rel=1e-9, abs=0)
    assert valley(path.final) == pytest.approx(path.values[-1], rel=1e-14, abs=0)


def test_the_race_has_the_reference_values():
    constants = oscillating_constants(0.075, 6)
    methods = GradientDescent(1 / constants.smoothness), Nesterov(1 / constants.smoothness, constants.aiming)
    ends = [run(oscillating(0.075, 6), method, 1.0, 20).values[-1] for method in methods]
    assert ends == pytest.approx([8.742403483e-4, 1.892476886e-4], rel=1e-8)


@pytest.mark.parametrize(
    ("step_size", "steps", "limit"),
    [(0.01, 800, (0.0419496147, -0.5770962123)), (0.001, 8000, (0.6846811630, -0.5051751685))],
)
def test_limits_on_the_ellipse_have_the_reference_values(step_size, steps, limit):
    assert run(ellipse(), Nesterov(step_size, 2.0), [2, 1.5], steps).final == pytest.approx(limit, abs=1e-9)


def test_agnes_has_the_reference_coefficients_and_contains_nesterov():
    assert Agnes(0.2, 0.01, 2.0).coefficients() == pytest.approx((0.2, 0.03673469388, 0.9607843137), rel=1e-9)
    assert Agnes(0.3, 0.5, 0.0).coefficients() == Nesterov(0.3, 0.5).coefficients()
    assert Agnes(1.0, 1.0, 0.0).coefficients() == (1, 1, 0)


def test_gradient_descent_follows_its_closed_form_across_chunks():
    path = run(VALLEY, GradientDescent(0.5), [1, 1], 3000, every=3, keep=[1500])
    assert path.values == pytest.approx(0.005 * 0.995 ** (2 * path.steps) + 0.5 * 0.25**path.steps, rel=1e-11, abs=0)
    assert path.kept[1500][0] == pytest.approx(0.995**1500, rel=1e-11)


def test_a_schedule_sees_each_step_number_once():
    path = run(lambda x: x, GradientDescent(lambda n: n + 1.0), 0.0, 2500)
    assert path.final == -2500 * 2501 / 2


def test_a_network_trains_as_pytorchs_documented_nesterov_sgd():
    rng = np.random.default_rng(0)
    network, inputs, targets = MLP([3, 5, 1]), rng.normal(size=(7, 3)), rng.normal(size=7)
    start = network.init(0)
    weights = [np.copy(leaf) for layer in start for leaf in layer]
    buffers, losses = [0 * leaf for leaf in weights], []
    for _ in range(200):
        hidden = np.tanh(inputs @ weights[0].T + weights[1])
        error = hidden @ weights[2].T + weights[3] - targets[:, None]
        back = error @ weights[2] * (1 - hidden**2)
        losses.append(np.mean(error**2) / 2)
        for w, b, g in zip(
            weights, buffers, [back.T @ inputs, back.sum(0), error.T @ hidden, error.sum(0)], strict=True
        ):
            b[:] = 0.9 * b + g / 7
            w -= 0.05 * (g / 7 + 0.9 * b)
    objective = Regression(network, inputs, targets).objective
    path = run(objective, Nesterov.from_momentum(0.05, 0.9), start, 200, at_lookahead=True)
    assert path.values[:-1] == pytest.approx(losses, rel=1e-9, abs=0)
    assert path.final[0][0] == pytest.approx(weights[0], rel=1e-9)


def test_noise_has_the_variance_of_equation_nine_on_a_pytree():
    def plane(point):
        return 3 * point["a"][0] + 4 * jnp.sum(point["b"][0]) + 0 * point["a"][1]

    start, noise = {"a": [0.0, 0.0], "b": np.zeros((2, 1))}, GaussianNoise(additive=2.0, multiplicative=0.5)
    final = run(plane, GradientDescent(1.0), start, 1, noise=noise, runs=200_000).final
    gradients = -np.hstack([final["a"], final["b"][:, :, 0]])
    assert gradients.mean(axis=0) == pytest.approx([3, 0, 4, 0], abs=0.02)
    assert gradients.var(axis=0).sum() == pytest.approx(2**2 + 0.5**2 * 25, rel=0.01)


def test_statistics_agree_with_the_runs_and_seeds_repeat():
    options = {"noise": GaussianNoise(0.1), "runs": 50, "keep_runs": True, "medians": True}
    path = run(VALLEY, Nesterov(1.0, 0.01), [1, 1], 20, **options)
    assert path.values == pytest.approx(path.run_values.mean(axis=1))
    assert path.errors == pytest.approx(path.run_values.std(axis=1, ddof=1) / 50**0.5)
    assert path.medians == pytest.approx(np.median(path.run_values, axis=1))
    assert (run(VALLEY, Nesterov(1.0, 0.01), [1, 1], 30, **options).values[:21] == path.values).all()
    assert run(VALLEY, Nesterov(1.0, 0.01), [1, 1], 20, seed=1, **options).values[-1] != path.values[-1]


@pytest.mark.parametrize(("steps", "expected"), [(5000, 512), (100, 11)], ids=["overflow", "growth"])
def test_a_run_that_diverges_says_at_which_step(steps, expected):
    # x doubles each step, so x² overflows at step 512 and x²/2 passes 10⁶ at step 11.
    with pytest.warns(DivergenceWarning, match=f"step {expected}"):
        path = run(lambda x: x * x / 2, GradientDescent(3.0), 1.0, steps)
    assert path.diverged_at == expected
    assert len(path.values) == steps + 1
    assert not np.isnan(path.values).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Nesterov(1.0, -0.02), "mu must be positive"),
        (lambda: GradientDescent(0), "step_size must be positive"),
        (lambda: Agnes(1.0, 1.0, 2.0), "α is negative"),
        (lambda: Nesterov.from_momentum(0.1, 1.0), "momentum"),
        (lambda: GaussianNoise(-1), "additive"),
        (lambda: run(VALLEY, GradientDescent(1), [1, 1], 2.5), "steps must be a whole number"),
        (lambda: run(VALLEY, GradientDescent(lambda n: 1 - n), [1, 1], 5), "at step 2"),
        (lambda: run(VALLEY, GradientDescent(1), [1, 1], 5, runs=10**9), "limit"),
        (lambda: run(VALLEY, GradientDescent(1), [1, 1], 10**12), "limit"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_a_changed_key_or_penalty_is_never_served_old_code():
    network = MLP([1, 1])
    plain = Regression(network, np.ones((1, 1)), np.zeros(1)).objective
    key, strength = jax.random.key(0), 0.0
    changed = replace(plain, function=lambda w: strength + jax.random.normal(key) + 0 * w[0][1][0])
    for seed, strength in ((0, 0.0), (1, 0.0), (1, 10.0)):
        key = jax.random.key(seed)
        value = run(changed, GradientDescent(0.1), network.init(), 1).values[0]
        assert value == pytest.approx(strength + float(jax.random.normal(key)))
