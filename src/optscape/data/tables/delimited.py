"""A delimited text as a rectangle of cells with named columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from optscape.data.faults import Faults, listed
from optscape.data.tables import margins
from optscape.data.tables.header import has_header
from optscape.data.tables.numerals import ANY_NUMBER, is_number, whole_matches
from optscape.data.tables.rows import Row, Rows, read_rows
from optscape.data.text import Text, clean
from optscape.errors import InputError, nearest

_NO_NAME = re.compile(r"|Unnamed: \d+(?:\.\d+)*|\.\.\.\d+")  # The others are what pandas and readr make of the first.


@dataclass(frozen=True)
class Table:
    """`names` are the header's, or else 1, 2, …. The first `row_names` columns are nameless, and have no number."""

    cells: Callable[[int], pa.ChunkedArray]
    names: list[str]
    lines: pd.Index
    separator: str = ","
    row_names: int = 0
    nominal: frozenset[int] = frozenset()
    """The columns that the file declares as three or more categories. Their codes are no quantities."""

    def find(self, name: str) -> int:
        """A column by its name in any letter case, or else by its number from 1."""
        for fold in (str, str.casefold):
            matches = [index for index, own in enumerate(self.names) if fold(own) == fold(clean(name).strip())]
            if len(matches) > 1:
                raise InputError(f"{len(matches)} columns are named {name!r}; give a number")
            if matches:
                return matches[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.names) - self.row_names:
            return int(name) - 1 + self.row_names
        raise InputError(f"there is no column {name!r}{nearest(name, self.names[: 10**4])}")


def read_table(text: Text, header: bool | None, label: str | None, faults: Faults) -> Table:
    rows, separator = read_rows(text)
    width = margins.usual_width(rows)
    rows, comments = margins.without_comments(rows, width, separator)
    rows, title = margins.without_titles(rows, width)
    rows = _without_misfits(margins.without_footer(rows, width), width, faults)
    names = _short_header(title, rows, width) if title and header is not False else None
    if len(rows) + bool(names) < 2:
        raise InputError("there are fewer than two rows")
    rows = margins.without_totals(rows, faults)
    if not names and (has_header(rows, width, label, faults) if header is None else header):
        names, rows = rows.row(0).cells[:width], rows.between(1)
    elif not names:
        if title and header is None and separator != " " and _may_be_a_row(title, rows, width):
            cause = f"line {title.line} has {len(title.cells)} cells where the others have {width}"
            faults.add(f"{cause}; correct it, unless it is a title", "--no-header")
        names = _commented_header(comments, rows, width, separator) or [str(place + 1) for place in range(width)]
    first, nameless = rows.row(0).cells, [bool(_NO_NAME.fullmatch(name)) for name in names]
    places = [p for p in range(width) if first[p] or not ((names[p].isdecimal() or nameless[p]) and _is_empty(rows, p))]
    # Each round trip through pandas adds a column of row names.
    start = len(list(takewhile(lambda place: nameless[place] and _are_row_names(rows.column(place)), places)))
    names = [names[p] or (f"Unnamed: {p}" if p in places[:start] else str(p + 1)) for p in places]
    return Table(lambda index: rows.column(places[index]), names, pd.Index(rows.lines, name="line"), separator, start)


def _without_misfits(rows: Rows, width: int, faults: Faults) -> Rows:
    wrong, longer = rows.widths < width, rows.widths > width
    if longer.any():
        wrong[longer] = pc.not_equal(pc.binary_join(pc.list_slice(rows.cells.filter(longer), width), ""), "")
    if misfits := [f"line {n} has {k} cells" for n, k in zip(rows.lines[wrong], rows.widths[wrong], strict=True)]:
        faults.add(f"{listed(misfits, most=10)} where the others have {width}")
    return rows.without(np.flatnonzero(wrong).tolist())


def _may_be_a_row(title: Row, rows: Rows, width: int) -> bool:
    """Decimal commas without quotes, or a lost separator, make a header or a first row look like a title."""
    filled = sum(map(bool, title.cells))
    return bool(title.line + 1 == rows.lines[0] and filled > 1 and 2 * filled >= width != len(title.cells))


def _short_header(title: Row, rows: Rows, width: int) -> list[str] | None:
    """A header can lack one cell: over R's row names, or over the empty cell after a trailing separator."""
    if len(title.cells) != width - 1 or not rows or not any(map(is_number, rows.row(0).cells)):
        return None
    if _is_empty(rows, width - 1):
        return [*title.cells, ""]
    firsts = rows.column(0)
    return ["", *title.cells] if width > 2 and len(firsts.unique()) == len(rows) and _are_row_names(firsts) else None


def _commented_header(comments: list[Row], rows: Rows, width: int, separator: str) -> list[str] | None:
    """NumPy writes its header as a comment."""
    for line, cells in reversed(comments):
        names = cells[1:] if separator == " " and cells[0] == "#" else [cells[0].lstrip("# "), *cells[1:]]
        if line < rows.lines[0] and width in (len(names), len(cells)):
            return names if len(names) == width else cells  # Here # names a column.
    return None


def _are_row_names(cells: pa.ChunkedArray) -> bool:
    """Row numbers, or words that all differ. Measurements all differ too, but they are a feature."""
    if pc.all(pc.utf8_is_decimal(cells)).as_py():
        return True
    return len(cells.unique()) == len(cells) and 2 * int(whole_matches(cells, ANY_NUMBER).sum()) < len(cells)


def _is_empty(rows: Rows, place: int) -> bool:
    return not pc.max(pc.binary_length(rows.column(place))).as_py()
