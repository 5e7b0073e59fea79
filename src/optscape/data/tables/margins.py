"""Take away what people put around a table: comments, titles, rules and footers."""

import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from optscape.data.faults import Faults
from optscape.data.tables.numerals import ANY_NUMBER, is_number, whole_matches
from optscape.data.tables.rows import NO_TABLE, Row, Rows
from optscape.errors import InputError

FOOTER_ROWS = 100

_RULE = re.compile(r":?[-=][-=+]{2,}:?|:-+:?|-+:")
_NOTE = re.compile(r"[(\[]\d+ rows?\b|```|\*+ ?[^\W\d]|[^\W\d][\w ]*: ")
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum|summe|gesamt", re.IGNORECASE)


def usual_width(rows: Rows) -> int:
    remarks = np.asarray(pc.starts_with(rows.column(0), "# "))
    if not (widths := Counter(rows.widths[(rows.widths > 1) & ~remarks].tolist())):
        raise InputError(NO_TABLE)
    return int(widths.most_common(1)[0][0])


def without_comments(rows: Rows, width: int, separator: str) -> tuple[Rows, list[Row]]:
    """The other rows, and the comments."""
    firsts = rows.column(0)
    marked = {index: rows.row(index) for index in np.flatnonzero(pc.starts_with(firsts, "#")).tolist()}
    if not marked:
        return rows, []
    numbers_first = bool(whole_matches(firsts.filter(rows.widths == width), ANY_NUMBER).any())
    comments = {index: row for index, row in marked.items() if _is_comment(row, width, separator, numbers_first)}
    return rows.without(list(comments)), list(comments.values())


def without_titles(rows: Rows, width: int) -> tuple[Rows, Row | None]:
    """The other rows, and the last title, which may yet prove to be a header."""
    count = next((index for index in range(len(rows)) if not _is_title(rows.row(index), width)), len(rows))
    return rows.between(count), rows.row(count - 1) if count else None


def without_footer(rows: Rows, width: int) -> Rows:
    """A row that was cut short must not pass for a footer, so one needs an empty line above it or a note's form."""
    if len(rows) > 1 and all(map(_RULE.fullmatch, _filled(rows.row(1)))):  # Markdown's line below the header.
        rows = rows.without([1])
    stop = len(rows)
    for index in range(len(rows) - 1, max(1, len(rows) - FOOTER_ROWS), -1):
        row = rows.row(index)
        if not _is_title(row, width) or any(map(is_number, row.cells)):
            break
        first = _filled(row)[0]
        apart = row.line > rows.lines[index - 1] + 1 and first[0].isalpha()
        if (apart or _NOTE.match(first) or _RULE.fullmatch(first)) and not _starts_a_row(rows, index, first):
            stop = index
    return rows.between(0, stop)


def without_totals(rows: Rows, faults: Faults) -> Rows:
    line, (first, *_) = rows.row(len(rows) - 1)
    if totals := bool(_TOTAL.fullmatch(first)) and not _starts_a_row(rows, len(rows) - 1, first):
        faults.add(f"line {line} starts with {first!r}, like a row of totals; delete it")
    return rows.between(0, -1) if totals and len(rows) > 2 else rows


def _starts_a_row(rows: Rows, stop: int, cell: str) -> bool:
    return bool(pc.any(pc.starts_with(rows.between(0, min(stop, 10**4)).column(0), cell)).as_py())


def _is_comment(row: Row, width: int, separator: str, numbers_first: bool) -> bool:
    """A full row that starts like #ff0000 is data. So is one like #333, unless the first column holds numbers."""
    if (first := row.cells[0]).startswith("# ") or len(row.cells) != width:
        return True
    if first == "#":
        return numbers_first and separator == " "
    return numbers_first and re.fullmatch(r"#[-+]?\d{0,5}(?:[.,]\d+)?", first) is not None


def _is_title(row: Row, width: int) -> bool:
    """A line of words that has not the table's width, or is padded out with empty cells."""
    filled = _filled(row)
    fits = len(row.cells) >= width and not any(row.cells[width:])
    sparse = not fits or (2 * len(filled) <= width and not row.cells[width - 1])
    return sparse and not is_number(filled[0])


def _filled(row: Row) -> list[str]:
    return [cell for cell in row.cells if cell]
