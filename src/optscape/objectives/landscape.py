"""A loss around a point, on flat NumPy vectors. It is all that the estimators see, whichever library computes it."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from typing import Any, Self

import numpy as np

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError, nearest

Names = list[str] | None
"""Some of the arrays, in their own order, or None for all."""


class Landscape(ABC):
    """`point` holds the arrays of `shapes` one after another. `precision` is the machine epsilon of the arithmetic."""

    point: Floats
    precision: float
    filter_axis: int = 0
    """The axis of a weight array that runs over its units."""
    function: Callable[[Array], Array] | None = None
    """The whole loss as one JAX function of the vector, where it is one."""

    @property
    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]: ...

    @abstractmethod
    def unflatten(self, vector: Floats) -> Tree:
        """In the form in which the user gave the weights."""

    @abstractmethod
    def flatten(self, direction: Tree) -> Floats: ...

    @abstractmethod
    def value_and_gradient(self, point: Floats) -> tuple[float, Floats]: ...

    @abstractmethod
    def values(self, basis: Floats, coordinates: Floats) -> Floats:
        """The loss at ``point + row @ basis`` for each row of coordinates."""

    @abstractmethod
    def hessian(self, names: Names) -> Callable[[Floats], Floats]:
        """From rows to a new array of their products with the Hessian's block of those arrays, at the point."""

    def landscape(self) -> "Landscape":
        """So that one snapshot can stand for the objective in several calls."""
        return self

    def moved(self, point: Floats) -> Self:
        """The same loss around another point."""
        other = copy.copy(self)
        other.point = point.astype(self.point.dtype)
        return other

    @property
    def tolerance(self) -> float:
        """About half the digits: a residual of this share gives an eigenvalue nearly all of them."""
        return float(f"{self.precision**0.5:.0e}")

    @cached_property
    def spans(self) -> dict[str, slice]:
        ends = [0, *accumulate(map(math.prod, self.shapes.values()))]
        return {name: slice(*ends[place : place + 2]) for place, name in enumerate(self.shapes)}

    def count(self, names: Names) -> int:
        return len(self.point) if names is None else sum(math.prod(self.shapes[name]) for name in names)

    def arrays(self, vector: Floats) -> dict[str, Floats]:
        """Views of the vector, by name."""
        return {name: vector[span].reshape(self.shapes[name]) for name, span in self.spans.items()}

    def embed(self, block: Floats, names: Names) -> Floats:
        """A whole vector that is 0 outside those arrays."""
        if names is None:
            return block
        whole, used = np.zeros(len(self.point), block.dtype), 0
        for name in names:
            whole[self.spans[name]] = block[used : (used := used + self.count([name]))]
        return whole

    def block(self, whole: Floats, names: Names) -> Floats:
        return whole if names is None else np.concatenate([whole[self.spans[name]] for name in names])


def landscape_of(objective: Any, point: Tree = None) -> Landscape:
    """The objective as it is now. JAX is loaded only for what is written in it."""
    if hasattr(objective, "landscape"):
        landscape: Landscape = (objective if point is None else objective.at(point)).landscape()
        return landscape
    if point is None:
        raise InputError("give a point: only a NetworkLoss has weights of its own")
    from optscape.objectives.function_landscape import FunctionLandscape

    return FunctionLandscape(objective, point)


def matching(names: Iterable[str], patterns: str | Sequence[str], what: str) -> list[str]:
    """A pattern fits a whole name or a layer's part of it. Dots and slashes are alike, and ``params/`` is optional.

    >>> matching(["params/head/kernel", "params/header/kernel"], "head", "only")
    ['params/head/kernel']
    """
    dotted, chosen = {name: name.replace("/", ".") for name in names}, set()
    for given in [patterns] if isinstance(patterns, str) else patterns:
        forms = [start + str(given).replace("/", ".") + end for start in ("", "params.") for end in ("", ".*")]
        if not (fitting := {name for name in dotted if any(fnmatchcase(dotted[name], form) for form in forms)}):
            raise InputError(f"{what}: no parameter is named {given!r}{nearest(given, dotted)}")
        chosen |= fitting
    if not chosen:
        raise InputError(f"{what} names no parameter")
    return [name for name in dotted if name in chosen]
