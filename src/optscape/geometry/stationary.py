"""Look for points above the minimum at which the gradient vanishes. Descent finds only the minima among them."""

import numpy as np

from optscape.arrays import Floats
from optscape.geometry.constants import Survey
from optscape.geometry.field import Field, length, unit
from optscape.geometry.minimisers import Minimisers
from optscape.geometry.scores import krylov_space
from optscape.theory.conditions import dot, pl_ratio

MOST_STEPS = 40
KRYLOV_SIZE = 24
SCANNED_POINTS = 2**15
"""Shared among the axes, each of which gets 8 to 48."""


def scan_axes(survey: Survey) -> Floats:
    """Scan from the centre to the edge along every coordinate and eigenvector; return the flattest point of each.

    In many dimensions a random ray barely moves any one of these, and so misses what depends on only a few.
    """
    centre, vectors, region = survey.minimisers.centre, survey.minimisers.bend.vectors, survey.region
    axes = np.vstack([np.eye(len(centre)), vectors[np.abs(vectors).max(axis=1) < 1 - 1e-9]])
    # Exactly on an axis, automatic derivatives of formulas like |x| follow a convention and not the function.
    axes = axes + 1e-9 * unit(survey.evidence.rng.standard_normal(len(centre)))
    centres = np.broadcast_to(centre, (2 * len(axes), len(centre)))
    edges = region.confine(centres, centre + region.radius * np.vstack([axes, -axes]))
    return survey.scan(centres, edges, int(np.clip(SCANNED_POINTS // len(edges), 8, 48)))


def seek_stationary_points(survey: Survey, flattest: Floats) -> None:
    """Lower the PL ratio from many starts, by Levenberg–Marquardt steps on ∇f/√(f − f*). The evidence gets each point.

    The ratio is 0 at every stationary point above the minimum, and the minimisers do not attract it.
    """
    evidence, minimisers, field = survey.evidence, survey.minimisers, survey.field
    count = min(field.batch, 96)
    outer = survey.points[length(survey.points - minimisers.centre).argsort()[len(survey.points) // 2 :]]
    known = np.vstack([[witness.point for witness in survey.witnesses.values()], flattest[: count // 2]])
    points = np.vstack([known, evidence.rng.choice(outer, count - len(known))])
    damping, visited = np.ones(count), []
    for _ in range(MOST_STEPS):
        ratios, gaps, gradients = _ratios(survey, points)
        if not (sound := (ratios > 0) & (ratios < np.inf)).any():
            break
        points, ratios, damping = points[sound], ratios[sound], damping[sound]
        reach = length(points - minimisers.centre)
        steps = _steps(field, points, gaps[sound], gradients[sound], damping / reach, evidence.rng)
        trials = survey.region.confine(np.broadcast_to(minimisers.centre, points.shape), points + steps)
        visited.append(trials)
        after = _ratios(survey, trials)[0]
        better = after < ratios
        # A search ends when it stops gaining. A short step that gains little may yet be followed by longer ones.
        going = np.where(better, (after < 0.999 * ratios) | (damping > 1e-2), damping < 1e3)
        going &= length(trials - points) > 1e-12 * reach
        points, damping = np.where(better[:, None], trials, points), damping * np.where(better, 0.3, 8)
        points, damping = points[going], damping[going]
    evidence.admit(*visited)


def _ratios(survey: Survey, points: Floats) -> tuple[Floats, Floats, Floats]:
    values, gradients = survey.field.evaluate(points)
    gaps = values - survey.minimisers.value
    return np.where(gaps > 100 * survey.minimisers.noise, pl_ratio(gaps, gradients, points), np.inf), gaps, gradients


def _steps(
    field: Field, points: Floats, gaps: Floats, gradients: Floats, damping: Floats, rng: np.random.Generator
) -> Floats:
    """Each is at most 1/(2·damping) long, and lies in the Krylov space of the gradient."""
    basis, products = krylov_space(field, points, gradients[None], KRYLOV_SIZE, rng)
    residual = unit(gradients)
    # The derivative of ∇f/√(f − f*) along each basis vector, in units of its own length.
    along = dot(basis, gradients[:, None]) / (2 * gaps[:, None])
    jacobian = products / length(gradients)[:, None, None] - along[:, :, None] * residual[:, None]
    jacobian = np.nan_to_num(jacobian, posinf=0, neginf=0)
    mixtures, sizes, images = np.linalg.svd(jacobian, full_matrices=False)
    amounts = -dot(images, residual[:, None]) * sizes / (sizes**2 + damping[:, None] ** 2)
    return np.asarray(np.nan_to_num(dot(mixtures, amounts[:, None])[:, None] @ basis)[:, 0])


def stationary_kind(minimisers: Minimisers, point: Floats) -> str | None:
    """`minimum`, `saddle` or `summit`, for a point above the minimum; None if the gradient does not vanish there."""
    value, gradient = minimisers.field.at(point)
    reach = length(point - minimisers.centre)
    if not length(gradient) * reach < 1e-3 * (value - minimisers.value):
        return None
    _, eigenvalues, vectors = minimisers.field.bend(point)
    least = 1e-10 * np.abs(eigenvalues).max()
    # On a slope that levels off the gradient is small too, but Newton's step to its zero is not.
    if not length(vectors @ gradient / np.maximum(np.abs(eigenvalues), least)) < 1e-4 * reach:
        return None
    return "minimum" if eigenvalues[0] >= -least else "summit" if eigenvalues[-1] < 0 else "saddle"
