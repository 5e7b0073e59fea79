"""Check what a user's function computes, without running it."""

import warnings
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax._src.config import check_static_indices  # The public switch would reach the caller's other threads.
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import InputError, PrecisionWarning, first_line, outside_level, user_line
from optscape.objectives.jaxprs import equations
from optscape.objectives.snapshots import trace


def trace_scalar(function: Partial, point: Tree, *more: Tree) -> Partial:
    """The `trace` of a function that must return one real number at `point`."""
    try:
        with check_static_indices(True):  # By default JAX reads x[2] of a start of length 2 as x[1].
            kept = trace(Partial(as_scalar, function), point, *more)
    except _NotScalarError as error:
        raise InputError(str(error)) from None
    except Exception as error:
        raise InputError(_explain(error, jax.tree.map(np.shape, point))) from error
    warn_of_low_precision(kept, "the function")
    return kept


class _NotScalarError(Exception):
    pass


def as_scalar(function: Partial, *arguments: Tree) -> Array:
    outputs = jax.tree.leaves(function(*arguments))
    if len(outputs) != 1 or np.size(outputs[0]) != 1:
        returned = " and ".join(f"an array of shape {np.shape(output)}" for output in outputs) or "nothing"
        raise _NotScalarError(f"the function is not scalar: it must return one number, but returns {returned}")
    if jnp.iscomplexobj(outputs[0]):
        raise _NotScalarError("the function returns a complex number; it must return a real one")
    return jnp.asarray(outputs[0], float).reshape(())


def warn_of_low_precision(kept: Any, name: str) -> None:
    atoms = (atom for equation in equations(kept.func.jaxpr) for atom in (*equation.invars, *equation.outvars))
    kinds = {str(getattr(atom.aval, "dtype", "")) for atom in atoms}
    if low := sorted(kinds & {"float32", "float16", "bfloat16", "complex64"}):
        warnings.warn(
            f"part of {name} is computed in {' and '.join(low)}, so results have at most 7 digits; make its arrays "
            "with NumPy in float64, or call jax.config.update('jax_enable_x64', True) before making them",
            PrecisionWarning,
            stacklevel=outside_level(),
        )


def _explain(error: Exception, shapes: Tree) -> str:
    where, cause = user_line(error), first_line(error)
    if isinstance(error, jax.errors.TracerBoolConversionError):
        return f"the function branches on its argument in Python{where}; use jax.numpy.where"
    if any(isinstance(each, jax.errors.JAXTypeError) for each in (error, error.__context__)):
        return f"the function is written in plain NumPy or math{where}; write it with jax.numpy"
    if isinstance(error, TypeError | ValueError | IndexError | KeyError):
        return f"the function fails{where} on a start of shape {shapes}: {cause}"
    return f"the function fails with {type(error).__name__}{where}: {cause}"
