"""Every number of a PyTorch model, against PyTorch's dense Hessian and per-row gradients."""

import copy
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
import torch
from networks import zoo
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from optscape import Hessian, InputError, NetworkLoss, gradient_noise, loss_slice, random_direction
from optscape.geometry import deflation
from optscape.objectives.batched import batches as batches_module

MODELS = [zoo.mlp, zoo.cnn, zoo.transformer, zoo.recurrent]


@cache
def oracle(build):
    dense = zoo.Dense(*zoo.make(build))
    return dense, dense.hessian()


def loss_of(build, dtype=torch.float64, **options):
    model, inputs, targets = zoo.make(build, dtype)
    return NetworkLoss(model, "cross_entropy", zoo.in_batches(inputs, targets), **options)


@pytest.mark.parametrize("build", MODELS)
@pytest.mark.parametrize(("dtype", "error"), [(torch.float64, 1e-10), (torch.float32, 1e-5)])
def test_the_loss_gradient_and_eigenpairs_are_the_dense_ones(build, dtype, error):
    (dense, matrix), loss = oracle(build), loss_of(build, dtype)
    eigenvalues, hessian = np.linalg.eigvalsh(matrix), Hessian(loss)
    error *= eigenvalues[-1]
    assert loss() == pytest.approx(dense(dense.point).item(), abs=error)
    assert zoo.flat(loss.gradient()) == pytest.approx(dense.gradient(), abs=error)
    for which, expected in (("largest", eigenvalues[::-1][:5]), ("least", eigenvalues[:2])):
        pairs = hessian.eigenvalues(which, len(expected))
        rows = np.array([zoo.flat(vector) for vector in pairs.vectors])
        assert rows.dtype == torch.zeros(0, dtype=dtype).numpy().dtype
        assert pairs.values == pytest.approx(expected, abs=error)
        residuals = np.linalg.norm(rows @ matrix - pairs.values[:, None] * rows, axis=1)
        assert pairs.residuals == pytest.approx(residuals, abs=error)


def test_half_precision_is_within_its_residual():
    pairs = Hessian(loss_of(zoo.mlp, torch.bfloat16)).eigenvalues()
    assert abs(pairs.values[0] - np.linalg.eigvalsh(oracle(zoo.mlp)[1])[-1]) <= pairs.residuals[0] < pairs.values[0] / 8


def test_a_short_basis_and_no_kept_graph_change_nothing(monkeypatch):
    monkeypatch.setattr(deflation, "BASIS_BYTES", 0)
    for memory in (0, 4000):
        found = Hessian(loss_of(zoo.mlp, memory=memory)).eigenvalues(count=3).values
        assert found == pytest.approx(np.linalg.eigvalsh(oracle(zoo.mlp)[1])[::-1][:3], rel=1e-10)


@pytest.mark.parametrize(
    ("build", "only", "prefix"),
    [(zoo.cnn, "*", ""), (zoo.cnn, "1", "1."), (zoo.transformer, "block.self_attn.*", "block.self")],
)
def test_a_blocks_eigenvalues_trace_and_density(build, only, prefix):
    dense, matrix = oracle(build)
    block, hessian = matrix[dense.inside(prefix)][:, dense.inside(prefix)], Hessian(loss_of(build), only=only)
    top, rng = hessian.eigenvalues(), np.random.default_rng(0)
    assert top.values[0] == pytest.approx(np.linalg.eigvalsh(block)[-1])
    assert not zoo.flat(top.vectors[0])[~dense.inside(prefix)].any()
    signs = np.array([rng.choice([-1.0, 1.0], len(block)) for _ in range(20)])
    trace, nodes = hessian.trace(20), hessian.density(probes=1, steps=6)
    assert trace.value == pytest.approx(np.trace(signs @ block @ signs.T) / 20)
    assert trace.low < np.trace(block) < trace.high
    for power in range(8):  # Gauss's quadrature is exact for these.
        moment = signs[0] @ np.linalg.matrix_power(block, power) @ signs[0] / len(block)
        assert nodes.weight @ nodes.eigenvalue**power == pytest.approx(moment)


def test_repeated_eigenvalues_in_single_precision():
    torch.manual_seed(0)
    inputs = torch.randn(50, 20) * torch.linspace(1, 3, 20)
    hessian = Hessian(NetworkLoss(nn.Linear(20, 3, bias=False), "squared", (inputs, torch.randn(50, 3))))
    expected = np.repeat(np.linalg.eigvalsh(inputs.T @ inputs / 50), 3)[::-1]
    assert hessian.eigenvalues(count=7).values == pytest.approx(expected[:7], rel=1e-5)


