"""A user's data file as a `Dataset`."""

import os
from collections.abc import Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
from scipy.sparse import csr_array

from optscape.data.dataset import Dataset, as_features
from optscape.data.labels import as_targets
from optscape.data.libsvm import looks_like_libsvm, read_libsvm
from optscape.data.tables.columns import typed_columns
from optscape.data.tables.delimited import Table, read_table
from optscape.data.tables.header import LABEL_NAMES
from optscape.data.text import Text, open_text
from optscape.errors import InputError, require_choice


def read_dataset(
    path: str | os.PathLike[str],
    label: str | int | None = None,
    positive: str | None = None,
    *,
    regression: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    categorical: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Dataset:
    """Read LIBSVM or a delimited table, plain or compressed. Text columns become indicator columns.

    Two label values become ±1, as does `positive` against the rest. With `regression`, more than two numbers stay.
    """
    label = None if label is None else str(label)
    require_choice("decimal", decimal or ".", (".", ","))
    try:
        with open_text(Path(path)) as text:
            if not looks_like_libsvm(text):
                features, labels, where = _from_table(text, label, header, decimal, categorical, ignore)
            elif label or categorical or ignore:
                raise InputError("LIBSVM data have no named columns; the label is the first entry of each line")
            else:
                (features, labels), where = read_libsvm(text, decimal), "the labels"
        targets, positive = as_targets(labels, where, positive, regression)
        if not features.data.any():
            raise InputError("every feature is 0")
        return Dataset(features, targets, positive, where)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _from_table(
    text: Text,
    label: str | None,
    header: bool | None,
    decimal: str | None,
    categorical: Sequence[str],
    ignore: Sequence[str],
) -> tuple[csr_array, pd.Series, str]:
    table = read_table(text, header, label)
    used = set(range(len(table.names))) - _find_all(table, ignore)
    if len(used) < 2:
        raise InputError("there must be a label column and at least one more")
    target = table.find(label) if label else _default_label(table, sorted(used))
    columns = typed_columns(table, sorted({*used, target}), _find_all(table, categorical), decimal)
    labels, where = pd.Series(columns.pop(target), table.rows.lines), f"the label column {table.names[target]!r}"
    del table  # The matrix can take the memory of the cells.
    pa.default_memory_pool().release_unused()
    return as_features(list(columns.values())), labels, where


def _find_all(table: Table, names: Sequence[str]) -> set[int]:
    return {table.find(str(name)) for name in ([names] if isinstance(names, str) and names else names)}


def _default_label(table: Table, used: list[int]) -> int:
    named = [column for column in used if table.names[column].casefold().lstrip("#") in LABEL_NAMES]
    if len(named) > 1:
        raise InputError(
            f"both {table.names[named[0]]!r} and {table.names[named[1]]!r} could be the label; name it (--label)"
        )
    return (named or used)[-1]
