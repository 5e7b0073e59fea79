"""The nearest weights that fit the data exactly, and the true aiming constant towards them."""

from collections import deque
from dataclasses import dataclass

import jax
import numpy as np
from jax.tree_util import Partial
from scipy.optimize import LbfgsInvHessProduct, minimize

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError
from optscape.geometry.field import EPS, unit
from optscape.geometry.spectrum import hessian_operator
from optscape.objectives.flat import flat_function, flatten, value_and_gradient_at
from optscape.objectives.networks import Regression
from optscape.objectives.objective import as_point
from optscape.objectives.snapshots import compiled
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.theory.conditions import aiming_ratio

FITTED = 1e-25
"""A loss below this counts as 0, unless the targets or the weights are far from the size 1."""
NORMAL = 1e-6
"""The share of the offset that may lie along the manifold."""
MOST_STEPS = 100
MOST_RESIDUALS = 1000
MOST_JACOBIAN_ENTRIES = 2 * 10**7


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


def size_objection(regression: Regression, parameters: int) -> str | None:
    """Why the Jacobian would be too large, if it would."""
    targets = regression.targets.size
    if targets <= MOST_RESIDUALS and targets * parameters <= MOST_JACOBIAN_ENTRIES:
        return None
    return (
        f"the projection takes at most {MOST_RESIDUALS} targets and {MOST_JACOBIAN_ENTRIES:.0e} targets × parameters, "
        f"and here they are {targets} and {targets * parameters:.1e}"
    )


