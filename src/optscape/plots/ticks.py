"""Keep tick labels apart: numbers are thinned out, and names, which cannot be inferred, are turned."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from matplotlib.axis import Axis
from matplotlib.category import StrCategoryFormatter
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, FuncFormatter

from optscape.plots.legibility import overlapping, tick_labels


@contextmanager
def placed_once(figure: Figure) -> Iterator[None]:
    """matplotlib places an axis's ticks anew whenever it measures anything near them, five times in one drawing.

    Within this block it does so only if the panel's size or limits have changed. Change nothing else about the ticks.
    """
    panels = [axes for axes in figure.axes if axes.name == "rectilinear"]
    all_axes = [axis for axes in panels for axis in (axes.xaxis, axes.yaxis) if hasattr(axis, "_update_ticks")]
    for axis in all_axes:
        vars(axis)["_update_ticks"] = _remembering(axis)
    try:
        yield
    finally:
        for axis in all_axes:
            del vars(axis)["_update_ticks"]


def _remembering(axis: Any) -> Callable[[], Any]:
    update = axis._update_ticks
    for_view = lru_cache(1)(lambda *_: update())
    return lambda: for_view(*axis.axes.bbox.size, *axis.get_view_interval())


def has_names(axis: Axis) -> bool:
    formatter = axis.get_major_formatter()
    is_listed = isinstance(axis.get_major_locator(), FixedLocator) and isinstance(formatter, FuncFormatter)
    return is_listed or isinstance(formatter, StrCategoryFormatter)


def turn_names(axis: Axis) -> bool:
    """Slant the names on a horizontal axis if they touch, or stand them upright if they are slanted already."""
    labels = tick_labels(axis) if has_names(axis) else []
    if not _touch(labels) or labels[0].get_rotation() >= 90:
        return False
    angle = 45 if labels[0].get_rotation() < 45 else 90
    for label in labels:
        is_above = label.get_position()[1] > 0
        label.set(rotation=angle, rotation_mode="anchor", va="center", ha="left" if is_above else "right")
    return True


def thin_numbers(axis: Axis) -> None:
    """Keep every second or third label, and those of minor ticks that touch no other. The ticks stay."""
    if has_names(axis):
        return
    major, minor = tick_labels(axis), tick_labels(axis, minor=True)
    stride = next((stride for stride in range(1, len(major)) if not _touch(major[::stride])), len(major) or 1)
    kept = major[::stride]
    for label in minor:
        if not _touch([*kept, label]):
            kept.append(label)
    for label in {*major, *minor} - {*kept}:
        label.set_visible(False)


def _touch(labels: list[Text]) -> bool:
    return any(overlapping(labels, gap=0.05))
