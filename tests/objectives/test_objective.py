import math

import jax.numpy as jnp
import numpy as np
import pytest

from optscape import GradientDescent, InputError, PrecisionWarning, run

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
