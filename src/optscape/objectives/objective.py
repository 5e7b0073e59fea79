"""A function to minimise, and the checks that a user's function and start must pass."""

import numbers
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import jax
import numpy as np
from jax.tree_util import Partial

import optscape.objectives.precision  # noqa: F401
from optscape.arrays import Array, Tree
from optscape.errors import InputError, PrecisionWarning
from optscape.objectives.tracing import fingerprint, trace_scalar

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

    def __call__(self, point: Tree) -> float:
        point = as_point(point)
        return float(self.traced(point)(point))

    def gradient(self, point: Tree) -> Tree:
        point = as_point(point)
        return jax.tree.map(np.asarray, jax.grad(self.traced(point))(point))

    def traced(self, point: Tree) -> Function:
        """The function, checked at `point`, as a pytree that compiled code can take as an argument."""
        function = as_pytree(self.function)
        jaxpr = trace_scalar(function, point)
        text = str(jaxpr)
        if "f32[" in text or "f16[" in text:
            warnings.warn(
                "part of the function is computed in float32, so results have about 7 digits; make its arrays with "
                "NumPy in float64, or call jax.config.update('jax_enable_x64', True) before making them",
                PrecisionWarning,
                stacklevel=3,
            )
        return Partial(_Pinned(function.func, fingerprint(jaxpr)), *function.args, **function.keywords)


@dataclass(frozen=True)
class _Pinned:
    """A function that equals an earlier self only while it computes the same thing.

    JAX alone would reuse compiled code after a global variable of the function has changed.
    """

    function: Function = field(compare=False)
    fingerprint: bytes
    identity: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "identity", id(self.function))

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
