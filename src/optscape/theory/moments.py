"""Exact second moments of the momentum methods on a diagonal quadratic, under `GaussianNoise`.

This is the oracle for noisy runs, so it spells out the scheme's linear algebra and shares no code with the runner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from optscape.arrays import Array, Floats
from optscape.errors import InputError, require_count
from optscape.methods.momentum import Coefficients, Method
from optscape.methods.noise import GaussianNoise

BLOCK = 2**12
"""Steps × coordinates whose transitions are held at once."""


class Moments(NamedTuple):
    """f(x) − f*, ‖x′ − π(x′)‖², ⟨x′ − π(x′), v⟩, ‖P⊥v‖² and ‖Pv‖², or their means."""

    gap: Array
    distance: Array
    cross: Array
    normal_speed: Array
    tangent_speed: Array


def exact_moments(
    eigenvalues: ArrayLike, method: Method, start: ArrayLike, steps: int, noise: GaussianNoise | None = None
) -> Moments:
    """The expected course of a method on f = Σ λᵢxᵢ²/2, computed without sampling.

    Args:
        eigenvalues: The curvatures λᵢ, each at least 0.
        method: A `GradientDescent`, `Nesterov` or `Agnes`, whose step size may be a schedule.
        start: One number for each eigenvalue, or one for all.
        steps: The number of steps.
        noise: The noise in the gradient. By default there is none.

    Returns:
        `Moments`, whose fields hold the means at steps 0 to `steps`. The field `gap` is E f − f*. After an overflow
        they are infinite.

    >>> from optscape import GradientDescent
    >>> exact_moments([1.0], GradientDescent(0.5), [2.0], steps=2, noise=GaussianNoise(additive=1.0)).gap.tolist()
    [2.0, 0.625, 0.28125]
    """
    require_count(0, steps=steps)
    curvature = _as_curvature(eigenvalues)
    point = np.asarray(start, float)
    if point.shape not in ((), curvature.shape) or not np.isfinite(point).all():
        raise InputError(f"the start needs one finite number for each of the {len(curvature)} eigenvalues")
    block = max(BLOCK // len(curvature), 1)
    state = np.zeros((len(curvature), 4, 1))
    with np.errstate(over="ignore", invalid="ignore"):
        state[:, 0, 0] = state[:, 3, 0] = point**2
        sums = [_sum_coordinates(curvature, state[None])]
        for first in range(0, steps, block):
            coefficients = _coefficients(method, np.arange(first, min(first + block, steps)))
            transition, states = _recursion(curvature, coefficients, noise)
            for matrices, inflow in zip(transition, states, strict=True):
                inflow += matrices @ state  # Each step's inflow becomes its state.
                state = inflow
            sums.append(_sum_coordinates(curvature, states))
    return Moments(*np.concatenate(sums, axis=1))


def growth_factor(eigenvalues: ArrayLike, method: Method, noise: GaussianNoise) -> float:
    """The long-run factor by which second moments change per step. Above 1, they diverge."""
    return float(growth_factors(eigenvalues, Coefficients(*_coefficients(method, np.zeros(1))), noise)[0])


def growth_factors(eigenvalues: ArrayLike, coefficients: Coefficients, noise: GaussianNoise) -> Floats:
    """`growth_factor` for many methods at once: η, α and ρ are lists of one length."""
    return _spectral_radius(_recursion(_as_curvature(eigenvalues), np.array(coefficients), noise)[0])


def stationary_gap(eigenvalues: ArrayLike, method: Method, noise: GaussianNoise) -> float:
    """The limit of E f at a constant step size."""
    curvature = _as_curvature(eigenvalues)
    normal = curvature > 0  # The other coordinates wander for ever, but f does not see them.
    coefficients = _coefficients(method, np.zeros(1))
    transition, inflow = (part[0, normal] for part in _recursion(curvature, coefficients, noise))
    if _spectral_radius(transition) >= 1:
        return np.inf
    return float(np.linalg.solve(np.eye(4) - transition, inflow)[:, 3, 0] @ curvature[normal] / 2)


def _as_curvature(eigenvalues: ArrayLike) -> Floats:
    curvature = np.atleast_1d(np.asarray(eigenvalues, float))
    if curvature.ndim > 1 or not curvature.size or not ((curvature >= 0) & (curvature < np.inf)).all():
        raise InputError(f"eigenvalues must be a list of finite numbers of at least 0, not {curvature}")
    return curvature


def _spectral_radius(matrices: Floats) -> Floats:
    """The largest over the coordinates."""
    return np.asarray(np.abs(np.linalg.eigvals(matrices)).max(axis=(-2, -1), initial=0))


def _sum_coordinates(curvature: Floats, states: Floats) -> Floats:
    """From states by step and coordinate, the fields of `Moments` as rows."""
    ahead, cross, speed, square = np.moveaxis(states[..., 0], -1, 0)
    normal = curvature > 0
    across = [part[:, normal].sum(axis=1) for part in (square * curvature / 2, ahead, cross, speed)]
    sums = np.array([*across, speed[:, ~normal].sum(axis=1)])
    return np.where(np.isnan(sums), np.inf, sums)


def _coefficients(method: Method, steps: Array) -> Floats:
    """η, α and ρ as rows, with one column for each step."""
    if not isinstance(method, Method):
        raise InputError(f"exact moments need GradientDescent, Nesterov or Agnes, not {type(method).__name__}")
    table = np.array([np.broadcast_to(each, steps.shape) for each in method.coefficients(steps)], float)
    if (wrong := ~(np.isfinite(table).all(axis=0) & (table[0] >= 0))).any():
        raise InputError(f"the schedule gives the step size {table[0, wrong][0]} at step {steps[wrong][0]}")
    return table


def _recursion(curvature: Floats, coefficients: Floats, noise: GaussianNoise | None) -> tuple[Floats, Floats]:
    """The affine map of (E x′², E x′v, E v², E x²), by step and coordinate."""
    noise = noise or GaussianNoise()
    eta, alpha, rho = coefficients[..., None] + 0 * curvature
    root = np.sqrt(alpha)
    zero = 0 * eta
    # The next x′, v and x as combinations of x′, v and the gradient's error.
    pull = eta + rho * alpha
    ahead = (1 - pull * curvature, rho * root, -pull)
    velocity = (-rho * root * curvature, rho, -rho * root)
    point = (1 - eta * curvature, zero, -eta)
    # Each deviation meets its coefficient before it is squared, so that the scale of f cancels in time.
    relative, absolute = noise.multiplicative * curvature, noise.additive / len(curvature) ** 0.5
    rows, inflow = [], []
    for a, b in ((ahead, ahead), (ahead, velocity), (velocity, velocity), (point, point)):
        multiplied = (a[2] * relative) * (b[2] * relative)
        rows.append(np.stack([a[0] * b[0] + multiplied, a[0] * b[1] + a[1] * b[0], a[1] * b[1], zero], axis=-1))
        inflow.append((a[2] * absolute) * (b[2] * absolute))
    return np.stack(rows, axis=-2), np.stack(inflow, axis=-1)[..., None]
