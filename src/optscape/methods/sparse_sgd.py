"""Per-sample SGD on a sparse linear model, for eight schedules at once on shared samples."""

import math
from collections.abc import Sequence

import numpy as np

from optscape.arrays import Floats
from optscape.errors import InputError, require_at_most, require_count
from optscape.methods.lanes import WIDTH
from optscape.methods.path import infinite_from_overflow
from optscape.methods.sampling import epoch_samples
from optscape.methods.schedules import StepSize, step_size_at
from optscape.methods.sgd_kernel import epoch_kernel
from optscape.objectives.linear import LinearModel
from optscape.runtime.progress import track

CACHED_WEIGHTS = 2**12
"""Seeds run together while they have at most so many weights, which then stay in the processor's cache."""
MOST_TOGETHER = 5
MOST_NUMBERS = 10**9


def sparse_sgd(
    model: LinearModel, schedules: Sequence[StepSize], start: Floats, epochs: int, seeds: int, sampling: str
) -> Floats:
    """F after 0, 1, … epochs, with shape (schedule, seed, epochs + 1). From a divergence on it is infinite."""
    if not isinstance(schedules, Sequence | np.ndarray):
        raise InputError("schedules must be a list of step sizes, or of functions of an array of step numbers")
    require_count(0, epochs=epochs)
    require_count(seeds=seeds, schedules=len(schedules))
    start = np.asarray(start, float)
    require_at_most(
        "seeds × (features + epochs × schedules)", seeds * (start.size + (epochs + 1) * len(schedules)), MOST_NUMBERS
    )
    if start.shape != model.features.shape[1:] or not np.isfinite(start).all():
        raise InputError(f"the start must be {model.features.shape[1]} finite weights, one for each feature")
    if not isinstance(model.regulariser, str):
        raise InputError("sparse_sgd takes only the named regularisers; sweep runs your own")
    groups = [schedules[first : first + WIDTH] for first in range(0, len(schedules), WIDTH)]
    with np.errstate(all="ignore"):
        values = np.concatenate([_run_group(model, group, start, epochs, seeds, sampling) for group in groups])
    return infinite_from_overflow(values, axis=-1)


def _run_group(
    model: LinearModel, schedules: Sequence[StepSize], start: Floats, epochs: int, seeds: int, sampling: str
) -> Floats:
    rows, count, features = len(model.targets), len(schedules), model.features
    # Arrays of one type and layout share one compiled kernel.
    entries, targets = (np.require(array, requirements=["C", "W"]) for array in (features.data, model.targets))
    matrix = (features.indptr.astype(np.int64), features.indices.astype(np.uint32), entries)
    data = (matrix, targets, model.squared_row_norms, float(model.strength))
    run_epoch = epoch_kernel(str(model.regulariser), model.loss)
    streams = [epoch_samples(rows, seed, sampling) for seed in range(seeds)]
    together = min(max(CACHED_WEIGHTS // len(start), 1), MOST_TOGETHER)
    weights, step_sizes, scratch = (
        _aligned(seeds, len(start), WIDTH),
        _aligned(rows, WIDTH),
        _aligned(4, together, WIDTH),
    )
    weights[:] = start[:, None]
    values = np.full((seeds, WIDTH, epochs + 1), model.value(start))
    for epoch in track(range(epochs), "SGD"):
        steps = np.arange(epoch * rows, (epoch + 1) * rows)
        for lane, schedule in enumerate(schedules):
            step_sizes[:, lane] = step_size_at(schedule, steps)
        if not 0 <= step_sizes.min() <= step_sizes.max() < np.inf:
            raise InputError(f"a schedule gives a step size that is negative or not finite in epoch {epoch + 1}")
        for first in range(0, seeds, together):
            team = slice(first, first + together)
            samples = np.array([next(stream) for stream in streams[team]])
            run_epoch(weights[team], samples, *data, step_sizes, scratch)
            losses, squares = scratch[:2, : len(samples)]
            # All but G depend on ‖w‖ alone.
            penalised = weights[team].swapaxes(0, 1) if model.regulariser == "g" else np.sqrt(squares)[None]
            values[team, :, epoch + 1] = losses / rows + model.strength * model.penalty(penalised)
    return values[:, :count].swapaxes(0, 1)


def _aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no row of eight straddles two."""
    buffer = np.zeros(math.prod(shape) + WIDTH)
    first = -buffer.ctypes.data // 8 % WIDTH
    return buffer[first : first + math.prod(shape)].reshape(shape)
