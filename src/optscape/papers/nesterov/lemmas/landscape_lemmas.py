"""The Nesterov paper's lemmas on landscapes, each tested on a cloud of points."""

import numpy as np

from optscape.arrays import Floats
from optscape.checks.check import Check, all_of, at_most, equal, fact, unmet
from optscape.objectives.objective import Objective
from optscape.theory.conditions import aiming_ratio, dot, growth_ratio, pl_ratio, quasar_ratio
from optscape.theory.problem import Sample, hessian_eigenvalues

TINY = 1e-12
"""Rounding in quantities of order 1, as on all of the papers' examples."""
POSITIVE = 1e-6
"""A constant that a cloud cannot tell from 0 lies below this."""
LEVELS = np.geomspace(0.1, 1e-8, 8)
OWN_STREAM = (0, 1)
"""A cloud from the same seed would move each point along its own ray, where a sphere's projection stands still."""


def strong_aiming(sample: Sample) -> Check:
    """Inequality (1) with the problem's μ."""
    inside = sample.inside()
    needed = inside.gap + sample.problem.aiming * dot(inside.offset, inside.offset) / 2
    return at_most("f − f* + μ·dist²/2 ≤ ⟨∇f, x − π⟩", needed, dot(inside.gradient, inside.offset), floor=TINY)


def not_convex(sample: Sample) -> Check:
    least = sample.eigenvalues.min()
    return fact(least < -TINY, f"the least Hessian eigenvalue is {least:.3g}", least)


def lemma4(objective: Objective, centre: Floats, cloud: Floats, radii: tuple[float, ...]) -> Check:
    """Each ball around the minimiser `centre` holds a negative Hessian eigenvalue. The cloud is shrunk into it."""
    ball = cloud / (1 + TINY) / np.linalg.norm(cloud, axis=1).max()
    least = [hessian_eigenvalues(objective, centre + radius * ball).min() for radius in radii]
    detail = f"in the ball of radius {radii[np.argmax(least)]:g}, the least Hessian eigenvalue is {max(least):.3g}"
    return fact(max(least) < -TINY, detail, max(least))


def lemma5(sample: Sample, dimension: int, needs_margin: bool = False) -> Check:
    """A Hessian of full rank across a compact manifold of minimisers gives strong aiming on some sub-level set.

    The correction `needs_margin`: away from the minimisers, f must keep its distance from inf f.
    """
    distances = np.geomspace(1e-5, 10, len(sample.apart().points))
    normal = sample.problem.at(sample.nearest).eigenvalues[:, dimension:].min()
    spread = _off_minimisers(sample, distances[:, None])
    away = np.linalg.norm(spread.offset, axis=1)
    hypotheses = {"a Hessian of rank d − k on the minimisers": normal > POSITIVE}
    if needs_margin:
        hypotheses["f to stay above inf f away from them"] = spread.gap[away > 0.1].min() > LEVELS[-1]
    if skipped := unmet(hypotheses):
        return skipped
    ratios = aiming_ratio(spread.gap, spread.gradient, spread.offset)
    by_level = np.where(spread.gap < LEVELS[:, None], ratios, np.inf)
    constants = np.nan_to_num(by_level.min(axis=1), posinf=-np.inf)  # An empty set shows nothing.
    best = int(constants.argmax())
    detail = (
        f"of the levels α = {LEVELS[0]:g} to {LEVELS[-1]:g}, the best aiming constant is {constants[best]:.3g}, "
        f"at α = {LEVELS[best]:g}, set by a point {away[by_level[best].argmin()]:.2g} from the minimisers"
    )
    return fact(constants[best] > POSITIVE, detail, constants[best])


