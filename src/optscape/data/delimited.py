"""Read a delimited table. This module alone settles the separator, the header and the decimal mark."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from optscape.errors import InputError, nearest

SEPARATORS = ("\t", ";", "|", ",", " ")
"""In order of preference: a file of semicolons may well have a comma in every row, but hardly the reverse."""
MISSING = ("", "na", "n/a", "#n/a", "nan", "-nan", "null", "?", "inf", "+inf", "-inf", "infinity", "-infinity")
NUMBER = {
    mark: rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{grouping} '’]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
    r"(?:[eE][+-]?\d+)?"
    for mark, grouping in ((".", ","), (",", "."))
}
ANY_NUMBER = "|".join(f"(?:{pattern})" for pattern in NUMBER.values())
SAMPLE_ROWS = 500


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """`cells` is text, indexed by line number. `names` are the header's, or else 1, 2, …."""

    cells: pd.DataFrame
    names: list[str]
    separator: str

    def find(self, name: str) -> int:
        """A column by its name in any letter case, or else by its number from 1."""
        for fold in (str, str.casefold):
            matches = [
                index
                for index, own in enumerate(self.names)
                if fold(own) == fold(unicodedata.normalize("NFKC", name).strip())
            ]
            if len(matches) > 1:
                raise InputError(
                    f"columns {matches[0] + 1} and {matches[1] + 1} are both named {name!r}; give a number"
                )
            if matches:
                return matches[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise InputError(f"there is no column {name!r}{nearest(name, self.names)}")

    def place(self, column: int, wrong: pd.Series) -> str:
        """The first cell that `wrong` marks, for a message."""
        line = wrong.idxmax()
        return f"line {line}, column {self.names[column]!r}: {self.cells.at[line, column]!r}"


def read_table(text: str, header: bool | None = None, label: str | None = None) -> Table:
    """Split a text into a rectangle of cells. A known `label` column helps to find the header."""
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    separator = _separator(text)
    rows = _rows(text, separator)
    width = _usual_width(rows)
    numbers_first = any(re.fullmatch(ANY_NUMBER, row.cells[0]) for row in rows if len(row.cells) == width)
    remarks = [row for row in rows if _is_comment(row, width, numbers_first)]
    rows = [row for row in rows if not _is_comment(row, width, numbers_first)]
    # A title is a line of words above the table, shorter than its rows or padded out with empty cells.
    while rows and _is_title(rows[0], width):
        title = rows.pop(0)
        if rows and (completed := _short_header(title, rows, width)):
            rows.insert(0, completed)
            break
    if len(rows) < 2:
        raise InputError("there are fewer than two rows")
    for row in rows:
        if len(row.cells) < width or any(row.cells[width:]):
            raise InputError(f"line {row.line} has {len(row.cells)} cells where the others have {width}")
    cells = pd.DataFrame([row.cells[:width] for row in rows], [row.line for row in rows], dtype=str)

    names = [str(column + 1) for column in range(width)]
    if header or (header is None and _is_header(cells, label)):
        names, cells = list(cells.iloc[0]), cells.iloc[1:]
    elif above := [row.cells for row in remarks if row.line < rows[0].line and len(row.cells) == width]:
        names = [above[-1][0].lstrip("# "), *above[-1][1:]]  # NumPy writes its header as a comment.
    row_numbers = names[0] in ("", "Unnamed: 0") and (
        cells[0].str.isdecimal().all() or cells[0].is_unique
    )  # As pandas and R write them.
    kept = [column for column in cells if (cells[column] != "").any() or not re.fullmatch(r"\d*", names[column])]
    kept = kept[1:] if row_numbers else kept
    return Table(cells[kept].set_axis(range(len(kept)), axis=1), [names[c] or str(c + 1) for c in kept], separator)


def typed_columns(
    table: Table, columns: list[int], categorical: list[int], decimal: str | None
) -> dict[int, pd.Series]:
    """Each column as numbers, or as categories in one letter case."""
    numeric = []
    for column in columns:
        cells = table.cells[column]
        if (missing := cells.str.lower().isin(MISSING[:1] if column in categorical else MISSING)).any():
            raise InputError(f"{table.place(column, missing)} is empty or not a finite value; fill or drop such cells")
        if column not in categorical and _is_numeric(table, column):
            numeric.append(column)
    mark = decimal or _decimal_mark(table, numeric)
    return {c: _numbers(table, c, mark) if c in numeric else fold_case(table.cells[c]) for c in columns}


def fold_case(cells: pd.Series) -> pd.Series:
    """Case and a final full stop do not count. Single letters may be codes, so they keep their case."""
    return cells.where(cells.str.len() == 1, cells.str.lower().str.removesuffix("."))


def _rows(text: str, separator: str, most: int | None = None) -> list[Row]:
    source = io.StringIO(text)
    lines = (line.strip() + "\n" for line in source) if separator == " " else source
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in islice(reader, most))
        return [row for row in rows if any(row.cells)]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num} is broken: {error}") from None


def _separator(text: str) -> str:
    """The one that cuts the most lines into the same number of cells. Spaces count only if nothing else does."""
    agreeing = {}
    for separator in SEPARATORS:
        widths = [len(row.cells) for row in _rows(text, separator, SAMPLE_ROWS) if not row.cells[0].startswith("# ")]
        agreeing[separator] = max(Counter(width for width in widths if width > 1).values(), default=0)
    best = max(SEPARATORS[:-1], key=lambda separator: agreeing[separator])
    if not any(agreeing.values()):
        raise InputError("there is no table of two or more columns, and no LIBSVM data")
    return best if 2 * agreeing[best] >= agreeing[" "] else " "


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1 and not row.cells[0].startswith("# "))
    return widths.most_common(1)[0][0]


