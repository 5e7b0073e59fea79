"""Tables and pages on disk."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from optscape.report.latex import Table, to_latex


def write_csv(data: pd.DataFrame, path: Path) -> None:
    """Full precision. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = data.select_dtypes(exclude=["number", "bool"])
    data.assign(**text.replace(r"^([=+@\t\r-])", r"'\1", regex=True)).to_csv(path, index=False, lineterminator="\n")


def write_table(make: Callable[[], Table], outputs: Sequence[Path], title: str) -> None:
    table, (csv, tex) = make(), outputs
    write_csv(table.data, csv)
    tex.write_text(to_latex(table, title), encoding="utf-8")


def write_file(make: Callable[[], pd.DataFrame | str | bytes], outputs: Sequence[Path]) -> None:
    content = make()
    if isinstance(content, pd.DataFrame):
        write_csv(content, *outputs)
    else:
        outputs[0].write_bytes(content.encode() if isinstance(content, str) else content)
