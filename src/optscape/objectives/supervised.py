"""A model's loss on examples: on all of them, or on a mini-batch."""

from dataclasses import dataclass
from typing import NamedTuple

import jax
import jax.numpy as jnp

from optscape.arrays import Array, Tree
from optscape.objectives.linear import logistic_loss
from optscape.objectives.objective import Function


class Examples(NamedTuple):
    """`inputs` are an array with the rows on its first axis, or `SparseRows`."""

    inputs: Tree
    targets: Array


def squared(outputs: Array, targets: Array) -> Array:
    """Half the squared error of a row, as in `Regression`."""
    return jnp.sum((_shaped_like(targets, outputs) - targets) ** 2) / (2 * len(targets))


def logistic(outputs: Array, signs: Array) -> Array:
    return jnp.mean(logistic_loss(_shaped_like(signs, outputs), signs))


def cross_entropy(logits: Array, classes: Array) -> Array:
    """Of logits with a row for each example."""
    by_class = logits.T  # With the examples on the last axis, the CPU's vector units are full.
    top = jax.lax.stop_gradient(by_class.max(axis=0))
    # A comparison compiles to faster code than an index, whose derivative is a scatter.
    own = jnp.where(classes == jnp.arange(len(by_class))[:, None], by_class, 0).sum(axis=0)
    return jnp.mean(jnp.log(jnp.exp(by_class - top).sum(axis=0)) + (top - own))


def accuracy(outputs: Array, targets: Array) -> Array:
    """Of one output for the signs ±1, or of one output for each class."""
    if outputs.size == targets.size:
        return jnp.mean((outputs.reshape(targets.shape) > 0) == (targets > 0), dtype=float)
    return jnp.mean(outputs.argmax(axis=-1) == targets, dtype=float)


def linear(weights: Array, inputs: Tree) -> Array:
    return inputs @ weights


MEAN_LOSSES: dict[str, Function] = {"logistic": logistic, "squared": squared, "cross_entropy": cross_entropy}


@dataclass(frozen=True)
class Supervised:
    """``loss(apply(parameters, inputs), targets)`` + strength × the penalty of all parameters as one vector."""

    apply: Function
    loss: Function
    penalty: Function | None = None
    strength: float = 0.0

    def __call__(self, examples: Examples, parameters: Tree, rows: Array = None) -> Array:
        inputs, targets = examples if rows is None else (examples.inputs[rows], examples.targets[rows])
        value = jnp.reshape(self.loss(self.apply(parameters, inputs), targets), ())
        if self.penalty is None:
            return value
        return value + self.strength * self.penalty(
            jnp.concatenate([leaf.ravel() for leaf in jax.tree.leaves(parameters)])
        )


def _shaped_like(targets: Array, outputs: Array) -> Array:
    """Broadcasting a column against a vector would compare every row with every other."""
    if outputs.size != targets.size or outputs.shape[:1] != targets.shape[:1]:
        raise ValueError(f"the outputs have shape {outputs.shape}, but the targets {targets.shape}")
    return outputs.reshape(targets.shape)
