"""Decide whether a table's first row names its columns."""

import re

import pyarrow.compute as pc

from optscape.data.faults import Faults
from optscape.data.tables.numerals import MISSING, is_number
from optscape.data.tables.rows import Rows
from optscape.data.text import clean

LABEL_NAMES = ("label", "class", "target")

_FRACTION = re.compile(r"[-+]?\d*[.,]\d+")


def has_header(rows: Rows, width: int, label: str | None, faults: Faults) -> bool:
    """A known `label` column helps."""
    line, first = rows.row(0)
    if label and not label.isdecimal() and clean(label).strip().casefold() in map(str.casefold, first):
        return True
    if len(votes := _votes(rows, first[:width])) != 1:
        faults.add(f"line {line} could be a header or a row; if it is a row, give --no-header instead", "--header")
    return votes != {False}


def _votes(rows: Rows, first: list[str]) -> set[bool]:
    sample = rows.cells[1 : 1 + min(500, max(10, 20_000 // len(first)))].to_pylist()
    below = {column: cells for column, cells in enumerate(zip(*sample, strict=False)) if any(cells)}
    numeric = [column for column, cells in below.items() if 2 * sum(map(bool, map(is_number, cells))) > len(cells)]
    if not numeric:
        # Among categories, a name is a value that never comes again.
        return {_is_unique(rows, column) for column, cells in below.items() if len(set(cells)) < len(cells)}
    votes = {not is_number(first[column]) for column in numeric if first[column].lower() not in MISSING} or {False}
    return votes if votes == {True} else _votes_on_numbers(rows, first, below, numeric) or votes


def _votes_on_numbers(rows: Rows, first: list[str], below: dict[int, tuple[str, ...]], numeric: list[int]) -> set[bool]:
    """Names can be numbers: wavelengths, years, or the 0, 1, 2, … that pandas gives to nameless columns."""
    counting = [str(column) for column in range(len(first))]
    labels = [column for column in below if first[column].casefold() in LABEL_NAMES]
    if (len(first) > 2 and first == ["", *counting[:-1]] and 0 in below) or any(_is_unique(rows, c) for c in labels):
        return {True}
    whole = all(first[column].isdecimal() for column in numeric) and any(first[column] != "0" for column in numeric)
    odd = (
        whole
        and all(sum(map(bool, map(_FRACTION.fullmatch, below[c]))) > 0.9 * len(below[c]) for c in numeric)
        and all(_is_unique(rows, column) for column in below.keys() - numeric)
    )
    return {True, False} if odd or (len(first) > 2 and first == counting) else set()


def _is_unique(rows: Rows, column: int) -> bool:
    """Whether the column's first cell never comes again."""
    cells = rows.column(column)
    return not pc.any(pc.equal(pc.utf8_lower(cells[1:].unique()), pc.utf8_lower(cells[0]))).as_py()
