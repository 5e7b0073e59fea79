"""The compiled inner loop of the runner: record, then step, for one chunk of records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from operator import call
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax.tree_util import Partial

from optscape.arrays import Array, Tree
from optscape.methods.ensemble import Summary, block_width, pool, summarise
from optscape.methods.momentum import Coefficients, State
from optscape.methods.noise import Draw
from optscape.methods.rules import Rule
from optscape.objectives.objective import Function
from optscape.runtime.compiling import tuned_jit

Observer = Callable[[State, State, Coefficients], dict[str, Array]]
"""More numbers to record, from one run's state at a record, its state at the next, and the step's coefficients."""
Batch = Callable[[Tree, Tree], Array]
"""From one run's draw and a point to the loss that a step sees."""
Record = dict[str, Tree]


class Chunk(NamedTuple):
    """`records` records, `stride` steps apart, with each method's coefficients and the noise's input by step."""

    records: int
    stride: int
    coefficients: list[Coefficients]
    draw_inputs: Array


@jax.tree_util.register_dataclass
@dataclass(frozen=True, kw_only=True)
class Loop:
    """Only the static fields and the shapes of the others go into compiled code."""

    function: Function
    observers: list[Observer] | None
    draw: Draw | None
    batch: Batch | None
    """None where the steps see `function`. A second copy of its data would keep XLA from sharing the forward pass."""
    rules: tuple[Rule, ...]
    runs: int | None = field(metadata={"static": True})
    every: int = field(metadata={"static": True})
    at_lookahead: bool = field(metadata={"static": True})
    medians: bool = field(metadata={"static": True})
    keep_runs: bool = field(metadata={"static": True})

    def carried(self, state: State) -> State:
        """Where nothing looks at x, it is not computed."""
        return state._replace(point=None) if self.at_lookahead and self.observers is None else state

    def run(self, states: list[State], chunk: Chunk) -> tuple[list[State], list[Record]]:
        """One state for each method, all on the same draws."""
        runs = self.runs or 1
        size = sum(leaf.size for leaf in jax.tree.leaves(states[0].lookahead)) // runs
        # A median needs all runs of a step at once.
        width = runs if self.medians or self.keep_runs else block_width(runs, size * len(states))
        if width == runs:
            return self._run_block(states, chunk, size, jnp.arange(runs))
        blocks = jax.tree.map(
            lambda leaf: jnp.moveaxis(leaf.reshape(*leaf.shape[:-1], runs // width, width), -2, 0),
            (states, jnp.arange(runs)),
        )
        after, records = jax.lax.map(lambda block: self._run_block(block[0], chunk, size, block[1]), blocks)
        return (
            jax.tree.map(lambda new, old: jnp.moveaxis(new, 0, -2).reshape(old.shape), after, states),
            jax.tree.map(lambda each: pool(each, width), records, is_leaf=lambda node: isinstance(node, Summary)),
        )

    def _run_block(self, states: list[State], chunk: Chunk, size: int, runs: Array) -> tuple[list[State], list[Record]]:
        def draw_for(step: Array) -> Tree:
            return None if self.draw is None else self.draw(chunk.draw_inputs[step], size, runs)

        def coefficients_at(step: Array) -> list[Coefficients]:
            return list(jax.tree.map(lambda column: column[step], chunk.coefficients))

        # A step makes the next one's draw. Otherwise XLA computes it again for each array that uses it.
        def step(index: Array, now: tuple[list[State], Tree]) -> tuple[list[State], Tree]:
            each = zip(self.rules, now[0], coefficients_at(index), strict=True)
            return [self._step(*method, now[1]) for method in each], draw_for(index + 1)

        def record_and_step(index: Array, now: Tree) -> tuple[Tree, list[Record]]:
            first = index * self.every
            # Without an inner loop, XLA shares the forward pass of the record and the gradient.
            then = step(first, now) if self.every == 1 else jax.lax.fori_loop(first, first + chunk.stride, step, now)
            return then, self._records(now[0], then[0], coefficients_at(first))

        def body(index: Array, carry: Tree) -> Tree:
            then, records = record_and_step(index, carry[0])
            return then, jax.tree.map(lambda column, entry: column.at[index].set(entry), carry[1], records)

        # Tracing the body is dear, so the records' shapes come from a record without a step.
        shapes = jax.eval_shape(lambda: self._records(states, states, coefficients_at(0)))
        capacity = len(chunk.coefficients[0].step_size) // self.every
        blank = jax.tree.map(lambda like: jnp.zeros((capacity, *like.shape), like.dtype), shapes)
        (after, _), records = jax.lax.fori_loop(0, chunk.records, body, ((states, draw_for(0)), blank))
        return after, records

    def _each_run(self, function: Function) -> Function:
        # With the runs on the last axis, the CPU's vector units work across them.
        return function if self.runs is None else jax.vmap(function, in_axes=-1, out_axes=-1)

    def _step(self, rule: Rule, state: State, coefficients: Coefficients, draw: Tree) -> State:
        def one(state: State, draw: Tree) -> State:
            loss = self.function if self.batch is None else Partial(call, self.batch, draw)
            return self.carried(rule(state, loss, coefficients))

        return State(*self._each_run(one)(state, draw))

    def _records(self, before: list[State], after: list[State], coefficients: list[Coefficients]) -> list[Record]:
        observers: Sequence[Observer | None] = self.observers or [None] * len(before)
        return [self._record(*each) for each in zip(observers, before, after, coefficients, strict=True)]

    def _record(self, observe: Observer | None, before: State, after: State, coefficients: Coefficients) -> Record:
        values = self._each_run(self.function)(before.lookahead if self.at_lookahead else before.point)
        record: Record = {"values": self._summarise(values), "observed": {}}
        if observe is not None:
            observed = self._each_run(lambda now, then: observe(now, then, coefficients))(before, after)
            record["observed"] = {name: self._summarise(samples) for name, samples in observed.items()}
        if self.medians:
            record["medians"] = jnp.median(jnp.where(jnp.isnan(values), jnp.inf, values))
        if self.keep_runs:
            record["run_values"] = jnp.atleast_1d(values)
        return record

    def _summarise(self, samples: Array) -> Summary:
        return Summary(samples, jnp.zeros_like(samples)) if self.runs is None else summarise(samples)


@tuned_jit
def run_chunk(loop: Loop, states: list[State], chunk: Chunk) -> tuple[list[State], list[Record]]:
    """The states and the records have one row for each start."""
    if len(jax.tree.leaves(states)[0]) > 1:
        return jax.vmap(loop.run, (0, None))(states, chunk)
    # A batch of one would take XLA's slower, batched matrix products.
    one = loop.run(jax.tree.map(lambda leaf: leaf[0], states), chunk)
    after, records = jax.tree.map(lambda leaf: leaf[None], one)
    return after, records
