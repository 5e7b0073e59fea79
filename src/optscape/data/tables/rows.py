"""Find a table's separator and cut its lines into cells. They stay in Arrow, at a few bytes each."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from optscape.data.limits import LIMITS, require_within
from optscape.data.text import BLOCK, Text
from optscape.errors import InputError

Lines = NDArray[np.int64]

SEPARATORS = ("\t", ";", "|", ",", "；", "，")
"""In order of preference: a file of semicolons may well have a comma in every row, but hardly the reverse."""
NO_TABLE = "there is no table of two or more columns, and no LIBSVM data"

_DECLARED = re.compile(r'"?sep=([^\w"])"?[\s,;]*', re.IGNORECASE)  # Excel's first line.
_QUOTED = re.compile(r'"(?<![^\s,;|]")(?:[^"]++|"")*+"')
_DECIMAL_COMMA = re.compile(r"[-+]?[\d.]+,\d+(?:[eE][-+]?\d+)?")


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Rows:
    """A list of trimmed cells for each row that is not empty, and the line on which it starts."""

    cells: pa.ChunkedArray
    lines: Lines

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> Row:
        return Row(int(self.lines[index]), self.cells[index].values.to_pylist())

    def column(self, index: int) -> pa.ChunkedArray:
        return pc.list_element(self.cells, pa.scalar(index, pa.int32()))

    def between(self, start: int, stop: int | None = None) -> "Rows":
        return Rows(self.cells[start:stop], self.lines[start:stop])

    def without(self, indices: list[int]) -> "Rows":
        if indices == list(range(len(indices))):  # This needs no copy.
            return self.between(len(indices))
        kept = np.ones(len(self), bool)
        kept[indices] = False
        return Rows(self.cells.filter(kept), self.lines[kept])

    @cached_property
    def widths(self) -> Any:
        return pc.list_value_length(self.cells).to_numpy()


def read_rows(text: Text) -> tuple[Rows, str]:
    """The rows, and their separator. A space stands for any run of spaces and tabs."""
    declared = _DECLARED.fullmatch(text.sample[0]) if text.sample else None
    separator = declared[1] if declared else _separator(text.sample)
    require_within("cells", text.counts[separator])
    blocks, lines = zip(*_blocks(text, separator), strict=True)
    rows = Rows(pa.chunked_array(blocks), np.concatenate(lines))
    return rows.between(1 if declared else 0), separator


def _separator(sample: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells. Spaces count only if nothing else does."""
    lines = _QUOTED.sub("_", "\n".join(sample)).split("\n")
    agreeing = {mark: _agreeing([line.count(mark) for line in lines]) for mark in SEPARATORS}
    spaced = _agreeing([len(line.split(maxsplit=BLOCK)) - 1 for line in lines])
    best = max(agreeing, key=agreeing.__getitem__)
    if not (agreeing[best] or spaced):
        raise InputError(NO_TABLE)
    if best == "," and spaced >= agreeing[best]:
        words = (word for line in lines for word in line.split() if "," in word)
        if all(map(_DECIMAL_COMMA.fullmatch, words)):
            return " "
    return best if 2 * agreeing[best] >= spaced else " "


def _agreeing(cuts: list[int]) -> int:
    return max(Counter(count for count in cuts if count > 0).values(), default=0)


def _blocks(text: Text, separator: str) -> Iterator[tuple[pa.ListArray, Lines]]:
    # Each block costs a little for each column, so a wide table needs larger ones.
    size = min(max(BLOCK, 100 * len(text.sample[-1])), 16 * BLOCK)
    line, cells = 1, 0
    while block := text.block(size):
        _require_narrow(block[block.rfind("\n", 0, -1) + 1 :], separator)
        rows, spans = _split_fast(block, separator) or _split_quoted(block, separator, text, line)
        require_within("cells", cells := cells + len(rows.values))
        require_within("columns", pc.max(rows.value_lengths()).as_py())
        filled = np.add.reduceat(pc.binary_length(rows.values).to_numpy(), rows.offsets.to_numpy()[:-1]) > 0
        yield rows if filled.all() else rows.filter(filled), (line + np.cumsum(spans) - spans)[filled]
        line += int(spans.sum())


def _require_narrow(line: str, separator: str) -> None:
    """Only a block's last line can be longer than the block, and its cells could fill the memory."""
    require_within("columns", len(line.split(None if separator == " " else separator, LIMITS["columns"])))


def _split_fast(block: str, separator: str) -> tuple[pa.ListArray, Lines] | None:
    """Several times as fast as `csv`, but only where quotes enclose no separator, line end or other quote."""
    lines = pc.split_pattern(pa.array([block[:-1]]), "\n").values
    spaced = separator == " "
    rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)) if spaced else pc.split_pattern(lines, separator)
    cells = pc.utf8_trim_whitespace(rows.values)
    if '"' in block:
        enclosed = np.asarray(pc.and_(pc.starts_with(cells, '"'), pc.ends_with(cells, '"')))
        enclosed = enclosed & (pc.binary_length(cells).to_numpy() > 1)
        if block.count('"') != 2 * enclosed.sum():
            return None
        cells = pc.utf8_trim_whitespace(pc.ascii_trim(cells, '"'))
    return pa.ListArray.from_arrays(rows.offsets, cells), np.ones(len(rows), np.int64)


def _split_quoted(block: str, separator: str, text: Text, start: int) -> tuple[pa.ListArray, Lines]:
    """The rows, and how many lines each spans. The last may run on past the block."""
    lines, seen = block[:-1].split("\n"), list[str]()

    def source() -> Iterator[str]:
        # With the final empty line, a quote left open on the last line spans two, like any other.
        for line in chain(lines, (line[:-1] for line in iter(lambda: text.block(0), "")), [""]):
            seen.append((line.replace("\t", " ").strip() if separator == " " else line) + "\n")
            yield seen[-1]

    split = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    reader, cells, stops, ends = split(source()), list[str](), [0], [0]
    try:
        while ends[-1] < len(lines):
            cells += next(reader) or [""]
            if len(seen) > ends[-1] + 1:  # A stray quote would silently swallow the rows below it.
                next(split(seen[ends[-1] :], strict=True))
            stops.append(len(cells))
            ends.append(len(seen))
    except csv.Error as error:
        raise InputError(f"line {start + ends[-1]} is broken, perhaps by a quote left open: {error}") from None
    return pa.ListArray.from_arrays(pa.array(stops, pa.int32()), pc.utf8_trim_whitespace(pa.array(cells))), np.diff(
        ends
    )