@pytest.mark.parametrize("build", MODELS[:3])
def test_the_noise_is_that_of_the_rows_gradients(build):
    dense = oracle(build)[0]
    scale = zoo.ROWS / (dense.targets >= 0).sum().item()
    rows = scale * np.array([dense.gradient([row], reduction="sum") for row in range(zoo.ROWS)])
    noise = gradient_noise(loss_of(build, weight_decay=0.1), batch_size=32)
    assert [noise.low, noise.variance, noise.high] == pytest.approx([rows.var(axis=0).sum() / 32] * 3)
    assert noise.gradient_norm == pytest.approx(np.linalg.norm(rows.mean(axis=0) + 0.1 * dense.point.numpy()))
    assert noise.loss == "cross-entropy, with weight decay 0.1"
    sampled = gradient_noise(loss_of(build), batch_size=32, rows=8)
    assert sampled.low < noise.variance < sampled.high


def test_a_filter_normalised_plane():
    dense, loss = oracle(zoo.cnn)[0], loss_of(zoo.cnn)
    first, second = random_direction(loss, 0), random_direction(loss, 1)
    norms = [
        np.linalg.norm(np.reshape(each, (4, -1)), axis=1)
        for each in (first["0.weight"], dense.named["0.weight"].detach().numpy())
    ]
    assert norms[0] == pytest.approx(norms[1])
    assert not first["1.weight"].any()
    expected = [
        [dense(dense.point.numpy() + t * zoo.flat(first) + u * zoo.flat(second)).item() for u in (-1, 0.5)]
        for t in (-1, 0.5)
    ]
    assert loss_slice(loss, None, [first, second], [-1, 0.5]) == pytest.approx(np.array(expected))


def soft(targets):
    return 0.7 * functional.one_hot(targets, 3).double() + 0.1


@pytest.mark.parametrize(
    ("name", "outputs", "change", "expected"),
    [
        ("squared", 3, soft, lambda outputs, targets: ((outputs - targets) ** 2).sum(1).mean() / 2),
        ("cross_entropy", 3, soft, functional.cross_entropy),
        ("cross_entropy", 1, lambda y: (y > 0).double()[:, None], functional.binary_cross_entropy_with_logits),
        (nn.HuberLoss(delta=0.5), 3, soft, nn.HuberLoss(delta=0.5)),
    ],
    ids=["squared", "probabilities", "binary", "own"],
)
def test_other_losses_with_weight_decay(name, outputs, change, expected):
    model, inputs, targets = zoo.make(zoo.mlp)
    model[3] = nn.Linear(6, outputs).double()
    dense = zoo.Dense(model, inputs, change(targets), expected, weight_decay=0.3)
    loss = NetworkLoss(model, name, zoo.in_batches(inputs, change(targets)), weight_decay=0.3)
    assert loss() == pytest.approx(dense(dense.point).item())
    assert Hessian(loss) @ dense.point == pytest.approx(dense.hessian() @ dense.point.numpy())


def test_a_language_model_that_shifts_its_labels_is_followed():
    class Causal(zoo.Tagger):
        def forward(self, input_ids, attention_mask, labels):
            logits = super().forward(input_ids, attention_mask)["logits"]
            return {"loss": zoo.cross_entropy(logits[:, :-1], labels[:, 1:]), "logits": logits}

    _, inputs, targets = zoo.make(zoo.transformer)
    model = Causal().eval()
    loss = NetworkLoss(
        model, "cross_entropy", [{**each, "labels": labels} for each, labels in zoo.in_batches(inputs, targets)]
    )
    assert loss.name == "cross-entropy of the next token"
    assert loss() == pytest.approx(model(**inputs, labels=targets)["loss"].item(), rel=1e-6)


def test_a_loader_may_shuffle_and_is_frozen_if_it_changes_its_rows(monkeypatch):
    monkeypatch.setattr(batches_module, "IN_MEMORY", 100)
    model, inputs, targets = zoo.make(zoo.mlp)
    shuffling = DataLoader(TensorDataset(inputs, targets), 4, shuffle=True)
    top = Hessian(NetworkLoss(model, "cross_entropy", shuffling)).eigenvalues().values[0]
    assert top == pytest.approx(np.linalg.eigvalsh(oracle(zoo.mlp)[1])[-1], rel=1e-10)
    noisy = NetworkLoss(model, "cross_entropy", ((x + torch.randn_like(x), y) for x, y in shuffling))
    assert noisy() == noisy() != loss_of(zoo.mlp)()


@pytest.mark.filterwarnings("ignore:.*deprecated")
@pytest.mark.parametrize("wrap", [lambda model: model, torch.jit.script, nn.DataParallel])
def test_the_model_is_left_as_it_was_found(wrap):
    model, inputs, targets = zoo.make(zoo.cnn)
    model[4].eval()
    zoo.cross_entropy(model[5:](torch.randn(zoo.ROWS, 2, 2, 2).double()), targets).backward()
    model[0].weight.register_hook(torch.zeros_like)
    model = wrap(model)

    def state():
        tensors = [*model.parameters(), *model.buffers()]
        return (
            [
                (each.tolist(), each.data_ptr(), each.requires_grad, each.grad is None or each.grad.tolist())
                for each in tensors
            ],
            [(module.training, set(vars(module))) for module in model.modules()],
            len(tensors[0]._backward_hooks),
            torch.get_rng_state().tolist(),
            torch.backends.mha.get_fastpath_enabled(),
        )

    before = state()
    with torch.inference_mode():
        loss = NetworkLoss(model, "cross_entropy", DataLoader(TensorDataset(inputs, targets), 4, shuffle=True))
        product = Hessian(loss) @ np.ones(len(oracle(zoo.cnn)[1]))
        loss({name: 0 * each + 1 for name, each in model.state_dict().items()})
    with pytest.raises(InputError, match="fails on the first batch"):
        NetworkLoss(model, "cross_entropy", (inputs[:, :1], targets))
    assert state() == before
    assert product == pytest.approx(oracle(zoo.cnn)[1].sum(axis=1))


