"""How badly a point does by each condition. The lower a score, the worse."""

import numpy as np

from optscape.arrays import Array, Floats
from optscape.geometry.field import EPS, Field, length, unit
from optscape.geometry.minimisers import Minimisers
from optscape.theory.conditions import aiming_ratio, dot, growth_ratio, pl_ratio, quasar_ratio

RATIOS = {"aiming": aiming_ratio, "pl": pl_ratio, "growth": growth_ratio, "quasar": quasar_ratio}
SCORES = ("sharpness", "convexity", *RATIOS)
"""Sharpness is minus the largest Hessian eigenvalue, and convexity the least one."""
KRYLOV_SIZE = 12
FEW_DIMENSIONS = 16
"""In up to so many, whole Hessians cost less than Krylov spaces."""


def ratio_scores(gap: Array, noise: Array, gradients: Array, offset: Array, from_centre: Array) -> dict[str, Array]:
    """In NumPy or JAX. A point gets the benefit of the doubt about rounding, so that rounding is never the worst."""
    numbers, scores = gap.__array_namespace__(), {}
    gaps = numbers.stack([gap - noise, gap + noise])
    for name, ratio in RATIOS.items():
        best = numbers.maximum(*ratio(gaps, gradients, from_centre if name == "quasar" else offset))
        scores[name] = numbers.where((gap <= noise) & (name in ("pl", "quasar")), np.nan, best)
    return scores


def chord_scores(step: Array, change: Array, blur: Array) -> dict[str, Array]:
    """What the gradient's `change` over a `step`, give or take `blur`, proves of the curvature somewhere on the way."""
    size = norm(step)
    return {
        "sharpness": (blur - norm(change)) / size,
        "convexity": (dot(change, step) / size + blur) / size,
    }


def norm(vectors: Array) -> Array:
    """Along the last axis, in NumPy or JAX."""
    return vectors.__array_namespace__().sqrt(dot(vectors, vectors))


def resolved_gaps(
    minimisers: Minimisers, points: Floats, nearest: Floats, values: Floats, gradients: Floats
) -> tuple[Floats, Floats]:
    """f − f* with its uncertainty. Where rounding swamps it, integrating the gradient can do better."""
    offset = points - nearest
    gap = values - minimisers.value
    blur = 10 * EPS * minimisers.stiffness * length(points) * length(offset)
    halfway = np.full(len(points), np.nan)
    if (hopeful := blur < minimisers.noise).any():
        halfway[hopeful] = dot(minimisers.field.evaluate((points - offset / 2)[hopeful])[1], offset[hopeful])
    trapezoid = dot(gradients, offset) / 2
    simpson = trapezoid / 3 + 2 / 3 * halfway
    doubt = 10 * np.abs(simpson - trapezoid) + blur
    better = (doubt < np.minimum(minimisers.noise, 1e-3 * simpson)) & (np.abs(simpson - gap) < minimisers.noise)
    return np.where(better, simpson, gap), np.where(better, doubt, minimisers.noise)


def extreme_eigenvalues(
    field: Field, points: Floats, guesses: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """The largest and the least at each point, and their vectors, by Rayleigh–Ritz. NaN where there is no Hessian."""
    basis, products = krylov_space(field, points, guesses[:, None], KRYLOV_SIZE, rng)
    matrices = basis @ products.transpose(0, 2, 1)
    finite = np.isfinite(matrices.sum(axis=(1, 2)))
    eigenvalues, mixtures = np.linalg.eigh(np.where(finite[:, None, None], matrices, 0))
    eigenvalues = np.where(finite[:, None], eigenvalues, np.nan)
    return eigenvalues[:, -1], eigenvalues[:, 0], mixtures[:, :, [-1, 0]].transpose(0, 2, 1) @ basis


def krylov_space(
    field: Field, points: Floats, seeds: Floats, most: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """At each point, an orthonormal basis that the Hessian grows from `seeds`, and the Hessian's products with it.

    In few dimensions it spans the whole space.
    """
    if field.size <= max(most, FEW_DIMENSIONS):
        return np.tile(np.eye(field.size), (len(points), 1, 1)), field.hessians(points)
    basis, products = np.zeros((2, len(points), most, field.size))
    seeds = np.broadcast_to(seeds, (len(seeds), *points.shape))
    nudges = 1e-8 * unit(rng.standard_normal((most, field.size)))  # A new vector may lie in the space already.
    for first in range(0, len(points), field.batch):
        rows = slice(first, first + field.batch)
        multiply = field.multiplier(points[rows])
        for index, nudge in enumerate(nudges):
            vector = unit(seeds[index, rows] if index < len(seeds) else products[rows, index - len(seeds)])
            vector, known = np.where(np.isnan(vector), 0, vector) + nudge, basis[rows, :index]
            for _ in range(2):
                vector -= ((known @ vector[..., None]).mT @ known)[:, 0]
            basis[rows, index] = unit(vector)
            products[rows, index] = multiply(basis[rows, index])
    return basis, products
