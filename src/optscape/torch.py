# mypy: allow-subclassing-any, allow-untyped-decorators
"""AGNES for PyTorch's training loops. This module alone needs PyTorch: ``pip install 'optscape[torch]'``."""

from collections.abc import Callable
from typing import Any

import torch
from torch.optim.optimizer import ParamsT

from optscape.errors import require_non_negative
from optscape.methods import momentum


class Agnes(torch.optim.Optimizer):
    """Momentum that keeps its acceleration under multiplicative noise (Nesterov paper, equation 10 and Theorem 15).

    The parameters are the look-ahead point x′, as under ``SGD(nesterov=True)``. With g the gradient there,
    v ← ρ(v − √α g) and x′ ← x′ − ηg + √α v. Theorem 15 gives α and ρ.

    Args:
        params: The parameters, or groups of them with their own settings.
        step_size: η. The groups hold it as ``lr``, so PyTorch's schedulers work, and α and ρ follow it.
        mu: The aiming constant μ.
        sigma: The multiplicative noise σₘ. At 0 this is Nesterov's method.
        weight_decay: λ, which adds λx′ to the gradient.
        lr: Another name for `step_size`.

    >>> x = torch.ones(1, requires_grad=True)
    >>> optimiser = Agnes([x], step_size=0.2, mu=0.01, sigma=2.0)
    >>> (x @ x / 2).backward()
    >>> optimiser.step()
    >>> round(x.item(), 4)
    0.7647
    """

    def __init__(
        self,
        params: ParamsT,
        step_size: float | None = None,
        mu: float | None = None,
        sigma: float = 0.0,
        *,
        weight_decay: float = 0.0,
        lr: float | None = None,
    ) -> None:
        given = lr if step_size is None else step_size
        super().__init__(params, {"lr": given, "mu": mu, "sigma": sigma, "weight_decay": weight_decay})

    def add_param_group(self, param_group: dict[str, Any]) -> None:
        if "step_size" in param_group:
            param_group["lr"] = param_group.pop("step_size")
        settings = self.defaults | param_group
        require_non_negative(weight_decay=settings["weight_decay"])
        momentum.Agnes(settings["lr"], settings["mu"], settings["sigma"])
        super().add_param_group(param_group)

    @torch.no_grad()
    def step(self, closure: Callable[[], float] | None = None) -> float | None:
        with torch.enable_grad():
            loss = closure() if closure else None
        for group in self.param_groups:
            if not group["lr"]:  # A warm-up starts there.
                continue
            eta, alpha, rho = momentum.Agnes(float(group["lr"]), group["mu"], group["sigma"]).coefficients()
            for point in (point for point in group["params"] if point.grad is not None):
                decay = group["weight_decay"]
                gradient = point.grad.to_dense().add(point, alpha=decay) if decay else point.grad
                if "velocity" not in self.state[point]:
                    self.state[point]["velocity"] = torch.zeros_like(point)
                velocity = self.state[point]["velocity"].sub_(gradient, alpha=alpha**0.5).mul_(rho)
                point.sub_(gradient, alpha=eta).add_(velocity, alpha=alpha**0.5)
        return loss
