"""Nesterov's method as PyTorch's SGD computes it, with every number in a chosen precision.

In exact arithmetic this is `fit` with `Nesterov.from_momentum`. That one works in float64 alone, and rounds elsewhere.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Tree
from optscape.errors import InputError
from optscape.measurements.training import checkpoint_epochs
from optscape.methods.chunks import CHUNK_STEPS
from optscape.methods.path import Path, assemble_path
from optscape.methods.runner import MOST_NUMBERS
from optscape.objectives.networks import Regression
from optscape.objectives.objective import Function
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.progress import track
from optscape.runtime.rounding import full_products, rounded


class Trained(NamedTuple):
    """`arrival` is the first epoch whose loss is at most the target, or else the last, and `arrived` its weights."""

    path: Path
    arrival: int
    arrived: Tree


class _State(NamedTuple):
    weights: Tree
    buffer: Tree
    arrived: Tree
    arrival: Array
    waiting: Array


@full_products()
def train_in(
    precision: str,
    regression: Regression,
    starts: Sequence[Tree],
    epochs: int,
    *,
    step_size: float,
    momentum: float,
    target: float,
) -> list[Trained]:
    """Full-batch training from each start, in one batch, with weights kept at the epochs at which `fit` keeps them."""
    if (size := len(starts) * (epochs + 1)) > MOST_NUMBERS:
        raise InputError(f"the batch would record {size:.2g} losses, past the limit of {MOST_NUMBERS:.0e}")
    loss, rates = rounded((regression.objective.function, (step_size, momentum)), precision)
    weights = rounded(jax.tree.map(lambda *leaves: np.stack(leaves), *starts), precision)
    count, keep = len(starts), checkpoint_epochs(epochs)
    state = _State(weights, jax.tree.map(np.zeros_like, weights), weights, np.zeros(count, int), np.ones(count, bool))
    pieces, kept = [], {}
    for first, last in track(list(pairwise(sorted({*range(0, epochs, CHUNK_STEPS), *keep, epochs + 1}))), "Training"):
        if first in keep:
            kept[first] = jax.tree.map(np.array, state.weights)
        state, values = _run(loss, state, first, last, rates, target)
        pieces.append(np.asarray(values)[:, : last - first])
        if not np.isfinite(pieces[-1][:, -1]).any():
            break

    def trained(index: int, values: Array) -> Trained:
        own, arrived = jax.tree.map(lambda leaf: np.asarray(leaf)[index], (kept, state.arrived))
        record = {"values": (values, np.zeros_like(values)), "observed": {}}
        path = assemble_path(record, np.arange(epochs + 1), own[max(own)], own, noisy=False)
        return Trained(path, int(np.asarray(state.arrival)[index]), arrived)

    return [trained(*each) for each in enumerate(np.concatenate(pieces, axis=1))]


@tuned_jit
def _run(loss: Function, states: _State, first: int, last: int, rates: Tree, target: float) -> tuple[_State, Array]:
    step_size, momentum = rates

    def step(epoch: Array, carry: tuple[_State, Array]) -> tuple[_State, Array]:
        (weights, buffer, arrived, arrival, waiting), values = carry
        value, gradient = jax.value_and_grad(loss)(weights)
        arrived = jax.tree.map(lambda now, then: jnp.where(waiting, now, then), weights, arrived)
        buffer = jax.tree.map(lambda b, g: momentum * b + g, buffer, gradient)
        weights = jax.tree.map(lambda w, g, b: w - step_size * (g + momentum * b), weights, gradient, buffer)
        state = _State(weights, buffer, arrived, jnp.where(waiting, epoch, arrival), waiting & ~(value <= target))
        return state, values.at[epoch - first].set(value.astype(values.dtype))

    def run(state: _State) -> tuple[_State, Array]:
        after, values = jax.lax.fori_loop(first, last, step, (state, jnp.zeros(CHUNK_STEPS)))
        return after, values

    if len(states.waiting) > 1:
        return jax.vmap(run)(states)
    # A batch of one would take XLA's slower, batched matrix products.
    after, values = jax.tree.map(lambda leaf: leaf[None], run(jax.tree.map(lambda leaf: leaf[0], states)))
    return after, values
