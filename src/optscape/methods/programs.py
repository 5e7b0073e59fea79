"""A method as programs whose settings are arguments, so that one compilation serves all settings and seeds."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Tree
from optscape.methods import optax_rule
from optscape.methods.counting import counted, marked
from optscape.methods.momentum import Method, State
from optscape.methods.optimisers import Optimiser
from optscape.methods.rules import require_optimiser, rule_of
from optscape.methods.scoring import runnable, scored_point
from optscape.methods.task import Task
from optscape.objectives.objective import Function
from optscape.objectives.snapshots import snapshot

Settings = Mapping[str, Any]
Factory = Callable[[Settings, Array], Method | Optimiser]
"""From some settings and a run's seed to a method."""


class Inputs(NamedTuple):
    """What differs between the runs that share a program."""

    settings: Tree
    seed: Array


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Program:
    """`step` takes the data, a draw and the step's number too. It also returns its calls, or None if it is `steady`."""

    first: Callable[[Inputs, Tree], State]
    step: Callable[[Inputs, State, Tree, Tree, Array], tuple[State, Array | None]]
    scored: Callable[[State], Tree]
    steady: bool = field(metadata={"static": True})
    """Whether each step takes one call."""


def program(task: Task, make: Factory, settings: Settings, variable: Collection[str]) -> Program:
    """For these settings, with any values of the `variable` ones. It traces the method, and runs nothing."""
    start, draws = task.first_point(0), next(task.draws([0], 1))
    draw = jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape[2:], leaf.dtype), draws)
    inputs = Inputs({name: np.zeros((), task.precision) for name in variable}, np.int32(0))
    steady = True

    def method(inputs: Inputs) -> Method | Optimiser:
        return make({**settings, **inputs.settings}, inputs.seed)

    def step(inputs: Inputs, state: State, data: Tree, draw: Tree, count: Array) -> tuple[State, Array | None]:
        nonlocal steady
        then, calls = form.step(method(inputs), state, task.batch(data, draw), count)
        steady = calls is None
        return then, calls

    with task.computing(), optax_rule.blaming_the_optimiser():
        example = make(settings, 0)
        form = _Ours() if isinstance(example, Method) else _Theirs.like(example, start, task.noise is None)
        first = snapshot(lambda inputs, start: form.first(method(inputs), start), inputs, start)
        state = jax.eval_shape(first, inputs, start)
        stepping = snapshot(step, inputs, state, task.arrays, draw, np.int32(0))
        return Program(first, stepping, snapshot(form.scored, state), steady)


class _Ours:
    def first(self, method: Any, start: Tree) -> State:
        return State(start, start, jax.tree.map(jnp.zeros_like, start))

    def step(self, method: Any, state: State, loss: Function, count: Array) -> tuple[State, None]:
        then = rule_of(method)(state, loss, method.coefficients(count.astype(float)))
        return jax.tree.map(optax_rule.cast, then, state), None

    def scored(self, state: State) -> Tree:
        return state.point


@dataclass(frozen=True)
class _Theirs:
    """An optimiser in optax's convention. Its scored point follows from the rest, so the loop does not carry it."""

    model: State
    same_loss: bool
    """Whether all steps see the same loss, so that a line search's last call serves the next step too."""

    @staticmethod
    def like(example: Any, start: Tree, same_loss: bool) -> "_Theirs":
        require_optimiser(example)
        optimiser = runnable(example, start)
        first = State(start, start, jax.eval_shape(optimiser.init, start))
        return _Theirs(optax_rule.state_model(optimiser, first)._replace(point=None), same_loss)

    def first(self, optimiser: Any, start: Tree) -> State:
        return self._carried(State(None, start, runnable(optimiser, start).init(start)))

    def step(self, optimiser: Any, state: State, loss: Function, _: Array) -> tuple[State, Array | None]:
        optimiser, (_, parameters, memory) = runnable(optimiser, self.model.lookahead), state
        fresh, known = partial(jax.value_and_grad(loss), parameters), optax_rule.searched(optimiser, memory)
        first_call: Array = 1
        if known is None or not self.same_loss:
            value, gradient = fresh()
        else:
            first_call = ~jnp.isfinite(known[0])
            value, gradient = jax.lax.cond(first_call, fresh, lambda: known)
        then, calls = counted(lambda: optax_rule.moved(optimiser, marked(loss), parameters, memory, value, gradient))
        takes_one = isinstance(calls, int) and calls == 0
        return self._carried(then), None if takes_one else jnp.int32(calls + first_call)

    def scored(self, state: State) -> Tree:
        return scored_point(state.lookahead, state.memory)

    def _carried(self, state: State) -> State:
        return State(*jax.tree.map(optax_rule.cast, state._replace(point=None), self.model))
