"""The bridge to optax's convention, both ways: users' optimisers in our runner, and AGNES in users' loops.

Nothing here switches JAX to double precision.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, runtime_checkable

import jax
import jax.numpy as jnp

from optscape.arrays import Array, Tree
from optscape.errors import InputError
from optscape.methods.momentum import Agnes, Coefficients, Method, State, advance
from optscape.methods.schedules import StepSize


@runtime_checkable
class Optimiser(Protocol):
    """An optax transformation, or any object with its two methods. The updates are added to the parameters."""

    def init(self, parameters: Tree, /) -> Tree: ...

    def update(self, gradient: Tree, state: Tree, parameters: Tree, /) -> tuple[Tree, Tree]: ...


Rule = Callable[[State, Callable[[Tree], Array], Coefficients], State]
"""One step: from a state, the (possibly noisy) function of this step and its coefficients, to the next state."""


def prepare(method: Method | Optimiser, start: Tree) -> tuple[Rule, State]:
    """The step rule and first state of one of our methods or of a user's optimiser."""
    if isinstance(method, Method):
        return _momentum_rule, State(start, start, jax.tree.map(lambda leaf: 0 * leaf, start))
    if isinstance(method, type) or not isinstance(method, Optimiser):
        raise InputError(f"an optimiser is an object with init(params) and update(grads, state, params), not {method}")
    import optax

    def rule(state: State, function: Callable[[Tree], Array], _: Coefficients) -> State:
        value, gradient = jax.value_and_grad(function)(state.point)
        wants_more = isinstance(method, optax.GradientTransformationExtraArgs)  # Line searches do.
        extra = {"value": value, "grad": gradient, "value_fn": function} if wants_more else {}
        updates, memory = method.update(gradient, state.memory, state.point, **extra)
        point = optax.apply_updates(state.point, updates)
        return State(point, point, memory)

    try:
        return rule, _typed_first_state(rule, State(start, start, method.init(jax.tree.map(jnp.asarray, start))))
    except Exception as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"the optimiser fails with {type(error).__name__}: {cause} (it needs init(params) and "
            "update(grads, state, params) -> (updates, state), written with jax.numpy)"
        ) from error


def _momentum_rule(state: State, function: Callable[[Tree], Array], coefficients: Coefficients) -> State:
    return advance(state, jax.grad(function)(state.lookahead), coefficients)


def _typed_first_state(rule: Rule, state: State) -> State:
    """Give the first state the types of the second, as a compiled loop needs: users start buffers at a plain 0."""

    def linear(point: Tree) -> Array:
        return sum(jnp.sum(leaf) for leaf in jax.tree.leaves(point))

    later = jax.eval_shape(lambda first: rule(first, linear, Coefficients(0.0, 0.0, 0.0)), state)
    return State(*jax.tree.map(lambda leaf, like: jnp.broadcast_to(leaf, like.shape).astype(like.dtype), state, later))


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
