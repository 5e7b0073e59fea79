"""Run a guarantee's method, and hold the outcome against its bound and its Lyapunov decrease."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from jax.tree_util import Partial
from numpy.typing import ArrayLike

from optscape.arrays import Array, Floats
from optscape.checks.check import Check, all_of, at_most, unmet
from optscape.errors import require_count
from optscape.methods.momentum import Coefficients, State
from optscape.methods.noise import GaussianNoise
from optscape.methods.path import Curve
from optscape.methods.runner import run
from optscape.objectives.objective import Function
from optscape.theory.conditions import dot
from optscape.theory.guarantees import SILENCE, Guarantee, contraction_gap, lyapunov
from optscape.theory.magnitudes import require_squarable
from optscape.theory.moments import Moments, exact_moments

FLOOR = 1e-26
"""Values below this share of the first bound are rounding."""


class Verification(NamedTuple):
    """`curve` has the columns step, value (of f − f*), error (its standard error) and bound."""

    check: Check
    curve: pd.DataFrame


def verify(
    guarantee: Guarantee,
    start: ArrayLike,
    steps: int,
    runs: int = 1000,
    seed: int = 0,
    noise: GaussianNoise | None = None,
) -> Verification:
    """By running it: once without noise, else as an ensemble. `noise` may be less than the guarantee allows."""
    require_squarable("the additive noise", guarantee.noise.additive)
    problem, start = guarantee.problem, np.atleast_1d(np.asarray(start, float))
    constants = (problem.minimum, problem.aiming, float(guarantee.noise.multiplicative))
    observe = Partial(_energies, problem.objective.traced(start), problem.projection, *constants)
    noise = noise or guarantee.noise
    noisy = noise != SILENCE
    require_count(2 if noisy else 1, runs=runs)  # A single noisy run has no standard error.
    path = run(
        problem.objective,
        guarantee.method,
        start,
        steps,
        noise=noise if noisy else None,
        runs=runs if noisy else None,
        seed=seed,
        observe=observe if guarantee.has_lyapunov else None,
        warn=False,
    )
    energies = path.observed.get("energy"), path.observed.get("excess")
    return _judge(guarantee, start, Curve(path.values - problem.minimum, path.errors), *energies)


def verify_exactly(guarantee: Guarantee, eigenvalues: ArrayLike, start: ArrayLike, steps: int) -> Verification:
    """By exact second moments, for the quadratic with this diagonal Hessian."""
    moments = exact_moments(eigenvalues, guarantee.method, start, steps + 1, guarantee.noise)
    now, then = (Moments(*(column[part] for column in moments)) for part in (slice(-1), slice(1, None)))
    energies: list[Curve] = []
    if guarantee.has_lyapunov:
        coefficients = guarantee.method.coefficients(np.arange(steps + 1))
        with np.errstate(all="ignore"):
            both = _energy_and_excess(now, then, coefficients, guarantee.problem.aiming, guarantee.noise.multiplicative)
        energies = [Curve(column, np.zeros(steps + 1)) for column in both.values()]
    return _judge(guarantee, np.asarray(start, float), Curve(now.gap, np.zeros(steps + 1)), *energies)


def _judge(
    guarantee: Guarantee, start: Floats, gap: Curve, energy: Curve | None = None, excess: Curve | None = None
) -> Verification:
    problem, steps = guarantee.problem, np.arange(len(gap.mean))
    offset = problem.at(start).offset[0]
    bound = guarantee.bound(steps, gap.mean[0], offset @ offset)
    curve = pd.DataFrame({"step": steps, "value": gap.mean, "error": gap.error, "bound": bound})
    floor, later = FLOOR * bound[0] + problem.resolution, curve[1:]
    checks = [
        at_most("f − f* ≤ bound, by step", later.value, later.bound, errors=later.error, floor=floor, at=later.step)
    ]
    if energy is not None and excess is not None:
        sigma = guarantee.noise.multiplicative
        share = contraction_gap(guarantee.method.coefficients(steps[:-1]), problem.aiming, sigma)
        kept, inflow = (1 - share) * energy.mean[:-1], (guarantee.noise.additive * share) ** 2 / problem.aiming
        with np.errstate(invalid="ignore"):
            after = kept + excess.mean[:-1]
        floor = floor + 1e-13 * energy.mean[:-1]
        what = "Lyapunov decrease, by step"
        checks.append(at_most(what, after, kept + inflow, errors=excess.error[:-1], floor=floor, at=steps[1:]))
    return Verification(unmet(guarantee.hypotheses) or all_of(*checks), curve)


def _energies(
    function: Function,
    projection: Function,
    minimum: Array,
    mu: Array,
    sigma: Array,
    now: State,
    then: State,
    coefficients: Coefficients,
) -> dict[str, Array]:
    def moments(state: State) -> Moments:
        offset = state.lookahead - projection(state.lookahead)
        tangent = projection(state.memory) - projection(0 * state.memory)
        normal = state.memory - tangent
        gap = function(state.point) - minimum
        return Moments(gap, dot(offset, offset), dot(offset, normal), dot(normal, normal), dot(tangent, tangent))

    return _energy_and_excess(moments(now), moments(then), coefficients, mu, sigma)


def _energy_and_excess(
    now: Moments, then: Moments, coefficients: Coefficients, mu: Array, sigma: Array
) -> dict[str, Array]:
    """The excess Lₙ₊₁ − (1 − share)·Lₙ is taken run by run, which leaves it a far smaller error than either term."""
    before, after = (lyapunov(moments, coefficients, mu, sigma) for moments in (now, then))
    return {"energy": before, "excess": after - (1 - contraction_gap(coefficients, mu, sigma)) * before}


def steps_to_reach(values: Floats, tolerance: float) -> float:
    """The step from which the values stay below `tolerance` times the first; NaN if the run ends above it."""
    above = np.flatnonzero(~(values <= tolerance * values[0]))
    reached = above.max(initial=-1) + 1
    return np.nan if reached == len(values) else float(reached)
