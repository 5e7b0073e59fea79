"""A table's columns as numbers or categories. This module alone settles the decimal mark."""

from collections.abc import Collection, Iterable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from optscape.arrays import Floats
from optscape.data.faults import Faults
from optscape.data.tables.delimited import Table
from optscape.data.tables.numerals import ANY_NUMBER, MISSING, NUMBER, Mask, plain_numbers, whole_matches

_SIGN = "(?s).*[%$€£¥].*"  # Amounts, percentages and dates would silently become one category each.


class Column:
    """`values` are NaN where a cell is missing. A column that is neither numbers nor categories has a `flaw`.

    Most columns are plain numbers under one or both decimal `marks`. Patterns are only for the others.
    """

    values: Floats | pd.Categorical

    def __init__(self, table: Table, index: int, categorical: bool) -> None:
        self.table, self.index, self.name, self.categorical = table, index, table.names[index], categorical
        coded = categorical or index in table.nominal
        self.flaw, (self.values, self.marks) = "", (None, "") if coded else _plain(table.cells(index))
        self.numeric = bool(self.marks) or (not coded and self._is_numeric())

    @property
    def option(self) -> str:
        """How a user names this column."""
        return self.name if self.table.names.count(self.name) == 1 else str(self.index + 1 - self.table.row_names)

    @cached_property
    def distinct(self) -> tuple[pa.Array, np.ndarray]:
        """The different values that are not missing, and which of them is in each row, or −1."""
        encoded = self.table.cells(self.index).cast(pa.large_string()).combine_chunks().dictionary_encode()
        missing = pa.array(MISSING[:1] if self.categorical else MISSING, pa.large_string())
        real = ~np.asarray(pc.is_in(pc.ascii_lower(encoded.dictionary), missing))
        return encoded.dictionary.filter(real), np.where(real, real.cumsum() - 1, -1)[encoded.indices.to_numpy()]

    def rows_of(self, marked: Mask) -> Mask:
        return np.asarray(np.append(marked, False)[self.distinct[1]])

    def place(self, rows: Mask) -> str:
        """The first of these rows' cells, for a message."""
        lines, cell = self.table.lines, self.table.cells(self.index)[row := int(rows.argmax())].as_py()
        return f"{lines.name} {lines[row]}, column {self.name!r}: {cell[:80]!r}"

    def first(self, marked: Mask, cause: str = "") -> str:
        return f"{self.place(self.rows_of(marked))} {cause}".strip() if marked.any() else ""

    def _is_numeric(self) -> bool:
        values, codes = self.distinct
        if (numbers := whole_matches(values, ANY_NUMBER)).all():
            return True
        digits, half = whole_matches(values, r"(?s)[-+($€£¥ ]*\d.*"), np.sum(codes >= 0) / 2
        if self.rows_of(numbers).sum() >= half or numbers.sum() > 2 * (~numbers).sum():
            self.flaw = self.first(~numbers, "is not a number like the others")
        elif self.rows_of(digits).sum() > half and (len(values) > min(20, half) or whole_matches(values, _SIGN).any()):
            self.flaw = self.first(digits & ~numbers, "is neither a plain number nor a category")
        return False

    def numbers(self, mark: str, why: str) -> Floats | pd.Categorical:
        if mark in self.marks:
            return self.values
        values, codes = self.distinct
        if flaw := self.first(
            ~whole_matches(values, NUMBER[mark]), f"is not a number with the decimal mark {mark!r}{why}"
        ):
            self.flaw = flaw
            return self.categories()
        bare = pc.replace_substring(pc.replace_substring_regex(values, rf"[^\deE+\-{mark}]", ""), ",", ".")
        self.flaw = self.first(~np.isfinite(numbers := np.asarray(bare.cast(pa.float64()))), "is too large")
        return self.categories() if self.flaw else np.append(numbers, np.nan)[codes]

    def categories(self) -> pd.Categorical:
        """Case and a final full stop do not count. Single letters may be codes, so they keep their case."""
        values, codes = self.distinct
        folded = pc.replace_substring_regex(pc.utf8_lower(values), r"\.$", "")
        folded = pc.if_else(pc.equal(pc.utf8_length(values), pa.scalar(1, pa.int64())), values, folded)
        ranks, names = pd.factorize(pd.array(folded, dtype="str"), sort=True)
        return pd.Categorical.from_codes(np.append(ranks, -1)[codes], names, validate=False)


def typed_columns(
    table: Table, indices: Iterable[int], categorical: Collection[int], decimal: str | None, faults: Faults
) -> list[Column]:
    columns = [Column(table, index, index in categorical) for index in indices]
    mark, why = (decimal, "") if decimal else _decimal_mark([c for c in columns if c.numeric], table.separator, faults)
    for column in columns:
        column.values = column.numbers(mark, why) if column.numeric else column.categories()
    return columns


def _plain(cells: pa.ChunkedArray) -> tuple[Floats | None, str]:
    points = any(pc.any(pc.match_substring(part, ".")).as_py() for part in (cells[:8], cells))
    if (numbers := plain_numbers(cells)) is not None:
        return numbers, "." if points else ".,"
    numbers = None if points else plain_numbers(pc.replace_substring(cells, ",", "."))
    return numbers, "" if numbers is None else ","


def _decimal_mark(columns: list[Column], separator: str, faults: Faults) -> tuple[str, str]:
    """The mark, and words for a cell that does not have it."""

    def first(pattern: str, wanted: bool, unless_plain: str) -> str:
        doubtful = (c for c in columns if unless_plain not in c.marks)
        return next(filter(None, (c.first(whole_matches(c.distinct[0], pattern) == wanted) for c in doubtful)), "")

    if against_point := first(NUMBER["."], False, "."):
        return ",", f", so the decimal marks are mixed ({against_point} has a comma)"
    # What is left may be like 1,234 or 1.234. A point is in doubt only where semicolons hint at decimal commas.
    doubtful = first(".*[,.].*", True, ".,") if separator == ";" else first(".*,.*", True, ".")
    if doubtful and not first(NUMBER[","], False, ","):
        faults.add(f"{doubtful} could have a decimal or a thousands mark; name the decimal one", "--decimal", ".")
    return ".", ""
