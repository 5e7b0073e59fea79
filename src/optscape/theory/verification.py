"""Run a guarantee's method, and hold the outcome against what the guarantee claims."""

from functools import partial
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
from optscape.methods.path import Curve, Path
from optscape.methods.runner import run
from optscape.objectives.objective import Function
from optscape.runtime.precision import double_precision
from optscape.theory.conditions import dot
from optscape.theory.guarantees import NO_NOISE, Guarantee, contraction_gap, lyapunov
from optscape.theory.magnitudes import require_squarable
from optscape.theory.moments import Moments, exact_moments

FLOOR = 1e-26
"""Values below this share of the first bound are rounding."""


class Verification(NamedTuple):
    """`curve` has the columns step, value (of f − f*), error (its standard error) and bound."""

    check: Check
    curve: pd.DataFrame


@double_precision()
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
    noise = noise or guarantee.noise
    noisy = noise != NO_NOISE
    require_count(2 if noisy else 1, runs=runs)  # A single noisy run has no standard error.
    path = run(
        problem.objective,
        guarantee.method,
        start,
        steps,
        noise=noise if noisy else None,
        runs=runs if noisy else None,
        seed=seed,
        observe=lyapunov_observer(guarantee, problem.objective.traced(start)) if guarantee.has_lyapunov else None,
        warn=False,
    )
    return judge_path(guarantee, path, problem.at(start).offset[0])


def lyapunov_observer(guarantee: Guarantee, function: Function) -> Partial:
    """What `run` must observe for `judge_path`, if the guarantee has a Lyapunov sequence. `function` is traced."""
    problem = guarantee.problem
    constants = (problem.minimum, problem.aiming, float(guarantee.noise.multiplicative))
    return Partial(_energies, function, problem.projection, *constants)


def judge_path(guarantee: Guarantee, path: Path, offset: Floats) -> Verification:
    """A run of the guarantee's method, from a start that lies `offset` from its nearest minimiser."""
    energies = [path.observed[name] for name in ("energy", "excess") if guarantee.has_lyapunov]
    return _judge(guarantee, offset, Curve(path.values - guarantee.problem.minimum, path.errors), *energies)


@double_precision()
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
    offset = guarantee.problem.at(start).offset[0]
    return _judge(guarantee, offset, Curve(now.gap, np.zeros(steps + 1)), *energies)


def _judge(
    guarantee: Guarantee, offset: Floats, gap: Curve, energy: Curve | None = None, excess: Curve | None = None
) -> Verification:
    problem, steps = guarantee.problem, np.arange(len(gap.mean))
    with np.errstate(divide="ignore"):
        bound = np.broadcast_to(guarantee.bound(steps, gap.mean[0], float(offset @ offset)), steps.shape).astype(float)
    curve = pd.DataFrame({"step": steps, "value": gap.mean, "error": gap.error, "bound": bound})
    first = bound[0] if np.isfinite(bound[0]) else gap.mean[0]  # A bound like 1/n says nothing about the start.
    floor, later = FLOOR * first + problem.resolution, curve[1:]
    by_step = partial(at_most, at=steps[1:], unit="step")
    checks = [by_step("f − f* ≤ bound", later.value, later.bound, errors=later.error, floor=floor)]
    if energy is not None and excess is not None:
        sigma = guarantee.noise.multiplicative
        share = contraction_gap(guarantee.method.coefficients(steps[:-1]), problem.aiming, sigma)
        kept, inflow = (1 - share) * energy.mean[:-1], (guarantee.noise.additive * share) ** 2 / problem.aiming
        with np.errstate(invalid="ignore"):
            after = kept + excess.mean[:-1]
        floor = floor + 1e-13 * energy.mean[:-1]
        checks.append(by_step("Lyapunov decrease", after, kept + inflow, errors=excess.error[:-1], floor=floor))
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
