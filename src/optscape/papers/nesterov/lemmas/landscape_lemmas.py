"""The Nesterov paper's lemmas on landscapes, each tested on a cloud of points."""

import numpy as np

from optscape.arrays import Floats
from optscape.checks.check import Check, all_of, at_most, fact, unmet
from optscape.theory.conditions import aiming_ratio, dot, growth_ratio, pl_ratio, quasar_ratio
from optscape.theory.problem import Sample

TINY = 1e-12
"""Rounding in quantities of order 1, as on all of the papers' examples."""


def strong_aiming(sample: Sample) -> Check:
    """Inequality (1) with the problem's μ."""
    inside = sample.inside()
    needed = inside.gap + sample.problem.aiming * dot(inside.offset, inside.offset) / 2
    return at_most("f − f* + μ·dist²/2 ≤ ⟨∇f, x − π⟩", needed, dot(inside.gradient, inside.offset), floor=TINY)


def not_convex(sample: Sample) -> Check:
    least = sample.eigenvalues.min()
    return fact(least < -TINY, f"least Hessian eigenvalue {least:.3g}", least)


def lemma4(sample: Sample, radii: tuple[float, ...] = (1.0, 0.1, 0.01, 0.001)) -> Check:
    """Every ball around a point of a curved manifold of minimisers holds a negative Hessian eigenvalue."""
    directions = sample.points - sample.points.mean(axis=0)
    directions = directions / np.linalg.norm(directions, axis=1).max()
    least = [sample.problem.at(sample.nearest[0] + radius * directions).eigenvalues.min() for radius in radii]
    return unmet({"a curved manifold": not sample.problem.flat}) or at_most(
        "least eigenvalue in the ball < 0, by radius", least, -TINY, at=radii
    )


def lemma5(sample: Sample, dimension: int) -> Check:
    """If the Hessian has full rank across a compact manifold of minimisers, f is strongly aiming near it."""
    normal = sample.problem.at(sample.nearest).eigenvalues[:, dimension:].min()
    near = _near_minimisers(sample)
    return unmet({"a Hessian of rank d − k on the manifold": normal > 1e-6}) or at_most(
        "half the least normal eigenvalue ≤ aiming constant nearby",
        normal / 2,
        aiming_ratio(near.gap, near.gradient, near.offset).min(),
    )


def remark17(sample: Sample) -> Check:
    """μ·dist²/2 ≤ f − f* ≤ L·dist²/2 near the minimisers."""
    near, problem = _near_minimisers(sample), sample.problem
    ratios = growth_ratio(near.gap, near.gradient, near.offset)
    return all_of(
        at_most("μ ≤ 2(f − f*)/dist²", problem.aiming, ratios, floor=1e-9),
        at_most("2(f − f*)/dist² ≤ L", ratios, problem.smoothness, floor=1e-9),
    )


def lemma7(sample: Sample, spacing: float = 1e-4) -> Check:
    """The projection never moves against the point: ⟨ẋ, ż⟩ ≥ 0, on a short step from each point."""
    inside = sample.inside()
    velocity = np.random.default_rng(0).standard_normal(inside.points.shape)
    drift = (sample.problem.at(inside.points + spacing * velocity).nearest - inside.nearest) / spacing
    return at_most("0 ≤ ⟨ẋ, ż⟩", 0.0, dot(velocity, drift), floor=TINY / spacing)


def lemma10(sample: Sample) -> Check:
    """A Hessian ≥ −ε gives ⟨∇f(x), x − z⟩ ≥ f(x) − f(z) − (ε/2)‖x − z‖²."""
    problem = sample.problem
    other = problem.at(_neighbours(sample.points))
    chord = sample.points - other.points
    needed = sample.gap - other.gap - problem.negative_curvature * dot(chord, chord) / 2
    return unmet(
        {"a Hessian bounded below on a ball": np.isfinite(problem.convexity) and np.isinf(problem.level)}
    ) or at_most("f(x) − f(z) − ε‖x − z‖²/2 ≤ ⟨∇f(x), x − z⟩", needed, dot(sample.gradient, chord), floor=TINY)


def lemma19(sample: Sample) -> Check:
    """The descent lemma of an L-smooth function."""
    problem = sample.problem
    moved = _neighbours(sample.points)
    step = moved - sample.points
    return unmet(_globally_smooth(sample)) or at_most(
        "f(x + s) ≤ f(x) + ⟨∇f, s⟩ + L‖s‖²/2",
        problem.at(moved).gap,
        sample.gap + dot(sample.gradient, step) + problem.smoothness * dot(step, step) / 2,
        floor=TINY,
    )


