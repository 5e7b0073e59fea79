"""Sums over very long vectors, in double precision and without a second copy of them."""

import math

import numpy as np

from optscape.arrays import Array, Floats

PIECE = 2**16
"""A float32 sum over 10⁸ entries would keep three digits. Over pieces of this length it keeps six."""


def inner(rows: Floats, vector: Floats) -> Array:
    """``rows @ vector``, for one row or several."""
    if len(vector) <= PIECE:
        return (rows @ vector).astype(float, copy=False)
    return sum(inner(rows[..., at : at + PIECE], vector[at : at + PIECE]) for at in range(0, len(vector), PIECE))


def norm(vector: Floats) -> float:
    return math.sqrt(inner(vector, vector))


def rotate(rows: Floats, mixes: Floats) -> None:
    """Overwrite the first rows with ``mixes @ rows``."""
    mixes = np.ascontiguousarray(mixes, rows.dtype)
    for at in range(0, rows.shape[1], PIECE):
        rows[: len(mixes), at : at + PIECE] = mixes @ rows[:, at : at + PIECE]
