"""A function to minimise, and the checks that a user's function and start must pass."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import jax
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import InputError
from optscape.objectives.snapshots import as_pytree as as_pytree
from optscape.objectives.snapshots import copied, shared, with_derivatives
from optscape.objectives.tracing import as_scalar, trace_scalar
from optscape.runtime.precision import double_precision

Function = Callable[..., Array]


@dataclass(frozen=True, eq=False)
class Objective:
    """A scalar JAX function of one pytree, with its least value and closest-minimiser map where they are known.

    >>> valley = Objective(lambda x: (0.01 * x[0] ** 2 + x[1] ** 2) / 2, minimum=0.0)
    >>> valley.gradient([1.0, 1.0]).tolist()
    [0.01, 1.0]

    Each call of the library reads the function, and the data that it closes over, as they are at that time.
    """

    function: Function
    minimum: float | None = None
    projection: Function | None = None
    self_contained: bool = field(default=False, init=False, repr=False)

    @staticmethod
    @double_precision()
    def of_self_contained(function: Partial) -> "Objective":
        """For a function that reads nothing but its arguments, so that one check serves all points of a shape."""
        objective = Objective(copied(function))
        object.__setattr__(objective, "self_contained", True)
        return objective

    @double_precision()
    def __call__(self, point: Tree) -> float:
        point = as_point(point)
        return float(shared(self._trace(point))(point))

    @double_precision()
    def gradient(self, point: Tree) -> Tree:
        point = as_point(point)
        return jax.tree.map(np.asarray, jax.grad(self.traced(point, order=1))(point))

    @double_precision()
    def traced(self, point: Tree, *more: Tree, order: int = 2) -> Function:
        """The function as it is now, for points shaped like this one, as a pytree that compiled code can take.

        Later changes to what it reads reach neither its values nor its first `order` derivatives; 1 is quicker to
        make than 2. `more` are further arguments, such as a row's number.
        """
        value = self._trace(point, *more)
        return value if self.self_contained else with_derivatives(value, point, *more, order=order)

    def _trace(self, *arguments: Tree) -> Partial:
        function = as_pytree(self.function)
        if not self.self_contained:
            return trace_scalar(function, *arguments)
        leaves, structure = jax.tree.flatten((function, *arguments))
        _check_self_contained(structure, tuple((leaf.shape, leaf.dtype) for leaf in leaves))
        return Partial(as_scalar, function)


@lru_cache(256)
def _check_self_contained(structure: Any, leaves: tuple[tuple[Any, Any], ...]) -> None:
    function, *arguments = structure.unflatten(jax.ShapeDtypeStruct(*leaf) for leaf in leaves)
    trace_scalar(Partial(lambda point, function, *more: function(point, *more)), arguments[0], function, *arguments[1:])


def as_objective(function: Any) -> Objective:
    """From an `Objective`, a plain function, a `Regression` or a `LinearModel`."""
    if callable(function):
        return function if isinstance(function, Objective) else Objective(function)
    from optscape.objectives.models import model_objective  # Models are built on `Objective`.

    return model_objective(function)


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
