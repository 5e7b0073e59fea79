"""How numbers and missing values are spelled."""

import re

import numpy as np
import pyarrow as pa

from optscape.arrays import Floats

MISSING = ("", "na", "n/a", "#n/a", "nan", "-nan", "null", "?", "inf", "+inf", "-inf", "infinity", "-infinity")
NUMBER = {
    mark: rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][+-]?\d+)?"
    for mark, grouping in ((".", ","), (",", "."))
}
"""By decimal mark. Both Python and Arrow read these patterns."""
ANY_NUMBER = "|".join(f"(?:{pattern})" for pattern in NUMBER.values())

_ANY_NUMBER = re.compile(ANY_NUMBER)


def is_number(cell: str) -> bool:
    return _ANY_NUMBER.fullmatch(cell) is not None


def plain_numbers(cells: pa.Array) -> Floats | None:
    """The nearest doubles, if all cells are finite numbers with a decimal point and no thousands marks."""
    try:
        cells[:8].cast(pa.float64())  # Arrow is slow to fail on a long column of words.
        numbers = np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    return numbers if np.isfinite(numbers).all() else None
