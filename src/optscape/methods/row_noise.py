"""Per-sample SGD in the general runner, on the same samples as the sparse kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array
from optscape.methods.noise import Draw
from optscape.methods.sampling import epoch_samples
from optscape.objectives.objective import Function


@dataclass(frozen=True)
class RowNoise:
    """Each step sees one row of a `finite_sum`. Run k visits the rows that seed + k visits in `sparse_sgd`."""

    rows: int
    sampling: str = "independent"
    arguments: ClassVar[tuple[Array, ...]] = (np.int64(0),)

    def tickets(self, seed: int, runs: int) -> Callable[[int], Array]:
        streams = [epoch_samples(self.rows, seed + run, self.sampling) for run in range(runs)]
        waiting = np.zeros((0, runs), np.int64)

        def take(steps: int) -> Array:
            nonlocal waiting
            while len(waiting) < steps:
                waiting = np.concatenate([waiting, np.stack([next(stream) for stream in streams], axis=1)])
            taken, waiting = waiting[:steps], waiting[steps:]
            return taken

        return take

    @property
    def draw(self) -> Draw:
        return Partial(_rows_of)

    @staticmethod
    def batch(function: Function, draw: Array, point: Array) -> Array:
        return function(point, draw)


def _rows_of(ticket: Array, size: int, runs: Array) -> Array:
    return ticket[runs]
