"""The lemmas on ω, δ and v, each as a check."""

import numpy as np

from optscape.arrays import Array, Floats
from optscape.checks.check import Check, all_of, at_most, equal, fact, unmet
from optscape.theory.curvature import Curve, Omega, v_from_definition


def separable(omega: Curve, gaps: Floats, squares: Floats) -> Check:
    """Definition 1."""
    return at_most("dist² ≤ ω(F − F*), by F − F*", squares, omega(gaps), at=gaps)


def lemma2(envelope: Curve, omega: Curve, gaps: Floats, squares: Floats) -> Check:
    """δ is concave and non-decreasing, starts at 0, separates a from b, and lies below every ω that does."""
    grid = np.linspace(0, 2 * gaps.max(), 401)
    values = envelope(grid)
    floor = 1e-12 * squares.max()
    return unmet({"an ω that separates": separable(omega, gaps, squares).outcome == "holds"}) or all_of(
        at_most("δ ≤ ω", values, omega(grid)),
        separable(envelope, gaps, squares),
        at_most("second difference of δ", np.diff(values, 2), 0.0, floor=floor),
        at_most("fall of δ", -np.diff(values), 0.0, floor=floor),
        equal("δ(0)", values[0], 0.0),
    )


def lemma2_strictly_increasing(envelope: Curve, gaps: Floats) -> Check:
    first, second = envelope(gaps.max()), envelope(2 * gaps.max())
    return fact(second > first, f"δ is {first:.4g} at the largest gap in the set and {second:.4g} at twice that")


def lemma3(mu: float, gaps: Floats, squares: Floats) -> Check:
    """A μ-strongly convex function is ω-convex for ω(x) = 2x/μ."""
    return separable(Omega(1.0, mu, 1.0), gaps, squares)


def lemma4(omega: Omega, mean_gaps: Floats, mean_squares: Floats, x: Floats) -> Check:
    """For the means of a and b under any distributions, and any x > 0."""
    slope = omega.slope(x)[:, None]
    return at_most(
        "E b/ω′ ≤ ω/ω′ − x + E a", mean_squares / slope, (omega(x) / omega.slope(x) - x)[:, None] + mean_gaps
    )


def corollary1(v: Curve, mean_gaps: Floats, mean_squares: Floats, eta: Floats) -> Check:
    return at_most("v(η)·E b ≤ η + E a", v(eta)[:, None] * mean_squares, eta[:, None] + mean_gaps)


def lemma5(omega: Omega, largest_step: float) -> Check:
    """v(η) = βhη^(1−h) for all η up to `largest_step`."""
    h = omega.curvature
    eta = largest_step * np.geomspace(1e-4, 1, 9)
    measured = [v_from_definition(omega, omega.slope, each) for each in eta]
    return equal("v by its definition and by the formula", measured, omega.beta * h * eta ** (1 - h), 1e-6)


def theorem2_omega_as_printed(strength: float, dimension: int) -> Omega:
    return Omega(0.5, strength / (9 * dimension))


def lemma15(omega: Curve, slope: Curve, x: Floats) -> Check:
    """c·ω(x)/x ≤ ω′(x) ≤ (ω(x) − τ)/x, with c the least ω(2x)/ω(x) − 1."""
    least = np.min(omega(2 * x) / omega(x) - 1)
    return all_of(
        at_most("ω′ ≤ (ω − τ)/x", slope(x), (omega(x) - omega(0.0)) / x),
        at_most("cω/x ≤ ω′", least * omega(x) / x, slope(x)),
    )


def lemma16(omega: Curve, doubling: Array, x: Floats, gaps: Floats) -> Check:
    """The first inequality of Lemma 16 with the constant `doubling` as c, at points where b = ω(a)."""
    left = (x / (omega(x) - omega(0.0)))[:, None] * omega(gaps)
    return at_most("x·b/(ω − τ) ≤ x(2 − c)/(c − 1) + a", left, ((2 - doubling) / (doubling - 1) * x)[:, None] + gaps)


def lemma18(omega: Omega, offset: float, eta: Floats) -> Check:
    """An ω that starts at τ > 0 has v(η) ≤ η/τ."""
    return at_most("v ≤ η/τ", [v_from_definition(omega, omega.slope, each) for each in eta], eta / offset)
