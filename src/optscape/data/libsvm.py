"""Read LIBSVM text with scikit-learn, and say which line is wrong when it cannot."""

import io
import re
from bisect import bisect_left

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from optscape.errors import InputError

_RECORD = re.compile(r"^[ \t]*[^\s#,;]+(?:[ \t]+(?:\d+|qid):[^\s:,;]+)+[ \t]*(?:#.*)?$")


def looks_like_libsvm(text: str) -> bool:
    """Most of the first lines that are not comments must: a table's title or a time of day may look so once."""
    lines = [line for line in text.split("\n", 200)[:200] if len(line.partition("#")[0].split()) > 1]
    return 2 * sum(_RECORD.match(line) is not None for line in lines) >= max(len(lines), 1)


def read_libsvm(text: str) -> tuple[csr_array, pd.Series]:
    """The features, and the labels as text by line number. Indices may start at 0 or 1."""
    labels, records = {}, []
    for number, line in enumerate(text.split("\n"), 1):
        if words := line.partition("#")[0].split(maxsplit=1):
            if ":" in words[0]:
                raise InputError(f"line {number} has no label")
            labels[number] = words[0]
            records.append("0 " + "".join(words[1:]))  # scikit-learn takes only numbers as labels.
    lines = list(labels)
    try:
        features = _parse(records)
    except (ValueError, OverflowError):
        broken = bisect_left(range(len(records)), True, key=lambda last: not _parses(records[: last + 1]))
        raise InputError(
            f"line {lines[broken]} is broken: expected LABEL INDEX:VALUE … with rising indices, "
            f"found {(labels[lines[broken]] + records[broken][1:])[:80]!r}"
        ) from None
    if not np.isfinite(features.data).all():
        row = np.searchsorted(features.indptr, np.argmin(np.isfinite(features.data)), "right") - 1
        raise InputError(f"line {lines[row]} holds NaN or infinity")
    return features, pd.Series(labels, dtype=str)


def _parse(records: list[str]) -> csr_array:
    from sklearn.datasets import load_svmlight_file

    return csr_array(load_svmlight_file(io.BytesIO("\n".join(records).encode()))[0])


def _parses(records: list[str]) -> bool:
    try:
        _parse(records)
    except (ValueError, OverflowError):
        return False
    return True
