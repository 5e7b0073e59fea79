"""Training a student, and the top eigenvalue of its Hessian."""

from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax
import torch
from harness import Case, Peer, Side, relative
from scipy.sparse.linalg import LinearOperator, eigsh

import optscape
from optscape.papers.nesterov.experiments.labels import teacher_labels

STUDENT = optscape.MLP([12, *[35] * 9, 1])
STEP_SIZE, MOMENTUM = 0.005, 0.99
TOLERANCE = 1e-8
"""Of an eigenvector's residual, as a share of its eigenvalue."""


def training(sizes=STUDENT.sizes, samples=100, epochs=3000, work="Student training", targets=True) -> Case:
    network, data = optscape.MLP(sizes), _labels(sizes, samples)
    start, method = network.init(0), optscape.Nesterov.from_momentum(STEP_SIZE, MOMENTUM)

    def ours():
        objective = optscape.Regression(network, *data).objective
        return optscape.run(objective, method, start, epochs, at_lookahead=True).values[:-1]

    def in_jax(name, rows_last):
        return [Side(name, lambda: np.asarray(_train_in_jax(start, data, epochs, rows_last)), epochs)]

    in_torch = [Side("PyTorch eager", lambda: _train_in_torch(sizes, start, data, epochs), epochs)]
    plain, tuned = in_jax("plain JAX with optax", False), in_jax("JAX with optax, rows on the last axis", True)
    peers = [Peer(in_torch, 6, 8), Peer(plain, 1.2, 1.6), Peer(tuned)] if targets else [Peer(in_torch), Peer(plain)]
    return Case(work, "µs an epoch", Side("optscape", ours, epochs), peers, relative, 1e-6)


def top_eigenvalue(sizes=STUDENT.sizes, seeds=5, epochs=10_000, work="Top Hessian eigenvalue", targets=True) -> Case:
    network, data = optscape.MLP(sizes), _labels(sizes, 100)
    objective, method = (
        optscape.Regression(network, *data).objective,
        optscape.Nesterov.from_momentum(STEP_SIZE, MOMENTUM),
    )
    trained = [optscape.run(objective, method, network.init(seed), epochs).final for seed in range(seeds)]
    models = [_torch_model(sizes, weights, data) for weights in trained]

    def ours():
        return [optscape.Hessian(objective, weights).eigenvalues(tolerance=TOLERANCE).values[0] for weights in trained]

    def peer(name, solve):
        side = Side(
            f"PyTorch's products in {name}", lambda: [solve(*_torch_hessian(*model)) for model in models], seeds
        )
        return Peer([side], 5, 10) if targets else Peer([side])

    peers = [peer("SciPy's Lanczos", _lanczos), peer("power iteration", _power_iteration)]
    return Case(work, "ms", Side("optscape", ours, seeds), peers, relative, 1e-10)


def _labels(sizes, samples):
    return teacher_labels(optscape.MLP([sizes[0], *[20] * 6, 1]), samples, seed=0)


def _torch_model(sizes, weights, data):
    layers = [torch.nn.Linear(n, m, dtype=torch.float64) for n, m in pairwise(sizes)]
    for layer, (weight, bias) in zip(layers, weights, strict=True):
        layer.weight.data, layer.bias.data = torch.tensor(weight), torch.tensor(bias)
    model = torch.nn.Sequential(*[module for layer in layers for module in (layer, torch.nn.Tanh())][:-1])
    inputs, targets = map(torch.tensor, data)
    return list(model.parameters()), lambda: torch.nn.functional.mse_loss(model(inputs), targets) / 2


def _train_in_torch(sizes, start, data, epochs):
    parameters, loss = _torch_model(sizes, start, data)
    optimiser, curve = torch.optim.SGD(parameters, STEP_SIZE, MOMENTUM, nesterov=True, fused=True), []
    for _ in range(epochs):
        optimiser.zero_grad()
        value = loss()
        value.backward()
        optimiser.step()
        curve.append(value.item())
    return np.array(curve)


@partial(jax.jit, static_argnums=(2, 3))
def _train_in_jax(start, data, epochs, rows_last):
    optimiser = optax.sgd(STEP_SIZE, MOMENTUM, nesterov=True)

    def affine(hidden, weights, biases):
        return weights @ hidden + biases[:, None] if rows_last else hidden @ weights.T + biases

    def loss(layers):
        hidden, targets = (part.T if rows_last else part for part in data)
        for layer in layers[:-1]:
            hidden = jnp.tanh(affine(hidden, *layer))
        return jnp.mean((affine(hidden, *layers[-1]) - targets) ** 2) / 2

    def epoch(carry, _):
        value, gradient = jax.value_and_grad(loss)(carry[0])
        updates, state = optimiser.update(gradient, carry[1])
        return (optax.apply_updates(carry[0], updates), state), value

    return jax.lax.scan(epoch, (start, optimiser.init(start)), length=epochs)[1]


def _torch_hessian(parameters, loss):
    """As in PyHessian, the gradient's graph is built once and kept."""
    gradient = torch.cat([part.ravel() for part in torch.autograd.grad(loss(), parameters, create_graph=True)])

    def product(vector):
        parts = torch.autograd.grad(gradient, parameters, torch.from_numpy(vector), retain_graph=True)
        return torch.cat([part.ravel() for part in parts]).numpy()

    return product, np.random.default_rng(0).standard_normal(len(gradient))


def _power_iteration(product, vector):
    while True:
        vector = vector / np.linalg.norm(vector)
        image = product(vector)
        value = vector @ image
        if np.linalg.norm(image - value * vector) <= TOLERANCE * abs(value):
            return value
        vector = image


def _lanczos(product, start):
    operator = LinearOperator((len(start),) * 2, product, dtype=float)
    return eigsh(operator, 1, which="LA", v0=start, ncv=12, tol=TOLERANCE)[0][0]  # The default 20 is slower.
