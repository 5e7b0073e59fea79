"""Where an optax optimiser is scored. Most are scored at their parameters, but some keep their answer elsewhere."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from optscape.arrays import Array, Tree
from optscape.errors import InputError, first_line
from optscape.methods.optimisers import Optimiser


class SlowWeights(NamedTuple):
    weights: Tree
    inner: Tree


class _Paired(NamedTuple):
    """Lookahead takes a pair of fast and slow weights. Here the fast ones are the parameters."""

    lookahead: Any

    def init(self, parameters: Tree) -> SlowWeights:
        return SlowWeights(parameters, self.lookahead.init(optax.LookaheadParams.init_synced(parameters)))

    def update(self, gradient: Tree, state: SlowWeights, parameters: Tree, **extras: Any) -> tuple[Tree, SlowWeights]:
        pair = optax.LookaheadParams(parameters, state.weights)
        try:
            updates, inner = self.lookahead.update(gradient, state.inner, pair, **extras)
        except (ValueError, AttributeError) as error:
            raise InputError(f"{_OUTERMOST} ({first_line(error)})") from error
        return updates.fast, SlowWeights(optax.apply_updates(state.weights, updates.slow), inner)


_OUTERMOST = (
    "optax.lookahead keeps two copies of the parameters, which the transformations around it cannot take; "
    "put those inside it, as its fast optimiser"
)


def runnable(optimiser: Optimiser, start: Tree) -> Optimiser:
    """The optimiser in a form that takes one gradient and one set of parameters."""
    try:
        paired = jax.eval_shape(optimiser.init, optax.LookaheadParams(start, start))
    except Exception:  # It needs the start's own structure, so it takes no pair.
        return optimiser
    return _Paired(optimiser) if any(_find(paired, optax.LookaheadState)) else optimiser


def require_scorable(memory: Tree) -> None:
    if any(True for _ in _find(memory, optax.contrib.DifferentiallyPrivateAggregateState)):
        raise InputError(
            "dpsgd and differentially_private_aggregate need a gradient for each example of a batch, but a run gives "
            "one gradient a step, and they would take its coordinates for examples; for one example a step, chain "
            "optax.clip_by_global_norm, optax.add_noise and optax.sgd"
        )
    if not isinstance(memory, SlowWeights) and any(_find(memory, optax.LookaheadState)):
        raise InputError(_OUTERMOST)


def scored_point(parameters: Tree, memory: Tree) -> Tree:
    """Schedule-free methods' average, SAM's last outer step, or lookahead's slow weights, also on some leaves only."""
    leaves, structure = jax.tree.flatten_with_path(parameters)
    waiting, scored = dict(leaves), {}
    for state in _find(memory, optax.contrib.ScheduleFreeState, optax.contrib.SAMState, SlowWeights):
        for path, kept in jax.tree.leaves_with_path(getattr(state, _KEPT[type(state)])):
            if path not in waiting or waiting[path].shape != kept.shape:
                raise InputError(
                    "schedule-free methods, SAM and lookahead are each scored at a point of their own, which is "
                    "not defined once they are combined with each other, or flattened; use one of them as it is"
                )
            scored[path] = _scored_leaf(state, waiting.pop(path), kept)
    return jax.tree.unflatten(structure, [scored.get(path, leaf) for path, leaf in leaves])


_KEPT = {optax.contrib.ScheduleFreeState: "z", optax.contrib.SAMState: "cache", SlowWeights: "weights"}


def _scored_leaf(state: Any, leaf: Array, kept: Array) -> Array:
    if isinstance(state, optax.contrib.ScheduleFreeState):
        return optax.contrib.schedule_free_eval_params(state._replace(z=kept), leaf)
    return jnp.where(state.steps_since_sync == 0, leaf, kept) if isinstance(state, optax.contrib.SAMState) else kept


def _find(memory: Tree, *kinds: type) -> Iterator[Any]:
    """The states of these kinds, however deep in chains and wrappers."""
    for node in jax.tree.leaves(memory, is_leaf=lambda node: isinstance(node, kinds)):
        if isinstance(node, kinds):
            yield node
            yield from _find(list(node), *kinds)  # type: ignore[call-overload]
