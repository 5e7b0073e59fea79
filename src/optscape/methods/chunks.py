"""Cut a run into chunks of one shape, so that its length, step sizes and seed never call for new compiled code."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from optscape.arrays import Array
from optscape.errors import InputError
from optscape.methods.loop import Chunk
from optscape.methods.momentum import Coefficients, Method
from optscape.methods.optimisers import Optimiser
from optscape.runtime.progress import track

CHUNK_STEPS = 1024
"""Steps per compiled call. Between calls a run can be interrupted, or stopped because it has diverged."""


def chunks(
    methods: Sequence[Method | Optimiser],
    draw_inputs: Callable[[int], Array] | None,
    steps: int,
    every: int,
    keep: Collection[int],
) -> Iterator[tuple[int, Chunk]]:
    """Each chunk with its first step. One starts at every step in `keep`, and the last one only records."""
    length = max(CHUNK_STEPS // every, 1) * every
    edges = sorted({*range(0, steps, length), *keep, steps})
    for first, last in track([*pairwise(edges), (steps, steps)], "Running"):
        count = last - first
        coefficients = [_coefficients(method, first, count, length) for method in methods]
        drawn = None if draw_inputs is None else padded(draw_inputs(count), length + 1)
        yield first, Chunk(count // every if count else 1, every if count else 0, coefficients, drawn)


def _coefficients(method: Method | Optimiser, first: int, count: int, length: int) -> Coefficients:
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
    return Coefficients(*table)


def padded(rows: Array, length: int) -> Array:
    return np.concatenate([rows, np.zeros((length - len(rows), *rows.shape[1:]), rows.dtype)])
