"""Run any method on any objective, once or as an ensemble."""

import warnings
from collections.abc import Callable, Collection
from itertools import pairwise

import jax
import numpy as np

from optscape.arrays import Array, Tree
from optscape.errors import DivergenceWarning, InputError, require_count
from optscape.methods.loop import Loop, Observer, run_chunk
from optscape.methods.momentum import Coefficients, Method, State
from optscape.methods.noise import Noise
from optscape.methods.optimisers import Optimiser, prepare
from optscape.methods.path import Curve, Path, first_divergence
from optscape.objectives.objective import Function, Objective, as_objective, as_point, as_pytree
from optscape.progress import track

CHUNK_STEPS = 1024
"""Steps per compiled call. Between calls a run can be interrupted, or stopped because it has diverged."""
MOST_NUMBERS = 2 * 10**8
"""The most numbers in an ensemble's state, and in a run's records."""


def run(
    objective: Objective | Function,
    method: Method | Optimiser,
    start: Tree,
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
) -> Path:
    """Take `steps` steps from `start`, and record f at steps 0, `every`, 2·`every`, ….

    >>> from optscape import GradientDescent
    >>> run(lambda x: x**2 / 2, GradientDescent(0.5), 1.0, steps=2).values.tolist()
    [0.5, 0.125, 0.03125]

    An ensemble of `runs` keeps the mean and its standard error; `medians` and `keep_runs` keep more.
    `at_lookahead` reports x′, which PyTorch stores, instead of x. `keep` lists steps whose points are kept.
    A run that diverges sets `diverged_at` and, with `warn`, warns; from the first overflow on, values are infinite.
    """
    require_count(0, steps=steps, seed=seed)
    require_count(every=every, runs=1 if runs is None else runs)
    if any(step % every or not 0 <= step <= steps for step in (steps, *keep)):
        raise InputError(f"steps, and each step in keep, must be a multiple of every={every} from 0 to {steps}")
    start = as_point(start)
    width = runs or (None if noise is None else 1)
    _refuse_excess(start, width or 1, (steps // every + 1) * (width or 1 if keep_runs else 1))
    function = as_objective(objective).traced(start)
    rule, state = prepare(method, start)
    if width:
        state = jax.tree.map(lambda leaf: jax.numpy.broadcast_to(leaf[..., None], (*leaf.shape, width)), state)
    loop = Loop(rule, noise, width, every, at_lookahead, medians, keep_runs)
    observer = None if observe is None else as_pytree(observe)
    tickets = None if noise is None else noise.tickets(seed, width or 1)

    def reported(state: State) -> Tree:
        point = jax.tree.map(np.array, state.lookahead if at_lookahead else state.point)
        if width is None:
            return point
        return jax.tree.map(lambda leaf: leaf[..., 0] if runs is None else np.moveaxis(leaf, -1, 0), point)

    chunk = max(CHUNK_STEPS // every, 1) * every
    edges = sorted({*range(0, steps, chunk), *keep, steps})
    pieces, kept = [], {}
    for first, last in track([*pairwise(edges), (steps, steps)], "Running"):
        if first in keep:
            kept[first] = reported(state)
        # The last call only records. Its state is dropped.
        records, stride = ((last - first) // every, every) if last > first else (1, 0)
        inputs = _step_inputs(method, tickets, first, last - first, chunk)
        after, piece = run_chunk(loop, function, observer, state, inputs, records, stride)
        state = after if stride else state
        pieces.append(jax.tree.map(lambda column, n=records: np.asarray(column)[:n], piece))
        if not np.isfinite(pieces[-1]["values"][0]).all():
            break
    path = _assemble(pieces, np.arange(0, steps + 1, every), reported(state), kept, noisy=noise is not None)
    if path.diverged and warn:
        warnings.warn(f"the run diverged at step {path.diverged_at}", DivergenceWarning, stacklevel=2)
    return path


def _refuse_excess(start: Tree, runs: int, records: int) -> None:
    size = runs * sum(leaf.size for leaf in jax.tree.leaves(start))
    if size > MOST_NUMBERS:
        raise InputError(f"runs × dimension is {size:.2g}, past the limit of {MOST_NUMBERS:.0e}; use fewer runs")
    if records > MOST_NUMBERS:
        raise InputError(
            f"the run would record {records:.2g} values, past the limit of {MOST_NUMBERS:.0e}; raise every"
        )


def _step_inputs(
    method: Method | Optimiser, tickets: Callable[[int], Array] | None, first: int, count: int, length: int
) -> tuple[Coefficients, Array]:
    """The coefficients and tickets of `count` steps, padded to one length so that nothing is compiled again."""
    table = np.zeros((3, length))
    if isinstance(method, Method):
        # A schedule is never asked about a step that is not taken, unless the run takes none.
        steps = np.arange(first, first + count) if count else np.array([max(first - 1, 0)])
        with np.errstate(invalid="ignore"):
            for row, coefficient in zip(table, method.coefficients(steps), strict=True):
                row[: len(steps)] = coefficient
        valid = np.isfinite(table).all(axis=0) & (table[0] >= 0)
        if not valid.all():
            wrong = int(np.argmin(valid))
            raise InputError(f"the schedule gives the step size {table[0, wrong]} at step {first + wrong}")
    if tickets is None:
        return Coefficients(*table), None
    drawn = tickets(count)
    return Coefficients(*table), np.concatenate([drawn, np.zeros((length - count, *drawn.shape[1:]), drawn.dtype)])


def _assemble(pieces: list[Tree], steps: Array, final: Tree, kept: dict[int, Tree], *, noisy: bool) -> Path:
    def join(*columns: Array) -> Array:
        whole = np.concatenate(columns)
        return np.concatenate([whole, np.full((len(steps) - len(whole), *whole.shape[1:]), np.inf)])

    record = jax.tree.map(join, *pieces)
    values, errors = record["values"]
    if not np.isfinite(values[0]):
        raise InputError(f"the function returns {'NaN' if np.isnan(values[0]) else values[0]} at the start")
    # Noise alone can lift a run far above a start at the minimum, so the first step sets the scale too.
    blown = first_divergence(values, max(1.0, *np.abs(values[: 2 if noisy else 1])))
    if blown is not None and not np.isfinite(values[blown]):
        values[blown:] = errors[blown:] = np.inf
    return Path(
        steps=steps,
        values=values,
        errors=errors,
        final=final,
        diverged_at=None if blown is None else int(steps[blown]),
        observed={name: Curve(*curve) for name, curve in record["observed"].items()},
        kept=kept,
        medians=record.get("medians"),
        run_values=record.get("run_values"),
    )
