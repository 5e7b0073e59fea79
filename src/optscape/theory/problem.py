"""An objective with the constants that the theorems ask about, and what it looks like at a cloud of points."""

import math
from dataclasses import dataclass
from functools import cached_property, partial

import jax
import numpy as np

from optscape.arrays import Array, Floats
from optscape.errors import InputError
from optscape.objectives.derivatives import hessian_product
from optscape.objectives.objective import Function, Objective
from optscape.objectives.snapshots import as_pytree, snapshot
from optscape.runtime.precision import double_precision
from optscape.theory.magnitudes import require_squarable


@dataclass(frozen=True)
class Problem:
    """An objective on vectors whose minimum and projection are known, with constants that hold where f − f* < level.

    `convexity` is the least Hessian eigenvalue, and `flat` says that the minimisers are a point or an affine space.
    The theorems take these constants on trust; `optscape.diagnose` estimates them.
    """

    objective: Objective
    smoothness: float
    aiming: float
    convexity: float
    flat: bool = True
    level: float = math.inf
    resolution: float = 0.0
    """Differences in f below this are rounding."""

    def __post_init__(self) -> None:
        if self.objective.minimum is None or self.objective.projection is None:
            raise InputError("the theorems need an objective with its minimum and its projection onto the minimisers")
        if not self.smoothness > 0 or math.isnan(self.aiming) or math.isnan(self.convexity):
            constants = f"{self.smoothness}, {self.aiming} and {self.convexity}"
            raise InputError(f"the smoothness must be positive, and aiming and convexity numbers, not {constants}")
        if math.isfinite(self.smoothness):
            require_squarable("the smoothness", self.smoothness)

    @property
    def minimum(self) -> float:
        return float(self.objective.minimum or 0.0)

    @property
    def projection(self) -> Function:
        return as_pytree(self.objective.projection)

    @property
    def negative_curvature(self) -> float:
        """The ε of the Nesterov paper's inequality (7)."""
        return max(-self.convexity, 0.0)

    def at(self, points: Array) -> "Sample":
        return Sample(self, np.atleast_2d(np.asarray(points, float)))


@dataclass(frozen=True)
class Sample:
    """One row for each point."""

    problem: Problem
    points: Floats

    @cached_property
    @double_precision()
    def _evaluated(self) -> list[Floats]:
        count, size = self.points.shape
        # Padding to a power of two lets clouds of different sizes share compiled code.
        padded = np.resize(self.points, (max(4096 // size, 1 << count.bit_length()), size))
        function = self.problem.objective.traced(padded[0])
        projection = snapshot(self.problem.projection, padded[0])
        return [np.asarray(a)[:count] for a in _evaluate(function, projection, padded)]

    @property
    def gap(self) -> Floats:
        return self._evaluated[0] - self.problem.minimum

    @property
    def gradient(self) -> Floats:
        return self._evaluated[1]

    @property
    def nearest(self) -> Floats:
        return self._evaluated[2]

    @property
    def offset(self) -> Floats:
        return self.points - self.nearest

    @cached_property
    def eigenvalues(self) -> Floats:
        return hessian_eigenvalues(self.problem.objective, self.points)

    def inside(self) -> "Sample":
        """The points at which the problem's constants are said to hold."""
        return Sample(self.problem, self.points[self.gap < self.problem.level])

    def apart(self) -> "Sample":
        """The points other than minimisers, at which the conditions' ratios are 0/0."""
        there = ~self.offset.any(axis=1)
        return Sample(self.problem, self.points[~there]) if there.any() else self


@double_precision()
def hessian_eigenvalues(objective: Objective, points: Floats) -> Floats:
    """One ascending row for each point."""
    return np.asarray(np.linalg.eigvalsh(_hessians(objective.traced(points[0]), points)), float)


@jax.jit
def _evaluate(function: Function, projection: Function, points: Array) -> tuple[Array, ...]:
    return *jax.vmap(jax.value_and_grad(function))(points), jax.vmap(projection)(points)


@jax.jit
def _hessians(function: Function, points: Array) -> Array:
    rows = jax.vmap(partial(hessian_product, function), (None, 0))
    return jax.vmap(rows, (0, None))(points, np.eye(points.shape[1]))
