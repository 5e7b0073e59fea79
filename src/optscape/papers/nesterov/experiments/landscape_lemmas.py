"""The Nesterov paper's examples and lemmas, on clouds of points."""

from collections.abc import Iterator
from dataclasses import replace

import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Result
from optscape.checks.check import Entry, all_of, check_table
from optscape.objectives.networks import MLP, Regression
from optscape.objectives.objective import Objective
from optscape.papers.nesterov.experiments.problems import (
    ellipse_problem,
    product_problem,
    quadratic_problem,
    rippled_problem,
    sphere_problem,
)
from optscape.papers.nesterov.lemmas import critical_points as critical
from optscape.papers.nesterov.lemmas import landscape_lemmas as lemmas
from optscape.papers.nesterov.lemmas.oscillating_checks import oscillating_problem
from optscape.settings.lemmas import Lemmas
from optscape.theory.problem import Problem


def check_lemmas(settings: Lemmas) -> Result:
    rng = np.random.default_rng(settings.seed)
    return {"checks": check_table([*_landscapes(rng, settings.points), *_networks(rng)])}


def _matrix_valley(point: Array) -> Array:
    """Example 2's second form: A(x) has the eigenvalues 1 and 3, and its eigenvectors turn with x."""
    along = jnp.cos(point[0]) * point[1] + jnp.sin(point[0]) * point[2]
    return (point[1] ** 2 + point[2] ** 2 + 2 * along**2) / 2


def _landscapes(rng: np.random.Generator, points: int) -> Iterator[Entry]:
    product = product_problem()
    matrix: Problem = replace(product, objective=Objective(_matrix_valley, 0.0, product.objective.projection))
    problems = {
        "quadratic": (quadratic_problem([0.01, 1.0]), 2),
        "oscillating": (oscillating_problem(0.075, 6), 1),
        "rippled valley": (rippled_problem(), 2),
        "product valley": (product, 2),
        "matrix valley": (matrix, 3),
        "sphere": (sphere_problem(2.0), 3),
        "ellipse": (ellipse_problem(0.05), 2),
    }
    samples = {name: problem.at(rng.normal(size=(points, size))) for name, (problem, size) in problems.items()}
    for claim, name in (("ex2.product", "product valley"), ("ex2.matrix", "matrix valley"), ("ex3", "sphere")):
        yield f"nesterov.{claim}", name, all_of(lemmas.strong_aiming(samples[name]), lemmas.not_convex(samples[name]))
    for name, dimension in (("sphere", 2), ("ellipse", 1)):
        yield "nesterov.lemma5", name, lemmas.lemma5(samples[name], dimension)
        yield "nesterov.remark17", name, lemmas.remark17(samples[name])
    for name, sample in samples.items():
        checks = {
            "lemma4": lemmas.lemma4(sample),
            "lemma7": lemmas.lemma7(sample),
            "lemma10": lemmas.lemma10(sample),
            "lemma19": lemmas.lemma19(sample),
            "lemma21": lemmas.lemma21(sample, additive=0.3, multiplicative=1.0),
            "lemma24.1": lemmas.lemma24_convex_is_aiming(sample),
            "lemma24.2": lemmas.lemma24_aiming_is_pl(sample),
            "lemma24.3": lemmas.lemma24_segments_stay_inside(sample),
            "lemma24.4": lemmas.lemma24_pl_below_smoothness(sample),
            "lemma24.5": lemmas.lemma24_one_minimiser(sample, lemmas.strong_quasar_constant(sample)),
            "lemma24.6": lemmas.lemma24_star_shaped(sample, lemmas.quasar_constant(sample)),
        }
        yield from ((f"nesterov.{claim}", name, check) for claim, check in checks.items())
    sequence = [5.0]
    for _ in range(200):
        sequence.append(0.9 * sequence[-1] + 0.1)
    yield "nesterov.lemma22", "a = 0.9, b = 0.1", lemmas.lemma22(np.array(sequence), 0.9, 0.1)


def _networks(rng: np.random.Generator) -> Iterator[Entry]:
    inputs, targets = rng.normal(size=(8, 3)) * [1, 1, 0], 1 + rng.normal(size=8)
    shallow, deep = (Regression(MLP(sizes), inputs, targets, factor=1.0) for sizes in ([3, 4, 1], [3, 3, 3, 3, 3, 1]))
    zero = critical.with_mean_output(shallow, [(np.zeros((4, 3)), np.zeros(4)), (np.zeros((1, 4)), np.zeros(1))])
    orthogonal = [(rng.normal(size=(4, 3)) * [0, 0, 1], np.zeros(4)), zero[1]]
    yield "nesterov.critical.shallow", "zero weights", critical.is_critical(shallow, zero)
    yield "nesterov.critical.shallow", "rows orthogonal to the data", critical.is_critical(shallow, orthogonal)

    free = [(w, rng.normal(size=len(w))) for w, _ in MLP([3, 3, 3, 3, 3, 1]).init(int(rng.integers(2**31)))]
    two, three = critical.with_zero_layers(free, {1, 2}), critical.with_zero_layers(free, {0, 1, 2})
    two_centred, three_centred = (critical.with_mean_output(deep, weights) for weights in (two, three))
    yield "nesterov.critical.deep", "two zero layers of five", critical.is_critical(deep, two)
    yield "nesterov.critical.deep:corrected", "with the mean label as output", critical.is_critical(deep, two_centred)
    name = "three zero layers, with the mean label as output"
    yield "nesterov.critical.hessian", name, critical.hessian_vanishes(deep, three_centred)
    yield "nesterov.critical.hessian:corrected", name, critical.is_no_strict_saddle(deep, three_centred)
    centred = replace(deep, targets=targets - targets.mean())
    origin = critical.with_zero_layers(free, range(5))
    yield "nesterov.critical.origin", "labels of mean 0", critical.is_no_strict_saddle(centred, origin)
