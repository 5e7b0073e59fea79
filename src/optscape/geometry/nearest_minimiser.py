"""The nearest weights that fit the data exactly, and the true aiming constant towards them."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from optscape.arrays import Floats, Tree
from optscape.errors import InputError, require_count
from optscape.geometry.continuation import Continuation
from optscape.geometry.field import unit
from optscape.geometry.residuals import Residuals
from optscape.objectives.flat import flat_function, flatten, value_and_gradient_at
from optscape.objectives.function_landscape import hessian_operator
from optscape.objectives.networks import Regression
from optscape.objectives.objective import as_point
from optscape.runtime.precision import double_precision
from optscape.runtime.threads import one_blas_thread
from optscape.theory.conditions import aiming_ratio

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
    def __init__(self, regression: Regression, like: Tree, steps: int | None = None) -> None:
        self._function, flat, self.layout = flat_function(regression.objective, like)
        if objection := size_objection(regression, len(flat)):
            raise InputError(objection)
        # A step's cost grows faster than the number of targets, so large problems get fewer.
        self._most_steps = min(300, 60_000 // regression.targets.size) if steps is None else steps
        require_count(steps=self._most_steps)
        self._residuals = Residuals(regression, self.layout, flat)

    @double_precision()
    def project(self, weights: Tree) -> Projection:
        return self._search(flatten(as_point(weights)))

    @double_precision()
    def project_from(self, minimiser: Tree, normal: Floats) -> Projection:
        """Project the weights at a normal offset from a minimiser. The result is no further away than that one."""
        start = flatten(minimiser) + normal
        found = self._search(start)
        return found if found.distance <= 1.001 * np.linalg.norm(normal) else self._search(start, known=-normal)

    def _search(self, start: Floats, known: Floats | None = None) -> Projection:
        search = Continuation(self._residuals, start, known)
        failure = search.run(self._most_steps)
        point, loss, offset = self.layout.unflatten(start + search.offset), search.surface.loss, -search.offset
        if failure:
            return Projection(point, loss, search.steps, failure)
        distance = float(np.linalg.norm(offset))
        eigenvalues = np.asarray(np.linalg.eigvalsh(search.surface.jacobian.gram), float)
        if distance <= 1e4 * search.rounding:  # The weights are a minimiser already; directions are noise.
            return Projection(point, loss, search.steps, None, distance, eigenvalues=eigenvalues)
        first_loss, gradient = map(np.asarray, value_and_gradient_at(self._function, start))
        cosine, aiming = float(unit(gradient) @ unit(offset)), float(aiming_ratio(first_loss - loss, gradient, offset))
        return Projection(point, loss, search.steps, None, distance, search.share, cosine, aiming, eigenvalues)

    @double_precision()
    def normal_space(self, minimiser: Tree) -> tuple[Floats, Floats]:
        """The Hessian's positive eigenvalues at a minimiser, ascending, and their unit eigenvectors as rows."""
        jacobian = self._residuals.jacobian(flatten(minimiser))
        eigenvalues, vectors = np.linalg.eigh(jacobian.gram)
        kept = eigenvalues > 1e-10 * eigenvalues[-1]
        amounts = (vectors[:, kept] / np.sqrt(eigenvalues[kept])).T
        return eigenvalues[kept], np.array([jacobian.combine(row) for row in amounts])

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


@one_blas_thread()
def nearest_minimiser(regression: Regression, weights: Tree, steps: int | None = None) -> Projection:
    """Project weights onto those that fit the data exactly. The network must treat each row by itself.

    Three things are verified of the resulting `point`. Its loss is below 1e-25, scaled for very large or small targets
    and weights. At most a millionth of the offset to it lies along the set of minimisers. A randomised test finds no
    direction along that set in which the distance bends down. So it is nearer than the minimisers around it, but one
    elsewhere may be nearer still. If the search finds no such point, `failure` says why; one may exist all the same.
    The search takes at most `steps` steps: by default 300 for up to 200 targets, falling to 60 for 1,000.

    >>> circle = Regression(lambda w, x: x @ w**2, np.ones((1, 2)), np.ones(1))
    >>> found = nearest_minimiser(circle, [3.0, 4.0])
    >>> found.point.round(6).tolist(), round(found.distance, 6)
    ([0.6, 0.8], 4.0)
    """
    return Interpolants(regression, weights, steps).project(weights)
