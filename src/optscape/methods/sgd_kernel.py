# mypy: allow-untyped-decorators
"""One epoch of per-sample SGD in Numba. Every number here is eight: one for each schedule.

A step costs the row's non-zeros: the regularisers ‖w‖ and ‖w‖²/2 only shrink w, and that goes into one scale factor.
G moves every weight, so its step costs the number of features.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

import numpy as np
from llvmlite.binding import get_host_cpu_name
from numba import njit

from optscape.arrays import Array, Floats
from optscape.methods import lanes
from optscape.methods.lanes import (
    WIDTH,
    Lanes,
    any_less,
    at_least,
    at_most,
    exp,
    load,
    over_root,
    polynomial,
    prefetch,
    spread,
    store,
    where_positive,
)

_SINH_SERIES = tuple(2 / math.factorial(order) for order in range(21, 1, -2))
_BLOCK_ROWS = 256


@cache
def epoch_kernel(regulariser: str, loss: str) -> Callable[..., None]:
    logistic, dense = loss == "logistic", regulariser == "g"
    by_norm, shrinks = regulariser == "norm", regulariser in ("norm", "l2")

    def run_epoch(
        weights: Floats,
        samples: Array,
        matrix: Array,
        targets: Floats,
        row_norms: Floats,
        strength: float,
        step_sizes: Floats,
        scratch: Floats,
    ) -> None:
        """Update some seeds' weights in place. Inside, w = scale × weights.

        A step is one long chain of dependent operations, so the seeds go through each of its stages together.
        The first two rows of `scratch` end as each seed's total loss and ‖w‖².
        """
        starts, columns, entries = matrix
        losses, squares, scales, pulls = scratch[0], scratch[1], scratch[2], scratch[3]
        seeds, steps = samples.shape
        for seed in range(seeds):
            store(scales, seed, spread(1.0))
            store(squares, seed, _rescale(weights[seed], spread(1.0)))
        for step in range(steps):
            eta = load(step_sizes, step)
            for seed in range(seeds):
                prefetch(starts, samples[seed, min(step + 4, steps - 1)])
                _prefetch_row(matrix, targets, samples[seed, min(step + 2, steps - 1)])
                store(pulls, seed, _dot(weights[seed], matrix, samples[seed, step]))
            for seed in range(seeds):
                row, scale = samples[seed, step], load(scales, seed)
                prediction = scale * load(pulls, seed)
                if logistic:
                    pull = eta * targets[row] / (1.0 + exp(targets[row] * prediction))
                else:
                    pull = eta * (targets[row] - prediction)
                if dense:
                    _descend_g(weights[seed], eta * strength)
                if shrinks:
                    rate, square = eta * strength, load(squares, seed)
                    shrink = 1.0 - (where_positive(square, over_root(rate, square), 0.0) if by_norm else rate)
                    scale, square = scale * shrink, shrink * shrink * square
                    if any_less(scale * scale, 1e-60) or any_less(1e60, scale * scale):
                        square, scale = _rescale(weights[seed], scale), spread(1.0)
                    if by_norm:
                        square = square + pull * (2.0 * shrink * prediction + pull * row_norms[row])
                        store(squares, seed, at_least(square, 0.0))
                    store(scales, seed, scale)
                    pull = pull / scale
                store(pulls, seed, pull)
            for seed in range(seeds):
                row, pull, own = samples[seed, step], load(pulls, seed), weights[seed]
                for index in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                    store(own, columns[index], load(own, columns[index]) + pull * entries[index])
        for seed in range(seeds):
            store(squares, seed, _rescale(weights[seed], load(scales, seed)))
            _total_loss(weights[seed], matrix, targets, logistic, losses[seed], pulls[seed])

    # Numba's disk cache watches no other file, and an interrupted or parallel write can mix up variants of one name.
    variant = (regulariser, loss, get_host_cpu_name(), Path(__file__).read_bytes(), Path(lanes.__file__).read_bytes())
    run_epoch.__qualname__ += sha256(repr(variant).encode()).hexdigest()[:16]
    kernel = njit(run_epoch, error_model="numpy", nogil=True, _nrt=False)
    with suppress(RuntimeError):  # There is nowhere to write, so each process compiles for itself.
        kernel.enable_caching()
    return kernel  # type: ignore[no-any-return]


@njit(inline="always")
def _prefetch_row(matrix: Array, targets: Floats, row: int) -> None:
    starts, columns, entries = matrix
    prefetch(targets, row)
    for index in range(starts[row], starts[row + 1] + 15, 16):
        prefetch(columns, index)
        prefetch(entries, index)
        prefetch(entries, index + 8)


@njit(inline="always")
def _dot(weights: Floats, matrix: Array, row: int) -> Lanes:
    starts, columns, entries = matrix
    even, odd = spread(0.0), spread(0.0)  # Two sums in turn halve the wait for each addition.
    for index in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
        even, odd = odd, even + load(weights, columns[index]) * entries[index]
    return even + odd


@njit(_nrt=False)
def _total_loss(weights: Floats, matrix: Array, targets: Floats, logistic: bool, total: Floats, spare: Floats) -> None:
    """log(1 + exp(z)) = max(z, 0) + log(1 + exp(−|z|)), and a block of rows shares one logarithm, of their product."""
    total[:] = 0.0
    for first in range(0, len(targets), _BLOCK_ROWS):
        plain, excess = spread(0.0), spread(0.0)  # The product is 1 + excess, which keeps small losses exact.
        for row in range(first, min(first + _BLOCK_ROWS, len(targets))):
            prediction = _dot(weights, matrix, row)
            if logistic:
                margin = targets[row] * prediction
                small = exp(at_most(margin, 0.0 - margin))
                plain, excess = plain - at_most(margin, 0.0), excess * (1.0 + small) + small
            else:
                plain = plain + 0.5 * (prediction - targets[row]) * (prediction - targets[row])
        store(total, 0, load(total, 0) + plain)
        store(spare, 0, excess)
        for lane in range(WIDTH):
            total[lane] += math.log1p(spare[lane])


@njit(_nrt=False)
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
