"""Rearrange a grid of panels that is too wide for its figure."""

from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from optscape.plots.canvas import Canvas
from optscape.plots.venues import FONT_SIZE, FULL_WIDTH

NARROWEST, SQUEEZE = 10.5, 0.7
"""A panel with its labels keeps this many ems. On a canvas it also keeps this share of its ems at full width."""
Place = tuple[int, int]


def reflow(figure: Figure, em: float) -> int:
    """Return the new number of rows, or 0 if the grid stays: it fits, or its cells are not all alike in width."""
    specs = {axes: spec for axes in figure.axes if (spec := axes.get_subplotspec())}
    grids = {spec.get_gridspec() for spec in specs.values()}
    if len(grids) != 1 or figure.subfigs or any(spec.num1 != spec.num2 for spec in specs.values()):
        return 0
    (grid,) = grids
    rows, columns = grid.get_geometry()
    squeeze = SQUEEZE if isinstance(figure, Canvas) else 0
    least = max(NARROWEST, squeeze * FULL_WIDTH * 72 / FONT_SIZE / columns) * em
    fit = max(int(figure.bbox.width / least), 1)
    if columns <= fit or len(set(grid.get_width_ratios())) > 1:  # type: ignore[arg-type]
        return 0
    places = {axes: _moved(divmod(spec.num1, columns), rows, columns, fit) for axes, spec in specs.items()}
    used = sorted({row for row, _ in places.values()})
    places = {axes: (used.index(row), column) for axes, (row, column) in places.items()}
    new_grid = figure.add_gridspec(len(used), 1 + max(column for _, column in places.values()))
    for axes, place in places.items():
        axes.set_subplotspec(new_grid[place])
    _relabel(places, "x", "labelbottom", (1, 0))
    _relabel(places, "y", "labelleft", (0, -1))
    return len(used)


def _moved(place: Place, rows: int, columns: int, fit: int) -> Place:
    row, column = place
    if 1 < rows <= fit:  # Turning the grid keeps together the panels of each row, and those of each column.
        return column, row
    lines = min(ceil(columns / count) for count in range(1, fit + 1) if -columns % count <= columns / 4)  # Few gaps.
    across = ceil(columns / lines)
    return row * lines + column // across, column % across


def _relabel(places: dict[Axes, Place], name: str, side: str, step: Place) -> None:
    """A panel that leant on its neighbour's scale or label gets its own, unless it still has such a neighbour."""
    axis: dict[Axes, Any] = {axes: getattr(axes, f"{name}axis") for axes in places}
    for axes, (row, column) in places.items():
        if f"label{axis[axes].get_label_position()}" != side:
            continue  # A twin's second scale.
        group = [each for each in getattr(axes, f"get_shared_{name}_axes")().get_siblings(axes) if each in places]
        beside = [each for each, place in places.items() if place == (row + step[0], column + step[1])]
        labels = {label.get_text(): label for each in group if (label := axis[each].label).get_text()}
        if len(labels) == 1:
            ((words, label),) = labels.items()
            axis[axes].label.set(text=words, fontproperties=label.get_fontproperties(), color=label.get_color())
        leans = any(each in group for each in beside)
        axis[axes].label.set_visible(not (leans and len(labels) == 1))
        if len({places[each] for each in group}) > 1 and not leans:
            axes.tick_params(name, which="both", **{side: True})  # type: ignore[arg-type]
            axis[axes].offsetText.set_visible(True)
        elif leans:
            axes.tick_params(name, which="both", **{side: False})  # type: ignore[arg-type]
