"""Each function below is s·‖x‖²/2 and reads s in another way."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.tree_util import Partial

from optscape import GradientDescent, Hessian, LinearModel, Objective, Regression, nearest_minimiser, run
from optscape.objectives.flat import flat_function

START = np.array([1.0, 2.0])


def closed_over(box):
    return lambda x: box["array"] @ x**2 / 2


def scalar_array(box):
    return lambda x: box["scalar"] * (x @ x) / 2


def argument(box):
    return Partial(lambda scales, x: scales @ x**2 / 2, box["array"])


def nested_jit(box):
    return lambda x: jax.jit(lambda y: box["array"] @ y**2 / 2)(x)


def jitted(box):
    return jax.jit(lambda x: box["number"] * (x @ x) / 2)


def jit_in_scan(box):
    return lambda x: jax.lax.scan(lambda total, _: (total + nested_jit(box)(x) / 2, None), 0.0, length=2)[0]


def kept_helper(box):
    helper = jax.jit(lambda y: box["number"] * (y @ y))
    return lambda x: helper(x) / 2


def kept_loop_body(box):
    def body(total, entry):
        return total + box["number"] * entry**2 / 2, None

    return lambda x: jax.lax.scan(body, 0.0, x)[0]


def kept_checkpoint(box):
    helper = jax.checkpoint(lambda y: box["number"] * (y @ y))
    return lambda x: helper(x) / 2


def kept_piece(box):
    pieces = [lambda y: box["number"] * y**2 / 2, 0.0]
    return lambda x: jnp.piecewise(x, [x > 0], pieces).sum()


def helper_in_rule(box):
    slope, function = jax.jit(lambda x: box["number"] * x), jax.custom_vjp(lambda x: x @ x / 2)
    function.defvjp(lambda x: (function(x), x), lambda x, back: (back * slope(x),))
    return function


def forward_rule(box):
    """Only the rule reads s, so the value is that of s = 1."""
    function = jax.custom_jvp(lambda x: x @ x / 2)
    function.defjvp(lambda xs, ts: (function(*xs), box["number"] * xs[0] @ ts[0]))
    return function


def reverse_rule(box):
    function = jax.custom_vjp(lambda x: x @ x / 2)
    function.defvjp(lambda x: (function(x), x), lambda x, back: (back * box["array"] * x,))
    return function


def second_rule(box):
    slope = jax.custom_jvp(lambda x: box["number"] * x)
    slope.defjvp(lambda xs, ts: (slope(*xs), box["array"] * ts[0]))
    function = jax.custom_jvp(lambda x: x @ x / 2)
    function.defjvp(lambda xs, ts: (function(*xs), slope(*xs) @ ts[0]))
    return function


KINDS = [closed_over, scalar_array, argument, jitted, nested_jit, jit_in_scan, forward_rule, reverse_rule, second_rule]
KINDS += [kept_helper, kept_loop_body, kept_checkpoint, kept_piece, helper_in_rule]


@pytest.fixture
def box():
    return {"array": np.ones(2), "scalar": np.ones(()), "number": 1.0}


def triple(box):
    for name in box:
        box[name] *= 3


@pytest.mark.parametrize("kind", KINDS)
def test_each_call_uses_the_function_as_it_is_then(kind, box):
    function = kind(box)
    for scale in (1, 3):
        assert run(function, GradientDescent(0.1), START, 2).final == pytest.approx((1 - 0.1 * scale) ** 2 * START)
        assert Hessian(function, START) @ START == pytest.approx(scale * START)
        assert Objective(function).gradient(START) == pytest.approx(scale * START)
        triple(box)


@pytest.mark.parametrize("kind", KINDS)
def test_a_snapshot_keeps_its_version_until_it_is_used(kind, box):
    function, point, _ = flat_function(kind(box), START)
    triple(box)
    value, gradient, hessian = jax.jit(lambda f, x: (f(x), jax.grad(f)(x), jax.hessian(f)(x)))(function, point)
    assert (float(value), gradient.tolist(), hessian.tolist()) == (2.5, [1, 2], [[1, 0], [0, 1]])


@pytest.mark.parametrize("kind", KINDS)
def test_an_unchanged_function_shares_compiled_code(kind, box):
    traces = []
    evaluate = jax.jit(lambda function, x: (traces.append(1), function(x))[1])
    for _ in range(2):
        evaluate(Objective(kind(box)).traced(START), START)
    assert len(traces) == 1


def test_a_function_without_helpers_is_traced_once():
    traces = []

    def function(x):
        traces.append(1)
        return jnp.linalg.norm(jnp.where(x > 0, jax.nn.softplus(x), jax.nn.relu(x)))

    Objective(function).traced(START)
    assert len(traces) == 1


def test_a_snapshot_outlives_a_deleted_array():
    scales = jnp.ones(2)
    function = Objective(lambda x: scales @ x).traced(START)
    scales.delete()
    assert function(START) == 3


def test_callbacks_that_print_alike_are_told_apart():
    class Scale:
        def __init__(self, factor):
            self.factor = factor

        def __call__(self, x):
            return self.factor * np.sum(x)

        def __repr__(self):
            return "Scale"

    def value(factor):
        return Objective(lambda x: jax.pure_callback(Scale(factor), jax.ShapeDtypeStruct((), float), x))(START)

    assert (value(1), value(2)) == (3, 6)


def test_a_regulariser_and_a_network_follow_their_helpers(box):
    model = LinearModel(np.eye(2), np.zeros(2), kept_helper(box), 1.0, "squared")
    helper = jax.jit(lambda weights, inputs: box["number"] * inputs @ weights)
    regression = Regression(lambda weights, inputs: helper(weights, inputs), np.array([[0.0, 1.0]]), np.array([3.0]))
    for scale in (1, 3):
        assert model.value(START) == pytest.approx((1 / 4 + scale / 2) * START @ START)
        assert nearest_minimiser(regression, START).point == pytest.approx([1, 3 / scale])
        triple(box)


def test_optimisers_observers_and_schedules_are_read_at_each_run(box):
    helper = jax.jit(lambda gradient: -0.1 * box["number"] * gradient)

    def update(gradient, state, params=None):
        return helper(gradient), state

    def observe(now, then, coefficients):
        return {"scaled": box["number"] * now.point[0]}

    methods = [
        optax.GradientTransformation(lambda params: (), update),
        optax.sgd(lambda step: 0.1 * box["number"]),
        GradientDescent(lambda step: 0.1 * box["number"]),
    ]
    for scale in (1, 3):
        for method in methods:
            path = run(lambda x: jnp.sum(x**2) / 2, method, START, 1, observe=observe)
            assert path.observed["scaled"].mean == pytest.approx([scale, scale * (1 - 0.1 * scale)])
        triple(box)
