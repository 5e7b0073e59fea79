"""The Nesterov paper's examples and lemmas on clouds of points, with each hypothesis at its edge."""

from collections.abc import Iterator
from dataclasses import replace

import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Floats, Result
from optscape.checks.check import Entry, all_of, check_table
from optscape.objectives.objective import Objective
from optscape.papers.nesterov.experiments import problems
from optscape.papers.nesterov.experiments.critical_points import network_checks
from optscape.papers.nesterov.lemmas import landscape_lemmas as lemmas
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_name, oscillating_problem
from optscape.papers.nesterov.lemmas.regularity import has_no_kink, lemma24_on_a_slit_plane
from optscape.settings.lemmas import Lemmas
from optscape.theory.problem import Sample

BOWL, TROUGH = problems.quadratic_name([0.01, 1]), problems.quadratic_name([0, 1])
WAVY, RIPPLED, PRODUCT = oscillating_name(0.083, 6), problems.RIPPLED, "(2 + sin x)·y²/2"
MATRIX, SPHERE = "a quadratic form whose axes turn along a line", "the squared distance to the unit sphere"
ELLIPSE, FADING = "(x²/2 + 3y² − 1)²", "(‖x‖² − 1)²·exp(−‖x‖²)"

Samples = dict[str, Sample]


def check_lemmas(settings: Lemmas) -> Result:
    rng = np.random.default_rng(settings.seed)
    cloud = rng.normal(size=(settings.points, 3))
    samples = _samples(cloud)
    groups = (
        _examples(samples),
        _regularity(samples, cloud),
        _manifolds(samples, cloud),
        _inequalities(samples),
        _controls(samples),
        _recursions(),
    )
    entries = [(f"nesterov.{claim}", name, check) for group in groups for claim, name, check in group]
    return {"checks": check_table([*entries, *network_checks(rng)])}


def _matrix_valley(point: Array) -> Array:
    """Example 2's second form: A(x) has the eigenvalues 1 and 3, and its eigenvectors turn with x."""
    along = jnp.cos(point[0]) * point[1] + jnp.sin(point[0]) * point[2]
    return (point[1] ** 2 + point[2] ** 2 + 2 * along**2) / 2


def _samples(cloud: Floats) -> Samples:
    product = problems.product_problem()
    sized = {
        BOWL: (problems.quadratic_problem([0.01, 1.0]), 2),
        TROUGH: (problems.quadratic_problem([0.0, 1.0]), 2),
        WAVY: (oscillating_problem(0.083, 6), 1),  # Just short of losing strong aiming.
        oscillating_name(0.0136, 6): (oscillating_problem(0.0136, 6), 1),  # Just short of losing convexity.
        RIPPLED: (problems.rippled_problem(), 2),
        PRODUCT: (product, 2),
        MATRIX: (replace(product, objective=Objective(_matrix_valley, 0.0, product.objective.projection)), 3),
        SPHERE: (problems.sphere_problem(2.0), 3),
        ELLIPSE: (problems.ellipse_problem((11 / 36) ** 2), 2),  # The highest level with unique closest points.
    }
    points = np.vstack([2 * cloud, [[0.7, 0, 0.1]]])  # On an axis, where a quadratic's constants are attained.
    return {name: problem.at(points[:, :size]) for name, (problem, size) in sized.items()}


def _examples(samples: Samples) -> Iterator[Entry]:
    yield "ex2.product", PRODUCT, lemmas.strong_aiming(samples[PRODUCT])
    for claim, name in (("ex2.matrix", MATRIX), ("ex3", SPHERE)):
        yield claim, name, all_of(lemmas.strong_aiming(samples[name]), lemmas.not_convex(samples[name].inside()))
    for name in (BOWL, SPHERE):
        yield "pl.quadratic", name, lemmas.pl_is_aiming(samples[name])
    yield "pl.quadratic:control", WAVY, lemmas.pl_is_aiming(samples[WAVY])


