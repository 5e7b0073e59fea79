"""Runs of one method under many settings and seeds, each until it has spent a budget of calls."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import ceil
from numbers import Real
from typing import Any, NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import numpy as np

from optscape.arrays import Array, Floats, Integers, Tree
from optscape.errors import InputError
from optscape.methods.momentum import State
from optscape.methods.programs import Factory, Inputs, Program, Settings, program
from optscape.methods.task import Task
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.progress import track

Item = TypeVar("Item")

MOST_SETTINGS, MOST_SEEDS = 8, 10
"""In a block of runs that are computed side by side."""
CACHED_WEIGHTS, LIGHT_WORK = 2**15, 2**20
"""Seeds share a step's overhead while they have at most so many parameters, and so many parameters × rows."""


class Stop(NamedTuple):
    """By seed and setting, the scored point after the last step that a number of calls pays for."""

    points: list[list[Tree]]
    steps: int


class Runner:
    """The `tuned` settings that are numbers are arguments of the compiled code, unless the method needs their values.

    Every block of runs is filled up to one shape, so nothing is compiled twice. It suits so many `seeds`.
    """

    def __init__(self, task: Task, make: Factory, example: Settings, tuned: Sequence[str] = (), seeds: int = 1) -> None:
        self.task, self._make, self._seeds = task, make, seeds
        numbers = [name for name in tuned if isinstance(example[name], Real) and not isinstance(example[name], bool)]
        self._variable, first = numbers, self._tried(example, numbers) if numbers else None
        if first is None:
            self._variable = [name for name in numbers if len(numbers) > 1 and self._tried(example, [name])]
        self._programs = {self._key(example): first or program(task, make, example, self._variable)}

    def values(self, candidates: Sequence[Settings], seeds: Sequence[int], budget: int) -> Floats:
        """The loss at the end of the budget, by seed and candidate."""
        values = np.empty((len(seeds), len(candidates)))
        for rows, columns in track(self.blocks(candidates, len(seeds)), "Tuning"):
            (end,) = self.stops([candidates[place] for place in columns], [seeds[place] for place in rows], [budget])
            values[np.ix_(rows, columns)] = [list(map(self.task.value, points)) for points in end.points]
        return values

    def blocks(self, candidates: Sequence[Settings], seeds: int) -> list[tuple[Sequence[int], Sequence[int]]]:
        """The places of the seeds and of the candidates that run side by side."""
        groups: dict[str, list[int]] = {}
        for place, settings in enumerate(candidates):
            groups.setdefault(self._key(settings), []).append(place)
        blocks: list[tuple[Sequence[int], Sequence[int]]] = []
        for places in groups.values():
            height, width = self._shape(self.program(candidates[places[0]]))
            blocks += product(_cut(range(seeds), height), _cut(places, width))
        return blocks

    def stops(
        self, candidates: Sequence[Settings], seeds: Sequence[int], marks: Sequence[int] | Integers, alone: bool = False
    ) -> Iterator[Stop]:
        """Run a block, or one run `alone`, and stop at each mark of so many calls."""
        task, compiled = self.task, self.program(candidates[0])
        height, width = (1, 1) if alone else self._shape(compiled)
        all_seeds, all_candidates = _filled(seeds, height), _filled(candidates, width)
        columns = {name: np.array([each[name] for each in all_candidates], task.precision) for name in self._variable}
        inputs = task.placed(Inputs(columns, np.array(all_seeds, np.int32)))
        with task.computing():
            starts = jax.tree.map(lambda *leaves: np.stack(leaves), *map(task.first_point, all_seeds))
            now = _begin(compiled, inputs, starts, np.zeros(width))
        chunks, draws, drawn, (steps, calls, alive) = task.draws(all_seeds, marks[-1]), None, 0, (0, 0, 1)
        for limit, is_mark in _limits(marks, task.chunk):
            while alive and calls < limit:
                if steps == drawn:
                    draws, drawn = next(chunks), drawn + task.chunk
                with task.computing():
                    limits = np.array([drawn - task.chunk, drawn, limit], np.int32)
                    now = _advance(compiled, inputs, now, task.arrays, draws, limits)
                steps, calls, alive = np.asarray(now.counts).tolist()
            if is_mark:
                block = jax.tree.map(np.asarray, now.previous if calls > limit else now.points)
                points = [[_at(block, (row, column)) for column in range(len(candidates))] for row in range(len(seeds))]
                yield Stop(points, limit if compiled.steady else steps - (calls > limit))

    def program(self, settings: Settings) -> Program:
        if (key := self._key(settings)) not in self._programs:
            self._programs[key] = program(self.task, self._make, settings, self._variable)
        return self._programs[key]

    def _tried(self, settings: Settings, variable: Sequence[str]) -> Program | None:
        with suppress(InputError):
            return program(self.task, self._make, settings, variable)
        return None

    def _key(self, settings: Settings) -> str:
        return repr([(name, value) for name, value in settings.items() if name not in self._variable])

    def _shape(self, compiled: Program) -> tuple[int, int]:
        """A block's seeds and settings. They must keep in step, so a line search runs alone."""
        task = self.task
        most = max(min(MOST_SEEDS, CACHED_WEIGHTS // task.size, LIGHT_WORK // (task.size * task.rows)), 1)
        height = ceil(self._seeds / ceil(self._seeds / most))
        width = MOST_SETTINGS if self._variable and task.is_dense_product else 1
        return (height, width) if compiled.steady else (1, 1)


def _limits(marks: Sequence[int] | Integers, stride: int) -> Iterator[tuple[int, bool]]:
    """The marks, with a pause at each multiple of `stride` between them, under one progress bar."""
    waiting = deque(map(int, marks))
    for first in track(range(0, waiting[-1] + 1, stride), "Running"):
        yield first, False
        while waiting and waiting[0] < first + stride:
            yield waiting.popleft(), True


class _Progress(NamedTuple):
    state: State
    points: Tree
    previous: Tree
    """Where steps differ in cost, the last may overdraw the calls. These are the points before it."""
    counts: Array
    """The steps, the calls, and whether any run is still finite."""


@tuned_jit
def _begin(compiled: Program, inputs: Inputs, starts: Tree, columns: Array) -> _Progress:
    def one(settings: Tree, seed: Array, start: Tree, _: Array) -> Tree:
        return compiled.first(Inputs(settings, seed), start), start

    state, points = jax.vmap(jax.vmap(one, (0, None, None, 0)), (None, 0, 0, None))(*inputs, starts, columns)
    return _Progress(state, points, None if compiled.steady else points, jnp.array([0, 0, 1], jnp.int32))


@tuned_jit
def _advance(compiled: Program, inputs: Inputs, now: _Progress, data: Tree, draws: Tree, limits: Array) -> _Progress:
    """`limits` are the first step that `draws` serve, the step at which they end, and the calls to spend."""
    (first, last, most), shape = limits, jax.tree.leaves(now.points)[0].shape[:2]
    # A batch of one would take XLA's slower, batched products and both sides of each branch, so it loses its axis.
    seeds, settings = (0 if size == 1 else slice(None) for size in shape)
    inputs, draws = Inputs(_at(inputs.settings, settings), inputs.seed[seeds]), _at(draws, (slice(None), seeds))

    def each(function: Callable[..., Tree], by_seed: Tree, by_setting: Tree) -> Callable[..., Tree]:
        function = jax.vmap(function, by_setting) if shape[1] > 1 else function
        return jax.vmap(function, by_seed) if shape[0] > 1 else function

    def step(at: Tree) -> Tree:
        (state, _), steps, calls = at

        def one(inputs: Inputs, state: State, draw: Tree) -> Tree:
            return *compiled.step(inputs, state, data, draw, steps), None if compiled.steady else compiled.scored(state)

        draw = jax.tree.map(lambda leaf: jax.lax.dynamic_index_in_dim(leaf, steps - first, keepdims=False), draws)
        then, cost, previous = each(one, (Inputs(None, 0), 0, 0), (Inputs(0, None), 0, None))(inputs, state, draw)
        return (then, previous), steps + 1, calls + (1 if compiled.steady else jnp.maximum(cost, 1))

    before = _at((now.state, now.previous), (seeds, settings)), *now.counts[:2]
    (state, previous), steps, calls = jax.lax.while_loop(lambda at: (at[1] < last) & (at[2] < most), step, before)
    after = state, each(compiled.scored, 0, 0)(state), previous
    state, points, previous = jax.tree.map(lambda new, old: new.reshape(old.shape), after, now[:3])
    finite = jnp.array([jnp.isfinite(leaf).reshape(*shape, -1).all(axis=-1) for leaf in jax.tree.leaves(points)])
    return _Progress(state, points, previous, jnp.array([steps, calls, finite.all(axis=0).any()], jnp.int32))


def _at(tree: Tree, index: Any) -> Tree:
    return jax.tree.map(lambda leaf: leaf[index], tree)


def _cut(places: Sequence[int], size: int) -> list[Sequence[int]]:
    return [places[first : first + size] for first in range(0, len(places), size)]


def _filled(items: Sequence[Item], size: int) -> list[Item]:
    return [*items, *[items[0]] * (size - len(items))]
