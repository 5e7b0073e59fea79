"""Load a job's inputs and write its value, each in the form that a file's suffix names."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import pandas as pd

from optscape.errors import InputError
from optscape.pipeline.layout import PICTURES
from optscape.pipeline.store import as_json, has_labels, open_batch, save_batch

LOADERS: dict[str, Callable[[Path], Any]] = {
    ".parquet": pd.read_parquet,
    ".csv": partial(pd.read_csv, keep_default_na=False, na_values=["", "NA", "NaN", "nan"]),
    ".json": lambda path: json.loads(path.read_bytes()),
    ".npy": np.load,
    ".npz": lambda path: dict(np.load(path)),
}


def load(paths: str | list[str], as_paths: bool) -> Any:
    """One file's content, or a list of several files' contents, in which a batch is replaced by its members."""
    if isinstance(paths, list):
        return [each for path in paths for each in _contents(Path(path), as_paths)]
    contents = _contents(Path(paths), as_paths)
    return contents[0] if len(contents) == 1 else contents


def _contents(path: Path, as_path: bool) -> list[Any]:
    if path.suffix == ".zip" and not as_path:
        return open_batch(str(path))
    return [path if as_path or path.suffix not in LOADERS else LOADERS[path.suffix](path)]


def write(value: Any, paths: Sequence[Path], title: str) -> None:
    """Write one value to each of the files. `title` heads a figure or a LaTeX table."""
    if not isinstance(value, str | bytes) and (pictures := [path for path in paths if path.suffix in PICTURES]):
        value = resolve_name("optscape.plots.saving:save")(value, pictures, title)
        paths = [path for path in paths if path not in pictures]
    for path in paths:
        _write(value, path, title)


def _write(value: Any, path: Path, title: str) -> None:
    table = value.to_frame() if isinstance(value, pd.Series) else value.data if hasattr(value, "headings") else value
    match path.suffix, table:
        case ".json", dict() | list():
            path.write_text(json.dumps(value, default=as_json, indent=1) + "\n")
        case ".zip", pd.DataFrame() | dict() | list():
            save_batch(table, path)
        case _, str() | bytes():
            path.write_bytes(value.encode() if isinstance(value, str) else value)
        case ".parquet", pd.DataFrame():
            table.to_parquet(path, index=has_labels(table))
        case ".csv", pd.DataFrame():
            _write_csv(_unindexed(table), path)
        case ".tex", pd.DataFrame():
            latex = resolve_name("optscape.report.latex:")
            shown = value if isinstance(value, latex.Table) else latex.Table(table)
            path.write_text(latex.to_latex(shown._replace(data=_unindexed(table)), title), encoding="utf-8")
        case ".npz", dict():
            np.savez(path, allow_pickle=False, **value)
        case ".npy", _ if hasattr(value, "__array__"):
            np.save(path, value, allow_pickle=False)
        case _:
            returned = "nothing" if value is None else f"a {type(value).__name__}"
            raise InputError(f"the function returned {returned}, which cannot be written to a {path.suffix} file")


def _unindexed(table: pd.DataFrame) -> pd.DataFrame:
    if table.columns.nlevels > 1:
        table = table.set_axis([" ".join(filter(None, map(str, levels))) for levels in table.columns], axis=1)
    return table.reset_index() if has_labels(table) and not set(table.index.names) & set(table.columns) else table


def _write_csv(data: pd.DataFrame, path: Path) -> None:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = data.copy()
    for name, column in data.select_dtypes(exclude=["number", "bool"]).items():
        safe[name] = column.astype(object).replace(r"^([=+@\t\r-])", r"'\1", regex=True)
    safe.rename(
        columns=lambda name: f"'{name}" if isinstance(name, str) and name.startswith(tuple("=+@-")) else name
    ).to_csv(path, index=False, lineterminator="\n")
