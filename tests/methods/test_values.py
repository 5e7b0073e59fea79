"""What an optimiser is told of the loss, and that the origin does not matter."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from optscape import Agnes, GaussianNoise, GradientDescent, LinearModel, run
from optscape.methods.row_noise import RowNoise
from optscape.objectives.linear_calculus import finite_sum

NOISES = [None, GaussianNoise(0.1), GaussianNoise(0.1, 2.0)]


def bowl(x):
    return (0.1 * x[0] ** 2 + x[1] ** 2) / 2


class Reader:
    """Gradient descent that remembers what it was told."""

    def init(self, params):
        return dict.fromkeys(["value", "value_fn", "disagreement"], 0.0)

    def update(self, grads, state, params, value=0.0, grad=0.0, value_fn=jnp.sum):
        disagreement = jnp.abs(grad - grads).max() + jnp.abs(jax.grad(value_fn)(params) - grads).max()
        return -0.1 * grads, {"value": value, "value_fn": value_fn(params), "disagreement": disagreement}


def told(objective, optimiser, start, steps, **options):
    def observe(now, then, _):
        return {name: optax.tree.get(then.memory, name) for name in Reader().init(None)}

    path = run(objective, optimiser, start, steps, observe=observe, keep=range(steps), **options)
    return path, {name: curve.mean[:steps] for name, curve in path.observed.items()}


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("chained", [False, True])
def test_only_the_gradient_is_noisy(noise, chained):
    reader = optax.GradientTransformationExtraArgs(Reader().init, Reader().update)
    path, seen = told(bowl, optax.chain(optax.identity(), reader) if chained else Reader(), [1, 2], 8, noise=noise)
    assert seen["value"] == pytest.approx([bowl(x) for x in path.kept.values()], rel=1e-14)
    assert seen["value_fn"] == pytest.approx(seen["value"], rel=1e-14)
    assert seen["disagreement"].max() < 1e-14
    assert path.final == pytest.approx(run(bowl, GradientDescent(0.1), [1, 2], 8, noise=noise).final, rel=1e-13)


def test_a_step_on_one_row_is_told_that_rows_loss():
    features, targets = np.random.default_rng(0).normal(size=(4, 3)), np.arange(4.0)
    model = LinearModel(features, targets, "l2", 0.5, "squared")
    path, seen = told(finite_sum(model), Reader(), np.ones(3), 8, noise=RowNoise(4, "file"))
    losses = [(features[n % 4] @ w - targets[n % 4]) ** 2 / 2 + w @ w / 4 for n, w in path.kept.items()]
    assert seen["value"] == pytest.approx(losses)
    assert seen["value_fn"] == pytest.approx(losses)


def test_the_value_that_a_line_search_keeps_is_the_true_one():
    def observe(now, then, _):
        return {"error": optax.tree.get(then.memory, "value") - bowl(then.point)}

    path = run(bowl, optax.lbfgs(), [30, 20], 3, noise=GaussianNoise(0.01, 0.01), observe=observe)
    assert path.observed["error"].mean == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    "method",
    [
        Agnes(0.1, 0.1, 2.0),
        optax.polyak_sgd(1.0),
        optax.contrib.momo(),
        optax.chain(optax.sgd(1.0), optax.scale_by_backtracking_linesearch(10)),
    ],
    ids=["agnes", "polyak", "momo", "backtracking"],
)
def test_moving_the_origin_changes_no_run(method):
    def values(shift):
        moved = jax.tree_util.Partial(lambda shift, x: bowl(x - shift), shift)
        return run(moved, method, shift + np.ones(2), 15, noise=GaussianNoise(0.05, 0.5), runs=4).values

    assert values(np.array([100.0, -40.0])) == pytest.approx(values(np.zeros(2)), rel=1e-6)
