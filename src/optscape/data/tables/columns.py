"""A table's columns as numbers or categories. This module alone settles the decimal mark."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from optscape.arrays import Floats
from optscape.data.limits import require_within
from optscape.data.tables.delimited import Table
from optscape.data.tables.numerals import ANY_NUMBER, MISSING, NUMBER, plain_numbers
from optscape.errors import InputError

Mask = NDArray[np.bool_]
_ADVICE = "correct it, or list the column under categorical or ignore"


@dataclass
class _Column:
    """Most columns are plain `numbers` under one or both decimal `marks`. Patterns are only for the others."""

    table: Table
    index: int
    numbers: Floats | None = None
    marks: str = ""

    def cells(self) -> pa.ChunkedArray:
        return self.table.rows.column(self.table.places[self.index])

    @cached_property
    def distinct(self) -> tuple[pa.Array, NDArray[np.int32]]:
        """The different values, and which of them is in each row."""
        encoded = self.cells().cast(pa.large_string()).combine_chunks().dictionary_encode()
        return encoded.dictionary, encoded.indices.to_numpy()

    def matches(self, pattern: str) -> Mask:
        """For each distinct value."""
        return np.asarray(pc.match_substring_regex(self.distinct[0], f"^(?:{pattern})$"))

    def share(self, marked: Mask) -> float:
        return float(marked[self.distinct[1]].mean())

    def place(self, marked: Mask) -> str:
        """The first cell with a marked value, for a message."""
        values, codes = self.distinct
        row = marked[codes].argmax()
        line, name = self.table.rows.lines[row], self.table.names[self.index]
        return f"line {line}, column {name!r}: {values[codes[row]].as_py()[:80]!r}"

    def refuse(self, marked: Mask, cause: str) -> None:
        if marked.any():
            raise InputError(f"{self.place(marked)} {cause}")


def typed_columns(
    table: Table, indices: Iterable[int], categorical: Collection[int], decimal: str | None
) -> dict[int, Floats | pd.Categorical]:
    """Each column as numbers, or as sorted categories in one letter case."""
    columns = [_Column(table, index) if index in categorical else _parsed(table, index) for index in indices]
    numeric, indicators = {}, 0
    for column in columns:
        if column.marks or _is_numeric(column, column.index in categorical):
            numeric[column.index] = column
        else:
            require_within("indicator columns", indicators := indicators + len(column.distinct[0]))
    mark = decimal or _decimal_mark(numeric.values(), table.separator)
    return {c.index: _numbers(c, mark) if c.index in numeric else _categories(c) for c in columns}


def _parsed(table: Table, index: int) -> _Column:
    cells = _Column(table, index).cells()
    points = _holds(cells, ".")
    if (numbers := plain_numbers(cells)) is not None:
        return _Column(table, index, numbers, "." if points else ".,")
    if (
        not points
        and _holds(cells, ",")
        and (numbers := plain_numbers(pc.replace_substring(cells, ",", "."))) is not None
    ):
        return _Column(table, index, numbers, ",")
    return _Column(table, index)


def _holds(cells: pa.ChunkedArray, mark: str) -> bool:
    return any(pc.any(pc.match_substring(part, mark)).as_py() for part in (cells[:8], cells))


def _is_numeric(column: _Column, categorical: bool) -> bool:
    values = column.distinct[0]
    missing = pc.is_in(pc.ascii_lower(values), pa.array(MISSING[:1] if categorical else MISSING, values.type))
    column.refuse(np.asarray(missing), "is empty or not a finite value; fill or drop such cells")
    if categorical:
        return False
    if (numbers := column.matches(ANY_NUMBER)).all():
        return True
    if column.share(numbers) >= 0.5 or numbers.sum() > 2 * (~numbers).sum():
        column.refuse(~numbers, f"is not a number like the others; {_ADVICE}")
    # Amounts, percentages and dates would silently become one category each.
    digits = column.matches(r"(?s)[-+($€£¥ ]*\d.*")
    many = len(values) > min(20, len(column.table.rows) / 2)
    if column.share(digits) > 0.5 and (many or column.matches("(?s).*[%$€£¥].*").any()):
        column.refuse(digits & ~numbers, f"is neither a plain number nor a category; {_ADVICE}")
    return False


def _decimal_mark(columns: Collection[_Column], separator: str) -> str:
    def first(pattern: str, wanted: bool, unless_plain: str) -> str | None:
        marked = ((c, c.matches(pattern) == wanted) for c in columns if unless_plain not in c.marks)
        return next((column.place(values) for column, values in marked if values.any()), None)

    if against_point := first(NUMBER["."], False, "."):
        if against_comma := first(NUMBER[","], False, ","):
            raise InputError(f"the decimal marks are mixed: {against_point} has a comma, but {against_comma} a point")
        return ","
    # What is left may be like 1,234 or 1.234. A point is in doubt only where semicolons hint at decimal commas.
    doubtful = first(".*[,.].*", True, ".,") if separator == ";" else first(".*,.*", True, ".")
    if doubtful and not first(NUMBER[","], False, ","):
        raise InputError(f"{doubtful} could have a decimal or a thousands mark; name the decimal one (--decimal)")
    return "."


def _numbers(column: _Column, mark: str) -> Floats:
    if column.numbers is not None and mark in column.marks:
        return column.numbers
    column.refuse(~column.matches(NUMBER[mark]), f"is not a number with the decimal mark {mark!r}")
    values, codes = column.distinct
    bare = pc.replace_substring(pc.replace_substring_regex(values, rf"[^\deE+\-{mark}]", ""), ",", ".")
    numbers = np.asarray(bare.cast(pa.float64()))
    column.refuse(~np.isfinite(numbers), "is too large")
    return numbers[codes]


def _categories(column: _Column) -> pd.Categorical:
    """Case and a final full stop do not count. Single letters may be codes, so they keep their case."""
    values, codes = column.distinct
    lower = pc.utf8_lower(values)
    folded = pc.if_else(pc.ends_with(lower, "."), pc.utf8_slice_codeunits(lower, 0, -1), lower)
    folded = pc.if_else(pc.equal(pc.utf8_length(values), pa.scalar(1, pa.int64())), values, folded)
    ranks, names = pd.factorize(pd.array(folded, dtype="str"), sort=True)
    return pd.Categorical.from_codes(ranks[codes], names, validate=False)
