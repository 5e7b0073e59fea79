"""The constants that the theorems ask about, measured on a problem, and the settings that follow from them."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jax
import numpy as np
from scipy.optimize import minimize
from scipy.sparse.linalg import svds

from optscape.arrays import Floats, Tree
from optscape.errors import InputError
from optscape.geometry.descent import descend
from optscape.geometry.field import Field
from optscape.geometry.optimum import solve_optimum
from optscape.objectives.flat import flat_function
from optscape.objectives.linear import LinearModel
from optscape.objectives.objective import Objective
from optscape.objectives.supervised import MEAN_LOSSES
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.studies.comparison.examples import Table
from optscape.theory.curvature import Omega

BENDS = {"logistic": 1 / 4, "cross_entropy": 1 / 2, "squared": 1.0}
"""The most that each loss curves in its outputs."""
MOST_WORK = 2 * 10**10
"""Multiplications that the search for a multi-class model's f* may take."""


@dataclass(frozen=True)
class Constants:
    """L, μ, the multiplicative noise σ, the negative curvature ε and one row's L. `basis` explains a NaN."""

    basis: str
    smoothness: float = math.nan
    mu: float = math.nan
    sigma: float = 0.0
    negative_curvature: float = 0.0
    row_smoothness: float = math.nan

    def prescribe(self, use: str) -> dict[str, float] | None:
        """The longest steps that the theorems allow, if the constants that they need are known."""
        mu, inflation, square = self.mu, 1 + self.sigma**2, self.negative_curvature**2
        step = 1 / (self.smoothness * inflation)
        safe = min(step, mu * inflation / square) if square else step  # The Nesterov paper's Remark 12.
        settings = {
            "gradient_descent": {"step_size": step},
            "convex_nesterov": {"step_size": math.nan if square else step},
            "nesterov": {"step_size": safe, "mu": mu},
            "agnes": {"step_size": safe, "mu": mu, "sigma": self.sigma},
            "decreasing_nesterov": {"mu": mu, "smoothness": self.smoothness},
            "curvature_sgd": {"curvature": 1.0, "beta": mu, "smoothness": self.row_smoothness},
        }[use]
        if not all(map(math.isfinite, settings.values())):
            return None
        return settings | ({"beta": Omega(1.0, mu, 1.0).beta} if "beta" in settings else {})


@double_precision()
@one_blas_thread()
def local_minimum(objective: Objective, start: Tree) -> float | None:
    """The value at which Newton's method settles, if it does."""
    function, point, _ = flat_function(objective, start)
    with np.errstate(all="ignore"), suppress(InputError, np.linalg.LinAlgError):
        end = descend(field := Field(function, len(point)), point)
        if end.settled and not end.escape:
            return float(end.value) if abs(end.value) > 1e-28 * abs(field.at(point)[0]) else 0.0
    return None


def of_function(objective: Objective, start: Tree, sigma: float) -> Constants:
    from optscape.studies.function.diagnosis import diagnose

    try:
        found = diagnose(objective, start)
    except InputError as error:
        return Constants(f"the constants could not be measured: {error}")
    if found.status not in ("benign", "PL only"):
        return Constants(f"the theorems do not apply between the start and its minimiser: {found.finding}")
    mu, bend = found.aiming if found.status == "benign" else math.nan, max(-found.convexity, 0.0)
    bend = bend if bend > 1e-9 * found.smoothness else 0.0
    basis = f"a search of the ball around the minimiser, out to the start, found L = {found.smoothness:.4g}"
    basis += f", μ = {mu:.4g}" if mu > 0 else ", no strong aiming"
    basis += f" and a negative curvature of {bend:.3g}" if bend else " and no negative curvature"
    return Constants(basis, found.smoothness, mu, sigma, bend)