def _regularity(samples: Samples, cloud: Floats) -> Iterator[Entry]:
    def product(t: Floats) -> Floats:
        return samples[PRODUCT].problem.at(np.stack([1 + t, np.ones(3)], axis=1)).gap

    def distance(t: Floats) -> Floats:
        return np.asarray(np.linalg.norm(samples[SPHERE].problem.at(np.outer(1 + t, [0.6, 0.8, 0])).offset, axis=1))

    yield "ex2.smooth", "(1 + |x|)·y²/2, along x through (0, 1)", has_no_kink(lambda t: (1 + np.abs(t)) / 2)
    for form in ("printed", "corrected"):
        yield f"ex2.smooth:{form}", f"{PRODUCT}, along x through (1, 1)", has_no_kink(product)
    yield "ex3.distance", "the distance to the unit sphere, across it", has_no_kink(distance)
    yield "ex3.distance:corrected", f"{SPHERE}, across it", has_no_kink(lambda t: distance(t) ** 2)

    disc = problems.disc_problem().at(np.vstack([[0, 0], cloud[:, :2]]))
    for domain, tip in (("the plane without the ray from (½, 0) to the right", 0.5), ("the whole plane", np.inf)):
        name = f"max(0, ‖x‖² − 1)² on {domain}"
        yield "lemma24.6", name, lemma24_on_a_slit_plane(disc, tip)
        yield "lemma24.6:corrected", name, lemma24_on_a_slit_plane(disc, tip, every=True)


def _manifolds(samples: Samples, cloud: Floats) -> Iterator[Entry]:
    plane, radii, ellipse = cloud[:, :2], (1.0, 0.1, 0.01, 0.001), samples[ELLIPSE]
    bent = Objective(lambda p: (p[1] - p[0] ** 4) ** 2)
    for claim, name, objective, centre in (
        ("lemma4", f"{ELLIPSE}, where it curves least", ellipse.problem.objective, [0, 3**-0.5]),
        ("lemma4", "(y − x⁴)², where its minimisers have no curvature", bent, [0, 0]),
        ("lemma4:control", f"{TROUGH}, whose minimisers are straight", samples[TROUGH].problem.objective, [0, 0]),
    ):
        yield claim, name, lemmas.lemma4(objective, np.array(centre), plane, radii)

    fading, lifted = (problems.fading_problem(minimum=minimum).at(cloud) for minimum in (0.0, 1.0))
    for name, sample, dimension in (
        (ELLIPSE, ellipse, 1),
        (FADING, fading, 2),
        (f"{FADING} + 0.0001·(‖x‖² − 1)²/(‖x‖² + 1)²", problems.fading_problem(far=1e-4).at(cloud), 2),
    ):
        yield "lemma5", name, lemmas.lemma5(sample, dimension)
        yield "lemma5:corrected", name, lemmas.lemma5(sample, dimension, needs_margin=True)
    yield "lemma5.convex", ELLIPSE, lemmas.not_convex(ellipse)
    yield "lemma5.convex:control", f"{BOWL}, whose k is 0", lemmas.not_convex(samples[BOWL])
    for name, sample in ((ELLIPSE, ellipse), (f"1 + {FADING}", lifted)):
        yield "remark17", name, lemmas.remark17(sample, 0.0)
        yield "remark17:corrected", name, lemmas.remark17(sample, sample.problem.minimum)

    ball = 0.499 * cloud / np.maximum(np.linalg.norm(cloud, axis=1, keepdims=True), 1)
    yield (
        "lemma10",
        f"{SPHERE}, within ½ of a minimiser",
        lemmas.lemma10(samples[SPHERE].problem.at(ball + np.eye(3)[0])),
    )
    # Below the level α, ‖x‖²/2 has the Lipschitz constant √(2α).
    for level in (2.0, 0.005):
        low = replace(problems.quadratic_problem([1.0, 1.0]), level=level).at(plane * level**0.5)
        name = f"‖x‖²/2 below the level {level:g}"
        yield "lemma24.4", name, lemmas.lemma24_pl_below_smoothness(low, lipschitz=(2 * level) ** 0.5)
        yield "lemma24.4:corrected", name, lemmas.lemma24_pl_below_smoothness(low)


