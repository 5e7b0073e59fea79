"""A figure as PDF, SVG and PNG, the same bytes for the same content."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

from optscape.errors import InputError
from optscape.plots.layout import lay_out
from optscape.plots.legibility import warn_of_faults
from optscape.plots.ticks import placed_once

UNDATED: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def save(drawing: Any, pictures: Sequence[Path], title: str) -> pd.DataFrame:
    """Save a figure, or a figure with a table of what it shows, and return the numbers."""
    figure, data = drawing if isinstance(drawing, tuple) and len(drawing) == 2 else (drawing, None)
    if not isinstance(figure, Figure) or not isinstance(data, pd.DataFrame | None):
        raise InputError(
            f"the function must return a matplotlib Figure, alone or with a DataFrame, not {type(drawing).__name__}"
        )
    numbers = _drawn_numbers(figure) if data is None else data  # Before wrapping can change a title.
    lay_out(figure, title)
    warn_of_faults(figure, pictures[0].stem.removeprefix(".draft."))
    with _quiet_fonts(), mpl.rc_context({"figure.constrained_layout.use": False}):  # Else each format is laid out anew.
        for picture in pictures:
            with placed_once(figure):
                figure.savefig(picture, metadata=UNDATED.get(picture.suffix))
    return numbers


@contextmanager
def _quiet_fonts() -> Iterator[None]:
    """Embedding Computer Modern would log, for each font, that the dates in its file are odd."""
    logger = logging.getLogger("fontTools.ttLib.tables._h_e_a_d")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def _drawn_numbers(figure: Figure) -> pd.DataFrame:
    """The points of the figure's lines, scatter plots and bars."""
    tables = [
        pd.DataFrame({"panel": axes.get_title() or place + 1, "series": _name(label, count), "x": x, "y": y})
        for place, axes in enumerate(figure.axes)
        for count, (label, x, y) in enumerate(_series(axes))
    ]
    return pd.concat(tables) if tables else pd.DataFrame(columns=["panel", "series", "x", "y"])


def _series(axes: Axes) -> Iterator[tuple[Any, ...]]:
    for line in axes.lines:
        if line.get_transform() == axes.transData:  # A line across the panel has no points.
            yield line.get_label(), *np.transpose(line.get_xydata())
    for points in axes.collections:
        if isinstance(points, PathCollection):
            yield points.get_label(), *np.transpose(points.get_offsets())
    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            label = str(bars.get_label())
            label = str(bars[0].get_label()) if label.startswith("_") and len(bars) else label  # As in a histogram.
            x, y = np.transpose([bar.get_center() for bar in bars]).reshape(2, -1)
            yield label, *((x, bars.datavalues) if bars.orientation == "vertical" else (bars.datavalues, y))


def _name(label: str, count: int) -> str:
    return str(count + 1) if label.startswith("_") else label
