"""A user's data file as a `Dataset`."""

import bz2
import gzip
import lzma
import os
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, hstack

from optscape.data.dataset import Dataset, one_hot
from optscape.data.delimited import MISSING, Table, read_table, typed_columns
from optscape.data.libsvm import looks_like_libsvm, read_libsvm
from optscape.errors import InputError, nearest

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
LABEL_NAMES = ("label", "class", "target")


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
    try:
        text = _text(Path(path))
        if looks_like_libsvm(text):
            if label or categorical or ignore:
                raise InputError("LIBSVM data have no named columns; the label is the first entry of each line")
            (features, labels), where = read_libsvm(text), "the labels"
        else:
            table = read_table(text, header, label)
            features, labels, where = _from_table(table, label, decimal, categorical, ignore)
        return _with_targets(features, labels, where, positive, regression)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _text(path: Path) -> str:
    try:
        with OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
            return str(file.read())
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text; save it as UTF-8 (in a spreadsheet: CSV UTF-8)") from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None


def _from_table(
    table: Table, label: str | None, decimal: str | None, categorical: Sequence[str], ignore: Sequence[str]
) -> tuple[csr_array, pd.Series, str]:
    ignored = [table.find(name) for name in ignore]
    used = [column for column in range(len(table.names)) if column not in ignored]
    if len(used) < 2:
        raise InputError("there must be a label column and at least one more")
    named = [column for column in used if table.names[column].casefold() in LABEL_NAMES]
    if len(named) > 1 and not label:
        raise InputError(
            f"both {table.names[named[0]]!r} and {table.names[named[1]]!r} could be the label; name it (--label)"
        )
    target = table.find(label) if label else (named or used)[-1]
    columns = typed_columns(table, list({*used, target}), [table.find(name) for name in categorical], decimal)
    labels = columns.pop(target)
    blocks = [csr_array(c.to_numpy()[:, None]) if c.dtype == float else one_hot(c) for _, c in sorted(columns.items())]
    return hstack(blocks, format="csr"), labels, f"the label column {table.names[target]!r}"


def _with_targets(
    features: csr_array, labels: pd.Series, where: str, positive: str | None, regression: bool
) -> Dataset:
    labels = labels if labels.dtype == float else labels.replace({"+": "1", "-": "-1"})
    if (missing := labels.astype(str).str.lower().isin(MISSING)).any():
        raise InputError(f"line {missing.idxmax()} has no usable label")
    numbers = pd.to_numeric(labels, errors="coerce")
    numeric = bool(numbers.notna().all())
    values = numbers.astype(float) if numeric else labels.astype(str).str.lower()
    classes = np.unique(values)
    names = [f"{value:.15g}" if numeric else str(value) for value in classes]
    if len(classes) < 2:
        raise InputError(f"there is only one class in {where}: {names[0]}")
    if not features.count_nonzero():
        raise InputError("every feature is 0")
    if positive is not None:
        wanted = pd.to_numeric(positive, errors="coerce") if numeric else str(positive).strip().lower()
        if wanted not in list(classes):
            raise InputError(f"the class {positive!r} does not occur in {where}{nearest(positive, names)}")
        index = list(classes).index(wanted)
    elif len(classes) == 2:
        index = 1
    elif regression and numeric:
        return Dataset(features, values.to_numpy(), label=where)
    else:
        counts, shown = values.value_counts(), ", ".join(names[:6]) + (", …" if len(names) > 6 else "")
        rarest = f"; the rarest is on line {(values == counts.idxmin()).idxmax()}" if counts.min() == 1 else ""
        raise InputError(
            f"there are {len(classes)} classes in {where} ({shown}){rarest}. Name the positive one (--positive), "
            "another column (--label), or fit the numbers (--loss squared)"
        )
    return Dataset(features, np.where(values == classes[index], 1.0, -1.0), names[index], where)
