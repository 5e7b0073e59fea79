"""The order in which SGD visits the rows of a data set."""

from collections.abc import Iterator

import numpy as np

from optscape.arrays import Floats, Integers
from optscape.errors import require_choice

SAMPLINGS = ("independent", "shuffled", "file")


def epoch_samples(rows: int, seed: int, sampling: str) -> Iterator[Integers]:
    """The row numbers of one epoch after another: `independent` draws, a `shuffled` pass, or the `file` order."""
    require_choice("the sampling", sampling, SAMPLINGS)
    rng = np.random.default_rng(seed)
    while True:
        if sampling == "independent":
            yield rng.integers(rows, size=rows)
        else:
            yield rng.permutation(rows) if sampling == "shuffled" else np.arange(rows)


def first_weights(features: int, start: str) -> Floats:
    """`zero`, or `random`: one standard normal vector that every seed and schedule shares."""
    require_choice("the start", start, ("zero", "random"))
    return np.zeros(features) if start == "zero" else np.random.default_rng([0, 1]).standard_normal(features)
