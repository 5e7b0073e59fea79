"""One step of one of our methods, or of a user's optimiser, in the form that the compiled loop takes."""

from collections.abc import Callable, Sequence

import jax
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Tree
from optscape.errors import InputError
from optscape.methods.momentum import Coefficients, GradientDescent, Method, State, advance
from optscape.methods.optimisers import Optimiser
from optscape.objectives.objective import Function

Rule = Callable[[State, Function, Coefficients], State]
"""A pytree: from a state, the loss of this step's batch and the step's coefficients, to the next state."""


def prepare(method: Method | Optimiser, starts: Sequence[Tree], loss: Function) -> tuple[Rule, State]:
    """The rule for losses like this one, and the first state with a row for each start."""
    if isinstance(method, Method):
        points = jax.tree.map(lambda *leaves: np.stack(leaves), *starts)
        return Partial(rule_of(method)), State(points, points, jax.tree.map(np.zeros_like, points))
    require_optimiser(method)
    from optscape.methods.optax_rule import prepare_optimiser  # Our own methods need not wait for optax to load.

    return prepare_optimiser(method, starts, loss)


def require_optimiser(method: object) -> None:
    if isinstance(method, type) or not isinstance(method, Optimiser):
        raise InputError(f"an optimiser is an object with init(params) and update(grads, state, params), not {method}")


def rule_of(method: Method) -> Rule:
    return _descent_rule if isinstance(method, GradientDescent) else _momentum_rule


def _momentum_rule(state: State, loss: Function, coefficients: Coefficients) -> State:
    return advance(state, jax.grad(loss)(state.lookahead), coefficients)


def _descent_rule(state: State, loss: Function, coefficients: Coefficients) -> State:
    """The velocity stays 0, so its arrays need not be touched."""
    point = _momentum_rule(state, loss, coefficients).point
    return State(point, point, state.memory)
