import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.experimental.jet import jet
from jax.sharding import Mesh, PartitionSpec
from scipy.stats import norm

from optscape import MLP, InputError, Regression

ROWS = np.random.default_rng(0).normal(size=(4, 3))
FORMULAS = {
    "tanh": np.tanh,
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "softplus": lambda x: np.log1p(np.exp(x)),
    "gelu": lambda x: x * norm.cdf(x),
    "gelu_tanh": lambda x: x / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))),
    "silu": lambda x: x / (1 + np.exp(-x)),
    "relu": lambda x: np.maximum(x, 0),
}
NETWORK = MLP([3, 4, 2])
WEIGHTS = NETWORK.init(0, "pytorch")


def by_hand(rows, activation="tanh"):
    (first, first_bias), (last, last_bias) = WEIGHTS
    return FORMULAS[activation](rows @ first.T + first_bias) @ last.T + last_bias


@pytest.mark.parametrize("activation", FORMULAS)
def test_the_network_and_its_loss_follow_the_formulas(activation):
    network, expected = MLP(NETWORK.sizes, activation), by_hand(ROWS, activation)
    assert np.asarray(network(WEIGHTS, ROWS)) == pytest.approx(expected, abs=1e-14)
    loss = Regression(network, ROWS, np.ones((4, 2))).objective(WEIGHTS)
    assert loss == pytest.approx(np.sum((expected - 1) ** 2) / 8, abs=1e-14)


@pytest.mark.parametrize("rows", [ROWS[0], ROWS[:1], ROWS.reshape(2, 2, 3)], ids=["one row", "a batch of one", "3-D"])
def test_leading_axes_are_kept(rows):
    np.testing.assert_allclose(NETWORK(WEIGHTS, rows), by_hand(rows), strict=True)


def test_rows_of_another_length_are_refused():
    with pytest.raises(InputError, match="rows of 3 features"):
        NETWORK(WEIGHTS, np.ones((3, 6)))


def test_the_callers_transformations_apply():
    def apply(rows):
        return NETWORK(WEIGHTS, rows)

    split = PartitionSpec("rows")
    sharded = jax.shard_map(apply, mesh=Mesh(jax.devices()[:1], ("rows",)), in_specs=split, out_specs=split)
    for transformed in (sharded, jax.vmap(apply)):
        assert np.asarray(transformed(ROWS)) == pytest.approx(by_hand(ROWS))
    step, ones = 1e-4, np.ones_like(ROWS)
    _, (_, second) = jet(apply, (ROWS,), ((ones, 0 * ones),))
    differences = (by_hand(ROWS + step) - 2 * by_hand(ROWS) + by_hand(ROWS - step)) / step**2
    assert np.asarray(second) == pytest.approx(differences, abs=1e-6)


def test_the_network_follows_the_callers_precision_and_the_loss_stays_double():
    with jax.enable_x64(False):
        assert NETWORK(WEIGHTS, jnp.asarray(ROWS)).dtype == jax.jit(NETWORK)(WEIGHTS, ROWS).dtype == jnp.float32
        assert NETWORK(WEIGHTS, ROWS) == pytest.approx(by_hand(ROWS), abs=1e-14)
        assert jax.jit(lambda factor: factor * NETWORK(WEIGHTS, ROWS))(1.0).dtype == jnp.float32
        objective = Regression(NETWORK, ROWS, np.zeros((4, 2))).objective
    assert objective(WEIGHTS) == pytest.approx(np.sum(by_hand(ROWS) ** 2) / 8, abs=1e-14)
