import jax
import numpy as np
import pytest
from scipy import stats

from optscape import GaussianNoise, GradientDescent, run
from optscape.methods.normal import random_bits, to_normal


def test_the_bits_are_splitmix64s_reference_sequence():
    assert random_bits(np.uint64(1234567), np.arange(3)).tolist() == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_the_transform_has_the_normal_laws_moments():
    # Radius and angle are independent, so each is integrated by itself while the other is held where it is known.
    angles = ((np.arange(2**12) * 2 + 1) << 19).astype(np.uint64)
    half = np.uint64(2**30) << np.uint64(33)  # The radius is √(2 log 2).
    sines = np.asarray(to_normal(half | angles), float) / np.sqrt(2 * np.log(2))
    assert [np.mean(sines**power) for power in (1, 2, 3, 4)] == pytest.approx([0, 1 / 2, 0, 3 / 8], abs=2e-7)
    levels = np.unique(np.geomspace(1, 2**31 - 2**20, 500).astype(np.uint64) - 1)
    radii = np.asarray(to_normal(levels << np.uint64(33) | np.uint64(2**31 - 1)), float)
    assert radii == pytest.approx(stats.rayleigh.isf((levels + 0.5) / 2**31), rel=3e-7, abs=2e-6)
    assert radii[0] == pytest.approx(6.66, abs=0.01)


def test_draws_follow_the_normal_law_into_its_tails():
    draws = np.asarray(jax.jit(lambda: to_normal(random_bits(np.uint64(0), jax.numpy.arange(4 * 10**6))))(), float)
    edges = np.r_[-np.inf, np.linspace(-4, 4, 81), np.inf]
    assert stats.chisquare(np.histogram(draws, edges)[0], len(draws) * np.diff(stats.norm.cdf(edges))).pvalue > 1e-3


def test_draws_are_independent_between_steps_coordinates_and_runs():
    runs, options = 50_000, {"noise": GaussianNoise(3**0.5), "keep": range(4)}
    points = run(lambda x: 0 * x.sum(), GradientDescent(1.0), np.zeros(3), 3, runs=runs, **options).kept
    draws = np.hstack([points[step] - points[step + 1] for step in range(3)])
    draws = np.hstack([draws, np.roll(draws, 1, axis=0)])
    assert np.corrcoef(np.hstack([draws, draws**2]).T) == pytest.approx(np.eye(36), abs=5 * 7**0.5 / runs**0.5 / 2)
    fewer = run(lambda x: 0 * x.sum(), GradientDescent(1.0), np.zeros(3), 3, runs=5, **options).final
    assert fewer == pytest.approx(points[3][:5], abs=1e-14)
