"""The regulariser G and Theorem 2."""

from collections.abc import Iterator

import jax
import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from optscape.arrays import Array, Floats, Result
from optscape.checks.check import Check, Entry, all_of, at_most, check_table, equal
from optscape.geometry.optimum import solve_optimum
from optscape.objectives.linear import REGULARISERS, LinearModel, g_penalty
from optscape.papers.curvature.experiments.known_curvatures import controls, transfer_checks
from optscape.papers.curvature.lemmas.curvature import separable, theorem2_omega_as_printed, v_values
from optscape.settings.lemmas import Lemmas
from optscape.theory.curvature import theorem2_omega

STRENGTHS = (900.0, 0.001)
"""One on each side of λ/d = 36, where the printed and the corrected μ agree."""
OMEGAS = {"printed": theorem2_omega_as_printed, "corrected": theorem2_omega}


def regularisers(settings: Lemmas) -> Result:
    w, rng = np.geomspace(1e-2, 20, 200), np.random.default_rng(settings.seed)
    penalties = pd.concat(
        pd.DataFrame({"regulariser": name, "w": w, "value": REGULARISERS[name](w[None])})
        for name in ("norm", "g", "l2")
    )
    bounds, checks = [], [*g_checks(g_penalty, rng, settings.points), *transfer_checks(), *controls()]
    small = np.geomspace(1e-2, 5, 200)
    for strength in STRENGTHS:
        table = pd.DataFrame({"strength": strength, "gap": strength * g_penalty(small[None]), "distance": small**2})
        for form, omega in OMEGAS.items():
            table[form] = omega(strength, 1)(table.gap)
            check = separable(omega(strength, 1), table.gap.to_numpy(), small**2)
            checks.append((f"curvature.thm2:{form}", f"H = 0, d = 1, λ = {strength:g}", check))
        bounds.append(table)

    model = LinearModel(csr_array(rng.normal(size=(40, 5))), rng.choice([-1.0, 1.0], 40), "g", 0.1)
    optimum = solve_optimum(model)
    offsets = rng.normal(size=(5, settings.points)) * 10 ** rng.uniform(-3, 0.5, settings.points)
    gaps = model.value(optimum.weights[:, None] + offsets) - optimum.value
    for form, omega in OMEGAS.items():
        check = separable(omega(0.1, 5), gaps, np.sum(offsets**2, axis=0))
        checks.append((f"curvature.thm2:{form}", "H = logistic loss, d = 5, λ = 0.1", check))
    checks += [*_tight_cases(), ("curvature.norm.smooth", "d = 1", smooth_at_zero(REGULARISERS["norm"]))]
    return {"penalties": penalties, "bounds": pd.concat(bounds), "checks": check_table(checks)}


def _tight_cases() -> Iterator[Entry]:
    """A linear H moves the minimiser to (s, …, s). For a small s, the bound is tight at (−2s, …, −2s)."""
    size, centre = 50, 0.01
    w = np.linspace(-5, 5, 100) * centre
    bregman = g_penalty(w[None]) - g_penalty(np.array([centre])) - 2 * (np.sinh(centre) - centre) * (w - centre)
    for ratio in (36, 37):
        for form, omega in OMEGAS.items():
            check = separable(omega(ratio * size, size), ratio * size**2 * bregman, size * (w - centre) ** 2)
            yield f"curvature.thm2:{form}", f"a linear H, d = {size}, λ/d = {ratio}", check
    eta = np.geomspace(1e-6, 1e6, 7)
    for strength in STRENGTHS:
        printed = theorem2_omega_as_printed(strength, 1)
        check = equal("v by its definition = μ√η/2", v_values(printed, printed.slope, eta), printed.mu * eta**0.5 / 2)
        yield "curvature.thm2.v", f"μ = {printed.mu:.3g}", check


def smooth_at_zero(penalty: Array) -> Check:
    """At a minimiser, a Lipschitz gradient shrinks in proportion to w. The slope is that of the chord from w to 2w."""
    w = np.array([1e-6, 1e-3])
    slopes = np.abs(penalty(2 * w[None]) - penalty(w[None])) / w**2
    return at_most("slope/w at w = 10⁻⁶ ≤ twice that at 10⁻³", slopes[0], 2 * slopes[1])


def g_checks(penalty: Array, rng: np.random.Generator, points: int) -> Iterator[Entry]:
    for size in (1, 100):
        # Of all points with one norm, G is largest on an axis and least on a diagonal.
        small, large = 0.1 * np.eye(size)[0], np.full(size, 10.0)
        check = all_of(
            at_most("G/‖w‖² ≤ 0.1 at ‖w‖ = 0.1", penalty(small) / (small @ small), 0.1),
            at_most("‖w‖²/G ≤ 0.1 at ‖w‖ = 10√d", large @ large / penalty(large), 0.1),
        )
        yield "curvature.g.shape", f"d = {size}", check
    order = np.log10(penalty(np.array([1e-3])) / penalty(np.array([1e-4])))
    yield "curvature.g.sharp", "H = 0, d = 1", equal("2/(order of G at 0) = ½", 2 / order, 0.5, 1e-3)
    w = np.linspace(0, 100, 10_001)
    sizes = [w[np.argmin((w - 100) ** 2 / 2 + each)] for each in (penalty(w[None]), w, w**2)]
    check = at_most("the minimiser with G ≤ half that with ‖w‖ or ‖w‖²", sizes[0], min(sizes[1:]) / 2)
    yield "curvature.g.smaller", "H = (w − 100)²/2, λ = 1", check
    second = np.ravel(jax.jit(jax.vmap(jax.hessian(penalty)))(np.linspace(0, 40, 1001)[:, None]))
    yield "curvature.g.smooth", "d = 1", at_most("G″(40) ≤ 2G″(20)", second[-1], 2 * second[500])
    yield "curvature.g.convex", "one term of G", at_most("2 ≤ (G + w²)″", 2.0, 2 + np.min(second))
    first, other = rng.normal(size=(2, points, 3)) * 10 ** rng.uniform(-1, 0.5, (2, points, 1))
    yield "curvature.g.bregman", "random pairs, d = 3", _bregman(penalty, first, other)
    diagonal = np.geomspace(1e-3, 3, points)[:, None] * np.ones(3)
    yield "curvature.g.bregman", "w = −2w′ on the diagonal, d = 3", _bregman(penalty, -2 * diagonal, diagonal)


def _bregman(penalty: Array, first: Floats, other: Floats) -> Check:
    chord = first - other
    tangent = np.sum(np.asarray(jax.jit(jax.vmap(jax.grad(penalty)))(other)) * chord, axis=1)
    quartic = np.sum(chord**2, axis=1) ** 2 / (36 * first.shape[1])
    return at_most(
        "‖w − w′‖⁴/36d ≤ the height of G above its tangent", quartic, penalty(first.T) - penalty(other.T) - tangent
    )
