"""The bridge to optax's convention, both ways: users' optimisers in our runner, and AGNES in users' loops.

Nothing here switches JAX to double precision.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Tree
from optscape.errors import InputError, user_line
from optscape.methods.momentum import Agnes, Coefficients, GradientDescent, Method, State, advance
from optscape.methods.schedules import StepSize
from optscape.objectives.tracing import Pinned, fingerprint


@runtime_checkable
class Optimiser(Protocol):
    """An optax transformation, or any object with its two methods. The updates are added to the parameters."""

    def init(self, parameters: Tree, /) -> Tree: ...

    def update(self, gradient: Tree, state: Tree, parameters: Tree, /) -> tuple[Tree, Tree]: ...


Rule = Callable[[State, Callable[[Tree], Array], Coefficients], State]
"""One step: from a state, the (possibly noisy) function of this step and its coefficients, to the next state."""


def prepare(method: Method | Optimiser, starts: Sequence[Tree]) -> tuple[Rule, State]:
    """The step rule of one of our methods or of a user's optimiser, and its first state with a row for each start."""
    points = jax.tree.map(lambda *leaves: np.stack(leaves), *starts)
    if isinstance(method, Method):
        rule: Rule = _descent_rule if isinstance(method, GradientDescent) else _momentum_rule
        return rule, State(points, points, jax.tree.map(np.zeros_like, points))
    if isinstance(method, type) or not isinstance(method, Optimiser):
        raise InputError(f"an optimiser is an object with init(params) and update(grads, state, params), not {method}")
    rule = _optimiser_rule(method)
    try:
        firsts = [State(start, start, method.init(jax.tree.map(jnp.asarray, start))) for start in starts]
        (once, second), (again, _) = _trace_step(rule, firsts[0]), _trace_step(rule, firsts[0])
        # A compiled loop needs the first state to have the second's types, but users start buffers at a plain 0.
        first = jax.tree.map(lambda model, *leaves: jnp.stack([_like(leaf, model) for leaf in leaves]), second, *firsts)
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"the optimiser fails with {type(error).__name__}{user_line(error)}: {cause} (it needs init(params) and "
            "update(grads, state, params) -> (updates, state), written with jax.numpy)"
        ) from error
    if fingerprint(once) != fingerprint(again):
        raise InputError(
            "the optimiser's update changes from call to call, but it is compiled once: "
            "keep counters and random keys in its state, not on self or in NumPy"
        )
    return Pinned(rule, id(method), fingerprint(once)), first


def _optimiser_rule(optimiser: Optimiser) -> Rule:
    import optax

    def rule(state: State, function: Callable[[Tree], Array], _: Coefficients) -> State:
        value, gradient = jax.value_and_grad(function)(state.lookahead)
        try:
            updates, memory = optimiser.update(gradient, state.memory, state.lookahead)
        except TypeError:
            if not isinstance(optimiser, optax.GradientTransformationExtraArgs):
                raise
            extra = {"value": value, "grad": gradient, "value_fn": function}  # Line searches ask for these.
            updates, memory = optimiser.update(gradient, state.memory, state.lookahead, **extra)
        point = optax.apply_updates(state.lookahead, updates)
        return State(point, point, memory)

    return rule


def _momentum_rule(state: State, function: Callable[[Tree], Array], coefficients: Coefficients) -> State:
    return advance(state, jax.grad(function)(state.lookahead), coefficients)


def _descent_rule(state: State, function: Callable[[Tree], Array], coefficients: Coefficients) -> State:
    """The velocity stays 0, so its arrays need not be touched."""
    point = _momentum_rule(state, function, coefficients).point
    return State(point, point, state.memory)


def _trace_step(rule: Rule, state: State) -> tuple[Any, State]:
    """One step's computation, and the shapes of the state after it."""

    def linear(point: Tree) -> Array:
        return sum(jnp.sum(leaf) for leaf in jax.tree.leaves(point))

    return jax.make_jaxpr(lambda first: rule(first, linear, Coefficients(0.0, 0.0, 0.0)), return_shape=True)(state)


def _like(leaf: Array, model: Array) -> Array:
    widened = jnp.broadcast_to(leaf, model.shape)
    return widened if jnp.issubdtype(model.dtype, jax.dtypes.prng_key) else widened.astype(model.dtype)


class AgnesState(NamedTuple):
    step: Array
    velocity: Tree


def agnes(step_size: StepSize, mu: float, sigma: float) -> Any:
    """`Agnes` as an optax transformation, in the parameters' own precision. The parameters are the look-ahead x′.

    >>> optimiser = agnes(step_size=0.2, mu=0.01, sigma=2.0)
    >>> parameters = jnp.ones(2, jnp.float32)
    >>> updates, state = optimiser.update(parameters, optimiser.init(parameters))
    >>> str(updates.dtype)
    'float32'
    """
    import optax

    method = Agnes(step_size, mu, sigma)

    def init(parameters: Tree) -> AgnesState:
        return AgnesState(jnp.zeros((), jnp.int32), jax.tree.map(jnp.zeros_like, parameters))

    def update(gradient: Tree, state: AgnesState, params: Tree = None) -> tuple[Tree, AgnesState]:
        # The rule commutes with translation, so a step from the origin is the update, free of cancellation.
        origin = jax.tree.map(jnp.zeros_like, gradient)
        moved = advance(State(origin, origin, state.velocity), gradient, method.coefficients(state.step))
        updates, velocity = (jax.tree.map(lambda new, old: new.astype(old.dtype), t, gradient) for t in moved[1:])
        return updates, AgnesState(optax.safe_increment(state.step), velocity)

    return optax.GradientTransformation(init, update)
