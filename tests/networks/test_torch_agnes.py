import copy

import numpy as np
import pytest
import torch

import optscape
from optscape.torch import Agnes

CURVATURES, START = np.array([0.01, 0.3, 1.0]), np.array([1.0, -2.0, 3.0])


def descend(make, steps=20):
    point = torch.tensor(START, requires_grad=True)
    optimiser = make([point])

    def closure():
        optimiser.zero_grad()
        (value := point**2 @ torch.tensor(CURVATURES) / 2).backward()
        return value

    for step in range(steps):
        optimiser.step(closure)
        if step == 5:  # As when training resumes.
            saved, optimiser = copy.deepcopy(optimiser.state_dict()), make([point])
            optimiser.load_state_dict(saved)
    return point.detach().numpy()


def test_it_follows_equation_10_with_the_coefficients_of_theorem_15():
    eta, mu, sigma, decay = 0.2, 0.01, 2.0, 0.05
    rate, root = (mu * eta / (1 + sigma**2)) ** 0.5, (mu * eta * (1 + sigma**2)) ** 0.5
    alpha, x, v = eta * (1 - root) / (1 - root + sigma**2), START, 0
    for _ in range(20):
        gradient = (CURVATURES + decay) * (ahead := x + alpha**0.5 * v)
        x, v = ahead - eta * gradient, (1 - rate) / (1 + rate) * (v - alpha**0.5 * gradient)
    found = descend(lambda params: Agnes(params, eta, mu, sigma, weight_decay=decay))
    assert found == pytest.approx(x + alpha**0.5 * v, rel=1e-12)


def test_without_noise_it_is_pytorchs_nesterov():
    theirs = descend(lambda params: torch.optim.SGD(params, 0.25, 0.9 / 1.1, nesterov=True))
    assert descend(lambda params: Agnes(params, lr=0.25, mu=0.04)) == pytest.approx(theirs, rel=1e-12)


def test_a_step_that_is_too_long_is_refused():
    with pytest.raises(optscape.InputError, match="α is negative"):
        Agnes([{"params": [torch.ones(1)], "sigma": 20.0}], 0.2, 0.1)
