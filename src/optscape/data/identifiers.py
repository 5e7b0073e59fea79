"""Tell identifiers and row numbers from measurements.

A model that is given them can learn each row's label by heart, or read it off the order of a sorted file.
"""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from optscape.arrays import Floats

FEWEST_ROWS = 5
"""Fewer values than this can count up, or all differ, by chance."""
MANY = 20

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|#")
_IDENTIFIER = re.compile(
    r"(?!(has|is|valid|with) )(.* )?(ids?|uu?id|guid|identifier)( number| no| code)?|id .*"
    r"|row ?(id|names?|num|number|no|index)|(user|customer|patient|passenger|subject|sample|record|case|item|order)id"
)
_SERIAL = re.compile(
    r"(.* )?(no|nr|nbr|num|number|code|key|serial|#)"
    r"|(index|idx|level|row|obs|observation|case|record|instant|sample|subject|patient|unnamed)( level)?"
)
_QUANTITY = re.compile(r"(?!.*\b(code|key|serial)\b)((.* )?(no|num|number)|index|level|sample)")
"""Names of serial numbers that quantities have too, such as a Reynolds number, a price index or the gas NO."""
_OWNER = re.compile(
    r"subj|subject|patient|participant|person|respondent|customer|user|idno|idnum|idcode"
    r"|(?!.*(?:ac|lip|hum|a|val|o|u|sol|[bgrm]r?|k|cov|rap)id$)[a-z]+id"  # Not words such as acid and paid.
)


class Finding(NamedTuple):
    """`reason` follows "it". Where the finding is not `sure`, the column could as well be a measurement."""

    reason: str
    sure: bool = True


_NAMED = Finding("is named like an identifier")


def identify(name: str, column: Floats | pd.Categorical, first: bool, readable: bool = True) -> Finding | None:
    """Why a column looks like an identifier, if it does. Amounts and dates are not `readable`, and differ anyway."""
    words = " ".join(_WORD.findall(name)).lower()
    if isinstance(column, np.ndarray):
        return _among_numbers(column, words, first) if _may_identify(column, words) else None
    if _IDENTIFIER.fullmatch(words):
        return _NAMED
    filled, different = int(column.notna().sum()), len(column.categories)
    if readable and (different == filled >= FEWEST_ROWS or different > max(filled / 2, MANY)):
        return Finding(f"holds {different} different texts in {filled} rows")
    return None


def _may_identify(column: Floats, words: str) -> bool:
    """Only whole numbers can. Most columns show in their first rows that they repeat too often, or have fractions."""
    head = column[:100]
    varied = len(set(head.tolist())) > 0.8 * len(head) or 2 * np.count_nonzero(head[1:] - head[:-1] == 1) > len(head)
    suspect = varied or _numbers_groups(head) or _IDENTIFIER.fullmatch(words) or _OWNER.fullmatch(words)
    return bool(suspect) and not any((part > np.floor(part)).any() for part in (head, column))


def _among_numbers(column: Floats, words: str, first: bool) -> Finding | None:
    if _IDENTIFIER.fullmatch(words):
        return _NAMED
    values = column[~np.isnan(column)]
    count, different, steps = len(values), len(pd.unique(values)), np.diff(values)
    if _OWNER.fullmatch(words) and different > MANY / 2:
        return Finding("holds whole numbers that seem to name people or things", sure=False)
    if count < 3 or different <= 2:
        return None
    low, high, rises = float(values.min()), float(values.max()), np.count_nonzero(steps > 0)
    span, ordered = high - low + 1, different == count and rises in (0, count - 1)
    # Measurements over this span would be expected to hold more than ten equal pairs.
    crowded = different == count and count**2 / (2 * span) > 10
    if _SERIAL.fullmatch(words) and different >= 0.9 * count:
        sure = ordered or crowded or span == different or not _QUANTITY.fullmatch(words)
        return Finding("is named like a serial number, and its values hardly repeat", sure)
    if count < FEWEST_ROWS:
        return None
    nameless = words in ("", "x", "v", "n", "i") and low >= 0  # Otherwise these could be years, ages or ranks.
    # Files that were joined count their rows anew, but not as often as the hours of the day start again.
    if (ordered and span <= 2 * count) or (np.count_nonzero(steps == 1) > 0.8 * len(steps) and different > count / 5):
        return Finding("counts the rows", sure=nameless or values[0] in (0, 1))
    if crowded:
        return Finding("numbers the rows, with no number twice", sure=nameless)
    if ordered and count >= 2 * FEWEST_ROWS:
        return Finding("holds whole numbers in order, with none twice", sure=False)
    if different > MANY and _numbers_groups(values):
        return Finding("counts groups of rows that are all of one size", sure=False)
    fewest, most = (len(f"{max(end, 0):.0f}") for end in (low, high))
    long = fewest >= 4 if first else fewest == most >= 6
    if long and count >= MANY and different >= 0.9 * count:
        return Finding("holds long whole numbers that hardly repeat", sure=False)
    return None


def _numbers_groups(values: Floats) -> bool:
    """As in 1, 1, 1, 2, 2, 2, 3, where each subject was measured equally often."""
    size = int(np.argmax(values != values[0])) if len(values) else 0
    return size > 1 and values[0] in (0, 1) and np.array_equal(values, values[0] + np.arange(len(values)) // size)


def row_number_notes(features: csr_array) -> list[str]:
    """For a matrix, which has no columns to choose by name: a sentence for each feature that counts the rows."""
    head = features[: 2 * FEWEST_ROWS]
    steps = head[1:] - head[:-1]
    columns, rises = np.unique(steps.indices[steps.data >= 1], return_counts=True)
    return [
        f"Feature {column + 1} {found.reason}, like an identifier. It is kept; remove it unless it is a measurement."
        for column in columns[rises == steps.shape[0]][:MANY]
        if (found := identify("", features[:, [column]].toarray().ravel(), first=False))
    ]
