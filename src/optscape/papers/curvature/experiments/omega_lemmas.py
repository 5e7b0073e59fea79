"""The lemmas on ω, δ and v: section 3, and appendices C.1 and C.2."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from optscape.arrays import Array
from optscape.checks.check import Entry, all_of, equal
from optscape.papers.curvature.lemmas import curvature
from optscape.theory.curvature import Curve, Omega, delta

LIFTED = curvature.appendix_omega(0.5, 1.0, 1.0, 0.3)
CONCAVE: dict[str, tuple[Curve, Curve]] = {
    # It ends up linear, as an ω must if an L-smooth F is to be ω-convex on the whole space.
    "ω = log(1 + x) + x/100": (lambda x: np.log1p(x) + x / 100, lambda x: 1 / (1 + x) + 1 / 100),
    "ω = √x + x": (lambda x: x**0.5 + x, lambda x: 0.5 * x**-0.5 + 1),
    "the paper's ω with h = ½, τ = 0.3": (LIFTED, LIFTED.slope),
}
"""Each ω with its slope."""
SHAPES = ((0.5, 1.0, 4.0), (0.5, 1.0, 2.0), (0.05, 30.0, 0.1), (0.75, 0.01, 1.0), (1.0, 2.0, 3.0))
"""The h, r and μ of the paper's own ω."""


def omega_checks(rng: np.random.Generator, count: int) -> Iterator[Entry]:
    yield from _clouds(rng, count)
    yield from _level_sets()
    yield from _any_omega()
    yield from _papers_omega()


def _clouds(rng: np.random.Generator, count: int) -> Iterator[Entry]:
    x = np.geomspace(1e-4, 10, 30)
    for h in (0.25, 0.5, 0.75, 1.0):
        # F = Σ|wᵢ|^p on a square has ‖w‖² ≤ 2^(1−h)·F^h, with equality on the diagonals.
        w, name, omega = rng.uniform(-1, 1, (count, 2)), f"Σ|wᵢ|^{2 / h:.3g} on a square", Omega(h, 2**h / h)
        gaps, squares = np.sum(np.abs(w) ** (2 / h), axis=1), np.sum(w**2, axis=1)
        envelope = partial(delta, gaps, squares)
        properties = curvature.lemma2(envelope, omega, gaps, squares)
        yield "curvature.lemma2", name, all_of(properties, curvature.lemma2_strictly_increasing(envelope, gaps))
        yield "curvature.lemma2:corrected", name, properties
        mixtures = rng.dirichlet(np.full(count, 1 / count), 200)
        means, name = (mixtures @ gaps, mixtures @ squares), f"random distributions for {name}"
        yield "curvature.lemma4", name, curvature.lemma4(omega, omega.slope, *means, x)
        yield "curvature.cor1", name, curvature.corollary1(partial(curvature.v_values, omega, omega.slope), *means, x)


def _level_sets() -> Iterator[Entry]:
    def lopsided(w: Array) -> Array:
        return np.where(w > 0, 1, 100) * w**2

    levels, name = np.geomspace(0.01, 100, 13), "w² for w > 0 and 100w² for w < 0"
    bounded, whole = (curvature.farthest_point_recedes(lopsided, (-end, end), levels) for end in (1.0, 1e3))
    yield "curvature.rho", f"{name}, on [−1, 1]", bounded
    yield "curvature.rho", f"{name}, on the whole line", whole
    yield "curvature.rho:corrected", f"{name}, on the whole line", whole
    for label, function in (("w²", np.square), (name, lopsided)):
        level, sublevel = curvature.level_set_is_convex(function, (-2, 2), 1.0)
        yield "curvature.level_set", f"{label}, at ε = 1", level
        yield "curvature.level_set:corrected", f"{label}, at ε = 1", sublevel


def _any_omega() -> Iterator[Entry]:
    """At single points with b = ω(a), which make Lemma 4 an equality at x = a."""
    x = np.geomspace(0.01, 10, 31)
    for name, (omega, slope) in CONCAVE.items():
        doubling = omega(2 * x) / omega(x)
        yield "curvature.lemma4", name, curvature.lemma4(omega, slope, x, omega(x), x)
        v, eta = partial(curvature.v_values, omega, slope), omega(x) / slope(x) - x
        yield "curvature.cor1", name, curvature.corollary1(v, x, omega(x), eta)
        yield "curvature.lemma15", name, curvature.lemma15(omega, slope, x)
        # The printed sup over e of the inf over [α, e] is reached at e = α.
        label = f"{name}, α = {x[0]:g}"
        yield "curvature.lemma16", label, curvature.lemma16(omega, doubling[0], x, x)
        yield "curvature.lemma16:corrected", label, curvature.lemma16(omega, np.minimum.accumulate(doubling), x, x)
    yield "curvature.lemma15", "ω = x", curvature.lemma15(lambda x: x, np.ones_like, x)
    levelling = curvature.lemma15(lambda x: 1 - np.maximum(1 - x, 0) ** 2, lambda x: 2 * (1 - x), x / 10.01)
    yield "curvature.lemma15", "an ω that levels off at x = 1", levelling


def _papers_omega() -> Iterator[Entry]:
    for h, reach, mu in SHAPES:
        name, omega = f"h = {h:g}, r = {reach:g}, μ = {mu:g}", Omega(h, mu, reach)
        yield "curvature.lemma5", name, curvature.lemma5(omega, reach)
        yield "curvature.lemma5:corrected", name, curvature.lemma5_corrected(omega)
        omega = curvature.appendix_omega(h, reach, mu, 0.0)
        yield "curvature.lemma18.zero", name, curvature.lemma5(omega, min(omega.step_limit, 100 * reach))
        for offset in (0.3, 0.0):
            label, omega = f"{name}, τ = {offset:g}", curvature.appendix_omega(h, reach, mu, offset)
            yield "curvature.doubling", label, curvature.doubling_constant(omega, h, reach, mu, offset)
            yield "curvature.lemma17", label, curvature.lemma17(h, reach, mu, offset, tail=mu / 2)
            yield "curvature.lemma17:corrected", label, curvature.lemma17(h, reach, mu, offset, tail=2 / mu)
            if offset:
                x = reach * np.geomspace((1e-3 * mu * offset) ** (1 / h), 1, 15)
                # At h = 1, ω/ω′ − x is constant, and an η that rounding puts below it has no v.
                eta = np.append(1.001 * (omega(x) / omega.slope(x) - x), 1e3 * reach)
                yield "curvature.lemma18", label, curvature.lemma18(omega, offset, eta)
    eta, reach, mu = np.geomspace(1e-3, 1, 4), 2.0, 3.0
    for h, limit, formula in ((1e-6, mu * eta / 2, "μη/2"), (1 - 1e-6, mu * reach / 2, "μr/2")):
        omega = curvature.appendix_omega(h, reach, mu, 0.0)
        check = equal(f"v by its definition = {formula}", curvature.v_values(omega, omega.slope, eta), limit, 1e-4)
        yield "curvature.lemma18.limits", f"h = {h:g}, r = {reach:g}, μ = {mu:g}", check
