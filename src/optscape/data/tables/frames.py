"""Parquet and ARFF, whose columns have names, through pandas."""

import re
from itertools import takewhile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from optscape.data.limits import require_within
from optscape.data.tables.delimited import Table
from optscape.data.text import Text, clean
from optscape.errors import InputError

_ARFF = {"quotechar": "'", "escapechar": "\\", "comment": "%", "skipinitialspace": True}
_ATTRIBUTE = re.compile(r"""^\s*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\{.*)?""", re.IGNORECASE | re.MULTILINE)


def read_parquet(path: Path) -> Table:
    from pyarrow.parquet import read_metadata

    try:
        require_within("cells", (size := read_metadata(path)).num_rows * size.num_columns)
        frame = pd.read_parquet(path)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"this Parquet file cannot be read: {error}") from None
    frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
    declared = (size.schema.to_arrow_schema().pandas_metadata or {}).get("columns", [])
    counts = {column["name"]: (column["metadata"] or {}).get("num_categories", 0) for column in declared}
    return _table(frame, [clean(str(name)).strip() for name in frame], [counts.get(str(name), 0) for name in frame])


def read_arff(text: Text) -> Table:
    head = "".join(takewhile(lambda line: not line.strip().lower().startswith("@data"), map(clean, text.file)))
    attributes = [("".join(spellings), choices) for *spellings, choices in _ATTRIBUTE.findall(head)]
    names = [name for name, _ in attributes]
    require_within("cells", text.counts[","])
    try:
        frame = pd.read_csv(text.file, header=None, dtype=str, na_filter=False, **_ARFF).set_axis(names, axis=1)
    except ValueError as error:
        raise InputError(f"an ARFF row needs one cell for each of {len(names)} attributes: {error}".strip()) from None
    return _table(frame, names, [choices.count(",") + 1 for _, choices in attributes])


def _table(frame: pd.DataFrame, names: list[str], categories: list[int]) -> Table:
    def cells(index: int) -> pa.ChunkedArray:
        column = frame.iloc[:, index]  # Arrow writes each double so that it reads back the same.
        column = column.map(str, na_action="ignore") if column.dtype == object else column  # Bytes may be no text.
        typed = pa.array(column.astype(float if column.dtype.kind == "f" else str))
        return pa.chunked_array(pc.utf8_trim_whitespace(typed.cast(pa.large_string()).fill_null("")))

    nominal = frozenset(index for index, count in enumerate(categories) if count > 2)
    return Table(cells, names, pd.RangeIndex(1, len(frame) + 1, name="row"), nominal=nominal)
