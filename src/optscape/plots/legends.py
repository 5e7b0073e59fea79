"""Make legends fit: fewer columns, wrapped entries, and a place below what they would crowd."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

from optscape.plots.legibility import overlapping, shown_texts
from optscape.plots.wrapping import extent, wrap


def narrow(legend: Legend, room: float, columns: int | None = None) -> float:
    """Take as many of the columns as fit, and wrap the entries if one is too wide. Return the height that it gains."""
    before = legend.get_window_extent()
    if (before.width <= room and columns is None) or not legend.get_texts():
        return 0.0
    # A legend packs its entries once, when it is made: `set_ncols` does not move them.
    packed: Any = legend.get_children()[0].get_children()[1].get_children()
    first, entries = packed[0], [entry for column in packed for entry in column.get_children()]
    for count in range(min(columns or len(packed), len(entries)), 0, -1):
        if count > 1 and -(-len(entries) // count) == -(-len(entries) // (count - 1)):
            continue  # Fewer columns need no more rows.
        packed[:] = [
            type(first)(first.pad, first.sep, align=first.align, children=[entries[index] for index in part])
            for part in np.array_split(range(len(entries)), count)
        ]
        for column in packed:
            column.set_figure(legend.get_figure(root=False))
        if (excess := legend.get_window_extent().width - room) <= 0:
            break
    else:
        longest = max(extent(text)[0] for text in legend.get_texts())
        for text in legend.get_texts():
            wrap(text, longest - excess)
    return legend.get_window_extent().height - before.height


def crowds(legend: Legend, figure: Figure) -> bool:
    """Whether a figure's legend takes much of the width from the panels beside it, or covers their text."""
    box = legend.get_window_extent()
    is_beside = any(box.y0 < axes.bbox.y1 and axes.bbox.y0 < box.y1 for axes in figure.axes)
    if not is_beside and box.y1 < figure.bbox.height / 2:
        return False
    own = set(shown_texts(legend))
    return (
        (is_beside and box.width > figure.bbox.width / 3)
        or box.height > figure.bbox.height
        or any((first in own) != (second in own) for first, second in overlapping(list(shown_texts(figure))))
    )


def move_below_figure(legend: Legend, room: float) -> float:
    """Return the height that it takes there."""
    legend.set_bbox_to_anchor(None)
    legend.set_loc("outside lower center")
    legend.set_in_layout(True)
    narrow(legend, room, len(legend.get_texts()))
    return legend.get_window_extent().height


def outgrows(legend: Legend, axes: Axes) -> bool:
    box = legend.get_window_extent()
    return box.width > axes.bbox.width or box.height > axes.bbox.height


def move_below_panel(legend: Legend, axes: Axes, figure: Figure, room: float) -> float:
    """Return the height that it takes there."""
    narrow(legend, room, len(legend.get_texts()))
    depth = axes.bbox.y0 - (axes.xaxis.get_tightbbox() or axes.bbox).y0
    legend.set_loc("upper center")
    legend.set_bbox_to_anchor(
        (0.5, 0), axes.transAxes + ScaledTranslation(0, -max(depth, 0) / figure.dpi, figure.dpi_scale_trans)
    )
    return legend.get_window_extent().height
