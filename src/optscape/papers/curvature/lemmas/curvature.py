"""The lemmas on ω, δ and v, each as a check."""

import numpy as np
from scipy.optimize import brentq

from optscape.arrays import Array, Floats
from optscape.checks.check import Check, all_of, at_most, equal, fact, unmet
from optscape.theory.curvature import Curve, Omega, v_from_definition


def separable(omega: Curve, gaps: Floats, squares: Floats) -> Check:
    """Definition 1."""
    return at_most("dist² ≤ ω(F − F*) at each gap F − F*", squares, omega(gaps), at=gaps)


def lemma2(envelope: Curve, omega: Curve, gaps: Floats, squares: Floats) -> Check:
    """δ is concave and non-decreasing, starts at 0, separates a from b, and lies below every ω that does."""
    grid = np.linspace(0, 2 * gaps.max(), 401)
    values = envelope(grid)
    floor = 1e-12 * squares.max()
    return unmet({"an ω that separates": separable(omega, gaps, squares).outcome == "holds"}) or all_of(
        at_most("δ ≤ ω", values, omega(grid)),
        separable(envelope, gaps, squares),
        at_most("second difference of δ ≤ 0", np.diff(values, 2), 0.0, floor=floor),
        at_most("fall of δ ≤ 0", -np.diff(values), 0.0, floor=floor),
        equal("δ(0) = 0", values[0], 0.0),
    )


def lemma2_strictly_increasing(envelope: Curve, gaps: Floats) -> Check:
    first, second = envelope(gaps.max()), envelope(2 * gaps.max())
    return fact(second > first, f"δ is {first:.4g} at the largest gap in the set and {second:.4g} at twice that")


def farthest_point_recedes(function: Curve, ends: tuple[float, float], levels: Floats) -> Check:
    """ρ of appendix C.1 does not fall, between `ends`, for a convex function whose minimum is 0 at 0."""

    def square(end: float, level: float) -> float:
        return float(brentq(lambda w: function(w) - level, 0, end) ** 2) if function(end) >= level else -np.inf

    rho = np.array([max(square(end, level) for end in ends) for level in levels])
    return at_most("ρ(ε) ≤ ρ at the next larger ε", rho[:-1], rho[1:], at=levels[:-1])


def level_set_is_convex(function: Curve, ends: tuple[float, float], level: float) -> tuple[Check, Check]:
    """Whether {a = ε}, and whether {a ≤ ε}, holds the segment between the points on each side of 0 where a = ε."""
    left, right = (brentq(lambda w: function(w) - level, 0, end, xtol=1e-14) for end in ends)
    between, where = function(np.linspace(left, right, 101)[1:-1]), f"between w = {left:.3g} and {right:.3g}"
    return equal(f"a = ε {where}", between, level), at_most(f"a ≤ ε {where}", between, level)


def lemma3(mu: float, gaps: Floats, squares: Floats) -> Check:
    """A μ-strongly convex function is ω-convex for ω(x) = 2x/μ."""
    return separable(Omega(1.0, mu, 1.0), gaps, squares)


def lemma4(omega: Curve, slope: Curve, mean_gaps: Floats, mean_squares: Floats, x: Floats) -> Check:
    """For the means of a and b under any distributions, and any x > 0."""
    limit = (omega(x) / slope(x) - x)[:, None] + mean_gaps
    return at_most("E b/ω′ ≤ ω/ω′ − x + E a", mean_squares / slope(x)[:, None], limit)


def v_values(omega: Curve, slope: Curve, eta: Floats) -> Floats:
    return np.array([v_from_definition(omega, slope, each) for each in eta])


def corollary1(v: Curve, mean_gaps: Floats, mean_squares: Floats, eta: Floats) -> Check:
    return at_most("v(η)·E b ≤ η + E a", v(eta)[:, None] * mean_squares, eta[:, None] + mean_gaps)


