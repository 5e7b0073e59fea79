"""optax's convention: what a user's optimiser looks like, and AGNES for users' own loops.

Nothing here switches JAX to double precision.
"""

from typing import Any, NamedTuple, Protocol, runtime_checkable

import jax
import jax.numpy as jnp

from optscape.arrays import Array, Tree
from optscape.methods.momentum import Agnes, State, advance
from optscape.methods.schedules import StepSize


@runtime_checkable
class Optimiser(Protocol):
    """An optax transformation, or any object with its two methods. The updates are added to the parameters."""

    def init(self, parameters: Tree, /) -> Tree: ...

    def update(self, gradient: Tree, state: Tree, parameters: Tree, /) -> tuple[Tree, Tree]: ...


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