def _inequalities(samples: Samples) -> Iterator[Entry]:
    for name, sample in samples.items():
        checks = {
            "lemma7": lemmas.lemma7(sample),
            "lemma10": lemmas.lemma10(_in_a_ball(name, sample)),
            "lemma19": lemmas.lemma19(sample),
            "lemma21": lemmas.lemma21(sample, additive=0.3, multiplicative=1.0),
            "lemma24.1": lemmas.lemma24_convex_is_aiming(sample),
            "lemma24.2": lemmas.lemma24_aiming_is_pl(sample),
            "lemma24.3": lemmas.lemma24_segments_stay_inside(sample),
            "lemma24.4:corrected": lemmas.lemma24_pl_below_smoothness(sample),
            "lemma24.5": lemmas.lemma24_one_minimiser(sample, lemmas.strong_quasar_constant(sample)),
            "lemma24.6": lemmas.lemma24_star_shaped(sample, lemmas.quasar_constant(sample)),
        }
        checks["lemma24.6:corrected"] = checks["lemma24.6"]  # The whole space is star-shaped about every point.
        yield from ((claim, name, check) for claim, check in checks.items())


def _in_a_ball(name: str, sample: Sample) -> Sample:
    """With a lower bound on the Hessian in a ball that holds the cloud, where the problem's own constant gives none."""
    radius = np.linalg.norm(sample.points, axis=1).max()
    least = {PRODUCT: -(radius**2) / 2 - radius, MATRIX: -2 * radius**2 - 2 * radius, ELLIPSE: -12.0}
    return replace(sample.problem, convexity=least[name], level=np.inf).at(sample.points) if name in least else sample


def _controls(samples: Samples) -> Iterator[Entry]:
    """Each test again, on a problem that is said to meet a hypothesis and just fails to."""
    for claim, lemma, name, constant, factor in (
        ("ex2.product", lemmas.strong_aiming, PRODUCT, "aiming", 1.02),
        ("ex2.matrix", lemmas.strong_aiming, MATRIX, "aiming", 1.02),
        ("ex3", lemmas.strong_aiming, SPHERE, "aiming", 1.02),
        ("lemma10", lemmas.lemma10, WAVY, "convexity", 0.9),
        ("lemma19", lemmas.lemma19, BOWL, "smoothness", 0.98),
        ("lemma21", lambda sample: lemmas.lemma21(sample, 0.3, 1.0), BOWL, "smoothness", 0.98),
        ("lemma24.1", lemmas.lemma24_convex_is_aiming, BOWL, "convexity", 1.02),
        ("lemma24.2", lemmas.lemma24_aiming_is_pl, SPHERE, "aiming", 1.02),
    ):
        problem = samples[name].problem
        false = replace(problem, **{constant: factor * getattr(problem, constant)}).at(samples[name].points)
        yield f"{claim}:control", f"{name}, with its {constant} constant taken {factor:g} times", lemma(false)
    sphere = samples[SPHERE]
    farthest = replace(sphere.problem.objective, projection=lambda x: -x / jnp.linalg.norm(x))
    mirrored = replace(sphere.problem, objective=farthest).at(sphere.points)
    yield "lemma7:control", "the farthest point of a sphere", lemmas.lemma7(mirrored)
    bumpy = replace(oscillating_problem(0.4, 6), aiming=0.1).at(samples[WAVY].points)
    name = f"{oscillating_name(0.4, 6)}, which does not aim"
    yield "lemma24.3:control", name, lemmas.lemma24_segments_stay_inside(bumpy)
    name = f"{TROUGH}, which is quasar-convex but not strongly"
    yield "lemma24.5:control", name, lemmas.lemma24_one_minimiser(samples[TROUGH], 1.0)
    yield "lemma24.6:control", f"{SPHERE}, which is not quasar-convex", lemmas.lemma24_star_shaped(sphere, 1.0)


def _recursions() -> Iterator[Entry]:
    def largest(rate: float, inflow: float, first: float) -> Floats:
        sequence = [first]
        for _ in range(200):
            sequence.append(rate * sequence[-1] + inflow)
        return np.array(sequence)

    for rate, inflow, first in ((0.9, 0.1, 5), (0.999, 1, 0), (0.001, 1, 5), (0.5, 0, 1), (0.9, 0.1, -5)):
        name = f"xₙ₊₁ = {rate:g}·xₙ + {inflow:g} from {first:g}"
        yield "lemma22", name, lemmas.lemma22(largest(rate, inflow, first), rate, inflow)
    yield "lemma22:control", "a sequence whose b is 2% too large", lemmas.lemma22(largest(0.9, 0.102, 5), 0.9, 0.1)
