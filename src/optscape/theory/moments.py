"""Exact second moments of the momentum methods on a diagonal quadratic, under `GaussianNoise`.

This is the oracle for noisy runs, so it spells out the scheme's linear algebra and shares no code with the runner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from optscape.arrays import Array, Floats
from optscape.methods.momentum import Method
from optscape.methods.noise import GaussianNoise


class Moments(NamedTuple):
    """f(x) − f*, ‖x′ − π(x′)‖², ⟨x′ − π(x′), v⟩, ‖P⊥v‖² and ‖Pv‖², or their means."""

    gap: Array
    distance: Array
    cross: Array
    normal_speed: Array
    tangent_speed: Array


def exact_moments(
    eigenvalues: ArrayLike, method: Method, start: ArrayLike, steps: int, noise: GaussianNoise
) -> Moments:
    """The means at steps 0 … `steps` for f = Σ λᵢxᵢ²/2."""
    curvature = np.atleast_1d(np.asarray(eigenvalues, float))
    transition, inflow = _recursion(curvature, method, np.arange(steps), noise)
    moments = np.zeros((steps + 1, len(curvature), 4, 1))
    moments[0, :, 0, 0] = moments[0, :, 3, 0] = np.square(start)
    with np.errstate(over="ignore", invalid="ignore"):
        for step in range(steps):
            moments[step + 1] = transition[step] @ moments[step] + inflow[step]
        ahead, cross, speed, square = np.moveaxis(np.nan_to_num(moments[..., 0], nan=np.inf, posinf=np.inf), -1, 0)
        normal = curvature > 0
        sums = (part[:, normal].sum(axis=1) for part in (square * curvature / 2, ahead, cross, speed))
        return Moments(*sums, speed[:, ~normal].sum(axis=1))  # type: ignore[call-arg]


def growth_factor(eigenvalues: ArrayLike, method: Method, noise: GaussianNoise) -> float:
    """The long-run factor by which second moments change per step. Above 1, they diverge."""
    transition, _ = _recursion(np.atleast_1d(np.asarray(eigenvalues, float)), method, np.zeros(1), noise)
    return float(np.abs(np.linalg.eigvals(transition)).max())


def stationary_gap(eigenvalues: ArrayLike, method: Method, noise: GaussianNoise) -> float:
    """The limit of E f at a constant step size, for positive eigenvalues."""
    curvature = np.atleast_1d(np.asarray(eigenvalues, float))
    if growth_factor(curvature, method, noise) >= 1:
        return np.inf
    transition, inflow = _recursion(curvature, method, np.zeros(1), noise)
    return float(np.linalg.solve(np.eye(4) - transition, inflow)[0, :, 3, 0] @ curvature / 2)


def _recursion(curvature: Floats, method: Method, steps: Array, noise: GaussianNoise) -> tuple[Floats, Floats]:
    """The affine map of (E x′², E x′v, E v², E x²), by step and coordinate."""
    eta, alpha, rho = (np.broadcast_to(c, steps.shape)[:, None] + 0 * curvature for c in method.coefficients(steps))
    root, zero = np.sqrt(alpha), 0 * eta
    # The next x′, v and x as combinations of x′, v and the gradient's error.
    pull = eta + rho * alpha
    ahead = (1 - pull * curvature, rho * root, -pull)
    velocity = (-rho * root * curvature, rho, -rho * root)
    point = (1 - eta * curvature, zero, -eta)
    rows, inflow = [], []
    for a, b in ((ahead, ahead), (ahead, velocity), (velocity, velocity), (point, point)):
        multiplied = a[2] * b[2] * (noise.multiplicative * curvature) ** 2
        rows.append(np.stack([a[0] * b[0] + multiplied, a[0] * b[1] + a[1] * b[0], a[1] * b[1], zero], axis=-1))
        inflow.append(a[2] * b[2] * noise.additive**2 / len(curvature))
    return np.stack(rows, axis=-2), np.stack(inflow, axis=-1)[..., None]
