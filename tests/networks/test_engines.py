"""The same weights give the same answers through PyTorch, plain JAX, Flax and Equinox."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from flax import linen, nnx
from networks import zoo
from torch import nn

from optscape import Hessian, NetworkLoss, gradient_noise, loss_slice, random_direction
from optscape.data.npz import named_leaves


def normalised():
    model = nn.Sequential(nn.Linear(4, 6), nn.BatchNorm1d(6), nn.Tanh(), nn.Dropout(), nn.Linear(6, 3))
    model(2 * torch.randn(9, 4) + 1)
    return model, torch.randn(zoo.ROWS, 4), zoo.labels()


def plain(state):
    def apply(weights, inputs):
        hidden = inputs @ weights["0.weight"].T + weights["0.bias"]
        hidden = (hidden - weights["1.running_mean"]) / jnp.sqrt(weights["1.running_var"] + 1e-5)
        return jnp.tanh(hidden * weights["1.weight"] + weights["1.bias"]) @ weights["4.weight"].T + weights["4.bias"]

    return apply, state, "4"


def in_linen(state):
    class Net(linen.Module):
        @linen.compact
        def __call__(self, inputs, train=True):
            hidden = linen.BatchNorm(not train, force_float32_reductions=False, name="norm")(
                linen.Dense(6, name="first")(inputs)
            )
            return linen.Dense(3, name="head")(linen.Dropout(0.5, deterministic=not train)(jnp.tanh(hidden)))

    layers = {
        name: {"kernel": state[f"{n}.weight"].T, "bias": state[f"{n}.bias"]} for name, n in (("first", 0), ("head", 4))
    }
    statistics = {"norm": {"mean": state["1.running_mean"], "var": state["1.running_var"]}}
    return (
        Net(),
        {"params": layers | {"norm": {"scale": state["1.weight"], "bias": state["1.bias"]}}, "batch_stats": statistics},
        "head.*",
    )


def in_nnx(state):
    class Net(nnx.Module):
        def __init__(self, rngs):
            self.first, self.head = nnx.Linear(4, 6, rngs=rngs), nnx.Linear(6, 3, rngs=rngs)
            self.norm, self.dropout = nnx.BatchNorm(6, rngs=rngs), nnx.Dropout(0.5, rngs=rngs)

        def __call__(self, inputs):
            return self.head(self.dropout(jnp.tanh(self.norm(self.first(inputs)))))

    model, variables = Net(nnx.Rngs(0)), in_linen(state)[1]
    variables["params"]["norm"] |= variables["batch_stats"]["norm"]
    for layer, arrays in variables["params"].items():
        for name, array in arrays.items():
            getattr(getattr(model, layer), name).set_value(jnp.asarray(array))
    return model, None, "head"


def in_equinox(state):
    class Net(eqx.Module):
        first: eqx.nn.Linear
        norm: eqx.nn.BatchNorm
        dropout: eqx.nn.Dropout
        head: eqx.nn.Linear

        def __call__(self, row, statistics):
            hidden, statistics = self.norm(self.first(row), statistics)
            return self.head(self.dropout(jnp.tanh(hidden))), statistics

    first, head = (eqx.nn.Linear(*sizes, key=jax.random.key(0)) for sizes in ((4, 6), (6, 3)))
    norm = eqx.nn.BatchNorm(6, "batch", mode="ema", dtype=state["0.bias"].dtype)
    model, statistics = eqx.nn.make_with_state(Net)(first, norm, eqx.nn.Dropout(), head)
    arrays = [state[f"{layer}.{part}"] for layer in (0, 1, 4) for part in ("weight", "bias")]
    model = eqx.tree_at(
        lambda m: [x for each in (m.first, m.norm, m.head) for x in (each.weight, each.bias)], model, arrays
    )
    return (
        (model, statistics.set(model.norm.ema_state_index, (state["1.running_mean"], state["1.running_var"]))),
        None,
        "head",
    )


@pytest.mark.parametrize(
    ("convert", "dtype", "error"),
    [
        (plain, torch.float64, 1e-10),
        (in_linen, torch.float32, 1e-5),
        (in_nnx, torch.float32, 1e-5),
        (in_equinox, torch.float64, 1e-10),
    ],
)
def test_the_engines_agree(convert, dtype, error):
    model, inputs, targets = zoo.make(normalised, dtype)
    other, weights, head = convert({name: each.numpy() for name, each in model.state_dict().items()})
    batches = zoo.in_batches(inputs, targets, 4 if convert is plain else zoo.ROWS)

    def numbers(loss, only):
        hessian = Hessian(loss)
        top = hessian.eigenvalues(count=3)
        return [
            hessian.size,
            loss(),
            *top.values,
            *hessian.eigenvalues("least").values,
            *Hessian(loss, only=only).eigenvalues().values,
            loss_slice(loss, None, [top.vectors[0]], [-0.1, 0.1]).sum(),
            gradient_noise(loss, 4).variance,
            sum(np.sum(each**2) for each in jax.tree.leaves(random_direction(loss))),
        ]

    with jax.enable_x64(False):
        ours = NetworkLoss(other, "cross_entropy", batches, weights=weights, weight_decay=0.01)
        found = numbers(ours, head)
    assert found == pytest.approx(
        numbers(NetworkLoss(model, "cross_entropy", batches, weight_decay=0.01), "4"), rel=error
    )
    assert ours.landscape().point.dtype == inputs.numpy().dtype
    assert ours.landscape().filter_axis == -(convert in (in_linen, in_nnx))


def test_a_flax_module_takes_its_weights_from_a_file(tmp_path):
    model, *data = zoo.make(normalised, torch.float32)
    module, variables, _ = in_linen({name: each.numpy() for name, each in model.state_dict().items()})
    np.savez(tmp_path / "weights.npz", **named_leaves(variables))
    loss = NetworkLoss(module, "cross_entropy", tuple(data), weights=tmp_path / "weights.npz")
    assert loss() == pytest.approx(zoo.cross_entropy(model.eval()(data[0]), data[1]).item(), rel=1e-5)


def test_an_equinox_model_takes_another_as_its_weights():
    first, second = (eqx.nn.MLP(2, 1, 3, 1, key=jax.random.key(seed)) for seed in range(2))
    inputs = np.eye(2)
    loss = NetworkLoss(first, "squared", (inputs, np.zeros(2)))
    assert loss(second) == pytest.approx(np.mean(jax.vmap(second)(inputs) ** 2) / 2)
    assert jax.tree.structure(loss.gradient()) == jax.tree.structure(eqx.filter(first, eqx.is_array))
