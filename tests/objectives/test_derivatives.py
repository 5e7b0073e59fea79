import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.ode import odeint

from optscape import Objective
from optscape.objectives.derivatives import hessian_map, hessian_product

POINTS = np.array([[0.5, -0.3], [1.5, 0.2], [-1.0, 0.7]])


def plain(x):
    return jnp.exp(x[0] * x[1])


def by_ode(x):
    return odeint(lambda y, _, rate: rate * y, 1.0, jnp.array([0.0, 1.0]), x[0] * x[1], rtol=1e-11, atol=1e-11)[-1]


@jax.custom_vjp
def reverse_exp(x):
    return jnp.exp(x)


def outside_exp(x):
    return jax.pure_callback(np.exp, jax.ShapeDtypeStruct((), float), x, vmap_method="expand_dims")


black_box_exp = jax.custom_vjp(outside_exp)
reverse_exp.defvjp(lambda x: (reverse_exp(x), x), lambda x, back: (back * jnp.exp(x),))
black_box_exp.defvjp(lambda x: (outside_exp(x),) * 2, lambda y, back: (back * y,))
FUNCTIONS = {
    "plain": plain,
    "odeint": by_ode,
    "custom_vjp": lambda x: reverse_exp(x[0] * x[1]),
    "callback": lambda x: black_box_exp(x[0] * x[1]),
}


def hessian(x, y):
    return np.exp(x * y) * np.array([[y * y, 1 + x * y], [1 + x * y, x * x]])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_products_match_the_closed_form_under_jit_and_vmap_at_any_scale(name):
    vectors = np.array([[1.0, 2.0], [3e-30, -1e-30], [0.0, 0.0]])
    products = jax.jit(jax.vmap(lambda x, v: hessian_product(FUNCTIONS[name], x, v)))(POINTS, vectors)
    expected = np.array([hessian(*x) @ v for x, v in zip(POINTS, vectors, strict=True)])
    assert np.asarray(products) == pytest.approx(expected, rel=1e-8, abs=0)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("kept", [False, True])
def test_the_linearised_form_leaves_compiled_code_and_enters_it_again(name, kept):
    function = Objective(FUNCTIONS[name]).traced(POINTS[0]) if kept else jax.tree_util.Partial(FUNCTIONS[name])
    linear = jax.jit(hessian_map)(function, POINTS[0])
    rows = jax.jit(lambda linear, vectors: jax.vmap(linear)(vectors))(linear, np.eye(2))
    assert np.asarray(rows) == pytest.approx(hessian(*POINTS[0]), rel=1e-8)


@pytest.mark.parametrize("name", ["custom_vjp", "callback"])
def test_a_snapshot_has_forward_mode_where_its_function_has_none(name):
    function = Objective(FUNCTIONS[name]).traced(POINTS[0])
    found = jax.jit(jax.vmap(jax.hessian(function)))(POINTS)
    assert np.asarray(found) == pytest.approx(np.array([hessian(*x) for x in POINTS]), rel=1e-8)
