"""Repeated eigenvalues, against a dense solver."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.tree_util import Partial
from scipy.linalg import block_diag

from optscape import MLP, Hessian, Regression
from optscape.objectives.flat import flatten

SIZE = 120


def form(matrix, x):
    return x @ matrix @ x / 2


def rotated(eigenvalues, seed=1):
    axes = np.linalg.qr(np.random.default_rng(seed).normal(size=(len(eigenvalues),) * 2))[0]
    return axes * eigenvalues @ axes.T


def ring(size):
    return 2 * np.eye(size) - np.roll(np.eye(size), 1, 0) - np.roll(np.eye(size), -1, 0)


MATRICES = {
    "ring": ring(SIZE),
    "torus": np.kron(ring(10), np.eye(12)) + np.kron(np.eye(10), ring(12)),
    "identity": np.eye(SIZE),
    "minus the identity": -np.eye(SIZE),
    "zero": np.zeros((SIZE, SIZE)),
    "rank one": np.ones((SIZE, SIZE)),
    "two values": np.diag(np.repeat([3.0, -1.0], [4, SIZE - 4])),
    "block copies": block_diag(*[rotated(np.linspace(-1, 2, 30))] * 4),
    "clusters": rotated(np.r_[5 + 1e-10 * np.arange(3), 5 - 1e-5 * np.arange(1, 3), [-2] * 4, np.linspace(-1, 1, 111)]),
    "one far above": rotated(np.r_[1e4, [2] * 3, np.linspace(0, 1, SIZE - 4)]),
}


def assert_matches(hessian, matrix, which, count, scale=1.0):
    eigenvalues, pairs = np.linalg.eigvalsh(matrix), hessian.eigenvalues(which, count)
    norm, rows = np.abs(eigenvalues).max(), np.array([flatten(vector) for vector in pairs.vectors])
    values = pairs.values / scale
    assert values == pytest.approx(eigenvalues[:: -1 if which == "largest" else 1][:count], abs=1e-8 * norm)
    assert rows @ rows.T == pytest.approx(np.eye(count), abs=1e-10)
    residuals = np.linalg.norm(rows @ matrix - values[:, None] * rows, axis=1)
    assert pairs.residuals / scale == pytest.approx(residuals, abs=1e-12 * norm)
    assert residuals.max() <= 1e-7 * norm


@pytest.mark.parametrize("matrix", MATRICES.values(), ids=MATRICES)
@pytest.mark.parametrize("which", ["largest", "least"])
def test_symmetric_problems_keep_their_multiplicities(matrix, which):
    for scale, count in ((1.0, 2), (1.0, 7), (1e100, 5), (1e-100, 3)):
        assert_matches(Hessian(Partial(form, scale * matrix), np.ones(SIZE)), matrix, which, count, scale)


@pytest.mark.parametrize("size", [14, 80])
def test_random_multiplicities_and_counts(size):
    rng = np.random.default_rng(size)
    for seed in range(15):
        matrix = rotated(rng.choice(rng.normal(rng.normal(0, 3), 1, rng.integers(1, size)), size), seed)
        hessian = Hessian(Partial(form, matrix), np.ones(size))
        for which in ("largest", "least"):
            assert_matches(hessian, matrix, which, int(rng.integers(1, size // 2 + 2)))


def test_a_linear_layer_repeats_each_eigenvalue_for_each_output():
    rng, network = np.random.default_rng(0), MLP([20, 10])
    inputs = rng.normal(size=(50, 20))
    hessian = Hessian(Regression(network, inputs, rng.normal(size=(50, 10))).objective, network.init(0))
    extended = np.c_[inputs, np.ones(50)]
    expected = np.repeat(np.linalg.eigvalsh(extended.T @ extended / 50), 10)
    assert hessian.eigenvalues("largest", 12).values == pytest.approx(expected[::-1][:12])
    assert hessian.eigenvalues("least", 5).values == pytest.approx(expected[:5])


def test_copies_among_many_parameters_in_the_callers_single_precision():
    diagonal = np.r_[[3.0] * 3, 2.0, np.linspace(0, 1, 50_000)]
    with jax.enable_x64(False):
        hessian = Hessian(lambda x: jnp.sum(diagonal * x**2) / 2, np.ones(len(diagonal)))
        assert hessian.eigenvalues("largest", 4).values == pytest.approx([3, 3, 3, 2], rel=1e-12)
        assert hessian.eigenvalues().values == pytest.approx([3], rel=1e-12)
        assert (hessian @ np.ones(len(diagonal))).tolist() == diagonal.tolist()
