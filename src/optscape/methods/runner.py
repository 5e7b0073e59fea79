"""Run methods on an objective: once or as an ensemble, side by side, or from many starts."""

import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from numbers import Integral
from operator import call
from typing import TypedDict, Unpack

import jax
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Tree
from optscape.errors import DivergenceWarning, InputError, outside_level, require_at_most, require_count
from optscape.methods.chunks import chunks
from optscape.methods.loop import Batch, Loop, Observer, run_chunk
from optscape.methods.momentum import Coefficients, Method, State
from optscape.methods.noise import Noise
from optscape.methods.optimisers import Optimiser
from optscape.methods.path import Path, all_overflowed, assemble_path
from optscape.methods.row_noise import MiniBatches
from optscape.methods.rules import prepare
from optscape.objectives.flat import Layout, flatten
from optscape.objectives.objective import Function, Objective, as_objective, as_point
from optscape.objectives.snapshots import snapshot
from optscape.runtime.precision import double_precision

MOST_NUMBERS = 2 * 10**8
"""The most numbers in an ensemble's state, and in a run's records."""
MOST_STEPS, MOST_RUN_STEPS = 10**10, 10**12


class Options(TypedDict, total=False):
    """The keywords of `run`, which describes them."""

    noise: Noise | None
    runs: int | None
    seed: int
    every: int
    at_lookahead: bool
    observe: Observer | None
    keep: Collection[int]
    medians: bool
    keep_runs: bool
    warn: bool


def run(
    objective: Objective | Function, method: Method | Optimiser, start: Tree, steps: int, **options: Unpack[Options]
) -> Path:
    """Take `steps` steps from `start`, and record f at steps 0, `every`, 2·`every`, ….

    >>> from optscape import GradientDescent
    >>> run(lambda x: x**2 / 2, GradientDescent(0.5), 1.0, steps=2).values.tolist()
    [0.5, 0.125, 0.03125]

    With `noise` (`GaussianNoise` or `MiniBatches`), drawn from `seed`, an ensemble of `runs` keeps the mean and its
    standard error; `medians` and `keep_runs` keep more. `at_lookahead` reports x′, which PyTorch stores, instead of x.
    `keep` lists steps whose points are kept. A run that diverges sets `diverged_at` and, unless `warn` is false, warns;
    from the first overflow on, values are infinite.
    """
    return _run(objective, [method], [start], steps, **options)[0]


def compare(
    objective: Objective | Function,
    methods: Mapping[str, Method | Optimiser],
    start: Tree,
    steps: int,
    **options: Unpack[Options],
) -> dict[str, Path]:
    """`run` for each method, on noise that is drawn once.

    >>> from optscape import GradientDescent
    >>> paths = compare(lambda x: x**2 / 2, {"short": GradientDescent(0.5), "long": GradientDescent(1)}, 1.0, steps=1)
    >>> {name: float(path.final) for name, path in paths.items()}
    {'short': 0.5, 'long': 0.0}
    """
    if not isinstance(methods, Mapping) or not methods:
        raise InputError("methods must be a dictionary of at least one method by name")
    return dict(zip(methods, _run(objective, list(methods.values()), [start], steps, **options), strict=True))


def run_batch(
    objective: Objective | Function,
    method: Method | Optimiser,
    starts: Sequence[Tree],
    steps: int,
    **options: Unpack[Options],
) -> list[Path]:
    """`run` from each start, in one batch. That keeps a GPU busy with small networks.

    >>> from optscape import GradientDescent
    >>> [float(path.final) for path in run_batch(lambda x: x**2 / 2, GradientDescent(0.5), [1.0, 4.0], steps=1)]
    [0.5, 2.0]
    """
    return _run(objective, [method], starts, steps, **options)


