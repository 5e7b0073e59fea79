"""Rows of a data set in the general runner: one a step, as the sparse kernel takes them, or mini-batches."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array
from optscape.errors import InputError, require_choice, require_count
from optscape.methods.noise import Draw
from optscape.methods.sampling import SAMPLINGS, epoch_samples
from optscape.objectives.objective import Function

MOST_ROWS = 10**5
"""In one batch. The runner holds a thousand batches' row numbers at a time."""


class _Rows:
    @property
    def draw(self) -> Draw:
        return Partial(_rows_of)

    @staticmethod
    def batch(function: Function, draw: Array, point: Array) -> Array:
        return function(point, draw)


@dataclass(frozen=True)
class RowNoise(_Rows):
    """Each step sees one row of a `finite_sum`. Run k visits the rows that seed + k visits in `sparse_sgd`."""

    rows: int
    sampling: str = "independent"
    arguments: ClassVar[tuple[Array, ...]] = (np.int64(0),)

    def draw_inputs(self, seed: int, runs: int) -> Callable[[int], Array]:
        return _stream(self.rows, self.sampling, seed, runs)


@dataclass(frozen=True)
class MiniBatches(_Rows):
    """The `noise` of a run in which each step sees the loss of a few rows. The records are of the loss on all rows.

    Run k of an ensemble sees the batches that a comparison's seed number `seed` + k sees.

    Args:
        size: The number of rows in a batch.
        sampling: `independent` draws with replacement, one `shuffled` pass after another, or the `file`'s order.
            A batch may hold the end of one pass and the start of the next.
        rows: How many rows there are. A `LinearModel` and a `Regression` know that. Your own objective is
            ``f(point, rows=None)``, which is the mean over the given row numbers, or over all.

    >>> from optscape import GradientDescent, LinearModel, run
    >>> model = LinearModel([[1.0], [1.0], [1.0], [1.0]], [1.0, 3.0, 5.0, 7.0], "none", loss="squared")
    >>> run(model, GradientDescent(1.0), [0.0], steps=2, noise=MiniBatches(2, "file")).final.tolist()
    [6.0]
    """

    size: int
    sampling: str = "independent"
    rows: int | None = None

    def __post_init__(self) -> None:
        require_count(size=self.size, rows=1 if self.rows is None else self.rows)
        require_choice("the sampling", self.sampling, SAMPLINGS)
        if self.size > MOST_ROWS:
            raise InputError(f"a batch has {self.size:,} rows, past the limit of {MOST_ROWS:,}")

    def fitted_to(self, objective: Any) -> tuple[Any, "MiniBatches"]:
        """The objective in a form that takes row numbers, and these batches of its rows."""
        from optscape.objectives.models import by_rows  # Runs on plain functions need no SciPy.

        if (model := by_rows(objective)) is None:
            if self.rows is None:
                raise InputError("for your own f(point, rows=None), MiniBatches needs `rows`, the number of rows")
            return objective, self
        if self.rows not in (None, model[1]):
            raise InputError(f"MiniBatches has rows={self.rows}, but the model has {model[1]}")
        return model[0], replace(self, rows=model[1])

    @property
    def arguments(self) -> tuple[Array, ...]:
        return (np.zeros(self.size, np.int64),)

    def draw_inputs(self, seed: int, runs: int) -> Callable[[int], Array]:
        take = _stream(self.rows or 1, self.sampling, seed, runs)
        return lambda steps: take(steps * self.size).reshape(steps, self.size, runs)


def _stream(rows: int, sampling: str, seed: int, runs: int) -> Callable[[int], Array]:
    """It hands out the next so many row numbers, with a column for each run."""
    streams = [epoch_samples(rows, seed + run, sampling) for run in range(runs)]
    waiting = np.zeros((0, runs), np.int64)

    def take(count: int) -> Array:
        nonlocal waiting
        if (epochs := -((len(waiting) - count) // rows)) > 0:
            fresh = [np.concatenate([next(stream) for _ in range(epochs)]) for stream in streams]
            waiting = np.concatenate([waiting, np.stack(fresh, axis=1)])
        taken, waiting = waiting[:count], waiting[count:]
        return taken

    return take


def _rows_of(draw_input: Array, size: int, runs: Array) -> Array:
    return draw_input[..., runs]
