import math

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from optscape import (
    MLP,
    GradientDescent,
    Hessian,
    InputError,
    LinearModel,
    Objective,
    PrecisionWarning,
    Regression,
    run,
)

STEP = GradientDescent(0.25)


@pytest.mark.parametrize(
    ("function", "start", "message"),
    [
        (lambda x: x**2, [1, 2], "not scalar"),
        (lambda x: (x[0], x[1]), [1, 2], "not scalar"),
        (lambda x: None, [1, 2], "returns nothing"),
        (lambda x: np.linalg.norm(x), [1, 2], "plain NumPy"),
        (lambda x: math.sin(x[0]), [1, 2], "plain NumPy"),
        (lambda x: x[0] if x[0] > 0 else -x[0], [1], "branches"),
        (lambda x: jnp.log(-x[0]), [1], "NaN at the start"),
        (lambda x: x[0] + x[2], [1, 2], r"start of shape \(2,\)"),
        (lambda x: np.ones(3) @ x, [1, 2], r"start of shape \(2,\)"),
        (lambda x: x[0], [np.nan], "NaN"),
        (lambda x: x[0], [[1], [1, 2]], "array of real numbers"),
    ],
)
def test_bad_functions_and_starts_are_named(function, start, message):
    with pytest.raises(InputError, match=message):
        run(function, STEP, start, 1)


def test_float32_inside_a_function_is_reported():
    weights = np.ones(2, np.float32)
    with pytest.warns(PrecisionWarning):
        run(lambda x: weights @ x**2, STEP, [1, 2], 1)


def test_a_float32_or_integer_start_is_promoted():
    for start in (np.float32([0.5]), [1]):
        assert run(lambda x: x @ x, STEP, start, 1).final.dtype == np.float64


def test_a_changed_global_is_not_served_from_compiled_code():
    state = {"scale": 1.0, "centre": np.zeros(2)}

    def function(x):
        return state["scale"] * jnp.sum((x - state["centre"]) ** 2)

    assert run(function, STEP, [1, 1], 1).values[0] == 2
    state["scale"] = 3.0
    assert run(function, STEP, [1, 1], 1).values[0] == 6
    state["centre"] = np.array([1.0, 0.0])
    assert run(function, STEP, [1, 1], 1).values[0] == 3


@pytest.mark.parametrize("make", [lambda: jnp.asarray(0.1), lambda: jnp.sqrt(2.0), lambda: jnp.array([0.1, 0.2])])
@pytest.mark.parametrize("nest", [lambda f: f, jax.jit])
def test_a_constant_made_in_single_precision_is_reported_at_the_callers_line(make, nest):
    with jax.enable_x64(False):
        constant = make()
        inner = nest(lambda x: constant * x**2)
        with pytest.warns(PrecisionWarning) as caught:
            path = run(lambda x: jnp.sum(inner(x)), STEP, [1, 2], 1)
    assert (caught[0].filename, path.values.dtype, path.final.dtype) == (__file__, np.float64, np.float64)


def test_a_linear_model_is_an_objective():
    rng = np.random.default_rng(0)
    features, targets, weights = rng.normal(size=(7, 3)), rng.normal(size=7), np.zeros(3)
    model = LinearModel(features, targets, "l2", 0.1, "squared")
    for _ in range(5):
        weights = weights - 0.25 * (features.T @ (features @ weights - targets) / 7 + 0.1 * weights)
    with jax.enable_x64(False):
        assert run(model, STEP, np.zeros(3), 5).final == pytest.approx(weights, rel=1e-12)
    assert Hessian(model, weights) @ weights == pytest.approx(features.T @ features @ weights / 7 + 0.1 * weights)
    with pytest.raises(InputError, match="3 weights"):
        run(model, STEP, np.zeros(2), 1)


def test_a_regression_is_an_objective_and_a_number_is_none():
    regression = Regression(MLP([1, 1]), np.ones((1, 1)), np.zeros(1))
    assert run(regression, STEP, [(np.ones((1, 1)), np.ones(1))], 1).values.tolist() == [2, 0.5]
    with pytest.raises(InputError, match="not float"):
        run(1.0, STEP, [1], 1)


@pytest.mark.parametrize("method", [STEP, optax.adam(0.1)])
def test_a_function_without_a_gradient_has_values_and_is_refused_a_run(method):
    def halved(x):
        return jax.lax.while_loop(lambda value: value > 1, lambda value: value / 2, x @ x)

    assert Objective(halved)([1, 2]) == 0.625
    with pytest.raises(InputError, match=r"^the function has no gradient.*while_loop"):
        run(halved, method, [1, 2], 1)


def test_a_schedule_that_gives_a_list_is_refused():
    with pytest.raises(InputError, match="one number for each step"):
        run(jnp.sum, GradientDescent(lambda step: [0.1, 0.2]), [1], 2)