@double_precision()
def _run(
    objective: Objective | Function,
    methods: Sequence[Method | Optimiser],
    starts: Sequence[Tree],
    steps: int,
    *,
    noise: Noise | None = None,
    runs: int | None = None,
    seed: int = 0,
    every: int = 1,
    at_lookahead: bool = False,
    observe: Observer | None = None,
    keep: Collection[int] = (),
    medians: bool = False,
    keep_runs: bool = False,
    warn: bool = True,
) -> list[Path]:
    """The path of each method from each start, in that order."""
    _check_counts(steps, seed, every, runs, keep)
    if not isinstance(noise, Noise | None):
        raise InputError(f"noise must be a GaussianNoise or MiniBatches, not {noise!r}")
    if isinstance(noise, MiniBatches):
        objective, noise = noise.fitted_to(objective)
    starts = _points(starts)
    width = runs or (None if noise is None else 1)
    _refuse_excess(starts[0], len(methods) * len(starts), width or 1, steps, every, len(keep), keep_runs)
    # Only a user's optimiser may ask for second derivatives.
    traced = partial(as_objective(objective).traced, order=1 if all(isinstance(m, Method) for m in methods) else 2)
    function = traced(starts[0])
    batch, draw = _batches(traced, function, noise, starts[0])
    loss = function if batch is None else Partial(call, batch, draw)
    rules, first_states = zip(*(prepare(method, starts, loss) for method in methods), strict=True)
    loop = Loop(
        function=function,
        observers=None if observe is None else [_observer(observe, state) for state in first_states],
        draw=None if noise is None else noise.draw,
        batch=batch,
        rules=rules,
        runs=width,
        every=every,
        at_lookahead=at_lookahead,
        medians=medians,
        keep_runs=keep_runs,
    )

    def points(states: list[State]) -> list[Tree]:
        shown = jax.tree.map(np.array, [state.lookahead if at_lookahead else state.point for state in states])
        if width:
            shown = jax.tree.map(lambda leaf: np.moveaxis(leaf, -1, 1) if runs else leaf[..., 0], shown)
        return _rows(shown, len(starts))

    states = [loop.carried(_widened(state, width)) for state in first_states]
    pieces, kept = [], {}
    for first, chunk in chunks(
        methods, None if noise is None else noise.draw_inputs(seed, width or 1), steps, every, keep
    ):
        if first in keep:
            kept[first] = points(states)
        after, records = run_chunk(loop, states, chunk)
        states = after if chunk.stride else states
        pieces.append(jax.tree.map(lambda column, n=chunk.records: np.asarray(column)[:, :n], records))
        if all(map(all_overflowed, pieces[-1])):
            break

    whole = _rows(jax.tree.map(lambda *columns: np.concatenate(columns, axis=1), *pieces), len(starts))
    recorded = np.arange(0, steps + 1, every)
    paths = [
        assemble_path(record, recorded, final, {step: at[index] for step, at in kept.items()}, noisy=noise is not None)
        for index, (record, final) in enumerate(zip(whole, points(states), strict=True))
    ]
    if warn and (diverged := [path.diverged_at for path in paths if path.diverged_at is not None]):
        which = "the run" if len(paths) == 1 else f"{len(diverged)} of {len(paths)} runs"
        warnings.warn(f"{which} diverged at step {min(diverged)}", DivergenceWarning, stacklevel=outside_level())
    return paths


def _batches(
    traced: Callable[..., Function], function: Function, noise: Noise | None, start: Tree
) -> tuple[Batch | None, Tree]:
    """What the steps see if it is not the function, and the shapes of one run's draw."""
    if noise is None:
        return None, None
    draw_input = noise.draw_inputs(0, 1)(1)[0]
    draw = jax.eval_shape(lambda: _first_row(noise.draw(draw_input, flatten(start).size, np.arange(1)), axis=-1))
    return Partial(noise.batch, traced(start, *noise.arguments) if noise.arguments else function), draw


def _observer(observe: Observer, states: State) -> Observer:
    state = jax.eval_shape(_first_row, states)
    return snapshot(observe, state, state, Coefficients(*np.zeros(3)))


def _first_row(tree: Tree, axis: int = 0) -> Tree:
    return jax.tree.map(lambda leaf: jax.lax.index_in_dim(leaf, 0, axis % leaf.ndim, keepdims=False), tree)


def _check_counts(steps: int, seed: int, every: int, runs: int | None, keep: Collection[int]) -> None:
    require_count(0, steps=steps, seed=seed)
    require_count(every=every, runs=1 if runs is None else runs)
    if steps > MOST_STEPS or every > MOST_NUMBERS // 4:
        raise InputError(f"the limits are {MOST_STEPS:.0e} for steps and {MOST_NUMBERS // 4:.0e} for every")
    if not isinstance(keep, Collection) or not all(isinstance(step, Integral) for step in keep):
        raise InputError(f"keep must be a list of whole numbers, not {keep!r}")
    if any(step % every or not 0 <= step <= steps for step in (steps, *keep)):
        raise InputError(f"steps, and each step in keep, must be a multiple of every={every} from 0 to {steps}")


def _points(starts: Sequence[Tree]) -> list[Tree]:
    # Iterating over a dictionary or a DataFrame would give its labels.
    points = [as_point(start) for start in starts] if isinstance(starts, Sequence | np.ndarray | jax.Array) else []
    if len({Layout.of(point) for point in points}) != 1:
        raise InputError("starts must be a list of at least one point, all of one shape")
    return points


def _refuse_excess(start: Tree, paths: int, runs: int, steps: int, every: int, kept: int, keep_runs: bool) -> None:
    size = paths * runs * sum(leaf.size for leaf in jax.tree.leaves(start))
    require_at_most("runs × dimension", size, MOST_NUMBERS, "use fewer runs")
    if (values := paths * (steps // every + 1) * (runs if keep_runs else 1)) > MOST_NUMBERS:
        raise InputError(f"the run would record {values:.2g} values, past the limit of {MOST_NUMBERS:.0e}; raise every")
    require_at_most("runs × steps", runs * steps, MOST_RUN_STEPS)
    if size * kept > 10 * MOST_NUMBERS:
        raise InputError(f"the kept points have {size * kept:.2g} numbers, past the limit of {10 * MOST_NUMBERS:.0e}")


def _widened(state: State, runs: int | None) -> State:
    if runs is None:
        return state
    return State(*jax.tree.map(lambda leaf: jax.numpy.broadcast_to(leaf[..., None], (*leaf.shape, runs)), state))


def _rows(trees: list[Tree], count: int) -> list[Tree]:
    """From one tree for each method, with a row for each start, to one tree for each method and start."""
    return [jax.tree.map(lambda leaf, row=row: leaf[row, ...], tree) for tree in trees for row in range(count)]