class Interpolants:
    """The manifold of weights with zero loss, for one network and its data as they are now."""

    @double_precision()
    def __init__(self, regression: Regression, like: Tree) -> None:
        self._function, flat, self.layout = flat_function(regression.objective, like)
        if objection := size_objection(regression, len(flat)):
            raise InputError(objection)
        self._target_square = float(np.mean(regression.targets**2))

        def residuals(weights: Array, x: Array, y: Array) -> Array:
            return regression.residuals(self.layout.unflatten(weights), x, y)

        def linearised(inputs: Array, targets: Array, weights: Array) -> tuple[Array, Array]:
            # One backward pass a row costs a hundredth of one over all rows for each residual.
            rows = jax.vmap(jax.jacrev(residuals), (None, 0, 0))(weights, inputs[:, None], targets[:, None])
            return residuals(weights, inputs, targets), rows.reshape(targets.size, -1)

        self._linearised = compiled(Partial(linearised, regression.inputs, regression.targets), flat)

    @double_precision()
    def project(self, weights: Tree) -> Projection:
        """Iterate z ← w − Jᵀ(JJᵀ)⁺(r + J(w − z)), whose fixed points fit the data and leave w − z normal.

        Far from the manifold that overshoots, so the step across it is capped, and the step along it is damped.
        """
        start = flatten(as_point(weights))
        first_loss, gradient = map(np.asarray, value_and_gradient_at(self._function, start))
        rounding = 4 * EPS * np.linalg.norm(start)
        offset, slide, tangent = np.zeros((3, len(start)))
        history: deque[tuple[Floats, Floats]] = deque(maxlen=20)
        for step in range(MOST_STEPS + 1):
            residuals, jacobian = map(np.asarray, self._linearised(start - offset))
            point = self.layout.unflatten(start - offset)
            loss = float(residuals @ residuals / 2)
            gram = jacobian @ jacobian.T
            if not np.isfinite(loss + gram.sum()):
                return Projection(point, loss, step, f"Gauss–Newton diverged at step {step}")
            ridge = (1e-15 * gram.trace() + 1e-300) * np.eye(len(gram))  # Repeated rows make JJᵀ singular.
            normal, correction = np.linalg.solve(gram + ridge, np.stack([jacobian @ offset, residuals], 1)).T @ jacobian
            tangent, change = offset - normal, tangent - (offset - normal)
            distance, along = float(np.linalg.norm(offset)), float(np.linalg.norm(tangent))
            fitted = self._fitted(float(first_loss), start, gram)
            if step and loss <= fitted and along <= NORMAL * distance + rounding:
                eigenvalues = np.linalg.eigvalsh(gram)
                if distance <= 1e4 * rounding:  # The weights are a minimiser already; directions are noise.
                    return Projection(point, loss, step, None, distance, eigenvalues=eigenvalues)
                cosine = float(unit(gradient) @ unit(offset))
                aiming = float(aiming_ratio(first_loss - loss, gradient, offset))
                return Projection(point, loss, step, None, distance, along / distance, cosine, aiming, eigenvalues)
            if slide @ change > 0:
                history.append((slide, change))
            # Once the offset is normal, sliding would only disturb the fit.
            slide = _slide(history, tangent, along < 0.02 * distance) * (along > NORMAL * distance / 2)
            share = self._longest_step(start - offset, correction, loss + fitted)
            offset, slide = offset + share * (correction - slide), share * slide
        cause = "the offset is not yet normal" if loss < 1e-6 * first_loss else f"the loss is still {loss:.1e}"
        return Projection(point, loss, step, f"after {step} Gauss–Newton steps {cause}")

    @double_precision()
    def project_from(self, minimiser: Tree, normal: Floats) -> Projection:
        """Project the weights at a normal offset from a minimiser. The search may pass that one for a further one."""
        weights, distance = flatten(minimiser) + normal, float(np.linalg.norm(normal))
        found = self.project(self.layout.unflatten(weights))
        if not found.distance > 1.001 * distance:
            return found
        loss, gradient = map(np.asarray, value_and_gradient_at(self._function, weights))
        least = float(value_and_gradient_at(self._function, flatten(minimiser))[0])
        cosine, aiming = float(unit(gradient) @ unit(normal)), float(aiming_ratio(loss - least, gradient, normal))
        return Projection(minimiser, least, found.steps, None, distance, 0.0, cosine, aiming)

    def _fitted(self, first_loss: float, start: Floats, gram: Floats) -> float:
        """The loss that counts as 0: less for tiny targets, and more where rounding in targets or weights needs it."""
        rounding = max(1e-30 * self._target_square, float(EPS**2 * (start @ start) * gram.trace()))
        return max(FITTED * min(1.0, 1e4 * (self._target_square or first_loss)), rounding)

    def _longest_step(self, point: Floats, correction: Floats, ceiling: float) -> float:
        """The largest share 1, ½, ¼, … of the correction that leaves the loss below the ceiling."""
        shares = 0.5 ** np.arange(12)
        lower = (s for s in shares if value_and_gradient_at(self._function, point - s * correction)[0] < ceiling)
        return float(next(lower, shares[-1]))

    @double_precision()
    def normal_space(self, minimiser: Tree) -> tuple[Floats, Floats]:
        """The Hessian's positive eigenvalues at a minimiser, ascending, and their unit eigenvectors as rows."""
        jacobian = np.asarray(self._linearised(flatten(minimiser))[1])
        eigenvalues, vectors = np.linalg.eigh(jacobian @ jacobian.T)
        kept = eigenvalues > 1e-10 * eigenvalues[-1]
        return eigenvalues[kept], (vectors[:, kept] / np.sqrt(eigenvalues[kept])).T @ jacobian

    @double_precision()
    def worst_offset(self, minimiser: Tree, eigenvalues: Floats, normals: Floats, distance: float) -> Floats:
        """The normal offset of this length with the least aiming ratio that a local search finds."""
        centre = flatten(minimiser)
        stretch = np.sqrt(eigenvalues[0] / eigenvalues)  # It evens out the search.

        def offset_of(coordinates: Floats) -> Floats:
            return np.asarray(distance * (stretch * coordinates) @ normals / np.linalg.norm(stretch * coordinates))

        def ratio(coordinates: Floats) -> tuple[float, Floats]:
            offset = offset_of(coordinates)
            loss, gradient = map(np.asarray, value_and_gradient_at(self._function, centre + offset))
            slope = 2 * hessian_operator(self._function, centre + offset)(offset) / distance**2
            across = normals @ (slope - offset * (slope @ offset) / distance**2)
            pulled_back = stretch * across * distance / np.linalg.norm(stretch * coordinates)
            return aiming_ratio(loss, gradient, offset) / eigenvalues[0], pulled_back / eigenvalues[0]

        softest = np.eye(len(eigenvalues))[0]
        options = {"maxfun": 30, "ftol": 1e-5}
        searches = [minimize(ratio, sign * softest, jac=True, method="L-BFGS-B", options=options) for sign in (1, -1)]
        return offset_of(min(searches, key=lambda search: search.fun).x)


def _slide(history: deque[tuple[Floats, Floats]], tangent: Floats, close: bool) -> Floats:
    """The step along the manifold, from past steps and how they changed the offset's tangent part.

    Barzilai and Borwein's damping is the safer one far out, and L-BFGS the faster one close in.
    """
    if not history:
        return tangent
    step, change = history[-1]
    damped = np.clip(step @ change / (change @ change), 0.02, 1) * tangent
    if not close:
        return np.asarray(damped)
    learnt = LbfgsInvHessProduct(*map(np.array, zip(*history, strict=True))).matvec(tangent)
    return np.asarray(learnt * min(1, 10 * np.linalg.norm(tangent) / (np.linalg.norm(learnt) + 1e-300)))


@one_blas_thread()
def nearest_minimiser(regression: Regression, weights: Tree) -> Projection:
    """Project weights onto those that fit the data exactly. The network must treat each row by itself."""
    return Interpolants(regression, weights).project(weights)
