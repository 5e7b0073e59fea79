"""Results on disk: one zip file of Parquet tables, NumPy arrays and JSON, the same bytes for the same content.

A batch is a list of results in one file, each in a folder named after its place.
"""

import io
import json
import os
from collections import UserDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.errors import InputError

LONE_TABLE = "_table"
"""The name of the one entry of a result that is just a DataFrame."""
READERS: dict[str, Callable[[io.BytesIO], Any]] = {
    ".parquet": pd.read_parquet,
    ".npy": partial(np.load, allow_pickle=False),
    ".json": json.load,
}


def save_result(result: Result, path: str | os.PathLike[str]) -> None:
    with ZipFile(path, "w") as archive:
        for name, item in result.items():
            buffer = io.BytesIO()
            archive.writestr(ZipInfo(f"{name}.{_dump(item, buffer)}"), buffer.getvalue())


def _dump(item: Any, buffer: io.BytesIO) -> str:
    if isinstance(item, pd.DataFrame):
        item.to_parquet(buffer, index=has_labels(item))
        return "parquet"
    if hasattr(item, "__array__"):
        np.save(buffer, item, allow_pickle=False)
        return "npy"
    buffer.write(json.dumps(item, default=as_json).encode())
    return "json"


def load_result(path: str | os.PathLike[str]) -> Result:
    """The tables and arrays of a file under results/, by name."""
    with _naming_damage(path), ZipFile(path) as archive:
        return {os.path.splitext(member)[0]: _read(archive, member) for member in archive.namelist()}


class _OnDemand(UserDict[str, Any]):
    """A table of a thousand students' losses should not load their weights."""

    def __getitem__(self, name: str) -> Any:
        return self.data[name]()


def open_batch(path: str) -> list[Any]:
    """The file's one result or many. Each entry is read when it is first used."""

    def read(member: str) -> Any:
        with _naming_damage(path):
            return _read(_recent_archive(path), member)

    results: dict[str, _OnDemand] = {}
    with _naming_damage(path):
        for member in _recent_archive(path).namelist():
            place, _, name = member.partition("/") if member.partition("/")[0].isdecimal() else ("", "", member)
            results.setdefault(place, _OnDemand())[os.path.splitext(name)[0]] = cache(partial(read, member))
    return [result.get(LONE_TABLE, result) for result in results.values()]


_recent_archive = lru_cache(4)(ZipFile)  # A thousand open files would be past the system's limit.


@contextmanager
def _naming_damage(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, KeyError, ValueError) as error:
        raise InputError(f"{path} is damaged, or is not a result of optscape ({error}); build it again") from error


def _read(archive: ZipFile, member: str) -> Any:
    return READERS[os.path.splitext(member)[1]](io.BytesIO(archive.read(member)))


def save_batch(computed: Result | pd.DataFrame | list[Any], path: Path) -> None:
    batch = computed if isinstance(computed, list) else [computed]
    batch = [{LONE_TABLE: each} if isinstance(each, pd.DataFrame) else each for each in batch]
    if not batch or not all(isinstance(result, Mapping) and result for result in batch):
        raise InputError(
            "a .zip holds a DataFrame, a dictionary of tables, arrays and plain values, or a list of those"
        )
    joined = {f"{place}/{name}": item for place, result in enumerate(batch) for name, item in result.items()}
    save_result(batch[0] if len(batch) == 1 else joined, path)


def as_json(value: Any) -> Any:
    """For `json.dumps`, which does not know NumPy's numbers."""
    if isinstance(value, np.generic | np.ndarray) or hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    raise InputError(
        f"a {type(value).__name__} cannot be stored; use tables, arrays, numbers, text, lists and dictionaries"
    )


def has_labels(table: pd.DataFrame) -> bool:
    """Whether the index says more than where a row is, as after `groupby` or `describe`."""
    return any(table.index.names) or (len(table) > 0 and not pd.api.types.is_integer_dtype(table.index))
