"""How numbers and missing values are spelled."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from optscape.arrays import Floats

Mask = NDArray[np.bool_]

MISSING = ("", "na", "<na>", "n/a", "#n/a", "nan", "-nan", "null", "?", "inf", "+inf", "-inf", "infinity", "-infinity")
NUMBER = {
    mark: rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][+-]?\d+)?"
    for mark, grouping in ((".", ","), (",", "."))
}
"""By decimal mark. Both Python and Arrow read these patterns."""
ANY_NUMBER = "|".join(f"(?:{pattern})" for pattern in NUMBER.values())
is_number = re.compile(ANY_NUMBER).fullmatch


def whole_matches(cells: pa.Array, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def plain_numbers(cells: pa.Array) -> Floats | None:
    """The nearest doubles, if all cells are finite numbers with a decimal point and no thousands marks."""
    try:
        cells[:8].cast(pa.float64())  # Arrow is slow to fail on a long column of words.
        numbers = np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return numbers if np.isfinite(numbers).all() else None
