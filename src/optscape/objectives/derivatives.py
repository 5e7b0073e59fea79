"""Products with the Hessian, for any function that has a gradient."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.objectives.jaxprs import uses

Map = Callable[[Tree], Tree]
UNDIFFERENTIABLE = (TypeError, ValueError, NotImplementedError)
"""What JAX raises where it lacks a derivative."""


def hessian_product(function: Map, point: Tree, vector: Tree) -> Tree:
    """Hv, also under `jax.jit` and `jax.vmap`.

    >>> hessian_product(lambda x: jnp.sum(x**3), jnp.array([1.0, 2.0]), jnp.ones(2)).tolist()
    [6.0, 12.0]
    """
    if has_forward_mode(jax.grad(function), point):
        return jax.jvp(jax.grad(function), (point,), (vector,))[1]
    return _without_forward_mode(function, point)(vector)


def hessian_map(function: Map, point: Tree) -> Map:
    """v ↦ Hv as a pytree, with the work that does not depend on v done once. Compiled code can return it."""
    if has_forward_mode(jax.grad(function), point):
        linear: Map = jax.linearize(jax.grad(function), point)[1]
        return linear
    return _without_forward_mode(function, point)


def has_forward_mode(function: Map, point: Tree) -> bool:
    traced = _try_tracing(lambda x: jax.jvp(function, (x,), (x,)), point)
    return traced is not None and compiles(traced.jaxpr)


def compiles(jaxpr: Tree) -> bool:
    """JAX traces the forward derivative of a `custom_vjp` as a placeholder, which fails only when it is compiled."""
    return not uses(jaxpr, "custom_lin")


def _try_tracing(function: Map, point: Tree) -> Tree:
    try:
        return jax.make_jaxpr(function)(point)
    except UNDIFFERENTIABLE:
        return None


def _without_forward_mode(function: Map, point: Tree) -> Map:
    """The Hessian is symmetric, so a second reverse pass serves. A gradient from outside JAX has only differences."""
    if _try_tracing(lambda x: jax.vjp(jax.grad(function), x)[1](x), point) is not None:
        return Partial(_at_unit_size, Partial(_pulled_back, jax.vjp(jax.grad(function), point)[1]))
    wrapped = function if isinstance(function, Partial) else Partial(function)
    return Partial(_at_unit_size, Partial(_differences, wrapped, point))


def _pulled_back(pullback: Map, vector: Tree) -> Tree:
    return pullback(vector)[0]


def _differences(function: Map, point: Tree, vector: Tree) -> Tree:
    # This step balances the rounding of the point against truncation, and leaves about ten digits.
    step = (np.finfo(float).eps * jnp.maximum(_largest(point), 1.0)) ** (1 / 3)
    ahead, behind = (jax.grad(function)(_moved(point, vector, signed)) for signed in (step, -step))
    return jax.tree.map(lambda a, b: (a - b) / (2 * step), ahead, behind)


def _moved(point: Tree, vector: Tree, step: Array) -> Tree:
    return jax.tree.map(lambda x, v: x + step * v, point, vector)


def _at_unit_size(product: Map, vector: Tree) -> Tree:
    """Differences, and solvers with an absolute tolerance, are linear only for vectors of ordinary size."""
    size = _largest(vector)
    unit = jax.tree.map(lambda leaf: leaf / jnp.where(size == 0, 1.0, size), vector)
    return jax.tree.map(lambda leaf: size * leaf, product(unit))


def _largest(tree: Tree) -> Array:
    return jnp.max(jnp.stack([jnp.max(jnp.abs(leaf), initial=0) for leaf in jax.tree.leaves(tree)]))
