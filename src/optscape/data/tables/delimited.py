"""A delimited text as a rectangle of cells with named columns."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from optscape.data.tables import margins
from optscape.data.tables.header import has_header
from optscape.data.tables.numerals import ANY_NUMBER, is_number
from optscape.data.tables.rows import Row, Rows, read_rows
from optscape.data.text import Text, clean
from optscape.errors import InputError, nearest

_NO_NAME = re.compile(r"|Unnamed: \d+(?:\.\d+)*|\.\.\.\d+")  # The others are what pandas and readr make of the first.


@dataclass(frozen=True)
class Table:
    """`names` are the header's, or else 1, 2, …. `places` says where in a row each of these columns is."""

    rows: Rows
    names: list[str]
    places: list[int]
    separator: str

    def find(self, name: str) -> int:
        """A column by its name in any letter case, or else by its number from 1."""
        for fold in (str, str.casefold):
            wanted = fold(clean(name).strip())
            matches = [index for index, own in enumerate(self.names) if fold(own) == wanted]
            if len(matches) > 1:
                raise InputError(
                    f"columns {matches[0] + 1} and {matches[1] + 1} are both named {name!r}; give a number"
                )
            if matches:
                return matches[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise InputError(f"there is no column {name!r}{nearest(name, self.names[: 10**4])}")


def read_table(text: Text, header: bool | None = None, label: str | None = None) -> Table:
    rows, separator = read_rows(text)
    width = margins.usual_width(rows)
    rows, comments = margins.without_comments(rows, width, separator)
    rows, title = margins.without_titles(rows, width)
    rows = margins.without_footer(margins.without_rule(rows), width)
    _require_rectangle(rows, width)
    names = _short_header(title, rows, width) if title and header is not False else None
    if len(rows) + bool(names) < 2:
        raise InputError("there are fewer than two rows")
    margins.refuse_totals(rows)
    if not names and (has_header(rows, width, label) if header is None else header):
        names, rows = rows.row(0).cells[:width], rows.between(1)
    elif not names:
        if title and header is None and separator != " ":
            _refuse_misfit(title, rows, width)
        names = _commented_header(comments, rows, width, separator) or [str(place + 1) for place in range(width)]
    places = _places(rows, names)
    return Table(rows, [names[place] or str(place + 1) for place in places], places, separator)


def _require_rectangle(rows: Rows, width: int) -> None:
    wrong, longer = rows.widths < width, rows.widths > width
    if longer.any():
        extra = pc.binary_join(pc.list_slice(rows.cells.filter(longer), width), "")
        wrong[longer] = pc.not_equal(extra, "")
    if wrong.any():
        raise InputError(_misfit(rows.row(int(wrong.argmax())), width))


def _misfit(row: Row, width: int) -> str:
    return f"line {row.line} has {len(row.cells)} cells where the others have {width}"


def _refuse_misfit(title: Row, rows: Rows, width: int) -> None:
    """Decimal commas without quotes, or a lost separator, make a header or a first row look like a title."""
    filled = sum(map(bool, title.cells))
    if title.line + 1 == rows.lines[0] and filled > 1 and 2 * filled >= width != len(title.cells):
        raise InputError(f"{_misfit(title, width)}; if it is a title, say that there is no header (--no-header)")


def _short_header(title: Row, rows: Rows, width: int) -> list[str] | None:
    """A header can lack one cell: over R's row names, or over the empty cell after a trailing separator."""
    if len(title.cells) != width - 1 or not rows:
        return None
    if not any(map(is_number, rows.row(0).cells)):
        return None
    if _is_empty(rows, width - 1):
        return [*title.cells, ""]
    firsts = rows.column(0)
    return ["", *title.cells] if width > 2 and _all_differ(firsts) and _are_row_names(firsts) else None


def _commented_header(comments: list[Row], rows: Rows, width: int, separator: str) -> list[str] | None:
    """NumPy writes its header as a comment."""
    for line, cells in reversed(comments):
        names = cells[1:] if separator == " " and cells[0] == "#" else [cells[0].lstrip("# "), *cells[1:]]
        if line < rows.lines[0] and width in (len(names), len(cells)):
            return names if len(names) == width else cells  # Here # names a column.
    return None


def _places(rows: Rows, names: list[str]) -> list[int]:
    """All columns but the empty nameless ones and the row names, which each round trip through pandas adds to."""
    start = 0
    while start < len(names) and _NO_NAME.fullmatch(names[start]):
        if not (_is_empty(rows, start) or _are_row_names(rows.column(start))):
            break
        start += 1
    first = rows.row(0).cells
    return [
        place
        for place, name in enumerate(names[start:], start)
        if first[place] or not ((name.isdecimal() or _NO_NAME.fullmatch(name)) and _is_empty(rows, place))
    ]


def _are_row_names(cells: pa.ChunkedArray) -> bool:
    """Row numbers, or words that all differ. Measurements all differ too, but they are a feature."""
    if pc.all(pc.utf8_is_decimal(cells)).as_py():
        return True
    return _all_differ(cells) and bool(
        np.mean(np.asarray(pc.match_substring_regex(cells, f"^(?:{ANY_NUMBER})$"))) < 0.5
    )


def _all_differ(cells: pa.ChunkedArray) -> bool:
    return len(cells.unique()) == len(cells)


def _is_empty(rows: Rows, place: int) -> bool:
    return not pc.max(pc.binary_length(rows.column(place))).as_py()
