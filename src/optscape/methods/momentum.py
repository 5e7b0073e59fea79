"""Gradient descent, Nesterov's method and AGNES: one update rule, and three choices of its coefficients."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Tree
from optscape.errors import InputError, require_non_negative, require_positive
from optscape.methods.schedules import Schedule, StepSize, step_size_at


class Coefficients(NamedTuple):
    """η, α and ρ of the Nesterov paper's equation (10)."""

    step_size: Array
    alpha: Array
    momentum: Array


class State(NamedTuple):
    """The iterate x, the point x′ where the next gradient is taken, and the method's memory (the velocity v)."""

    point: Tree
    lookahead: Tree
    memory: Tree


def advance(state: State, gradient: Tree, coefficients: Coefficients) -> State:
    """x ← x′ − ηg,  v ← ρ(v − √α g),  x′ ← x + √α v."""
    eta, alpha, rho = coefficients
    point = jax.tree.map(lambda x, g: x - eta * g, state.lookahead, gradient)
    velocity = jax.tree.map(lambda v, g: rho * (v - alpha**0.5 * g), state.memory, gradient)
    return State(point, jax.tree.map(lambda x, v: x + alpha**0.5 * v, point, velocity), velocity)


class Method(ABC):
    """A choice of coefficients for `advance`. The step size is a number or a schedule."""

    step_size: StepSize

    def __post_init__(self) -> None:
        if not callable(self.step_size) and not _traced(self.step_size):
            require_positive(step_size=self.step_size)

    def coefficients(self, step: Array = 0) -> Coefficients:
        """η, α and ρ at a step number, or at an array of them."""
        return self._coefficients(step_size_at(self.step_size, step), step)

    @abstractmethod
    def _coefficients(self, eta: Array, step: Array) -> Coefficients: ...


@dataclass(frozen=True)
class GradientDescent(Method):
    """x ← x − ηg. With noisy gradients this is SGD."""

    step_size: StepSize

    def _coefficients(self, eta: Array, step: Array) -> Coefficients:
        return Coefficients(eta, 0 * eta, 0 * eta)


@dataclass(frozen=True)
class Agnes(Method):
    """Momentum that keeps its acceleration under multiplicative noise (Nesterov paper, eq. 10 and Theorem 15).

    `mu` is the aiming constant and `sigma` the multiplicative noise. With ``sigma = 0`` this is Nesterov's method.

    >>> round(Agnes(step_size=0.2, mu=0.01, sigma=2.0).coefficients().momentum, 6)
    0.960784
    """

    step_size: StepSize
    mu: float
    sigma: float

    def __post_init__(self) -> None:
        if not _traced(self.step_size, self.mu, self.sigma):  # They are under optax.inject_hyperparams and jit.
            super().__post_init__()
            require_positive(mu=self.mu)
            require_non_negative(sigma=self.sigma)
            self.coefficients()

    def _too_long(self, product: Array) -> Array:
        """Whether mu·step_size·(1 + sigma²) passes 1 by more than rounding."""
        rounding = 1e-6 if getattr(product, "dtype", None) == np.float32 else 1e-12
        return (self.sigma > 0) & (product > 1 + rounding)

    def _require_short(self, eta: Array) -> None:
        product = self.mu * eta * (1 + self.sigma * self.sigma)
        if self._too_long(product):
            raise InputError(f"AGNES needs mu·step_size·(1 + sigma²) ≤ 1, or α is negative; here it is {product:.4g}")
        if product == np.inf:
            raise InputError(f"mu·step_size is not finite: they are {self.mu:g} and {eta:g}")

    def _coefficients(self, eta: Array, step: Array) -> Coefficients:
        traced = _traced(eta, self.mu, self.sigma)
        if not traced:  # A schedule may grow after its first step.
            self._require_short(float(np.asarray(eta).max(initial=0)))
        inflation = 1 + self.sigma**2
        rate = (self.mu * eta / inflation) ** 0.5
        slack = abs(1 - rate * inflation)  # Rounding can take it just below 0.
        if traced:  # Compiled code cannot raise, so a step that is too long gives NaN.
            alpha = jnp.where(self.sigma**2 == 0, eta, eta * slack / (slack + self.sigma**2))
            alpha = jnp.where(self._too_long(self.mu * eta * inflation), jnp.nan, alpha)
        else:
            alpha = eta if self.sigma**2 == 0 else eta * slack / (slack + self.sigma**2)
        return Coefficients(eta, alpha, (1 - rate) / (1 + rate))


def _traced(*values: object) -> bool:
    return any(isinstance(value, jax.core.Tracer) for value in values)


class Nesterov(Agnes):
    """Nesterov's method with ρ = (1 − √(μη))/(1 + √(μη)) (Nesterov paper, eq. 5)."""

    def __init__(self, step_size: StepSize, mu: float) -> None:
        super().__init__(step_size, mu, 0.0)

    @staticmethod
    def from_momentum(step_size: StepSize, momentum: float | Schedule) -> "FixedMomentum":
        """Take ρ or its schedule. At a constant step size, x′ follows PyTorch's ``SGD(nesterov=True)``."""
        return FixedMomentum(step_size, momentum)


@dataclass(frozen=True)
class FixedMomentum(Method):
    """Nesterov's method with a given ρ."""

    step_size: StepSize
    momentum: float | Schedule

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.momentum) and not _traced(self.momentum):
            require_non_negative(momentum=self.momentum)
            self._coefficients(0.0, 0)

    def _coefficients(self, eta: Array, step: Array) -> Coefficients:
        rho = step_size_at(self.momentum, step)
        if not _traced(rho):
            steps, values = np.broadcast_arrays(step, rho)
            if (wrong := ~((values >= 0) & (values < 1))).any():
                when = f" at step {steps[wrong][0]}" if callable(self.momentum) else ""
                raise InputError(f"momentum must lie in [0, 1), not {values[wrong][0]}{when}")
        return Coefficients(eta, eta, rho + 0 * eta)
