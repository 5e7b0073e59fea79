"""Arrays that are saved with a network but never trained, such as batch norm's running statistics."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from optscape.arrays import Array
from optscape.errors import InputError
from optscape.objectives.landscape import matching

USUAL_NAMES = re.compile(
    r"(?<![a-z])((running|moving)_(mean|var|variance)|num_batches_tracked|batch_stats|(mean|var)_ema|inv_freq)(?![a-z])"
)
"""As PyTorch, Keras, Flax and Haiku write them."""


def whole_numbered(leaves: Mapping[str, Array]) -> set[str]:
    """The arrays of whole numbers among real weights."""
    whole = {name for name, leaf in leaves.items() if hasattr(leaf, "dtype") and np.dtype(leaf.dtype).kind in "biu"}
    return whole if len(whole) < len(leaves) else set()


def buffer_names(leaves: Mapping[str, Array], patterns: Sequence[str]) -> set[str]:
    """A buffer has a usual name or one that fits a pattern, or is whole-numbered."""
    held = {*whole_numbered(leaves), *filter(USUAL_NAMES.search, leaves)}
    held.update(matching(leaves, patterns, "buffers") if patterns else ())
    if len(held) == len(leaves):
        raise InputError(f"all arrays of the weights are buffers, which leaves no parameters: {', '.join(leaves)}")
    return held
