"""Read, compare and copy jaxprs, JAX's records of what a traced function computes."""

import hashlib
import os
from collections.abc import Hashable, Iterator
from typing import Any

import jax
import numpy as np
from jax.extend.core import ClosedJaxpr, Jaxpr, Literal, jaxprs_in_params

import optscape
from optscape.arrays import Array

CUSTOM_RULES = ("custom_jvp_call", "custom_vjp_call")
"""These primitives keep their derivative rules as Python functions, which run only when a derivative is taken."""
_CONTROL_FLOW = ("scan", "while", "cond", "stop_gradient")
"""The last is the mark that a branch leaves under `jax.vmap`, as in `jnp.piecewise`."""
_LIBRARIES = (jax.__path__[0] + os.sep, optscape.__path__[0] + os.sep)


def equations(jaxpr: Any) -> Iterator[Any]:
    """All of them, also those within nested calls and loops."""
    for equation in jaxpr.eqns:
        yield equation
        for inner in jaxprs_in_params(equation.params):
            yield from equations(inner)


def uses(jaxpr: Any, *primitives: str) -> bool:
    return any(equation.primitive.name in primitives for equation in equations(jaxpr))


def has_helpers(jaxpr: Any) -> bool:
    """Whether it holds a loop, a branch, or a jitted function or derivative rule that is neither JAX's nor ours.

    JAX answers for those from its first trace of them, whatever has become of the variables that they read.
    """

    def foreign(part: Any) -> bool:
        return hasattr(part, "debug_info") and not (part.debug_info.func_filename or "").startswith(_LIBRARIES)

    return uses(jaxpr, *_CONTROL_FLOW) or any(
        foreign(getattr(part, "jaxpr", part)) for equation in equations(jaxpr) for part in equation.params.values()
    )


def signature(jaxpr: Any) -> Hashable:
    """Equal only for jaxprs that compute the same from the same inputs. It leaves custom derivative rules out."""
    numbers: dict[Any, int] = {}

    def name(atom: Any) -> Hashable:
        return atom.aval, digest(atom.val) if isinstance(atom, Literal) else numbers.setdefault(atom, len(numbers))

    def line(equation: Any) -> Hashable:
        kept = ["call_jaxpr"] if equation.primitive.name in CUSTOM_RULES else sorted(equation.params)
        parameters = tuple((key, _parameter(equation.params[key])) for key in kept)
        return equation.primitive, equation.ctx, parameters, *map(name, (*equation.invars, *equation.outvars))

    return *map(name, (*jaxpr.constvars, *jaxpr.invars)), *map(line, jaxpr.eqns), *map(name, jaxpr.outvars)


def _parameter(value: Any) -> Hashable:
    if isinstance(value, ClosedJaxpr):
        return signature(value.jaxpr), *map(digest, value.consts)
    if isinstance(value, Jaxpr):
        return signature(value)
    if isinstance(value, tuple | list):
        return tuple(map(_parameter, value))
    return value if isinstance(value, Hashable) else object()  # What cannot be compared counts as changed.


def digest(array: Array) -> bytes:
    if isinstance(array, jax.Array) and jax.numpy.issubdtype(array.dtype, jax.dtypes.prng_key):
        with jax.ensure_compile_time_eval():
            array = jax.random.key_data(array)
    return hashlib.sha256(np.asarray(array).tobytes()).digest()


def detached(value: Any) -> Any:
    """A jaxpr, or a part of one, with copies of the NumPy arrays in it. Their owner may change them in place."""
    if isinstance(value, np.ndarray):
        return value.copy("K")
    if isinstance(value, Literal):
        return Literal(detached(value.val), value.aval)
    if isinstance(value, ClosedJaxpr):
        return ClosedJaxpr(detached(value.jaxpr), detached(value.consts))
    if isinstance(value, Jaxpr):
        return value.replace(eqns=[_detached_equation(each) for each in value.eqns], outvars=detached(value.outvars))
    if isinstance(value, tuple | list) and any(isinstance(item, _HOLDERS) for item in value):
        return getattr(value, "_make", type(value))([detached(item) for item in value])
    return value


_HOLDERS = (np.ndarray, Literal, ClosedJaxpr, Jaxpr)


def _detached_equation(equation: Any) -> Any:
    parameters = {key: detached(value) for key, value in equation.params.items()}
    return equation.replace(invars=detached(equation.invars), params=parameters)
