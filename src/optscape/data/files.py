"""A user's data file as a `Dataset`."""

import os
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from optscape.data.dataset import Dataset, as_features
from optscape.data.faults import Faults
from optscape.data.identifiers import row_number_notes
from optscape.data.labels import Labels, Many
from optscape.data.libsvm import looks_like_libsvm, read_libsvm
from optscape.data.selection import Choices, select
from optscape.data.tables.delimited import read_table
from optscape.data.tables.frames import read_arff, read_parquet
from optscape.data.text import Text, is_arff, is_parquet, open_text
from optscape.errors import InputError, require_choice


def read_dataset(
    path: str | os.PathLike[str],
    label: str | int | None = None,
    positive: str | None = None,
    *,
    regression: bool = False,
    multiclass: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    categorical: Sequence[str] = (),
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    missing: str = "refuse",
) -> Dataset:
    """Read LIBSVM, a delimited table, ARFF or Parquet. Text columns become indicator columns.

    Identifiers and row numbers are left out, which the result's `left_out` and `notes` record. A file that cannot be
    read raises one `InputError` with all of its faults.

    Args:
        path: The file. Text may be packed with gzip, bzip2, xz or zip.
        label: The column of labels, by name or by number from 1.
        positive: The class that becomes +1, against −1 for the rest. Two classes need none.
        regression: Whether more than two numbers may stay as they are.
        multiclass: Whether the targets are the classes' places 0, 1, … in the result's `classes`, instead.
        header: Whether the first row names the columns, where that is in doubt.
        decimal: The decimal mark, "." or ",", where that is in doubt.
        categorical: Columns to read as categories, whatever they hold.
        ignore: Columns to leave out.
        keep: Columns to use although they look like identifiers.
        missing: "refuse" a table with missing cells, or "drop" their rows.
    """
    require_choice("decimal", decimal or ".", (".", ","))
    require_choice("missing", missing, ("refuse", "drop"))
    label = None if label is None else str(label)
    many: Many = "classes" if multiclass else "numbers" if regression else "refused"
    choices, faults = Choices(label, positive, many, decimal, categorical, ignore, keep, missing), Faults()
    try:
        data = _read(Path(path), header, choices, faults)
    except InputError as error:  # Past this fault, nothing more can be found out.
        data = None
        faults.add(str(error))
    if data is None:
        raise InputError(f"{path}: {faults.refusal()}")
    return data


def _read(path: Path, header: bool | None, choices: Choices, faults: Faults) -> Dataset | None:
    if is_parquet(path):
        table = read_parquet(path)
    else:
        with open_text(path) as text:
            if looks_like_libsvm(text):
                return _from_libsvm(text, choices, faults)
            table = read_arff(text) if is_arff(text) else read_table(text, header, choices.label, faults)
    chosen = select(table, choices, faults)
    if faults.causes:
        return None
    del table  # The matrix can take the memory of the cells.
    pa.default_memory_pool().release_unused()
    labels, told = chosen.labels, (chosen.left_out, chosen.dropped_rows, chosen.notes)
    targets, positive = labels.targets(choices.positive, choices.many)
    classes = labels.numbered(choices.positive, choices.many)
    return Dataset(as_features(chosen.features), targets, positive, labels.where, *told, classes)


def _from_libsvm(text: Text, choices: Choices, faults: Faults) -> Dataset | None:
    if choices.label or choices.categorical or choices.ignore or choices.keep:
        faults.add("LIBSVM data have no named columns; the label is the first entry of each line")
    features, cells = read_libsvm(text, choices.decimal)
    labels = Labels(cells.rename_axis("line"), "the labels")
    labels.check(choices.positive, choices.many, faults)
    if faults.causes:
        return None
    targets, classes = labels.targets(choices.positive, choices.many), labels.numbered(choices.positive, choices.many)
    return Dataset(features, *targets, notes=row_number_notes(features), classes=classes)