def lemma21(sample: Sample, additive: float, multiplicative: float) -> Check:
    """The descent lemma in the mean, for the noise of equation (9). With N₁, N₂ = ±1 the mean is a finite sum."""
    if skipped := unmet(_globally_smooth(sample)):
        return skipped
    problem = sample.problem
    inflation = 1 + multiplicative**2
    eta = 1 / (problem.smoothness * inflation)
    direction = np.eye(sample.points.shape[1])[-1]
    gradients = [
        (1 + a * multiplicative) * sample.gradient + b * additive * direction for a in (-1, 1) for b in (-1, 1)
    ]
    mean = np.mean([problem.at(sample.points - eta * gradient).gap for gradient in gradients], axis=0)
    gain = (1 - problem.smoothness * inflation * eta / 2) * eta * dot(sample.gradient, sample.gradient)
    limit = sample.gap - gain + problem.smoothness * (eta * additive) ** 2 / 2
    return at_most("E f(x − ηg) ≤ its bound", mean, limit, floor=TINY)


def lemma22(sequence: Floats, rate: float, inflow: float) -> Check:
    """xₙ₊₁ ≤ a·xₙ + b gives xₙ ≤ aⁿx₀ + b/(1 − a)."""
    steps = np.arange(len(sequence))
    return unmet({"0 < a < 1": 0 < rate < 1, "b ≥ 0": inflow >= 0}) or at_most(
        "xₙ ≤ aⁿx₀ + b/(1 − a), by n", sequence, rate**steps * sequence[0] + inflow / (1 - rate), at=steps
    )


def lemma24_convex_is_aiming(sample: Sample) -> Check:
    sample = sample.apart()
    return unmet({"strong convexity": sample.problem.convexity > 0}) or at_most(
        "convexity ≤ aiming constant",
        sample.problem.convexity,
        aiming_ratio(sample.gap, sample.gradient, sample.offset),
    )


def lemma24_aiming_is_pl(sample: Sample) -> Check:
    inside = sample.inside().apart()
    return unmet({"strong aiming": sample.problem.aiming > 0}) or at_most(
        "μ ≤ PL constant", sample.problem.aiming, pl_ratio(inside.gap, inside.gradient, inside.offset), floor=1e-7
    )


def lemma24_segments_stay_inside(sample: Sample) -> Check:
    inside = sample.inside()
    return unmet({"strong aiming": sample.problem.aiming > 0}) or _falls_towards(inside, inside.nearest)


def lemma24_pl_below_smoothness(sample: Sample) -> Check:
    inside, smoothness = sample.inside().apart(), sample.problem.smoothness
    ratios = pl_ratio(inside.gap, inside.gradient, inside.offset)
    hypotheses = {"a Lipschitz gradient": np.isfinite(smoothness), "a point to test": len(ratios) > 0}
    return unmet(hypotheses) or at_most("PL constant ≤ L", ratios.min(), smoothness)


def lemma24_one_minimiser(sample: Sample, strength: float) -> Check:
    """A strongly quasar-convex function has one minimiser. `strength` is its γμ."""
    spread = np.ptp(sample.nearest, axis=0).max()
    return unmet({"strong quasar-convexity": strength > 1e-6}) or at_most(
        "spread of the minimisers", spread, 0.0, floor=TINY
    )


def lemma24_star_shaped(sample: Sample, quasar: float) -> Check:
    """The sub-level sets of a quasar-convex function are star-shaped."""
    return unmet({"quasar-convexity": quasar > 0}) or _falls_towards(sample, sample.nearest[0])


def quasar_constant(sample: Sample) -> float:
    """The largest γ that the sample allows, towards the minimiser nearest to its first point."""
    apart = sample.apart()
    return float(quasar_ratio(apart.gap, apart.gradient, apart.points - sample.nearest[0]).min())


def strong_quasar_constant(sample: Sample) -> float:
    """The largest γμ that the sample allows as γ → 0, also just off the minimisers, where it is hardest."""
    both = sample.problem.at(np.vstack([sample.apart().points, _near_minimisers(sample, 1e-6).points]))
    chord = both.points - sample.nearest[0]
    return float(np.min(2 * dot(both.gradient, chord) / dot(chord, chord)))


def _falls_towards(sample: Sample, targets: Floats) -> Check:
    between = [sample.problem.at(targets + t * (sample.points - targets)).gap for t in (0.1, 0.5, 0.8, 0.9, 0.99)]
    return at_most("f on the segment to the minimiser ≤ f(x)", np.max(between, axis=0), sample.gap, floor=TINY)


def _globally_smooth(sample: Sample) -> dict[str, bool]:
    return {"global L-smoothness": bool(np.isfinite(sample.problem.smoothness) and np.isinf(sample.problem.level))}


def _near_minimisers(sample: Sample, distance: float = 1e-3) -> Sample:
    sample = sample.apart()
    return sample.problem.at(sample.nearest + distance * sample.offset / np.linalg.norm(sample.offset, axis=1)[:, None])


def _neighbours(points: Floats) -> Floats:
    """A partner for each point, at distances over three decades."""
    rng = np.random.default_rng(0)
    return points + rng.standard_normal(points.shape) * 10 ** rng.uniform(-3, 0, (len(points), 1))
