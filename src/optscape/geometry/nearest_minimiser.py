"""The nearest weights that fit the data exactly, and the true aiming constant towards them."""

from dataclasses import dataclass

import jax
import numpy as np
from scipy.optimize import minimize

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError
from optscape.geometry.spectrum import product_at
from optscape.objectives.flat import flat_function, flatten, value_and_gradient_at
from optscape.objectives.networks import Regression
from optscape.objectives.objective import as_point
from optscape.theory.conditions import aiming_ratio

FITTED = 1e-25
"""A loss below this counts as 0. With targets beyond about 300 it grows with their square, as rounding does."""
NORMAL = 1e-6
"""The share of the offset that may lie along the manifold."""
MOST_STEPS, MOST_RESIDUALS, MOST_JACOBIAN_ENTRIES = 50, 2000, 5 * 10**7


@dataclass(frozen=True)
class Projection:
    """Where `failure` is not None, it says why, and the measurements are NaN.

    `cosine` is between the gradient and the offset; `tangent_share` is the part of the offset along the manifold.
    `eigenvalues` are those of the Gauss–Newton matrix at `point`, ascending: the Hessian's non-zero ones.
    """

    point: Tree
    loss: float
    steps: int
    failure: str | None
    distance: float = np.nan
    tangent_share: float = np.nan
    cosine: float = np.nan
    aiming: float = np.nan
    eigenvalues: Floats | None = None


class Interpolants:
    """The manifold of weights with zero loss, compiled once for one network and its data."""

    def __init__(self, regression: Regression, like: Tree) -> None:
        self._function, flat, self.layout = flat_function(regression.objective, like)
        inputs, targets = regression.inputs, regression.targets
        if targets.size > MOST_RESIDUALS or targets.size * len(flat) > MOST_JACOBIAN_ENTRIES:
            raise InputError(
                f"the projection takes at most {MOST_RESIDUALS} targets and {MOST_JACOBIAN_ENTRIES:.0e} "
                f"targets × parameters; here they are {targets.size} and {targets.size * len(flat):.1e}"
            )
        self._fitted = max(FITTED, 1e-30 * float(np.mean(targets**2)))

        def residuals(weights: Array, x: Array, y: Array) -> Array:
            return regression.residuals(self.layout.unflatten(weights), x, y)

        def linearised(weights: Array) -> tuple[Array, Array]:
            # One backward pass a row costs a hundredth of one over all rows for each residual.
            rows = jax.vmap(jax.jacrev(residuals), (None, 0, 0))(weights, inputs[:, None], targets[:, None])
            return residuals(weights, inputs, targets), rows.reshape(targets.size, -1)

        self._linearised = jax.jit(linearised)

    def project(self, weights: Tree) -> Projection:
        """Iterate z ← w − Jᵀ(JJᵀ)⁺(r + J(w − z)), whose fixed points fit the data and leave w − z normal."""
        start = flatten(as_point(weights))
        offset, (first_loss, gradient) = (
            np.zeros_like(start),
            map(np.asarray, value_and_gradient_at(self._function, start)),
        )
        rounding = 4 * np.finfo(float).eps * np.linalg.norm(start)
        for step in range(MOST_STEPS + 1):
            residuals, jacobian = map(np.asarray, self._linearised(start - offset))
            point, loss = self.layout.unflatten(start - offset), float(residuals @ residuals / 2)
            if not (loss <= 1e4 * first_loss + self._fitted and np.isfinite(jacobian).all()):
                return Projection(point, loss, step, f"Gauss–Newton diverged at step {step}")
            eigenvalues, vectors = np.linalg.eigh(jacobian @ jacobian.T)
            kept = eigenvalues > 1e-14 * eigenvalues[-1]
            inverse = vectors[:, kept] / eigenvalues[kept] @ vectors[:, kept].T
            normal, correction = (inverse @ np.stack([jacobian @ offset, residuals], axis=1)).T @ jacobian
            distance, tangent = float(np.linalg.norm(offset)), float(np.linalg.norm(offset - normal))
            if step and loss < self._fitted and tangent <= NORMAL * distance + rounding:
                if distance < 1e4 * rounding:  # The weights are a minimiser already; directions are noise.
                    return Projection(point, loss, step, None, distance, eigenvalues=eigenvalues)
                cosine = float(gradient @ offset / (np.linalg.norm(gradient) * distance))
                aiming = float(aiming_ratio(first_loss - loss, gradient, offset))
                return Projection(point, loss, step, None, distance, tangent / distance, cosine, aiming, eigenvalues)
            offset = normal + correction
        cause = f"the loss is still {loss:.1e}" if loss >= self._fitted else "the offset is not yet normal"
        return Projection(point, loss, step, f"after {step} Gauss–Newton steps {cause}")

    def normal_space(self, minimiser: Tree) -> tuple[Floats, Floats]:
        """The Hessian's positive eigenvalues at a minimiser, ascending, and their unit eigenvectors as rows."""
        jacobian = np.asarray(self._linearised(flatten(minimiser))[1])
        eigenvalues, vectors = np.linalg.eigh(jacobian @ jacobian.T)
        kept = eigenvalues > 1e-10 * eigenvalues[-1]
        return eigenvalues[kept], (vectors[:, kept] / np.sqrt(eigenvalues[kept])).T @ jacobian

    def worst_offset(self, minimiser: Tree, eigenvalues: Floats, normals: Floats, distance: float) -> Floats:
        """The normal offset of this length with the least aiming ratio that a local search finds."""
        centre, stretch = flatten(minimiser), np.sqrt(eigenvalues[0] / eigenvalues)  # The stretch evens out the search.

        def offset_of(coordinates: Floats) -> Floats:
            return np.asarray(distance * (stretch * coordinates) @ normals / np.linalg.norm(stretch * coordinates))

        def ratio(coordinates: Floats) -> tuple[float, Floats]:
            offset = offset_of(coordinates)
            loss, gradient = map(np.asarray, value_and_gradient_at(self._function, centre + offset))
            slope = 2 * np.asarray(product_at(self._function, centre + offset, offset)) / distance**2
            across = normals @ (slope - offset * (slope @ offset) / distance**2)
            pulled_back = stretch * across * distance / np.linalg.norm(stretch * coordinates)
            return aiming_ratio(loss, gradient, offset) / eigenvalues[0], pulled_back / eigenvalues[0]

        softest, options = np.eye(len(eigenvalues))[0], {"maxfun": 30, "ftol": 1e-5}
        searches = [minimize(ratio, sign * softest, jac=True, method="L-BFGS-B", options=options) for sign in (1, -1)]
        return offset_of(min(searches, key=lambda search: search.fun).x)


def nearest_minimiser(regression: Regression, weights: Tree) -> Projection:
    """Project weights onto those that fit the data exactly. The network must treat each row by itself."""
    return Interpolants(regression, weights).project(weights)
