"""A file's labels as targets: ±1 for classes, or the numbers themselves."""

import numpy as np
import pandas as pd
import pyarrow as pa

from optscape.arrays import Floats
from optscape.data.tables.numerals import MISSING, plain_numbers
from optscape.data.text import clean
from optscape.errors import InputError, nearest

SIGNS = {"+": "1", "-": "-1"}


def as_targets(labels: pd.Series, where: str, positive: str | None, regression: bool) -> tuple[Floats, str | None]:
    """The targets, and the name of the class +1 if there is one. `labels` are indexed by line number."""
    values = labels if labels.dtype == float else _values(labels.astype(str))
    codes, classes = pd.factorize(values, sort=True)
    if len(classes) < 2:
        raise InputError(f"there is only one class in {where}: {_name(classes[0])}")
    if positive is None and len(classes) > 2:
        if regression and values.dtype == float:
            return values.to_numpy(copy=True), None
        raise _too_many(values, classes, where)
    index = 1 if positive is None else _find(str(positive), classes, where)
    return np.where(codes == index, 1.0, -1.0), _name(classes[index])


def _values(labels: pd.Series) -> pd.Series:
    """Numbers if all are, so that +1, 1 and 1.0 are one class."""
    words = labels.str.lower().replace(SIGNS)
    if (missing := words.isin(MISSING)).any():
        raise InputError(f"line {missing.idxmax()} has no usable label")
    numbers = plain_numbers(pa.array(words))
    return words if numbers is None else pd.Series(numbers, labels.index)


def _find(positive: str, classes: pd.Index, where: str) -> int:
    word = clean(positive).strip().lower()
    word = SIGNS.get(word, word)
    spellings = plain_numbers(pa.array([word])) if classes.dtype == float else [word, word.removesuffix(".")]
    for spelling in [] if spellings is None else spellings:
        if spelling in classes:
            return int(classes.get_loc(spelling))
    names = map(_name, classes[: 10**4])
    raise InputError(f"the class {positive!r} does not occur in {where}{nearest(positive, names)}")


def _too_many(values: pd.Series, classes: pd.Index, where: str) -> InputError:
    counts, shown = values.value_counts(), ", ".join(map(_name, classes[:6])) + (", …" if len(classes) > 6 else "")
    rarest = f"; the rarest is on line {(values == counts.idxmin()).idxmax()}" if counts.min() == 1 else ""
    return InputError(
        f"there are {len(classes)} classes in {where} ({shown}){rarest}. Name the positive one (--positive), "
        "another column (--label), or fit the numbers (--loss squared)"
    )


def _name(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"