def test_a_hessian_keeps_the_weights_that_it_was_made_at_and_the_loss_follows_the_model():
    model, inputs, targets = zoo.make(zoo.cnn)
    loss = NetworkLoss(model, "cross_entropy", (inputs, targets))
    hessian, ones, first = Hessian(loss), np.ones(len(oracle(zoo.cnn)[1])), copy.deepcopy(model.state_dict())
    for _ in range(2):
        zoo.cross_entropy(model(inputs), targets).backward()
        torch.optim.SGD(model.parameters(), 0.1).step()
        assert hessian @ ones == pytest.approx(oracle(zoo.cnn)[1] @ ones)
    assert Hessian(loss, first) @ ones == pytest.approx(hessian @ ones)
    assert loss() == pytest.approx(zoo.cross_entropy(model.eval()(inputs), targets).item())


def test_weight_norm_has_the_differences_of_its_gradient():
    model, *data = zoo.make(zoo.mlp)
    nn.utils.parametrizations.weight_norm(model[0])
    loss = NetworkLoss(model, "cross_entropy", tuple(data))
    point = nn.utils.parameters_to_vector(model.parameters()).detach().numpy()
    ahead, behind = (zoo.flat(loss.gradient(point + step * np.sin(point))) for step in (1e-6, -1e-6))
    assert Hessian(loss) @ np.sin(point) == pytest.approx((ahead - behind) / 2e-6, abs=1e-8)


def test_a_function_with_one_derivative_is_refused():
    class Once(torch.autograd.Function):
        forward = staticmethod(lambda _, inputs: inputs.clone())
        backward = staticmethod(torch.autograd.function.once_differentiable(lambda _, back: back))

    model, *data = zoo.make(zoo.mlp)
    loss = NetworkLoss(model, lambda outputs, targets: zoo.cross_entropy(Once.apply(outputs), targets), tuple(data))
    with pytest.raises(InputError, match="once_differentiable"):
        Hessian(loss).eigenvalues()


class AlwaysDropping(nn.Linear):
    def forward(self, inputs):
        return functional.dropout(super().forward(inputs))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m, x, y: (m, "crossentropy", (x, y)), "nearest valid one is 'cross_entropy'"),
        (lambda m, x, y: (m, "cross_entropy", (x, y + 1)), "from 0 to 2, but one is 3"),
        (lambda m, x, y: (m, "cross_entropy", (x, y[:5])), "11 rows of inputs, but 5"),
        (lambda m, x, y: (m, "cross_entropy", (x * np.nan, y)), "holds NaN"),
        (lambda m, x, y: (m, "cross_entropy", []), "no rows"),
        (lambda m, x, y: (m, "cross_entropy", TensorDataset(x, y)), "not a TensorDataset"),
        (lambda m, x, y: (m, "squared", (x, y)), r"outputs have shape \(11, 3\), but the targets \(11,\)"),
        (lambda m, x, y: (m, nn.CrossEntropyLoss(reduction="sum"), (x, y)), "mean, not its sum"),
        (lambda m, x, y: (m, nn.CrossEntropyLoss(reduction="none"), (x, y)), "one number"),
        (lambda m, x, y: (AlwaysDropping(4, 3), "cross_entropy", (x, y)), "draws random numbers"),
        (lambda m, x, y: (m.requires_grad_(False), "cross_entropy", (x, y)), "not frozen"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(InputError, match=message):
        NetworkLoss(*change(*zoo.make(zoo.mlp)))


@pytest.mark.parametrize("last", [nn.BatchNorm1d(3, track_running_stats=False), nn.Softmax(0)])
def test_rows_that_depend_on_each_other_have_no_noise(last):
    model, inputs, targets = zoo.make(zoo.mlp)
    with pytest.raises(InputError, match="no gradient of its own"):
        gradient_noise(NetworkLoss(model.append(last.double()), "cross_entropy", (inputs, targets)))


def test_each_library_loads_only_for_its_own_models():
    script = """
import sys, optscape
optscape.NetworkLoss, optscape.Hessian, optscape.gradient_noise, optscape.probe
assert not {"torch", "jax"} & set(sys.modules)
import torch
loss = optscape.NetworkLoss(torch.nn.Linear(2, 2), "squared", (torch.eye(2), torch.eye(2)))
optscape.probe(loss)
assert "jax" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
