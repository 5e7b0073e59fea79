"""Read LIBSVM text, and say which line is wrong when it cannot be read."""

import io
import re
from bisect import bisect_left

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack

from optscape.data.limits import require_within
from optscape.data.tables.numerals import ANY_NUMBER
from optscape.data.text import Text
from optscape.errors import InputError

_RECORD = re.compile(
    r"\s*(?:[^\s#,;]+(?:\s+(?:\d+|qid):[^\s:,;]+)++"
    r"|(?:[^\s#,;]+|[-+\d,]+)(?:\s+(?:\d+|qid):[-+\d.,eE]+){2,}+)"  # With commas, one pair could be a time of day.
    r"\s*(?:#.*)?"
)


def looks_like_libsvm(text: Text) -> bool:
    """Most of the first lines that are not comments must: a table's title or a time of day may look so once."""
    lines = [line for line in text.sample[:200] if len(line.partition("#")[0].split(maxsplit=1)) > 1]
    return 2 * sum(_RECORD.fullmatch(line) is not None for line in lines) >= max(len(lines), 1)


def read_libsvm(text: Text, decimal: str | None = None) -> tuple[csr_array, pd.Series]:
    """The features, and the labels as text by line number. Indices start at 1, unless a 0 occurs anywhere."""
    require_within("non-zeros", text.counts[":"])
    blocks, labels, start = [], [], 1
    while block := text.block():
        lines = (block.replace(",", ".") if decimal == "," else block)[:-1].split("\n")
        words = {n: pair for n, line in enumerate(lines, start) if (pair := line.partition("#")[0].split(None, 1))}
        if words:
            labels.append(_labels(words))
            blocks.append(_features(words))
        start += len(lines)
    features, named = _joined(blocks), pd.concat(labels)
    _refuse_titles(features, named)
    return features, named


def _labels(words: dict[int, list[str]]) -> pd.Series:
    labels = pd.Series([pair[0] for pair in words.values()], np.fromiter(words, np.int64), dtype=str)
    for mark, cause in ((":", "has no label"), (",", "has several labels, or a decimal comma (--decimal)")):
        if (wrong := labels.str.contains(mark, regex=False)).any():
            raise InputError(f"line {wrong.idxmax()} {cause}")
    return labels


def _features(words: dict[int, list[str]]) -> csr_array:
    # scikit-learn takes only numbers as labels.
    lines, records = list(words), ["0 " + pair[1] if pair[1:] else "0" for pair in words.values()]
    if (features := _parse_usual(records)) is None and (features := _parse(records)) is None:
        line = lines[bisect_left(range(len(records)), True, key=lambda last: _parse(records[: last + 1]) is None)]
        raise _broken(line, " ".join(words[line]))
    if features.nnz:
        line = lines[_row_of(features, features.indices.argmax())]
        require_within("features", features.shape[1] - 1, f"line {line} asks for")
    if not (finite := np.isfinite(features.data)).all():
        raise InputError(f"line {lines[_row_of(features, finite.argmin())]} holds NaN or infinity")
    return features


def _parse_usual(records: list[str]) -> csr_array | None:
    """Arrow reads plain pairs with rising indices, in less time than scikit-learn takes to load."""
    lines = pc.ascii_rtrim_whitespace(pa.array(records, pa.large_string()))
    if not pc.all(pc.match_substring_regex(lines, r"^0([ \t]+[0-9]{1,9}:[-+]?[0-9.]+([eE][-+]?[0-9]+)?)*$")).as_py():
        return None
    rows = pc.list_slice(pc.ascii_split_whitespace(lines), 1)
    parts = pc.split_pattern(rows.flatten(), ":").flatten()
    try:
        indices, values = (
            np.array(parts.take(np.arange(first, len(parts), 2)).cast(kind))
            for first, kind in enumerate((pa.int32(), pa.float64()))
        )
    except pa.ArrowInvalid:
        return None
    starts = np.array(rows.offsets, np.int32)
    features = csr_array((values, indices, starts), (len(records), indices.max(initial=0) + 1))
    return features if features.has_canonical_format else None


def _parse(records: list[str]) -> csr_array | None:
    from sklearn.datasets import load_svmlight_file

    try:
        # Left to itself, scikit-learn would guess the first index anew for each block.
        parsed = load_svmlight_file(io.BytesIO("\n".join(records).encode()), zero_based=True)[0]
    except (ValueError, OverflowError):
        return None
    # It parses indices as 32-bit integers but returns them in twice the room.
    return csr_array((parsed.data, parsed.indices.astype(np.int32), parsed.indptr.astype(np.int32)), parsed.shape)


def _broken(line: int, record: str) -> InputError:
    for index in re.findall(r"\s(\d{10,99}):", record):  # Past 32 bits, scikit-learn only says that it overflows.
        require_within("features", int(index), f"line {line} asks for")
    hint = "; name a decimal comma (--decimal)" if "," in record else ""
    return InputError(
        f"line {line} is broken: expected LABEL INDEX:VALUE … with rising indices, found {record[:80]!r}{hint}"
    )


def _row_of(features: csr_array, entry: int | np.intp) -> int:
    return int(np.searchsorted(features.indptr, entry, "right")) - 1


def _joined(blocks: list[csr_array]) -> csr_array:
    width = max(block.shape[1] for block in blocks)
    for block in blocks:
        block.resize(block.shape[0], width)
    joined = vstack(blocks, format="csr")
    first = int(joined.nnz > 0 and joined.indices.min() > 0)
    joined.indices -= first
    return csr_array((joined.data, joined.indices, joined.indptr), (joined.shape[0], width - first))


def _refuse_titles(features: csr_array, labels: pd.Series) -> None:
    """Where the labels are numbers, a lone word is a title or a footer and not a row of zeros."""
    bare = np.diff(features.indptr) == 0
    words = ~labels[bare].str.fullmatch(ANY_NUMBER)
    if words.any() and labels[~bare].str.fullmatch(ANY_NUMBER).all():
        line = words.idxmax()
        raise InputError(f"line {line} is not a record: {labels[line][:80]!r}; delete it or start it with #")
