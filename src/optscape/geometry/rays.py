"""F along rays from one centre. A search needs F and its slope at several points of a ray, but the gradient at one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Floats
from optscape.objectives.linear import LOSSES
from optscape.objectives.linear_calculus import Calculus

DENSE_SHARE = 0.5
"""From this share of non-zero entries on, a dense copy of the features is about as small, and faster to multiply by."""


class RayPoint(NamedTuple):
    value: float
    slope: float
    gradient: Callable[[], Floats]


Ray = Callable[[float], RayPoint]
"""From t to F(centre + t·way)."""
Rays = Callable[[Floats], Ray]
"""From a way to its ray."""


def function_rays(evaluate: Callable[[Floats], tuple[float, Floats]], centre: Floats) -> Rays:
    @np.errstate(invalid="ignore")  # Where the gradient is not finite, neither is the slope.
    def point(way: Floats, length: float) -> RayPoint:
        value, gradient = evaluate(centre + length * way)
        return RayPoint(value, float(gradient @ way), lambda: gradient)

    return lambda way: partial(point, way)


def linear_rays(calculus: Calculus, centre: Floats) -> Rays:
    """Predictions are linear along a ray, so the features are read once for the ray and once for the gradient."""
    model, sparse = calculus.model, calculus.model.features
    features = sparse.toarray() if sparse.nnz >= DENSE_SHARE * np.prod(sparse.shape) else sparse
    transposed, at_centre = features.T, features @ centre

    def point(way: Floats, change: Floats, length: float) -> RayPoint:
        loss, slopes = map(np.asarray, _mean_loss(model.loss, at_centre + length * change, model.targets))
        penalty, push = calculus.penalty(centre + length * way)
        return RayPoint(float(loss) + penalty, float(slopes @ change + push @ way), lambda: transposed @ slopes + push)

    return lambda way: partial(point, way, features @ way)


@partial(jax.jit, static_argnums=0)
def _mean_loss(loss: str, predictions: Array, targets: Array) -> tuple[Array, Array]:
    value, slopes = jax.value_and_grad(lambda each: jnp.mean(LOSSES[loss](each, targets)))(predictions)
    return value, slopes
