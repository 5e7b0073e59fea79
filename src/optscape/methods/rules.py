"""One step of one of our methods, or of a user's optimiser, in the form that the compiled loop takes."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.errors import InputError, user_line
from optscape.methods.momentum import Coefficients, GradientDescent, Method, State, advance
from optscape.methods.optimisers import Optimiser
from optscape.objectives.objective import Function
from optscape.objectives.snapshots import same, snapshot

Rule = Callable[[State, Function, Coefficients], State]
"""A pytree: from a state, the loss of this step's batch and the step's coefficients, to the next state."""


def prepare(method: Method | Optimiser, starts: Sequence[Tree], loss: Function) -> tuple[Rule, State]:
    """The rule for losses like this one, and the first state with a row for each start."""
    if isinstance(method, Method):
        points = jax.tree.map(lambda *leaves: np.stack(leaves), *starts)
        rule = _descent_rule if isinstance(method, GradientDescent) else _momentum_rule
        return Partial(rule), State(points, points, jax.tree.map(np.zeros_like, points))
    if isinstance(method, type) or not isinstance(method, Optimiser):
        raise InputError(f"an optimiser is an object with init(params) and update(grads, state, params), not {method}")
    try:
        return _prepare_optimiser(method, starts, loss)
    except InputError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"the optimiser fails with {type(error).__name__}{user_line(error)}: {cause} (it needs init(params) and "
            "update(grads, state, params) -> (updates, state), written with jax.numpy)"
        ) from error


def _momentum_rule(state: State, loss: Function, coefficients: Coefficients) -> State:
    return advance(state, jax.grad(loss)(state.lookahead), coefficients)


def _descent_rule(state: State, loss: Function, coefficients: Coefficients) -> State:
    """The velocity stays 0, so its arrays need not be touched."""
    point = _momentum_rule(state, loss, coefficients).point
    return State(point, point, state.memory)


def _prepare_optimiser(optimiser: Optimiser, starts: Sequence[Tree], loss: Function) -> tuple[Rule, State]:
    step, unused = partial(_optimiser_rule, optimiser), Coefficients(*np.zeros(3))
    firsts = [State(start, start, optimiser.init(jax.tree.map(jnp.asarray, start))) for start in starts]
    once, again = (snapshot(lambda state: step(state, _linear, unused), firsts[0]) for _ in range(2))
    if not same(once, again):
        raise InputError(
            "the optimiser's update changes from call to call, but it is compiled once: "
            "keep counters and random keys in its state, not on self or in NumPy"
        )
    # A compiled loop needs the first state to have the second's types, but users start buffers at a plain 0.
    second = jax.eval_shape(once, firsts[0])
    first = jax.tree.map(lambda model, *leaves: jnp.stack([_like(leaf, model) for leaf in leaves]), second, *firsts)
    model = jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape[1:], leaf.dtype), first)
    return snapshot(step, model, loss, unused), first


def _optimiser_rule(optimiser: Optimiser, state: State, loss: Function, _: Coefficients) -> State:
    import optax

    updates, memory = _update(optimiser, loss, state.lookahead, state.memory)
    point = optax.apply_updates(state.lookahead, updates)
    return State(point, point, memory)


def _update(optimiser: Optimiser, loss: Function, point: Tree, memory: Tree) -> tuple[Tree, Tree]:
    value, gradient = jax.value_and_grad(loss)(point)
    extras = {"value": value, "grad": gradient, "value_fn": lambda params: loss(params)}
    while True:
        try:
            return optimiser.update(gradient, memory, point, **extras)
        except TypeError as error:  # Signatures do not tell, since a chain takes any keyword and passes it on.
            unwanted = re.search(r"unexpected keyword argument '(\w+)'", str(error))
            if unwanted is None or extras.pop(unwanted[1], None) is None:
                raise


def _linear(point: Tree) -> Array:
    """A stand-in for the loss that is quick to trace."""
    return sum(jnp.sum(leaf) for leaf in jax.tree.leaves(point))


def _like(leaf: Array, model: Array) -> Array:
    widened = jnp.broadcast_to(leaf, model.shape)
    return widened if jnp.issubdtype(model.dtype, jax.dtypes.prng_key) else widened.astype(model.dtype)
