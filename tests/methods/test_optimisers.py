import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from optscape import Agnes, GaussianNoise, GradientDescent, InputError, Nesterov, agnes, exact_moments, quadratic, run

VALLEY = quadratic([0.1, 1.0])


class PlainMomentum:
    def init(self, params):
        return 0

    def update(self, grads, velocity, params):
        velocity = 0.5 * velocity + grads
        return -0.1 * velocity, velocity


def test_optax_nesterov_is_our_lookahead():
    ours = run(VALLEY, Nesterov.from_momentum(0.5, 0.8), [1, 2], 50, at_lookahead=True)
    assert run(VALLEY, optax.sgd(0.5, 0.8, nesterov=True), [1, 2], 50).values == pytest.approx(
        ours.values, rel=1e-9, abs=0
    )


def test_a_small_class_runs_like_its_optax_twin_on_the_same_noise():
    options = {"noise": GaussianNoise(0.1, 0.1), "runs": 5}
    mine, twin = (run(VALLEY, method, [1, 2], 20, **options) for method in (PlainMomentum(), optax.sgd(0.1, 0.5)))
    assert mine.final == pytest.approx(twin.final)
    assert run(VALLEY, optax.sgd(0.1), [1, 2], 20, **options).final == pytest.approx(
        run(VALLEY, GradientDescent(0.1), [1, 2], 20, **options).final
    )


def test_buffers_that_start_at_zero_may_take_several_steps_to_fill():
    class Delayed:
        def init(self, params):
            return 0, 0

        def update(self, grads, past, params):
            return -0.5 * past[0] + 0 * grads, (past[1], grads)

    assert run(lambda x: x @ x / 2, Delayed(), [1, 2], 3).final.tolist() == [0.5, 1]


def test_a_line_search_gets_the_function():
    assert run(VALLEY, optax.lbfgs(), [1, 2], 10).values[-1] < 1e-15


@pytest.mark.parametrize("wrong", [optax.adam, PlainMomentum, optax.GradientTransformation(lambda p: (), lambda g: g)])
def test_a_broken_optimiser_is_named(wrong):
    with pytest.raises(InputError, match="optimiser"):
        run(VALLEY, wrong, [1, 2], 1)


def test_an_optimiser_with_a_random_key_runs_as_an_ensemble():
    assert (
        run(VALLEY, optax.noisy_sgd(0.5, 1e-6, key=0), [1, 2], 200, noise=GaussianNoise(0.01), runs=3).values[-1] < 1e-3
    )


def test_memory_kept_on_self_is_refused():
    class Counting(PlainMomentum):
        calls = 0

        def update(self, grads, state, params):
            self.calls += 1
            return -grads / self.calls, state

    with pytest.raises(InputError, match="not on self"):
        run(VALLEY, Counting(), [1, 2], 3)


def test_agnes_for_optax_follows_the_runner_in_float32():
    optimiser, params = optax.chain(optax.clip(10), agnes(0.2, 0.1, 2.0)), {"w": jnp.array([1, 2], jnp.float32)}
    state, update = optimiser.init(params), jax.jit(optimiser.update)
    for _ in range(30):
        updates, state = update({"w": params["w"] * np.float32([0.1, 1])}, state)
        params = optax.apply_updates(params, updates)
    assert updates["w"].dtype == np.float32
    assert params["w"] == pytest.approx(
        run(VALLEY, Agnes(0.2, 0.1, 2.0), [1, 2], 30, at_lookahead=True).final, abs=1e-5
    )


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("sigma", [0.0, 2.0])
def test_agnes_takes_injected_settings(compiled, sigma):
    schedule = optax.linear_schedule(0.2, 0.1, 20)
    optimiser = optax.inject_hyperparams(agnes)(step_size=schedule, mu=0.1, sigma=sigma)
    init, update = map(jax.jit, optimiser) if compiled else optimiser
    params = jnp.array([1.0, 2.0])
    state = init(params)
    for _ in range(20):
        updates, state = update(params * np.array([0.1, 1]), state)
        params = params + updates
    expected = run(VALLEY, Agnes(schedule, 0.1, sigma), [1, 2], 20, at_lookahead=True).final
    assert params == pytest.approx(expected, rel=1e-6)
    assert run(VALLEY, optimiser, [1, 2], 20).final == pytest.approx(np.asarray(params), rel=1e-6)


def test_an_injected_step_that_is_too_long_for_agnes_does_not_pass_unseen():
    optimiser = optax.inject_hyperparams(agnes)(step_size=0.2, mu=1.0, sigma=2.0)  # The longest step there is.
    state = optimiser.init(params := jnp.ones(2, jnp.float32))
    assert np.isfinite(jax.jit(optimiser.update)(params, state)[0]).all()
    state.hyperparams["step_size"] *= 2
    assert np.isnan(jax.jit(optimiser.update)(params, state)[0]).all()
    with pytest.raises(InputError, match="AGNES needs"):
        optimiser.update(params, state)


@pytest.mark.parametrize("momentum", [lambda n: n / (n + 3), lambda n: 0.5 if n < 5 else 0.9])
def test_a_momentum_schedule_follows_a_plain_loop(momentum):
    point = ahead = np.array([1.0, 2.0])
    for step in range(20):
        point, last = ahead - 0.5 * np.array([0.1, 1]) * ahead, point
        ahead = point + momentum(step) * (point - last)
    method = Nesterov.from_momentum(0.5, momentum)
    assert run(VALLEY, method, [1, 2], 20).final == pytest.approx(point, rel=1e-9)
    assert exact_moments([0.1, 1], method, [1, 2], 20).gap[-1] == pytest.approx(VALLEY(point), rel=1e-9)


def test_a_momentum_schedule_that_reaches_one_is_refused():
    with pytest.raises(InputError, match=r"not 1\.0 at step 10"):
        run(VALLEY, Nesterov.from_momentum(0.5, lambda n: n / 10), [1, 2], 20)


def test_using_agnes_leaves_jax_in_single_precision():
    script = "import jax.numpy as j, optscape; optscape.agnes(0.1, 0.1, 1.0).init(j.ones(1)); print(j.ones(1).dtype)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "float32\n"
