import jax.numpy as jnp
import numpy as np
import pytest
from scipy.sparse import csr_array

from optscape import GradientDescent, InputError, LinearModel, Regression, compare, run
from optscape.methods.row_noise import MiniBatches

RNG = np.random.default_rng(0)
INPUTS, TARGETS = RNG.normal(size=(11, 4)) * (RNG.random((11, 4)) < 0.6), RNG.normal(size=11)


def own(weights, rows=None):
    errors = INPUTS @ weights - TARGETS
    return jnp.mean((errors if rows is None else errors[rows]) ** 2) / 2


def plain_loop(seed, sampling, steps):
    rng, weights = np.random.default_rng(seed), np.zeros(4)
    passes = [rng.permutation(11) if sampling == "shuffled" else rng.integers(11, size=11) for _ in range(steps)]
    for rows in np.concatenate(passes)[: 3 * steps].reshape(steps, 3):
        weights = weights - 0.01 * INPUTS[rows].T @ (INPUTS[rows] @ weights - TARGETS[rows]) / 3
    return weights


@pytest.mark.parametrize(
    ("objective", "sampling", "rows"),
    [
        (LinearModel(csr_array(INPUTS), TARGETS, "none", loss="squared"), "independent", None),
        (Regression(lambda weights, inputs: inputs @ weights, INPUTS, TARGETS), "shuffled", None),
        (own, "independent", 11),
    ],
)
def test_runs_on_mini_batches_follow_a_plain_loop(objective, sampling, rows):
    options = {"noise": MiniBatches(3, sampling, rows), "runs": 2, "seed": 5, "every": 550}
    path = compare(objective, {"sgd": GradientDescent(0.01)}, np.zeros(4), 1100, **options)["sgd"]
    ends = [plain_loop(seed, sampling, 1100) for seed in (5, 6)]
    assert path.final == pytest.approx(np.array(ends), rel=1e-11)
    assert path.values[-1] == pytest.approx(np.mean([own(end) for end in ends]), rel=1e-11)


@pytest.mark.parametrize(
    ("objective", "options", "message"),
    [
        (own, {"size": 3}, "needs `rows`"),
        (own, {"size": 0}, "size must be a whole number"),
        (own, {"size": 3, "sampling": "shufled"}, "nearest valid one is 'shuffled'"),
        (LinearModel(INPUTS, TARGETS, loss="squared"), {"size": 3, "rows": 12}, "the model has 11"),
    ],
)
def test_mistakes_are_named(objective, options, message):
    with pytest.raises(InputError, match=message):
        run(objective, GradientDescent(0.1), np.zeros(4), 1, noise=MiniBatches(**options))