def remark17(sample: Sample, base: float) -> Check:
    """f − `base` lies between two multiples of dist² near the minimisers, so the ratio settles as they come closer."""
    near, nearer = (_off_minimisers(sample, distance) for distance in (1e-2, 1e-4))
    first, second = (
        growth_ratio(each.gap + (sample.problem.minimum - base), each.gradient, each.offset) for each in (near, nearer)
    )
    detail = (
        f"the ratio to dist²/2 runs from {first.min():.3g} to {first.max():.3g} at the distance 0.01, "
        f"and from {second.min():.3g} to {second.max():.3g} at 0.0001"
    )
    return fact(0 < first.min() < 2 * second.min() and second.max() < 2 * first.max(), detail, second.max())


def lemma7(sample: Sample, spacing: float = 1e-4) -> Check:
    """The projection never moves against the point: ⟨ẋ, ż⟩ ≥ 0, on a short step from each point."""
    velocity = np.random.default_rng(OWN_STREAM).standard_normal(sample.points.shape)
    drift = (sample.problem.at(sample.points + spacing * velocity).nearest - sample.nearest) / spacing
    return at_most("0 ≤ ⟨ẋ, ż⟩", 0.0, dot(velocity, drift), floor=TINY / spacing)


def lemma10(sample: Sample) -> Check:
    """A Hessian ≥ −ε in a ball that holds the cloud gives ⟨∇f(x), x − z⟩ ≥ f(x) − f(z) − (ε/2)‖x − z‖²."""
    problem = sample.problem
    other = problem.at(_partners(sample.points))
    chord = sample.points - other.points
    bounded = np.isfinite(problem.convexity) and max(sample.gap.max(), other.gap.max()) < problem.level
    return unmet({"a Hessian bounded below in the ball": bounded}) or at_most(
        "f(x) − f(z) − ε‖x − z‖²/2 ≤ ⟨∇f(x), x − z⟩",
        sample.gap - other.gap + problem.convexity * dot(chord, chord) / 2,
        dot(sample.gradient, chord),
        floor=TINY,
    )


def lemma19(sample: Sample) -> Check:
    """The descent lemma of an L-smooth function."""
    problem = sample.problem
    moved = _partners(sample.points)
    step = moved - sample.points
    return unmet(_globally_smooth(sample)) or at_most(
        "f(x + s) ≤ f(x) + ⟨∇f, s⟩ + L‖s‖²/2",
        problem.at(moved).gap,
        sample.gap + dot(sample.gradient, step) + problem.smoothness * dot(step, step) / 2,
        floor=TINY,
    )


def lemma21(sample: Sample, additive: float, multiplicative: float) -> Check:
    """The descent lemma in the mean, for the noise of equation (9). With N₁, N₂ = ±1 the mean is a finite sum.

    It puts no limit on η, so each point has its own, from far below the theorems' largest to far above.
    """
    if skipped := unmet(_globally_smooth(sample)):
        return skipped
    problem = sample.problem
    inflation = 1 + multiplicative**2
    eta = np.geomspace(0.01, 10, len(sample.points)) / (problem.smoothness * inflation)
    direction = np.eye(sample.points.shape[1])[-1]
    gradients = [
        (1 + a * multiplicative) * sample.gradient + b * additive * direction for a in (-1, 1) for b in (-1, 1)
    ]
    mean = np.mean([problem.at(sample.points - eta[:, None] * gradient).gap for gradient in gradients], axis=0)
    gain = (1 - problem.smoothness * inflation * eta / 2) * eta * dot(sample.gradient, sample.gradient)
    limit = sample.gap - gain + problem.smoothness * (eta * additive) ** 2 / 2
    return at_most("E f(x − ηg) ≤ its bound", mean, limit, floor=TINY)


def lemma22(sequence: Floats, rate: float, inflow: float) -> Check:
    """xₙ₊₁ ≤ a·xₙ + b gives xₙ ≤ aⁿx₀ + b/(1 − a)."""
    steps = np.arange(len(sequence))
    return unmet({"0 < a < 1": 0 < rate < 1, "b ≥ 0": inflow >= 0}) or at_most(
        "xₙ ≤ aⁿx₀ + b/(1 − a)", sequence, rate**steps * sequence[0] + inflow / (1 - rate), at=steps, unit="step"
    )


