"""The compiled inner loop of the runner: record, then step, for one chunk of records."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp

from optscape.arrays import Array, Tree
from optscape.methods.momentum import Coefficients, State
from optscape.methods.noise import Noise
from optscape.methods.optimisers import Rule
from optscape.objectives.objective import Function

Observer = Callable[[State, State, Coefficients], dict[str, Array]]
"""More numbers to record, from one run's state at a record, its state at the next, and the step's coefficients."""


@dataclass(frozen=True)
class Loop:
    """All that the compiled code depends on. Step sizes, data and the number of steps are not among it."""

    rule: Rule
    noise: Noise | None
    runs: int | None
    every: int
    at_lookahead: bool
    medians: bool
    keep_runs: bool

    def each_run(self, function: Function) -> Function:
        # With the runs on the last axis, the CPU's vector units work across them.
        return function if self.runs is None else jax.vmap(function, in_axes=-1, out_axes=-1)

    def step(self, function: Function, state: State, coefficients: Coefficients, ticket: Array) -> State:
        noise, runs = self.noise, self.runs or 1
        size = sum(leaf.size for leaf in jax.tree.leaves(state.point)) // runs

        def one(state: State, draw: Tree) -> State:
            return self.rule(state, function if noise is None else noise.perturb(function, draw), coefficients)

        return State(*self.each_run(one)(state, None if noise is None else noise.draw(ticket, size, runs)))

    def summarise(self, samples: Array) -> tuple[Array, Array]:
        if self.runs is None:
            return samples, jnp.zeros_like(samples)
        mean = jnp.mean(samples, axis=-1)
        # Dividing by the size first keeps the squares of huge or tiny values in range.
        size = jnp.where(mean == 0, 1.0, jnp.abs(mean))
        spread = jnp.sum(((samples - mean[..., None]) / size[..., None]) ** 2, axis=-1)
        return mean, size * jnp.sqrt(spread / (self.runs * max(self.runs - 1, 1)))


@partial(jax.jit, static_argnums=0, compiler_options={"xla_cpu_prefer_vector_width": 512})
def run_chunk(
    loop: Loop, function: Function, observe: Observer | None, state: State, inputs: Tree, records: int, stride: int
) -> tuple[State, dict[str, Tree]]:
    """Make `records` records, `stride` steps apart. `inputs` has the coefficients and ticket of each step."""

    def inputs_at(step: Array) -> Tree:
        return jax.tree.map(lambda column: column[step], inputs)

    def record_and_step(index: Array, before: State) -> tuple[State, dict[str, Tree]]:
        first = index * loop.every
        if loop.every == 1:  # Without an inner loop, XLA shares the forward pass of the record and the gradient.
            after = loop.step(function, before, *inputs_at(first))
        else:
            after = jax.lax.fori_loop(first, first + stride, lambda n, s: loop.step(function, s, *inputs_at(n)), before)
        values = loop.each_run(function)(before.lookahead if loop.at_lookahead else before.point)
        record: dict[str, Tree] = {"values": loop.summarise(values), "observed": {}}
        if observe is not None:
            observed = loop.each_run(lambda *states: observe(*states, inputs_at(first)[0]))(before, after)  # type: ignore[call-arg]
            record["observed"] = {name: loop.summarise(samples) for name, samples in observed.items()}
        if loop.medians:
            record["medians"] = jnp.median(values)
        if loop.keep_runs:
            record["run_values"] = jnp.atleast_1d(values)
        return after, record

    def body(index: Array, carry: tuple[State, dict[str, Tree]]) -> tuple[State, dict[str, Tree]]:
        after, record = record_and_step(index, carry[0])
        return after, jax.tree.map(lambda column, entry: column.at[index].set(entry), carry[1], record)

    capacity = len(inputs[0].step_size) // loop.every
    shapes = jax.eval_shape(record_and_step, 0, state)[1]
    blank = jax.tree.map(lambda like: jnp.zeros((capacity, *like.shape), like.dtype), shapes)
    filled: tuple[State, dict[str, Tree]] = jax.lax.fori_loop(0, records, body, (state, blank))
    return filled
