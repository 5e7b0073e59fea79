"""Keep what a function computes now, whatever later happens to the variables and arrays that it reads.

JAX finds compiled code by a function's identity, and so reuses it after a global has changed. A snapshot's identity is
its computation. It is a pytree that compiled code takes as an argument, with copies of the function's data as leaves.
"""

from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import InputError, first_line, user_line
from optscape.objectives.derivatives import UNDIFFERENTIABLE, compiles, hessian_product
from optscape.objectives.jaxprs import CUSTOM_RULES, detached, digest, has_helpers, signature, uses

MAY_LACK_GRADIENTS = ("while", "pure_callback", "io_callback")


@dataclass(frozen=True)
class Program:
    """A traced computation, from a list of data and the function's arguments to its results."""

    signature: Hashable = field(repr=False)
    results: Any = field(repr=False)
    jaxpr: Any = field(compare=False, repr=False)

    def __call__(self, data: list[Array], *arguments: Tree) -> Tree:
        inputs, constants = [*data, *jax.tree.leaves(arguments)], len(self.jaxpr.constvars)
        return self.results.unflatten(jax.core.eval_jaxpr(self.jaxpr, inputs[:constants], *inputs[constants:]))


def snapshot(function: Callable[..., Tree], *arguments: Tree) -> Partial:
    """For arguments shaped like these, and for its results only. One that will be differentiated starts at `trace`.

    >>> scales = [2.0]
    >>> double = snapshot(lambda x: scales[0] * x, 1.0)
    >>> scales[0] = 3.0
    >>> float(double(5.0))
    10.0
    """
    return shared(trace(function, *arguments))


def compiled(function: Callable[..., Tree], *arguments: Tree) -> Callable[..., Tree]:
    """`jax.jit` of a snapshot. The function's data stay out of the compiled code, which may be kept on disk."""
    return partial(_call, snapshot(function, *arguments))


_call = jax.jit(lambda function, *arguments: function(*arguments))


def trace(function: Callable[..., Tree], *arguments: Tree, afresh: bool = False) -> Partial:
    """A snapshot that still has its own custom derivative rules, which `with_derivatives` reads.

    Tracing `afresh` also reads the helpers that JAX remembers. It costs time and memory, so it is done where needed.
    """
    function = as_pytree(function)
    # JAX reuses a trace only under the same named axes, so an unused one with a new name makes it read them again.
    axes = [(object(), 1)] if afresh else []
    record = jax.make_jaxpr(lambda f, *each: f(*each), axis_env=axes, return_shape=True)
    traced, shapes = record(function, *arguments)
    if not afresh and has_helpers(traced.jaxpr):
        return trace(function, *arguments, afresh=True)
    program = Program(signature(traced.jaxpr), jax.tree.structure(shapes), detached(traced.jaxpr))
    return Partial(program, copied([*traced.consts, *jax.tree.leaves(function)]))


def shared(traced: Partial) -> Partial:
    """JAX compares programs at each call of compiled code, which is quick only when equal ones are one object."""
    return Partial(_first_equal(traced.func), *traced.args)


@lru_cache(128)
def _first_equal(program: Program) -> Program:
    return program


def same(first: Partial, second: Partial) -> bool:
    """Whether two snapshots compute the same from the same data."""
    return first.func == second.func and all(
        digest(a) == digest(b) for a, b in zip(*first.args, *second.args, strict=True)
    )


def copied(tree: Tree) -> Tree:
    """On JAX's device. A JAX array needs a copy too: it may share a NumPy array's memory, or be donated later."""
    return jax.device_put(jax.tree.map(detached, tree), may_alias=False)


def as_pytree(function: Any) -> Partial:
    """A function that compiled code can take as an argument. Wrapping twice would hide its data from JAX."""
    if isinstance(function, jax.stages.Wrapped):  # A jitted function would answer from its first trace.
        return as_pytree(function.__wrapped__)  # type: ignore[attr-defined]
    return function if isinstance(function, Partial) else Partial(function)


def with_derivatives(value: Partial, point: Tree, *more: Tree, order: int = 2) -> Partial:
    """From a scalar `trace`, a snapshot whose first `order` derivatives by `point` are kept, in both modes."""
    program: Any = value.func
    if not uses(program.jaxpr, *CUSTOM_RULES, *MAY_LACK_GRADIENTS):
        return shared(value)
    data = value.args[0]

    def keep(derivative: Callable[..., Tree], *arguments: Tree) -> Any:
        """They share the value's data, which may be large."""
        afresh = has_helpers(program.jaxpr)  # A rule is read only once, so the first trace must be the fresh one.
        return shared(trace(lambda d, *each: derivative(Partial(program, d), *each), data, *arguments, afresh=afresh))

    second = Partial(_Missing("this snapshot keeps no second derivative"), [])
    try:
        first = keep(_first, more, point)
    except UNDIFFERENTIABLE as error:  # Its values are of use all the same.
        first = Partial(_Missing(f"the function has no gradient{user_line(error)}: {first_line(error)}"), [])
    else:
        second = second if order == 1 else _keep_second(lambda rule: keep(rule, more, point, point))
    programs = _Differentiable(shared(value).func, first.func, second.func)
    return Partial(programs, (data, first.args[0], second.args[0]))


def _keep_second(keep: Callable[[Any], Any]) -> Any:
    with suppress(*UNDIFFERENTIABLE):
        if compiles((forward := keep(_second_forward)).func.jaxpr):
            return forward
    return keep(_second)


@dataclass(frozen=True)
class _Missing:
    reason: str

    def __call__(self, *_: Tree) -> Tree:
        raise InputError(self.reason)


def _first(function: Partial, more: Tree, point: Tree) -> Tree:
    return jax.value_and_grad(function)(point, *more)


def _second_forward(function: Partial, more: Tree, point: Tree, vector: Tree) -> Tree:
    return jax.jvp(partial(_first, function, more), (point,), (vector,))


def _second(function: Partial, more: Tree, point: Tree, vector: Tree) -> Tree:
    value, gradient = _first(function, more, point)
    return (value, gradient), (_dot(gradient, vector), hessian_product(lambda x: function(x, *more), point, vector))


def _dot(first: Tree, second: Tree) -> Array:
    return sum(jax.tree.leaves(jax.tree.map(lambda a, b: jnp.sum(a * b), first, second)))


@dataclass(frozen=True)
class _Differentiable:
    """Programs for f, for f and its gradient, and for those two with their changes along a vector."""

    value: Callable[..., Tree]
    first: Callable[..., Tree]
    second: Callable[..., Tree]

    def __call__(self, data: Tree, point: Tree, *more: Tree) -> Array:
        return _kept_value(self, (*data, more), point)


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _kept_value(programs: _Differentiable, fixed: Tree, point: Tree) -> Array:
    data, _, _, more = fixed
    return programs.value(data, point, *more)


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _kept_first(programs: _Differentiable, fixed: Tree, point: Tree) -> Tree:
    data, own, _, more = fixed
    return programs.first(own, data, more, point)


@_kept_value.defjvp
def _value_rule(programs: _Differentiable, primals: Tree, tangents: Tree) -> Tree:
    value, gradient = _kept_first(programs, *primals)
    return value, _dot(gradient, tangents[1])


@_kept_first.defjvp
def _first_rule(programs: _Differentiable, primals: Tree, tangents: Tree) -> Tree:
    (data, _, own, more), point = primals
    return programs.second(own, data, more, point, tangents[1])
