"""A classifier trained in plain PyTorch, from the start and on the batches that a comparison's seed gives."""

from functools import partial
from itertools import pairwise

import numpy as np
import torch

SEEDS = range(10**6, 10**6 + 5)
"""A comparison's first tuning seeds."""
STEPS_A_RECORD = 100
OPTIMISERS = {
    "SGD": partial(torch.optim.SGD, fused=True),
    "Nesterov": partial(torch.optim.SGD, momentum=0.9, nesterov=True, fused=True),
    "Adam": partial(torch.optim.Adam, fused=True),
}
RATES = {
    "SGD": [3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3],
    "Nesterov": [1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1],
    "Adam": [3e-6, 1e-5, 3e-5, 1e-4, 3e-4, 1e-3, 3e-3],
}
"""Longer steps make training chaotic, and then no two programs agree."""


def batches(rows, size, seed):
    rng, waiting = np.random.default_rng(seed), np.zeros(0, int)
    while True:
        while len(waiting) < size:
            waiting = np.concatenate([waiting, rng.integers(rows, size=rows)])
        yield waiting[:size]
        waiting = waiting[size:]


def training(sizes, inputs, targets, batch_size, method, rate, seed):
    """The model, and a function that takes one step."""
    rng, layers = np.random.default_rng(seed), [torch.nn.Linear(n, m) for n, m in pairwise(sizes)]
    for layer in layers:
        layer.weight.data = torch.tensor(rng.normal(0, layer.in_features**-0.5, layer.weight.shape)).float()
        layer.bias.data.zero_()
    model = torch.nn.Sequential(*[module for layer in layers for module in (layer, torch.nn.Tanh())][:-1])
    optimiser, stream = OPTIMISERS[method](model.parameters(), rate), batches(len(targets), batch_size, seed)

    def step():
        rows = torch.from_numpy(next(stream))
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs[rows]), targets[rows]).backward()
        optimiser.step()

    return model, step