def _is_comment(row: Row, width: int, numbers_first: bool) -> bool:
    """A full row that starts like #ff0000 is data. So is one like #333, unless the first column holds numbers."""
    first = row.cells[0]
    if not first.startswith("#"):
        return False
    if len(row.cells) != width or first.startswith("# "):
        return True
    return numbers_first and re.fullmatch(r"#[-+]?\d{0,5}(?:[.,]\d+)?(?<!#)", first) is not None


def _is_title(row: Row, width: int) -> bool:
    filled = [cell for cell in row.cells if cell]
    sparse = len(row.cells) != width or (2 * len(filled) <= width and not row.cells[-1])
    return sparse and not re.fullmatch(ANY_NUMBER, filled[0])


def _short_header(title: Row, rows: list[Row], width: int) -> Row | None:
    """A header can lack one cell: over R's row names, or over the empty cell after a trailing separator."""
    if len(title.cells) != width - 1 or not any(re.fullmatch(ANY_NUMBER, cell) for cell in rows[0].cells):
        return None
    if not any(row.cells[-1] for row in rows):
        return Row(title.line, [*title.cells, ""])
    firsts = [row.cells[0] for row in rows]
    named = all(first.isdecimal() or not re.fullmatch(ANY_NUMBER, first) for first in firsts)
    return Row(title.line, ["", *title.cells]) if named and len(set(firsts)) == len(firsts) and width > 2 else None


def _is_header(cells: pd.DataFrame, label: str | None) -> bool:
    first, below = cells.iloc[0], cells.iloc[1 : SAMPLE_ROWS + 1]
    if label and not label.isdecimal() and label.strip().casefold() in set(first.str.casefold()):
        return True
    numeric = below.apply(lambda column: column.str.fullmatch(ANY_NUMBER).mean() > 0.5)
    fractional = below.apply(lambda column: column.str.fullmatch(r"[-+]?\d*[.,]\d+").mean() > 0.9).all()
    counting = list(first) == [str(column) for column in range(len(first))] and len(first) > 2
    if counting or (fractional and first.str.isdecimal().all() and (first != "0").any()):
        votes = {True, False}  # Data, or names that are numbers, as pandas gives to nameless columns.
    elif numeric.any():
        votes = set(~first[numeric & ~first.str.lower().isin(MISSING)].str.fullmatch(ANY_NUMBER)) or {False}
    else:
        # Among categories, a name is a value that never comes again.
        votes = {first[c].casefold() not in set(cells[c][1:].str.casefold()) for c in cells if not below[c].is_unique}
    if len(votes) != 1:
        raise InputError(
            f"line {cells.index[0]} could be a header or a row; say which with header (--header, --no-header)"
        )
    return bool(votes.pop())


def _is_numeric(table: Table, column: int) -> bool:
    cells, advice = table.cells[column], "correct it, or list the column under categorical or ignore"
    numbers = cells.str.fullmatch(ANY_NUMBER)
    if numbers.all():
        return True
    if numbers.mean() >= 0.5 or cells[numbers].nunique() > 2 * cells[~numbers].nunique():
        raise InputError(f"{table.place(column, ~numbers)} is not a number like the others; {advice}")
    # Amounts, percentages and dates would silently become one category each.
    digits = cells.str.match(r"[-+($€£¥ ]*\d")
    if digits.mean() > 0.5 and (cells.nunique() > min(20, len(cells) / 2) or cells.str.contains("[%$€£¥]").any()):
        raise InputError(f"{table.place(column, digits & ~numbers)} is neither a plain number nor a category; {advice}")
    return False


def _decimal_mark(table: Table, columns: list[int]) -> str:
    def first(pattern: str, wanted: bool) -> str | None:
        marked = ((column, table.cells[column].str.fullmatch(pattern) == wanted) for column in columns)
        return next((table.place(column, cells) for column, cells in marked if cells.any()), None)

    against_point, against_comma = first(NUMBER["."], False), first(NUMBER[","], False)
    if against_point and against_comma:
        raise InputError(f"the decimal marks are mixed: {against_point} has a comma, but {against_comma} a point")
    if against_point or against_comma:
        return "," if against_point else "."
    # All that is left is like 1,234 or 1.234. A point is in doubt only where semicolons hint at decimal commas.
    if doubtful := first(".*[,.].*" if table.separator == ";" else ".*,.*", True):
        raise InputError(f"{doubtful} could have a decimal or a thousands mark; name the decimal one (--decimal)")
    return "."


def _numbers(table: Table, column: int, mark: str) -> pd.Series:
    cells = table.cells[column]
    if (wrong := ~cells.str.fullmatch(NUMBER[mark])).any():
        raise InputError(f"{table.place(column, wrong)} is not a number with the decimal mark {mark!r}")
    numbers = cells.str.replace(rf"[^\deE+\-{mark}]", "", regex=True).str.replace(",", ".").astype(float)
    if (huge := ~np.isfinite(numbers)).any():
        raise InputError(f"{table.place(column, huge)} is too large")
    return numbers
