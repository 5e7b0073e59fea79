"""Look at what a user's JAX code computes, without running it."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np

from optscape.arrays import Tree
from optscape.errors import InputError, user_line


@dataclass(frozen=True)
class Pinned:
    """A function that equals an earlier one, and shares its compiled code, only while it computes the same thing.

    JAX alone would reuse compiled code after a global variable of the function has changed.
    """

    function: Callable[..., Any] = field(compare=False)
    identity: int
    fingerprint: bytes

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)


def trace_scalar(function: Any, point: Tree) -> Any:
    """The jaxpr of a function, given as a pytree, that must return one real number at `point`."""
    try:
        with _strict_indices():
            jaxpr = jax.make_jaxpr(lambda wrapped, x: wrapped(x))(function, point)
    except Exception as error:
        raise InputError(_explain(error, jax.tree.map(np.shape, point))) from error
    outputs = [output.shape for output in jaxpr.out_avals]
    if len(outputs) != 1 or np.prod(outputs[0]) != 1:
        returned = " and ".join(f"an array of shape {shape}" for shape in outputs) or "nothing"
        raise InputError(f"the function is not scalar: it must return one number, but returns {returned}")
    if jaxpr.out_avals[0].dtype.kind == "c":
        raise InputError("the function returns a complex number; it must return a real one")
    return jaxpr


def fingerprint(jaxpr: Any) -> bytes:
    """A hash of a traced computation and its constants."""
    digest = hashlib.sha256(str(jaxpr).encode())
    for constant in jaxpr.consts:
        is_key = jax.numpy.issubdtype(constant.dtype, jax.dtypes.prng_key)
        digest.update(np.asarray(jax.random.key_data(constant) if is_key else constant).tobytes())
    return digest.digest()


def _explain(error: Exception, shapes: Tree) -> str:
    where, cause = user_line(error), str(error).partition("\n")[0]
    if isinstance(error, jax.errors.TracerBoolConversionError):
        return f"the function branches on its argument in Python{where}; use jax.numpy.where"
    if any(isinstance(each, jax.errors.JAXTypeError) for each in (error, error.__context__)):
        return f"the function is written in plain NumPy or math{where}; write it with jax.numpy"
    if isinstance(error, TypeError | ValueError | IndexError | KeyError):
        return f"the function fails{where} on a start of shape {shapes}: {cause}"
    return f"the function fails with {type(error).__name__}{where}: {cause}"


@contextmanager
def _strict_indices() -> Iterator[None]:
    """By default JAX reads x[2] of a start of length 2 as x[1]."""
    option = "jax_check_static_indices"
    before = jax.config.values[option]
    jax.config.update(option, True)
    try:
        yield
    finally:
        jax.config.update(option, before)
