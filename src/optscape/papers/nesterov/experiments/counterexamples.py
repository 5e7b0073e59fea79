"""Search the paper's classes for a function on which one of its deterministic inequalities fails."""

from collections.abc import Iterator

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Result
from optscape.families.classes import aiming, pl
from optscape.methods.momentum import Coefficients, GradientDescent
from optscape.methods.noise import GaussianNoise
from optscape.objectives.examples import quadratic
from optscape.theory.claim_ratios import Claim, Run
from optscape.theory.conditions import dot
from optscape.theory.guarantees import (
    Guarantee,
    contraction_gap,
    lyapunov,
    theorem11,
    theorem14,
    theorem14_as_printed,
    theorem15,
)
from optscape.theory.moments import Moments
from optscape.theory.problem import Problem
from optscape.theory.tightness import Search, searched

STEPS = 20
Sides = tuple[Array, Array]


def search(mu: float, seed: int) -> Result:
    """At L = 1 unless a theorem needs another scale. Each step size and negative curvature is the largest allowed."""
    return searched(_searches(mu), STEPS, seed)


def _searches(mu: float) -> Iterator[Search]:
    guarantee = theorem11(aiming_class(mu, 1.0, mu**0.5))
    too_fast = Partial(bound, *(weight**2 / weight[0] for weight in bound_weights(guarantee, STEPS)))
    yield _of(
        "thm11",
        guarantee,
        _lemmas(mu, mu**0.5) | {("nesterov.thm11:control", "f − f* ≤ bound at twice the rate"): too_fast},
    )
    yield _of("remark12", theorem11(aiming_class(mu, 1.0, 1.0), step_size=mu))
    # A noise of 0 meets the hypothesis for any σₘ.
    yield _of("thm15", theorem15(aiming_class(mu, 1.0, 0.999 * 2 * mu**0.5), GaussianNoise(multiplicative=1.0)))
    # Print and proof agree at μ = 1, so this class is scaled away from it.
    scaled = aiming_class(1 / mu, mu**-2, 1 / mu + mu**-1.5)
    yield _of("thm14", theorem14_as_printed(scaled, 0.0))
    yield _of("thm14:corrected", theorem14(scaled, 0.0))
    descent = Partial(bound, (1 - mu) ** np.arange(STEPS + 1), np.zeros(STEPS + 1))
    claims: dict[tuple[str, str], Claim] = {("nesterov.descent", "f − f* ≤ bound"): descent}
    yield Search(f"PL functions with μ = {mu:g}, L = 1", GradientDescent(1.0), pl(mu, 1.0, dimensions=2), claims)


def aiming_class(mu: float, smoothness: float, negative_curvature: float) -> Problem:
    """The guarantees read only a problem's constants."""
    return Problem(quadratic([mu, smoothness]), smoothness, mu, -negative_curvature)


def _of(name: str, guarantee: Guarantee, more: dict[tuple[str, str], Claim] | None = None) -> Search:
    mu, smoothness, epsilon = (
        guarantee.problem.aiming,
        guarantee.problem.smoothness,
        guarantee.problem.negative_curvature,
    )
    coefficients = Coefficients(
        *np.broadcast_arrays(*guarantee.method.coefficients(np.arange(STEPS)), np.zeros(STEPS))[:3]
    )
    claims: dict[tuple[str, str], Claim] = {
        (f"nesterov.{name}", "f − f* ≤ bound"): Partial(bound, *bound_weights(guarantee, STEPS)),
        (f"nesterov.{name}", "Lyapunov decrease"): Partial(_decrease, coefficients, mu, guarantee.noise.multiplicative),
    }
    words = f"strongly aiming functions with μ = {mu:g}, L = {smoothness:g}, ε = {epsilon:.3g}, and no noise"
    return Search(words, guarantee.method, aiming(mu, smoothness, epsilon, dimensions=2), claims | (more or {}))


def bound_weights(guarantee: Guarantee, steps: int) -> Sides:
    """Without noise, each bound is linear in the first gap and the first squared distance."""
    return guarantee.bound(np.arange(steps + 1), 1.0, 0.0), guarantee.bound(np.arange(steps + 1), 0.0, 1.0)


def bound(of_gap: Array, of_distance: Array, run: Run) -> Sides:
    """From step 1 on."""
    return run.gaps[1:], (of_gap * run.gaps[0] + of_distance * run.distances[0] ** 2)[1:]


def _decrease(coefficients: Coefficients, mu: Array, sigma: Array, run: Run) -> Sides:
    nearest = jax.vmap(run.nearest_to)  # It is linear here.
    offset, tangent = run.states.lookahead - nearest(run.states.lookahead), nearest(run.states.memory)
    normal = run.states.memory - tangent
    moments = jnp.stack(
        [run.gaps, dot(offset, offset), dot(offset, normal), dot(normal, normal), dot(tangent, tangent)]
    )
    before, after = (lyapunov(Moments(*part), coefficients, mu, sigma) for part in (moments[:, :-1], moments[:, 1:]))
    return after, (1 - contraction_gap(coefficients, mu, sigma)) * before


def _lemmas(mu: float, epsilon: float) -> dict[tuple[str, str], Claim]:
    """Statements about any points and velocities, here those of the run. Each side is arranged to be positive."""

    def bend(run: Run) -> Sides:
        """How far f lies above its tangent at the next point, and half the squared distance to it."""
        move = run.points[1:] - run.points[:-1]
        return run.gaps[1:] - run.gaps[:-1] - dot(run.gradients[:-1], move), dot(move, move) / 2

    def energy_decrease(run: Run) -> Sides:
        """The heavy ball's Lyapunov function E has −E′ ≥ √μ·E."""
        velocity, normal = run.states.memory, run.states.memory - jax.vmap(run.nearest_to)(run.states.memory)
        mixed = velocity + mu**0.5 * (run.points - run.nearest)
        change = dot(run.gradients, velocity) + dot(mixed, mu**0.5 * (normal - 2 * velocity) - run.gradients)
        return mu**0.5 * (run.gaps + dot(mixed, mixed) / 2), -change

    return {
        ("nesterov.thm6", "the ODE's Lyapunov decrease at each state"): energy_decrease,
        ("nesterov.lemma10", "inequality (7)"): lambda run: (-bend(run)[0], epsilon * bend(run)[1]),
        ("nesterov.lemma19", "f ≤ its tangent parabola"): bend,
        ("nesterov.lemma24.2", "PL inequality"): lambda run: (2 * mu * run.gaps, dot(run.gradients, run.gradients)),
    }
