"""Several methods, starts or blocks of runs at once give what each gives alone, from code that is compiled once."""

import jax
import numpy as np
import optax
import pytest

from optscape import (
    MLP,
    Agnes,
    DivergenceWarning,
    GaussianNoise,
    GradientDescent,
    InputError,
    Nesterov,
    Regression,
    compare,
    exact_moments,
    quadratic,
    run,
    run_batch,
    use_device,
)
from optscape.methods.ensemble import block_width

CURVATURE = np.linspace(0.01, 1, 8)
BOWL, NOISE = quadratic(CURVATURE), GaussianNoise(0.1, 0.5)
METHODS = {"gd": GradientDescent(0.4), "nesterov": Nesterov(0.4, 0.01), "agnes": Agnes(0.4, 0.01, 0.5)}


def test_compared_methods_have_the_exact_moments_and_the_draws_of_a_run_alone():
    paths = compare(BOWL, METHODS | {"own": optax.sgd(0.4)}, np.ones(8), 200, noise=NOISE, runs=20_000)
    for name, method in METHODS.items():
        exact = exact_moments(CURVATURE, method, np.ones(8), 200, NOISE).gap
        assert (np.abs(paths[name].values - exact)[1:] < 4.5 * paths[name].errors[1:]).all()
    assert paths["own"].values == pytest.approx(paths["gd"].values, rel=1e-12)
    # These runs are not cut into blocks, and their statistics are NumPy's.
    assert block_width(20_000, 8) < 20_000
    alone = run(BOWL, METHODS["agnes"], np.ones(8), 200, noise=NOISE, runs=20_000, keep_runs=True)
    assert paths["agnes"].final == pytest.approx(alone.final, abs=1e-12)
    assert paths["agnes"].values == pytest.approx(alone.run_values.mean(axis=1), rel=1e-11)
    assert paths["agnes"].errors == pytest.approx(alone.run_values.std(axis=1, ddof=1) / 20_000**0.5, abs=1e-14)


def test_students_in_a_batch_train_as_they_do_alone():
    rng, network = np.random.default_rng(0), MLP([3, 6, 6, 1])
    objective = Regression(network, rng.normal(size=(9, 3)), rng.normal(size=9)).objective
    method, starts = Nesterov.from_momentum(0.05, 0.9), [network.init(seed) for seed in range(3)]
    for start, path in zip(starts, run_batch(objective, method, starts, 1100, keep=[7]), strict=True):
        alone = run(objective, method, start, 1100, keep=[7])
        assert path.values == pytest.approx(alone.values, rel=1e-7, abs=1e-25)
        assert path.kept[7][1][0] == pytest.approx(alone.kept[7][1][0], rel=1e-11)


def test_one_start_that_overflows_leaves_the_others_alone():
    with pytest.warns(DivergenceWarning, match="1 of 2 runs"):
        wild, tame = run_batch(lambda x: x**4 / 4, GradientDescent(0.1), [10.0, 1.0], 3000, keep=[2, 2000])
    assert (wild.diverged, list(wild.kept), tame.diverged, list(tame.kept)) == (True, [2], False, [2, 2000])
    assert tame.final == pytest.approx(601**-0.5, rel=0.01)  # The flow's x² = 1/(1 + 2t).


def test_one_run_that_overflows_leaves_the_others_and_the_median_alone():
    options = {
        "noise": GaussianNoise(multiplicative=1.0),
        "runs": 21,
        "keep_runs": True,
        "medians": True,
        "warn": False,
    }
    path = run(lambda x: x**4 / 4, GradientDescent(0.1), 3.0, 3000, **options)
    assert 0 < np.isposinf(path.run_values[-1]).sum() < 10
    assert path.medians[-1] == np.median(path.run_values[-1]) < 1e-3


def test_no_step_size_seed_start_length_or_noise_level_is_compiled_again(caplog):
    adam = optax.adam(0.1)

    def attempt(scale):
        options = {"noise": GaussianNoise(0.1 * scale, scale), "runs": 5, "seed": scale}
        methods = {"agnes": Agnes(0.1 / scale**2, 0.01, scale), "own": adam}
        compare(quadratic(CURVATURE / scale), methods, np.full(8, scale), 700 * scale, **options)

    with jax.log_compiles():
        attempt(1)
        assert "run_chunk" in caplog.text
        caplog.clear()
        attempt(2)
    assert "Compiling" not in caplog.text


@pytest.mark.parametrize("scale", [1e-100, 1e-30, 1.0, 1e100])
def test_divergence_shows_at_any_scale_of_f(scale):
    bowl, options = quadratic([0.01 * scale, scale]), {"steps": 100, "warn": False}
    assert run(bowl, GradientDescent(2.5 / scale), [1, 1], **options).diverged
    assert not run(bowl, GradientDescent(1.9 / scale), [1, 1], **options).diverged


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: compare(BOWL, list(METHODS.values()), np.ones(8), 1), "dictionary"),
        (lambda: run_batch(BOWL, METHODS["gd"], [], 1), "at least one point"),
        (lambda: run_batch(BOWL, METHODS["gd"], [np.ones(8), np.ones(7)], 1), "one shape"),
        (lambda: run(BOWL, METHODS["gd"], np.ones(8), 1, noise=0.1), "GaussianNoise"),
        (lambda: run(BOWL, METHODS["gd"], np.ones(8), 10**9, every=10**9), "limits"),
        (lambda: GradientDescent("0.1"), "step_size must be positive and finite, not '0.1'"),
        (lambda: run_batch(lambda x: x * x, METHODS["gd"], {0: 10.0, 1: 20.0}, 1), "must be a list"),
        (lambda: run(BOWL, METHODS["gd"], np.ones(8), 5, keep=5), "keep must be a list"),
        (lambda: run(BOWL, METHODS["gd"], np.ones(8), 10**6, runs=10**7), "runs × steps"),
        (lambda: use_device("tpu"), "one of cpu, gpu"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.skipif(jax.default_backend() != "gpu", reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu():
    rng, network, results = np.random.default_rng(0), MLP([3, 6, 6, 1]), []
    objective = Regression(network, rng.normal(size=(9, 3)), rng.normal(size=9)).objective
    for device in ("cpu", "gpu"):
        use_device(device)
        students = run_batch(objective, METHODS["gd"], [network.init(seed) for seed in range(3)], 100)
        ensemble = run(BOWL, METHODS["agnes"], np.ones(8), 100, noise=NOISE, runs=20_000)
        results.append([path.values for path in (*students, ensemble)])
    assert np.array(results[1]) == pytest.approx(np.array(results[0]), rel=1e-5)
