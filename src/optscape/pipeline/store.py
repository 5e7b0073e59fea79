"""Results on disk: one zip file of Parquet tables, NumPy arrays and JSON, the same bytes for the same content."""

import io
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from zipfile import ZipFile, ZipInfo

import numpy as np
import pandas as pd

from optscape.arrays import Result, part


def save_result(result: Result, path: str | os.PathLike[str]) -> None:
    with ZipFile(path, "w") as archive:
        for name, item in result.items():
            buffer = io.BytesIO()
            archive.writestr(ZipInfo(f"{name}.{_dump(item, buffer)}"), buffer.getvalue())


def _dump(item: Any, buffer: io.BytesIO) -> str:
    if isinstance(item, pd.DataFrame):
        item.to_parquet(buffer, index=False)
        return "parquet"
    if isinstance(item, dict):
        buffer.write(json.dumps(item).encode())
        return "json"
    np.save(buffer, item, allow_pickle=False)
    return "npy"


def load_result(path: str | os.PathLike[str]) -> Result:
    """The tables and arrays of a file under results/, by name."""
    readers = {".parquet": pd.read_parquet, ".npy": np.load, ".json": json.load}
    with ZipFile(path) as archive:
        members = [(name, *os.path.splitext(name)) for name in archive.namelist()]
        return {stem: readers[suffix](io.BytesIO(archive.read(name))) for name, stem, suffix in members}


def weights_file(study: Result) -> bytes:
    """A network study's final weights as an .npz file."""
    buffer = io.BytesIO()
    np.savez(buffer, **part(study, "weights"))
    return buffer.getvalue()


def write_result(compute: Callable[[], Result], outputs: Sequence[Path]) -> None:
    save_result(compute(), *outputs)