def lemma5(omega: Omega, largest_step: float) -> Check:
    """v(η) = βhη^(1−h) for all η up to `largest_step`."""
    h = omega.curvature
    eta = largest_step * np.geomspace(1e-4, 1, 9)
    formula = omega.beta * h * eta ** (1 - h)
    return equal("v by its definition = βhη^(1−h)", v_values(omega, omega.slope, eta), formula, 1e-6)


def lemma5_corrected(omega: Omega) -> Check:
    """The formula up to η = r(1 − h)/h, and the constant that it reaches there beyond."""
    eta = omega.reach * np.geomspace(1e-4, 100, 13)
    return equal("v by its definition = the corrected v", v_values(omega, omega.slope, eta), omega.v(eta), 1e-6)


def theorem2_omega_as_printed(strength: float, dimension: int) -> Omega:
    return Omega(0.5, strength / (9 * dimension))


def lemma15(omega: Curve, slope: Curve, x: Floats) -> Check:
    """With α = e = x, where c is largest. Every x must lie below the point where ω levels off."""
    c = omega(2 * x) / omega(x) - 1
    return all_of(
        at_most("ω′ ≤ (ω − τ)/x", slope(x), (omega(x) - omega(0.0)) / x),
        at_most("cω/x ≤ ω′", c * omega(x) / x, slope(x)),
        at_most("c ≤ 1", c, 1.0),
        fact(c.min() > 0, f"the least c is {c.min():.4g}"),
    )


def lemma16(omega: Curve, doubling: Array, x: Floats, gaps: Floats) -> Check:
    """The first inequality of Lemma 16 with the constant `doubling` as c, at points where b = ω(a)."""
    left = (x / (omega(x) - omega(0.0)))[:, None] * omega(gaps)
    return at_most("x·b/(ω − τ) ≤ x(2 − c)/(c − 1) + a", left, ((2 - doubling) / (doubling - 1) * x)[:, None] + gaps)


def appendix_omega(h: float, reach: float, mu: float, offset: float) -> Omega:
    """Appendix C.2's ω_{h,r,μ,τ}. Its μ is h times that of Definition 3."""
    return Omega(h, mu / h, reach, offset)


def doubling_constant(omega: Curve, h: float, reach: float, mu: float, offset: float) -> Check:
    """ω(2x)/ω(x) does not fall, and is (23) up to x = r/2."""
    x = reach / 2 * np.geomspace(1e-3, 1e3, 61)
    ratio, first = omega(2 * x) / omega(x), x <= reach / 2
    formula = 1 + (2**h - 1) / (mu * offset / 2 * (reach / x[first]) ** h + 1)
    return all_of(
        equal("ω(2α)/ω(α) = formula (23)", ratio[first], formula),
        at_most("ω(2x)/ω(x) ≤ its value at the next larger x", ratio[:-1], ratio[1:], at=x[:-1]),
    )


def lemma17(h: float, reach: float, mu: float, offset: float, tail: float) -> Check:
    """For x ≤ r, at points where b = ω(a). Beyond r, ω rises by `tail`·h for each further r."""
    x, gaps = reach * np.geomspace(1e-3, 1, 13)[:, None], reach * np.geomspace(1e-3, 10, 17)
    squares = offset + 2 / mu * np.minimum(gaps / reach, 1) ** h + tail * h * np.maximum(gaps / reach - 1, 0)
    left = mu / (2 * h) * reach**h * x ** (1 - h) * squares
    right = (mu * offset / 2 * (reach / x) ** h + 1 - h) / h * x + gaps
    return at_most("the left side of Lemma 17 ≤ its right side", left, right)


def lemma18(omega: Omega, offset: float, eta: Floats) -> Check:
    """An ω that starts at τ > 0 has v(η) ≤ η/τ, and the bound is tight at the first, small η."""
    v = v_values(omega, omega.slope, eta)
    return all_of(at_most("v ≤ η/τ", v, eta / offset), equal("v = η/τ at the least η", v[0], eta[0] / offset, 1e-2))
