"""The grid of step sizes for per-sample SGD, with t counting steps, as scikit-learn's schedules do."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from harness import Case, Peer, Side, relative
from scipy.sparse import csr_array
from sklearn.linear_model import SGDClassifier

import optscape
from optscape.methods.sampling import epoch_samples
from optscape.methods.schedules import curvature_grid

SCHEDULES = list(curvature_grid(0.01, 0.1, [0, 0.25, 0.5, 0.75, 1], period=1).values())
STRENGTH, SEEDS = 1e-3, 10


def against_scikit_learn(work, data, regulariser, epochs, *targets) -> Case:
    """The peer runs one seed, and unlike us does not evaluate F after each epoch.

    The two shuffle differently, so the answers compared are those of two more epochs in the file's order.
    """
    model = optscape.LinearModel(data.features, data.targets, regulariser, STRENGTH)
    narrow = data.features.copy()
    narrow.indices, narrow.indptr = narrow.indices.astype(np.int32), narrow.indptr.astype(np.int32)

    def peer(epochs, shuffle):
        shared = {"alpha": STRENGTH, "fit_intercept": False, "tol": None, "max_iter": epochs, "random_state": 0}
        return [
            SGDClassifier(
                "log_loss",
                penalty=None if regulariser == "none" else regulariser,
                learning_rate="invscaling" if schedule.exponent else "constant",
                eta0=schedule.scale,
                power_t=schedule.exponent,
                shuffle=shuffle,
                **shared,
            ).fit(narrow, data.targets)
            for schedule in SCHEDULES
        ]

    def disagreement(*_):
        ours = optscape.sparse_sgd(model, SCHEDULES, np.zeros(narrow.shape[1]), 2, 1, "file")[:, 0, -1]
        return relative(ours, [model.value(fitted.coef_[0]) for fitted in peer(2, shuffle=False)])

    side = Side("scikit-learn", partial(peer, epochs, shuffle=True), _steps(model, epochs) // SEEDS)
    return Case(work, "ns a step", _ours(model, epochs, "shuffled"), [Peer([side], *targets)], disagreement, 1e-7)


def against_jax(work, data, regulariser, epochs, *targets) -> Case:
    model = optscape.LinearModel(data.features, data.targets, regulariser, STRENGTH)
    rows, dense = len(data.targets), data.features.toarray()

    def peer():
        streams = [epoch_samples(rows, seed, "independent") for seed in range(SEEDS)]
        samples = np.array([[next(stream) for _ in range(epochs)] for stream in streams])
        step_sizes = np.array([schedule(np.arange(epochs * rows)).reshape(epochs, rows) for schedule in SCHEDULES])
        return np.asarray(_grid_in_jax(regulariser, dense, data.targets, step_sizes, samples))

    peers = [Peer([Side("plain JAX, vmapped", peer, _steps(model, epochs))], *targets)]
    return Case(work, "ns a step", _ours(model, epochs, "independent"), peers, relative, 1e-9)


def like_news20() -> optscape.Dataset:
    """Synthetic rows of news20's shape, with about 80 words each from Zipf's law, and one row in 20 positive."""
    rng, rows, features = np.random.default_rng(0), 15_935, 62_061
    frequencies = 1 / np.arange(5.0, features + 5)
    owners = np.repeat(np.arange(rows), 1 + rng.geometric(1 / 92, rows))
    words = rng.permutation(features)[rng.choice(features, len(owners), p=frequencies / frequencies.sum())]
    counts = csr_array((np.ones(len(owners)), (owners, words)), shape=(rows, features))
    scores = counts @ rng.standard_normal(features)
    return optscape.Dataset(counts, np.where(scores > np.quantile(scores, 0.95), 1.0, -1.0))


def _steps(model, epochs):
    return len(model.targets) * epochs * SEEDS * len(SCHEDULES)


def _ours(model, epochs, sampling):
    def work():
        return optscape.sparse_sgd(model, SCHEDULES, np.zeros(model.features.shape[1]), epochs, SEEDS, sampling)[
            ..., 1:
        ]

    return Side("optscape", work, _steps(model, epochs))


@partial(jax.jit, static_argnums=0)
def _grid_in_jax(regulariser, features, targets, step_sizes, samples):
    def penalty(w):
        return jnp.linalg.norm(w) if regulariser == "norm" else jnp.sum(2 * jnp.cosh(w) - 2 - w**2)

    def penalty_slope(w):
        if regulariser == "norm":
            return w * jnp.where(w @ w > 0, jax.lax.rsqrt(w @ w), 0.0)
        growth = jnp.exp(w)
        return growth - 1 / growth - 2 * w

    def step(w, inputs):
        eta, row = inputs
        x, y = features[row], targets[row]
        return w - eta * (STRENGTH * penalty_slope(w) - y * jax.nn.sigmoid(-y * (x @ w)) * x), None

    def epoch(w, inputs):
        w = jax.lax.scan(step, w, inputs)[0]
        return w, jnp.mean(jax.nn.softplus(-targets * (features @ w))) + STRENGTH * penalty(w)

    def one_run(etas, rows):
        return jax.lax.scan(epoch, jnp.zeros(features.shape[1]), (etas, rows))[1]

    return jax.vmap(jax.vmap(one_run, (None, 0)), (0, None))(step_sizes, samples)
