"""Multilayer perceptrons, and the least-squares loss of any network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError, require_choice, require_count
from optscape.objectives.layer_product import layer_product
from optscape.objectives.objective import Function, Objective
from optscape.objectives.snapshots import as_pytree
from optscape.runtime.precision import double_precision

MOST_PARAMETERS = 2 * 10**8
ACTIVATIONS: dict[str, Function] = {
    "tanh": jnp.tanh,
    "sigmoid": jax.nn.sigmoid,
    "softplus": jax.nn.softplus,
    "gelu": lambda x: x * (1 + jax.lax.erf(x / 2**0.5)) / 2,
    "gelu_tanh": partial(jax.nn.gelu, approximate=True),
    "silu": jax.nn.silu,
    "relu": jax.nn.relu,
}


@dataclass(frozen=True)
class MLP:
    """A fully connected network. `sizes` runs from the inputs to the outputs; the last layer is linear.

    Its parameters are a list of (weights, biases), with weights of shape (outputs, inputs). Calling it is plain
    JAX, so it follows the caller's precision and transformations. `gelu` is the exact one, as in PyTorch, and
    `gelu_tanh` is JAX's and Flax's approximation.
    """

    sizes: Sequence[int]
    activation: str = "tanh"

    def __post_init__(self) -> None:
        object.__setattr__(self, "sizes", tuple(self.sizes))
        require_choice("activation", self.activation, ACTIVATIONS)
        if len(self.sizes) < 2:
            raise InputError(f"sizes needs the number of inputs and of outputs at least, not {self.sizes}")
        require_count(**{f"sizes[{index}]": size for index, size in enumerate(self.sizes)})
        if (count := sum(m * (n + 1) for n, m in pairwise(map(int, self.sizes)))) > MOST_PARAMETERS:
            raise InputError(f"the network has {count:.2g} parameters, past the limit of {MOST_PARAMETERS:.0e}")

    def init(self, seed: int | Sequence[int] = 0, scheme: str = "fan_in") -> list[tuple[Floats, Floats]]:
        """`fan_in`: N(0, 1/fan_in) weights and zero biases. `pytorch`: both uniform on ±1/√fan_in."""
        require_choice("the initialisation", scheme, ("fan_in", "pytorch"))
        rng = np.random.default_rng(seed)
        if scheme == "fan_in":
            return [(rng.normal(0, n**-0.5, (m, n)), np.zeros(m)) for n, m in pairwise(self.sizes)]
        return [(rng.uniform(-1, 1, (m, n)) / n**0.5, rng.uniform(-1, 1, m) / n**0.5) for n, m in pairwise(self.sizes)]

    def __call__(self, parameters: Tree, inputs: Array) -> Array:
        """The outputs for one row, or for an array of rows with the features on its last axis.

        JAX's arrays are treated in the caller's precision. NumPy's alone give a NumPy array in their own.
        """
        if any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves((parameters, inputs))):
            return _forward(self.activation, jnp.matmul, parameters, inputs)
        with double_precision(), jax.ensure_compile_time_eval():
            return np.asarray(_forward(self.activation, jnp.matmul, parameters, inputs))


def _forward(activation: str, product: Function, parameters: Tree, inputs: Array) -> Array:
    rows, features = jnp.asarray(inputs), parameters[0][0].shape[1]
    if rows.shape[-1:] != (features,):
        raise InputError(f"the network takes rows of {features} features, but the inputs have shape {rows.shape}")
    hidden = rows.reshape(-1, features).T  # With the samples on the last axis, the CPU's vector units are full.
    for weights, biases in parameters[:-1]:
        hidden = ACTIVATIONS[activation](product(weights, hidden) + biases[:, None])
    weights, biases = parameters[-1]
    return (jnp.matmul(weights, hidden) + biases[:, None]).T.reshape(*rows.shape[:-1], len(biases))


@dataclass(frozen=True)
class _TunedMLP:
    """An `MLP` for our own compiled loops, where `layer_product` saves a fifth of the time."""

    activation: str

    def __call__(self, parameters: Tree, inputs: Array) -> Array:
        return _forward(self.activation, layer_product, parameters, inputs)


@dataclass(frozen=True, eq=False)
class Regression:
    """A network with its data. The loss is `factor` × the mean over rows of the squared error (Nesterov paper, eq. 2).

    `apply(parameters, inputs)` takes all rows at once, along the first axis.
    """

    apply: Function
    inputs: Array
    targets: Array
    factor: float = 0.5

    @property
    @double_precision()
    def objective(self) -> Objective:
        data = self.inputs, self.targets, self.factor
        if type(self.apply) is MLP:
            return Objective.of_self_contained(Partial(_loss, Partial(_TunedMLP(self.apply.activation)), *data))
        return Objective(Partial(_loss, as_pytree(self.apply), *data))

    @double_precision()
    def residuals(self, parameters: Tree, inputs: Array, targets: Array) -> Array:
        """The errors on some rows as a vector r, scaled so that the loss on all rows is ‖r‖²/2."""
        return (2 * self.factor / len(self.targets)) ** 0.5 * _errors(self.apply, inputs, targets, parameters)


def _errors(apply: Function, inputs: Array, targets: Array, parameters: Tree) -> Array:
    outputs = apply(parameters, inputs)
    if outputs.size != targets.size or outputs.shape[:1] != targets.shape[:1]:
        raise ValueError(f"the network's outputs have shape {outputs.shape}, but the targets {targets.shape}")
    return outputs.ravel() - targets.ravel()


def _loss(apply: Function, inputs: Array, targets: Array, factor: Array, parameters: Tree) -> Array:
    return factor * jnp.sum(_errors(apply, inputs, targets, parameters) ** 2) / len(targets)