def lemma24_convex_is_aiming(sample: Sample) -> Check:
    sample = sample.apart()
    return unmet({"strong convexity": sample.problem.convexity > 0}) or at_most(
        "convexity constant ≤ aiming constant",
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


def lemma24_pl_below_smoothness(sample: Sample, lipschitz: float | None = None) -> Check:
    """The print has the `lipschitz` constant of f, where the proof has that of ∇f."""
    inside, limit = sample.inside().apart(), lipschitz or sample.problem.smoothness
    ratios = pl_ratio(inside.gap, inside.gradient, inside.offset)
    hypotheses = {"a Lipschitz constant": np.isfinite(limit), "a point to test": len(ratios) > 0}
    return unmet(hypotheses) or at_most("PL constant ≤ L", ratios.min(), limit)


def lemma24_one_minimiser(sample: Sample, strength: float) -> Check:
    """A strongly quasar-convex function has one minimiser. `strength` is its γμ."""
    spread = np.linalg.norm(sample.nearest - sample.nearest[0], axis=1).max()
    return unmet({"strong quasar-convexity": strength > POSITIVE}) or fact(
        spread < TINY, f"the closest minimisers lie at most {spread:.3g} from the first", spread
    )


def lemma24_star_shaped(sample: Sample, quasar: float) -> Check:
    """The sub-level sets of a quasar-convex function are star-shaped, and its minimisers form a convex set."""
    between = sample.problem.at(_partners(sample.nearest)).gap
    return unmet({"quasar-convexity": quasar > 0}) or all_of(
        _falls_towards(sample, sample.nearest[0]), at_most("f − f* ≤ 0 between minimisers", between, 0.0, floor=TINY)
    )


def pl_is_aiming(sample: Sample) -> Check:
    """Appendix C.2: the two best constants are all but the same."""
    apart = sample.apart()
    pl, aiming = (ratio(apart.gap, apart.gradient, apart.offset).min() for ratio in (pl_ratio, aiming_ratio))
    return equal("PL constant = aiming constant, within 10%", pl, aiming, tolerance=0.1)


def quasar_constant(sample: Sample) -> float:
    """The largest γ that the sample allows, towards the minimiser nearest to its first point."""
    apart = sample.apart()
    return float(quasar_ratio(apart.gap, apart.gradient, apart.points - sample.nearest[0]).min())


def strong_quasar_constant(sample: Sample) -> float:
    """The largest γμ that the sample allows as γ → 0, also just off the minimisers, where it is hardest."""
    both = sample.problem.at(np.vstack([sample.apart().points, _off_minimisers(sample, 1e-6).points]))
    chord = both.points - sample.nearest[0]
    return float(np.min(2 * dot(both.gradient, chord) / dot(chord, chord)))


def _falls_towards(sample: Sample, targets: Floats) -> Check:
    between = [sample.problem.at(targets + t * (sample.points - targets)).gap for t in (0.1, 0.5, 0.8, 0.9, 0.99)]
    return at_most("f on the segment to the minimiser ≤ f(x)", np.max(between, axis=0), sample.gap, floor=TINY)


def _globally_smooth(sample: Sample) -> dict[str, bool]:
    return {"global L-smoothness": bool(np.isfinite(sample.problem.smoothness) and np.isinf(sample.problem.level))}


def _off_minimisers(sample: Sample, distance: float | Floats) -> Sample:
    """Each point moved to this distance along the normal through its closest minimiser."""
    sample = sample.apart()
    return sample.problem.at(sample.nearest + distance * sample.offset / np.linalg.norm(sample.offset, axis=1)[:, None])


def _partners(points: Floats) -> Floats:
    """For each point, one on the way to another point, at distances over three decades."""
    rng = np.random.default_rng(OWN_STREAM)
    return np.asarray(points + (rng.permutation(points) - points) * 10 ** rng.uniform(-3, 0, (len(points), 1)))
