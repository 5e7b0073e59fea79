"""A network's loss on lines and planes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm, Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from optscape.arrays import Floats, Result
from optscape.notation import math_number
from optscape.plots.canvas import INK, Drawing, drawable, legend_below, panels, stacked

PLANES = {
    "eigenvectors": ("top eigenvector", "second eigenvector"),
    "random": ("random direction 1", "random direction 2"),
}
LINES = {"gradient": "C4", "top eigenvector": "C5", "least eigenvector": "C3", "random": INK}
HOLE = "0.85"


def surfaces(survey: Result) -> Drawing:
    figure, ((first, *others),) = panels(1, 3, 0.39)
    draw_lines(first, survey["lines"])
    levels = contour_levels(survey["planes"].loss)
    for ax, (name, plane) in zip(others, survey["planes"].groupby("direction", sort=False), strict=True):
        filled = draw_plane(ax, plane, levels)
        ax.set(xlabel=PLANES[name][0], ylabel=PLANES[name][1], aspect="equal", title=f"plane: {name}")
    colour_bar(filled, others, "loss")
    legend_below(figure, extra=hole_key(survey["planes"].loss))
    return Drawing(figure, stacked(lines=survey["lines"], planes=survey["planes"]))


def draw_lines(ax: Any, lines: pd.DataFrame) -> None:
    """A user's own loss may be negative, and then the axis is linear."""
    logarithmic = _suits_logarithms(lines.loss)
    for direction, line in lines.groupby("direction", sort=False):
        label = "random, filter-normalised" if direction == "random" else direction
        ax.plot(line.t, drawable(line.loss) if logarithmic else line.loss, color=LINES[direction], label=label)
    ax.set(xlabel="$t$", ylabel="loss", title="lines")
    if logarithmic:
        ax.set_yscale("log")
        ax.set_ylim(bottom=max(ax.get_ylim()[0], ax.dataLim.y1 / 1e9), top=3 * ax.dataLim.y1)


def _suits_logarithms(losses: pd.Series) -> bool:
    finite = losses[losses.abs() < 1e200]
    return bool(0 <= 10 * finite.min() < finite.max())


def contour_levels(losses: pd.Series) -> Floats:
    finite = losses[losses.abs() < 1e200]
    if _suits_logarithms(finite):
        return np.geomspace(max(finite.min(), finite.max() / 1e4), finite.max(), 17)
    least, most = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
    return np.linspace(least, max(most, least + 1e-6 * (abs(least) or 1.0)), 17)


def draw_plane(ax: Any, plane: pd.DataFrame, levels: Floats) -> Any:
    """The table has the columns t, u and loss. Where the loss is not finite, the grey background shows."""
    grid = plane.pivot(index="u", columns="t", values="loss")
    shown = np.ma.masked_invalid(grid).clip(levels[0], levels[-1])
    norm = LogNorm() if _suits_logarithms(pd.Series(levels)) and levels[0] > 0 else Normalize()
    if np.ma.is_masked(shown):
        ax.set_facecolor(HOLE)
    return ax.contourf(grid.columns, grid.index, shown, levels, norm=norm, cmap="viridis", extend="min")


def colour_bar(filled: Any, axes: Any, label: str) -> None:
    low, high = filled.levels[[0, -1]]
    ticks: Any = MaxNLocator(4)
    if isinstance(filled.norm, LogNorm):
        ticks = 10.0 ** np.arange(np.ceil(np.log10(low)), np.log10(high))
        ticks = ticks if len(ticks) > 1 else np.outer(np.r_[ticks / 10, ticks], [1, 2, 5]).ravel()
    words = FuncFormatter(lambda loss, _: f"${math_number(loss, 4)}$")
    filled.axes.figure.colorbar(filled, ax=axes, label=label, ticks=ticks, format=words, shrink=0.8)


def hole_key(losses: pd.Series) -> list[Patch]:
    """The legend's entry for the grey parts of planes, if there are any."""
    holes = int((~np.isfinite(losses)).sum())
    return [Patch(color=HOLE, label=f"loss not finite ({holes} of {len(losses)} points)")] if holes else []
