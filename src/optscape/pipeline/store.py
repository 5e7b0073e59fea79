"""Results on disk: one zip file of Parquet tables and NumPy arrays, the same bytes for the same content."""

import io
import os
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

import numpy as np
import pandas as pd

from optscape.arrays import Result


def save_result(result: Result, path: str | os.PathLike[str]) -> None:
    with ZipFile(path, "w") as archive:
        for name, item in result.items():
            buffer = io.BytesIO()
            if is_table := isinstance(item, pd.DataFrame):
                item.to_parquet(buffer, index=False)
            else:
                np.save(buffer, item, allow_pickle=False)
            archive.writestr(ZipInfo(f"{name}.parquet" if is_table else f"{name}.npy"), buffer.getvalue())


def load_result(path: str | os.PathLike[str]) -> Result:
    """The tables and arrays of a file under results/, by name."""
    readers = {".parquet": pd.read_parquet, ".npy": np.load}
    with ZipFile(path) as archive:
        members = [PurePosixPath(name) for name in archive.namelist()]
        return {member.stem: readers[member.suffix](io.BytesIO(archive.read(str(member)))) for member in members}


def write_result(compute: Callable[[], Result], outputs: Sequence[Path]) -> None:
    save_result(compute(), *outputs)
