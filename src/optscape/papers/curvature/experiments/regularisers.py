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
from optscape.papers.curvature.lemmas.curvature import separable, theorem2_omega_as_printed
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
    bounds, checks = [], [*g_checks(g_penalty, rng, settings.points)]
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
    return {"penalties": penalties, "bounds": pd.concat(bounds), "checks": check_table(checks)}


def g_checks(penalty: Array, rng: np.random.Generator, points: int) -> Iterator[Entry]:
    small, large = np.array([0.1]), np.array([10.0])
    yield (
        "curvature.g.shape",
        "d = 1",
        all_of(
            at_most("G/w² at 0.1", penalty(small) / 0.1**2, 0.1), at_most("w²/G at 10", 10**2 / penalty(large), 0.1)
        ),
    )
    order = np.log10(penalty(np.array([1e-3])) / penalty(np.array([1e-4])))
    yield "curvature.g.sharp", "H = 0, d = 1", equal("h = 2/(order of G at 0)", 2 / order, 0.5, 1e-3)
    w = np.linspace(0, 100, 10_001)
    sizes = [w[np.argmin((w - 100) ** 2 / 2 + each)] for each in (penalty(w[None]), w, w**2)]
    yield "curvature.g.smaller", "d = 1", at_most("G's minimiser ≤ half the others'", sizes[0], min(sizes[1:]) / 2)
    second = np.ravel(jax.jit(jax.vmap(jax.hessian(penalty)))(np.linspace(0, 40, 1001)[:, None]))
    yield "curvature.g.smooth", "d = 1", at_most("G″(40) ≤ 2G″(20)", second[-1], 2 * second[500])
    yield "curvature.g.convex", "d = 1", at_most("2 ≤ (G + w²)″", 2.0, 2 + np.min(second))
    first, other = rng.normal(size=(2, points, 3)) * 10 ** rng.uniform(-1, 0.5, (2, points, 1))
    yield "curvature.g.bregman", "d = 3", _bregman(penalty, first, other)


def _bregman(penalty: Array, first: Floats, other: Floats) -> Check:
    chord = first - other
    tangent = np.sum(np.asarray(jax.jit(jax.vmap(jax.grad(penalty)))(other)) * chord, axis=1)
    quartic = np.sum(chord**2, axis=1) ** 2 / (36 * first.shape[1])
    return at_most("‖w − w′‖⁴/36d ≤ Bregman distance", quartic, penalty(first.T) - penalty(other.T) - tangent)
