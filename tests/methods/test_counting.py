"""Counted calls equal those that a callback sees at run time."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.scipy.sparse.linalg import cg

from optscape import InputError
from optscape.methods.counting import counted, marked

POINT = {"a": np.array([3.0, -1.0]), "b": np.array(0.5)}


def loss(point):
    return jnp.sum(jnp.cosh(point["a"])) + point["b"] ** 4


def scaled(factor):
    return jax.tree.map(lambda leaf: factor * leaf, POINT)


def halving(f):
    return jax.lax.while_loop(lambda t: f(scaled(t)) > 2.1, lambda t: t / 2 + 0 * jax.grad(f)(scaled(t))["b"], 1.0)


def in_a_branch(f):
    def body(total, t):
        return total + jax.lax.cond(t > 1, lambda: f(scaled(t)) + f(POINT), lambda: 0.0), t

    return jax.lax.scan(body, 0.0, jnp.arange(5.0), reverse=True)


@pytest.mark.parametrize(
    "use",
    [
        lambda f: 1.0,
        lambda f: (f(POINT), f(POINT)),
        lambda f: jax.value_and_grad(f)(POINT),
        lambda f: jax.jit(jax.grad(f))(POINT),
        lambda f: jax.grad(lambda t: f(scaled(t)))(0.3),
        lambda f: jax.vmap(lambda t: f(scaled(t)))(jnp.arange(7.0)),
        lambda f: jax.lax.fori_loop(0, 3, lambda _, t: t + halving(f), 0.0),
        halving,
        in_a_branch,
    ],
)
def test_calls_are_counted_and_results_are_unchanged(use):
    seen = []

    def watched(point):
        jax.debug.callback(seen.append, point["b"])
        return loss(point)

    expected = use(watched)
    jax.effects_barrier()
    result, calls = jax.jit(lambda: counted(lambda: use(marked(loss))))()
    assert calls == len(seen)
    assert np.hstack(jax.tree.leaves(result)) == pytest.approx(np.hstack(jax.tree.leaves(expected)), rel=1e-14)


def test_each_product_with_the_hessian_is_one_more_call():
    square = marked(lambda x: x @ (jnp.arange(1.0, 4.0) * x) / 2)
    x = jnp.ones(3)
    assert counted(lambda: jax.jvp(jax.grad(square), (x,), (x,)))[1] == 2
    assert counted(lambda: jax.hessian(square)(x))[1] == 1 + 3
    # Three distinct eigenvalues take three iterations, and one more product gives the first residual.
    (solution, _), calls = counted(lambda: cg(jax.linearize(jax.grad(square), x)[1], x, tol=1e-10))
    assert calls == 1 + 3 + 1
    assert solution == pytest.approx([1, 1 / 2, 1 / 3])


def test_what_cannot_be_counted_is_refused():
    def search(start):
        return jax.lax.while_loop(lambda t: marked(loss)(scaled(t)) > 3, lambda t: t / 2, start)

    with pytest.raises(InputError, match="cannot be counted"):
        counted(lambda: jax.vmap(search)(jnp.arange(3.0)))
