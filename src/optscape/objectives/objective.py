"""A function to minimise, and the checks that a user's function and start must pass."""

import numbers
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import jax
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import InputError, PrecisionWarning
from optscape.objectives.tracing import Pinned, fingerprint, trace_scalar

Function = Callable[..., Array]


@dataclass(frozen=True, eq=False)
class Objective:
    """A scalar JAX function of one pytree, with its least value and closest-minimiser map where they are known.

    >>> valley = Objective(lambda x: (0.01 * x[0] ** 2 + x[1] ** 2) / 2, minimum=0.0)
    >>> valley.gradient([1.0, 1.0]).tolist()
    [0.01, 1.0]

    Wrap large data as ``jax.tree_util.Partial(function, data)`` to keep them out of the compiled code.
    """

    function: Function
    minimum: float | None = None
    projection: Function | None = None
    sealed: bool = field(default=False, init=False, repr=False)

    @staticmethod
    def of_sealed(function: Partial) -> "Objective":
        """For a function that reads nothing but its arguments, so that one check serves all points of a shape."""
        objective = Objective(jax.device_put(function))
        object.__setattr__(objective, "sealed", True)
        return objective

    def __call__(self, point: Tree) -> float:
        point = as_point(point)
        return float(self.traced(point)(point))

    def gradient(self, point: Tree) -> Tree:
        point = as_point(point)
        return jax.tree.map(np.asarray, jax.grad(self.traced(point))(point))

    def traced(self, point: Tree) -> Function:
        """The function, checked at `point`, as a pytree that compiled code can take as an argument."""
        function = as_pytree(self.function)
        pinned = _pin_sealed(*_outline((function, point))) if self.sealed else _pin(function, point)
        checked = Partial(_Scalar(pinned), *function.args, **function.keywords)
        return checked if self.sealed else jax.device_put(checked)


def _pin(function: Partial, point: Tree) -> Pinned:
    jaxpr = trace_scalar(function, point)
    if re.search(r"f(32|16)\[", str(jaxpr)):
        warnings.warn(
            "part of the function is computed in float32, so results have about 7 digits; make its arrays with "
            "NumPy in float64, or call jax.config.update('jax_enable_x64', True) before making them",
            PrecisionWarning,
            stacklevel=4,
        )
    return Pinned(function.func, id(function.func), fingerprint(jaxpr))


@lru_cache(256)
def _pin_sealed(structure: Any, leaves: tuple[tuple[Any, Any], ...]) -> Pinned:
    return _pin(*structure.unflatten(jax.ShapeDtypeStruct(*leaf) for leaf in leaves))


def _outline(tree: Tree) -> tuple[Any, tuple[tuple[Any, Any], ...]]:
    leaves, structure = jax.tree.flatten(tree)
    return structure, tuple((leaf.shape, leaf.dtype) for leaf in leaves)


@dataclass(frozen=True)
class _Scalar:
    function: Function

    def __call__(self, *arguments: Any, **keywords: Any) -> Array:
        return jax.numpy.asarray(self.function(*arguments, **keywords), float).reshape(())


def as_pytree(function: Any) -> Partial:
    """A function that compiled code can take as an argument. Wrapping twice would hide its data from JAX."""
    return function if isinstance(function, Partial) else Partial(function)


def as_objective(function: Objective | Function) -> Objective:
    return function if isinstance(function, Objective) else Objective(function)


def as_point(point: Tree) -> Tree:
    """A pytree of float64 arrays. A plain list of numbers is one array, not a tree of scalars."""
    try:
        converted = jax.tree.map(lambda leaf: np.asarray(leaf, np.float64), point, is_leaf=_holds_numbers)
    except (TypeError, ValueError) as error:
        raise InputError(f"a point must be an array of real numbers or a pytree of such arrays: {error}") from error
    leaves = jax.tree.leaves(converted)
    if not sum(leaf.size for leaf in leaves):
        raise InputError("the point holds no numbers")
    if not all(np.isfinite(leaf).all() for leaf in leaves):
        raise InputError("the point holds NaN or infinity")
    return converted


def _holds_numbers(node: Any) -> bool:
    return type(node) in (list, tuple) and all(isinstance(item, numbers.Real) or _holds_numbers(item) for item in node)
