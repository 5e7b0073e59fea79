"""The step rule of a user's optimiser, which follows optax's convention."""

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import InputError, first_line, user_line
from optscape.methods.momentum import Coefficients, State
from optscape.methods.optimisers import Optimiser
from optscape.methods.scoring import require_scorable, runnable, scored_point
from optscape.objectives.objective import Function
from optscape.objectives.snapshots import same, snapshot

MOST_CHANGES = 100


def prepare_optimiser(optimiser: Optimiser, starts: Sequence[Tree], loss: Function) -> tuple[Partial, State]:
    """A snapshot of its step on losses like this one, and its first state with a row for each start."""
    with blaming_the_optimiser():
        optimiser = runnable(optimiser, starts[0])
        firsts = [State(start, start, optimiser.init(jax.tree.map(jnp.asarray, start))) for start in starts]
        model = state_model(optimiser, firsts[0])
        first = jax.tree.map(lambda like, *leaves: jnp.stack([cast(leaf, like) for leaf in leaves]), model, *firsts)
        return Partial(_rule, snapshot(partial(_step, optimiser), loss, *model[1:])), first


@contextmanager
def blaming_the_optimiser() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"the optimiser fails with {type(error).__name__}{user_line(error)}: {first_line(error)} (it needs "
            "init(params) and update(grads, state, params) -> (updates, state), written with jax.numpy)"
        ) from error


def state_model(optimiser: Optimiser, first: State) -> State:
    """The shapes and types of a `runnable` optimiser's state in a compiled loop, or the reason why it has none."""
    step = partial(_step, optimiser, _linear)
    require_scorable(first.memory)
    once, again = (snapshot(partial(step), *first[1:]) for _ in range(2))
    if not same(once, again):
        raise InputError(
            "the optimiser's update changes from call to call, but it is compiled once: "
            "keep counters and random keys in its state, not on self or in NumPy"
        )
    return _settled(step, first, jax.eval_shape(once, *first[1:]))


def _settled(step: Callable[..., State], now: State, then: State) -> State:
    """The state's shapes and types once they stay. A compiled loop needs those, but users start buffers at 0."""
    for _ in range(MOST_CHANGES):
        if len({jax.tree.structure(now), jax.tree.structure(then)}) > 1:
            break
        if _types(now) == _types(then):
            return State(*jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype), then))
        now, then = then, jax.eval_shape(step, *then[1:])
    raise InputError(
        "the optimiser's state gains or loses entries as it runs, as that of optax.monitor does, but a compiled loop "
        "needs a state of one form: let init return every entry, with 0 in place of None"
    )


def _types(state: State) -> list[tuple[tuple[int, ...], Any]]:
    return [(jnp.shape(leaf), getattr(leaf, "dtype", type(leaf))) for leaf in jax.tree.leaves(state)]


def _rule(step: Callable[..., State], state: State, loss: Function, _: Coefficients) -> State:
    return step(loss, state.lookahead, state.memory)


def _step(optimiser: Optimiser, loss: Function, parameters: Tree, memory: Tree) -> State:
    def plain(params: Tree) -> Array:
        return loss(params)

    return moved(optimiser, plain, parameters, memory, *jax.value_and_grad(plain)(parameters))


def moved(optimiser: Optimiser, loss: Function, parameters: Tree, memory: Tree, value: Array, gradient: Tree) -> State:
    """One step from the value and the gradient at the parameters. Any further ones come from `loss`."""
    updates, memory = _update(optimiser, loss, parameters, memory, value, gradient)
    parameters = optax.apply_updates(parameters, updates)
    return State(scored_point(parameters, memory), parameters, memory)


def searched(optimiser: Optimiser, memory: Tree) -> tuple[Array, Tree] | None:
    """The value and gradient at the parameters, where one of optax's line searches had the last word and kept them.

    The state alone cannot tell: a user's wrapper may hand on a search's state, and yet move somewhere else.
    """
    update: Any = optimiser.update
    while getattr(update, "__code__", None) is optax.chain(optax.identity()).update.__code__ and memory:
        update, memory = inspect.getclosurevars(update).nonlocals.get("update_fns", [None])[-1], memory[-1]
    is_search = getattr(update, "__module__", None) == optax.scale_by_zoom_linesearch.__module__
    return (memory.value, memory.grad) if is_search and memory.grad is not None else None


def _update(
    optimiser: Optimiser, loss: Function, parameters: Tree, memory: Tree, value: Array, gradient: Tree
) -> tuple[Tree, Tree]:
    """Which keywords it takes shows only in its errors, since a chain accepts any and passes them on."""
    extras = {"value": value, "grad": gradient, "value_fn": loss}
    on_request = {"obj_fn": loss, "grad_fn": lambda params, _: jax.grad(loss)(params)}  # Line searches reject them.
    while True:
        try:
            return optimiser.update(gradient, memory, parameters, **extras)
        except (TypeError, ValueError, KeyError) as error:
            if (unwanted := re.search(r"unexpected keyword argument '(\w+)'", str(error))) and unwanted[1] in extras:
                del extras[unwanted[1]]
            elif wanted := [name for name in on_request if name in str(error)]:
                extras |= {name: on_request.pop(name) for name in wanted}
            else:
                raise


def _linear(point: Tree) -> Array:
    """A stand-in for the loss that is quick to trace."""
    return sum(jnp.sum(leaf) for leaf in jax.tree.leaves(point))


def cast(leaf: Array, model: Array) -> Array:
    widened = jnp.broadcast_to(leaf, model.shape)
    return widened if jnp.issubdtype(model.dtype, jax.dtypes.prng_key) else widened.astype(model.dtype)
