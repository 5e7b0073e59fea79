# mypy: allow-untyped-decorators
"""Per-sample SGD on a sparse linear model, for eight schedules at once on shared samples.

A step costs the row's non-zeros: the regularisers ‖w‖ and ‖w‖²/2 only shrink w, and that goes into one scale factor.
G moves every weight, so its step costs the number of features.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import sha256
from inspect import getsource

import numpy as np
from numba import njit

from optscape.arrays import Array, Floats
from optscape.methods import lanes
from optscape.methods.lanes import (
    WIDTH,
    Lanes,
    any_less,
    at_least,
    exp,
    load,
    over_root,
    polynomial,
    spread,
    store,
    where_positive,
)
from optscape.methods.sampling import epoch_samples
from optscape.methods.schedules import Schedule
from optscape.objectives.linear import LinearModel
from optscape.progress import track

_SINH_SERIES = tuple(2 / math.factorial(order) for order in range(21, 1, -2))


def sparse_sgd(
    model: LinearModel, schedules: Sequence[Schedule], start: Floats, epochs: int, seeds: int, sampling: str
) -> Floats:
    """F after 0, 1, … epochs, with shape (schedule, seed, epochs + 1). From a divergence on it is infinite."""
    groups = [schedules[first : first + WIDTH] for first in range(0, len(schedules), WIDTH)]
    return np.concatenate([_run_group(model, group, start, epochs, seeds, sampling) for group in groups])


def _run_group(
    model: LinearModel, schedules: Sequence[Schedule], start: Floats, epochs: int, seeds: int, sampling: str
) -> Floats:
    rows, count = len(model.targets), len(schedules)
    matrix = (model.features.indptr.astype(np.int64), model.features.indices.astype(np.uint32), model.features.data)
    run_epoch = _compile(str(model.regulariser), model.loss)
    streams = [epoch_samples(rows, seed, sampling) for seed in range(seeds)]
    weights = _aligned(seeds, len(start), WIDTH)
    weights[:] = start[:, None]
    step_sizes, predictions = _aligned(rows, WIDTH), _aligned(rows, WIDTH)
    values = np.full((count, seeds, epochs + 1), model.value(start))
    for epoch in track(range(epochs), "SGD"):
        for lane, schedule in enumerate(schedules):
            step_sizes[:, lane] = schedule(np.arange(epoch * rows, (epoch + 1) * rows))
        for seed, stream in enumerate(streams):
            data = (matrix, model.targets, model.squared_row_norms, float(model.strength))
            run_epoch(weights[seed], *data, next(stream), step_sizes, predictions)
            with np.errstate(all="ignore"):
                values[:, seed, epoch + 1] = model.value(weights[seed, :, :count], predictions.T[:count].copy().T)
    return np.where(np.logical_and.accumulate(np.isfinite(values), axis=-1), values, np.inf)


def _aligned(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no row of eight straddles two."""
    buffer = np.zeros(math.prod(shape) + WIDTH)
    first = -buffer.ctypes.data // 8 % WIDTH
    return buffer[first : first + math.prod(shape)].reshape(shape)


@cache
def _compile(regulariser: str, loss: str) -> Callable[..., None]:
    logistic, dense = loss == "logistic", regulariser == "g"
    by_norm, shrinks = regulariser == "norm", regulariser in ("norm", "l2")
    # Numba's disk cache watches this file and the closure, but no other file.
    lanes_version = int(sha256(getsource(lanes).encode()).hexdigest()[:15], 16)

    @njit(cache=True, error_model="numpy")
    def run_epoch(
        weights: Floats,
        matrix: Array,
        targets: Floats,
        row_norms: Floats,
        strength: float,
        samples: Array,
        step_sizes: Floats,
        predictions: Floats,
    ) -> int:
        """Update `weights` in place, then write Xw into `predictions`. Inside, w = scale × weights."""
        starts, columns, entries = matrix
        scale = spread(1.0)
        square = _rescale(weights, scale)
        for step in range(len(samples)):
            row, eta = samples[step], load(step_sizes, step)
            prediction = scale * _dot(weights, matrix, row)
            if logistic:
                pull = eta * targets[row] / (1.0 + exp(targets[row] * prediction))
            else:
                pull = eta * (targets[row] - prediction)
            if dense:
                _descend_g(weights, eta * strength)
            if shrinks:
                rate = eta * strength
                shrink = 1.0 - (where_positive(square, over_root(rate, square), 0.0) if by_norm else rate)
                scale = scale * shrink
                square = shrink * shrink * square
                if any_less(scale * scale, 1e-60) or any_less(1e60, scale * scale):
                    square, scale = _rescale(weights, scale), spread(1.0)
                if by_norm:
                    square = at_least(square + pull * (2.0 * shrink * prediction + pull * row_norms[row]), 0.0)
                pull = pull / scale
            for index in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                store(weights, columns[index], load(weights, columns[index]) + pull * entries[index])
        _rescale(weights, scale)
        for row in range(len(targets)):
            store(predictions, row, _dot(weights, matrix, row))
        return lanes_version

    return run_epoch  # type: ignore[no-any-return]


@njit(inline="always")
def _dot(weights: Floats, matrix: Array, row: int) -> Lanes:
    starts, columns, entries = matrix
    even, odd = spread(0.0), spread(0.0)  # Two sums in turn halve the wait for each addition.
    for index in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        even, odd = odd, even + load(weights, columns[index]) * entries[index]
    return even + odd


@njit
def _rescale(weights: Floats, scale: Lanes) -> Lanes:
    """Multiply the scale into the weights, and return ‖w‖²."""
    square = spread(0.0)
    for column in range(len(weights)):
        weight = load(weights, column) * scale
        store(weights, column, weight)
        square = square + weight * weight
    return square


@njit(inline="always")
def _descend_g(weights: Floats, rate: Lanes) -> None:
    """w ← w − rate·G′(w), with G′ = 2(sinh w − w). The series is exact to rounding for |w| ≤ 2."""
    for column in range(len(weights)):
        weight = load(weights, column)
        square = weight * weight
        slope = polynomial(_SINH_SERIES, square) * square * weight
        if any_less(4.0, square):
            growth = exp(weight)
            slope = where_positive(square - 4.0, growth - 1.0 / growth - 2.0 * weight, slope)
        store(weights, column, weight - rate * slope)
