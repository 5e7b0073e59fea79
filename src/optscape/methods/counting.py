"""Count how often compiled code calls a loss, also within its loops and branches.

A call is one evaluation at one point: of the value, the gradient or both. A product with the Hessian is one more.
Each call leaves a mark in the traced computation, and `counted` runs that computation with a counter beside it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.extend.core import Literal, Primitive, jaxprs_in_params
from jax.flatten_util import ravel_pytree
from jax.interpreters import ad, batching, mlir

from optscape.arrays import Array, Tree
from optscape.errors import InputError
from optscape.objectives.jaxprs import CUSTOM_RULES, uses
from optscape.objectives.objective import Function

_MARK = Primitive("loss_call")
"""The identity, on a point (`order` 0) or on a derivative by it. Under `jax.vmap` it stands for several `copies`."""
_MARK.def_impl(lambda point, **_: point)
_MARK.def_abstract_eval(lambda point, **_: point)
mlir.register_lowering(_MARK, lambda _, point, **__: [point])
ad.defjvp(_MARK, lambda change, _, order, copies: _MARK.bind(change, order=order + 1, copies=copies))
ad.primitive_transposes[_MARK] = lambda back, _, **how: [back if type(back) is ad.Zero else _MARK.bind(back, **how)]
batching.primitive_batchers[_MARK] = lambda points, axes, order, copies: (
    _MARK.bind(points[0], order=order, copies=copies * points[0].shape[axes[0]]),
    axes[0],
)

Counted = tuple[list[Array], Array]


def marked(loss: Function) -> Function:
    """The same loss, whose calls `counted` sees."""

    def call(point: Tree) -> Array:
        flat, unravel = ravel_pytree(point)
        return loss(unravel(_MARK.bind(flat, order=0, copies=1)))

    return call


def counted(function: Callable[[], Tree]) -> tuple[Tree, Array]:
    """What the function returns, and how many calls of `marked` losses it made. A plain 0 means that it has none.

    >>> square = marked(lambda x: x**2)
    >>> halved, calls = counted(lambda: jax.lax.while_loop(lambda x: square(x) > 1, lambda x: x / 2, 8.0))
    >>> float(halved), int(calls)
    (1.0, 4)
    """
    traced, shapes = jax.make_jaxpr(function, return_shape=True)()
    results, calls = _run(traced)
    return jax.tree.unflatten(jax.tree.structure(shapes), results), calls


def _run(program: Any, *arguments: Array) -> Counted:
    jaxpr, calls = getattr(program, "jaxpr", program), 0
    known = dict(zip([*jaxpr.constvars, *jaxpr.invars], [*getattr(program, "consts", ()), *arguments], strict=True))

    def read(atoms: Any) -> list[Array]:
        return [atom.val if isinstance(atom, Literal) else known[atom] for atom in atoms]

    for equation in jaxpr.eqns:
        primitive, inputs = equation.primitive, read(equation.invars)
        if primitive is _MARK or any(uses(inner, _MARK.name) for inner in jaxprs_in_params(equation.params)):
            if primitive.name not in _RULES:
                raise InputError(f"calls of the loss cannot be counted inside JAX's {primitive.name}")
            results, more = _RULES[primitive.name](inputs, **equation.params)
            calls += more
        else:
            with equation.ctx.manager:
                results = primitive.bind(*inputs, **primitive.get_bind_params(equation.params))
            results = results if primitive.multiple_results else [results]
        known.update(zip(equation.outvars, results, strict=True))
    return read(jaxpr.outvars), calls


def _mark(inputs: list[Array], order: int, copies: int) -> Counted:
    return inputs, 0 if order == 1 else copies  # A gradient comes with its value.


def _wrapper(inputs: list[Array], **parameters: Any) -> Counted:
    return _run(parameters.get("jaxpr") or parameters["call_jaxpr"], *inputs)


def _cond(inputs: list[Array], branches: list[Any], **_: Any) -> Counted:
    def branch(program: Any, *operands: Array) -> Counted:
        results, calls = _run(program, *operands)
        return results, jnp.int32(calls)

    results, calls = jax.lax.switch(inputs[0], [partial(branch, each) for each in branches], *inputs[1:])
    return results, calls


def _while(inputs: list[Array], cond_jaxpr: Any, cond_nconsts: int, body_jaxpr: Any, body_nconsts: int) -> Counted:
    if cond_jaxpr.out_avals[0].shape:
        raise InputError("calls of the loss cannot be counted in a while_loop under vmap; use lax.map for vmap")
    for_test, for_body = inputs[:cond_nconsts], inputs[cond_nconsts : cond_nconsts + body_nconsts]

    def tested(values: list[Array], calls: Array) -> Tree:
        (goes_on,), more = _run(cond_jaxpr, *for_test, *values)
        return goes_on, values, jnp.int32(calls + more)

    def body(now: Tree) -> Tree:
        values, more = _run(body_jaxpr, *for_body, *now[1])
        return tested(values, now[2] + more)

    _, results, calls = jax.lax.while_loop(lambda now: now[0], body, tested(inputs[cond_nconsts + body_nconsts :], 0))
    return results, calls


def _scan(
    inputs: list[Array], jaxpr: Any, num_consts: int, num_carry: int, length: int, reverse: bool, **_: Any
) -> Counted:
    fixed, first, rows = inputs[:num_consts], inputs[num_consts:][:num_carry], inputs[num_consts + num_carry :]

    def body(carry: list[Array], row: list[Array]) -> Tree:
        results, calls = _run(jaxpr, *fixed, *carry, *row)
        return results[:num_carry], (results[num_carry:], jnp.int32(calls))

    last, (columns, calls) = jax.lax.scan(body, first, rows, length, reverse)
    return [*last, *columns], calls.sum(dtype=jnp.int32)


def _linear_solve(inputs: list[Array], const_lengths: Any, jaxprs: Any) -> Counted:
    """As in `jax.scipy.sparse.linalg.cg`. Of its four programs, only the solver runs."""
    first = const_lengths.matvec + const_lengths.vecmat
    return _run(jaxprs.solve, *inputs[first : first + const_lengths.solve], *inputs[sum(const_lengths) :])


_RULES: dict[str, Callable[..., Counted]] = {
    _MARK.name: _mark,
    "cond": _cond,
    "while": _while,
    "scan": _scan,
    "custom_linear_solve": _linear_solve,
    **dict.fromkeys(("jit", "closed_call", "remat2", *CUSTOM_RULES), _wrapper),
}