@dataclass(frozen=True)
class LinearFit:
    """A linear model on its training rows."""

    table: Table
    loss: Any
    regulariser: Any
    strength: float

    @property
    def minimum(self) -> float | None:
        return self._optimum[0]

    @double_precision()
    @one_blas_thread()
    def constants(self, batch_size: int | None) -> Constants:
        if self.loss not in BENDS or self.regulariser not in ("none", "l2"):
            return Constants("the smoothness is known only for the named losses, with the regulariser l2 or none")
        features, bend = self.table.inputs, BENDS[self.loss]
        rows, size = features.shape
        if min(rows, size) <= 2000:
            eigenvalues = np.linalg.eigvalsh(
                (features.T @ features if size <= rows else features @ features.T).toarray()
            )
            top, least = eigenvalues[-1], eigenvalues[0] if size <= rows else 0.0
        else:
            top, least = svds(features, 1, return_singular_vectors=False, rng=0)[0] ** 2, 0.0
        smoothness = float(bend * top / rows + self.strength)
        mu = self.strength + float(least / rows if self.loss == "squared" and least > 1e-12 * top else 0.0)
        basis = f"the loss has L = {smoothness:.4g} and " + (f"μ = {mu:.4g}" if mu else "no strong convexity")
        sigma = 0.0 if batch_size is None else self._sigma(batch_size)
        basis += "" if batch_size is None else f"; the batches' σ = {sigma:.3g} is measured on the way to the minimiser"
        basis += "" if batch_size is None else ", and the noise that remains there sets a floor for constant steps"
        row_smoothness = float(bend * self._row_squares.max() + self.strength)
        return Constants(basis, smoothness, mu or math.nan, sigma, 0.0, row_smoothness)

    def _sigma(self, batch_size: int) -> float:
        """The least σ with variance ≤ σ²‖∇f‖² + twice the minimiser's variance, on the line from the start to there."""
        end = self._optimum[1]
        floor = 0.0 if end is None else 2 * self._noise(end)[0]
        points = [self._origin] if end is None else [share * end for share in 1 - np.geomspace(1, 1e-3, 25)]
        ratios = [(variance - floor) / square for variance, square in map(self._noise, points) if square > 0]
        return math.sqrt(max([0.0, *ratios]) / batch_size)

    def _noise(self, weights: Floats) -> tuple[float, float]:
        """The variance of one row's gradient, and ‖∇f‖²."""
        _, slopes = self._mean_loss(weights)
        rows, gradient = len(slopes), self.table.inputs.T @ slopes
        second_moment = rows * self._row_squares @ (slopes**2).reshape(rows, -1).sum(axis=1)
        return second_moment - np.sum(gradient**2), np.sum((gradient + self.strength * weights) ** 2)

    def _mean_loss(self, weights: Floats) -> tuple[float, Floats]:
        value, slopes = _value_and_slopes(self.loss, self.table.inputs @ weights, self.table.targets)
        return float(value), np.asarray(slopes)

    @cached_property
    def _row_squares(self) -> Floats:
        return np.asarray(self.table.inputs.multiply(self.table.inputs).sum(axis=1))

    @property
    def _origin(self) -> Floats:
        table = self.table
        return np.zeros((table.inputs.shape[1], *([table.classes] if table.classes else table.targets.shape[1:])))

    @cached_property
    @double_precision()
    @one_blas_thread()
    def _optimum(self) -> tuple[float | None, Floats | None]:
        """f* and the minimiser, each where it is found."""
        if self.loss in BENDS and self._origin.ndim == 1:
            model = LinearModel(self.table.inputs, self.table.targets, self.regulariser, self.strength, self.loss)
            found = solve_optimum(model)
            weights = found.weights if found.status == "attained" else None
            return None if found.status == "approximate" else float(found.value), weights
        return self._certified_optimum() if self.loss in BENDS and self.regulariser == "l2" else (None, None)

    def _certified_optimum(self) -> tuple[float | None, Floats | None]:
        """With several outputs, by L-BFGS. Strong convexity gives f − f* ≤ ‖∇f‖²/2μ, which must show ten digits."""
        features, origin = self.table.inputs, self._origin
        squares = np.asarray(features.multiply(features).mean(axis=0))[:, None]
        unit = (BENDS[self.loss] * squares / 100 + self.strength) ** -0.5  # So that the features' units matter less.

        def scaled(flat: Floats) -> tuple[float, Floats]:
            weights = unit * flat.reshape(origin.shape)
            value, slopes = self._mean_loss(weights)
            gradient = features.T @ slopes + self.strength * weights
            return value + self.strength * np.sum(weights**2) / 2, (unit * gradient).ravel()

        steps = min(MOST_WORK // (2 * features.nnz * origin.shape[1] + 100 * origin.size), 5000)
        found = minimize(
            scaled, origin.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": steps, "ftol": 0, "gtol": 0}
        )
        excess = np.sum((found.jac.reshape(origin.shape) / unit) ** 2) / (2 * self.strength)
        return (float(found.fun), unit * found.x.reshape(origin.shape)) if excess <= 1e-10 * found.fun else (None, None)


_value_and_slopes = jax.jit(lambda loss, *each: jax.value_and_grad(MEAN_LOSSES[loss])(*each), static_argnums=0)
