"""F − F* by epoch for each step-size rule."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.plots.canvas import (
    INK,
    REGULARISERS,
    Drawing,
    band,
    drawable,
    legend_below,
    method_style,
    panels,
    series_style,
    shades,
)

DASHES = ["-", (0, (6, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1, 1))]


def step_sizes(window: int, grids: list[Result]) -> Drawing:
    """One panel per regulariser. Curves and bands are the moving mean over `window` epochs."""
    columns = min(len(grids), 2)
    rows = -(-len(grids) // columns)
    figure, axes = panels(rows, columns, 0.33 * rows + (0.07 if columns == 2 else 0.22))
    tables = [_smoothed(grid["curves"].reset_index(drop=True), window) for grid in grids]
    for ax, curves in zip(axes.flat, tables, strict=False):
        draw_schedules(ax, curves)
    for ax in axes.flat[len(grids) :]:
        ax.remove()
    legend_below(figure, columns=4 if tables[0].schedule.nunique() > 6 else 6)
    return Drawing(figure, pd.concat(tables))


def _smoothed(curves: pd.DataFrame, window: int) -> pd.DataFrame:
    """The start is left out of the window: F(w₀) would swamp the first epochs."""
    later = curves[curves.epoch > 0].groupby("schedule", sort=False)[["mean", "low", "high"]]
    smooth = later.transform(lambda s: s.rolling(window, center=True, min_periods=1).apply(np.mean, raw=True))
    return curves.join(smooth.where(np.isfinite(curves["mean"]), axis=0).add_prefix("smoothed_"))


def _styles(decaying: list[str]) -> dict[str, dict[str, Any]]:
    """A few curvatures are shades in their order. Many get the colours that the other schedules leave, and dashes."""
    named = {
        "constant": {"color": INK, "linestyle": "--", "label": "constant"},
        "theorem3": {"color": "C4", "linestyle": "-.", "label": "Theorem 3"},
        "own": method_style("own"),
    }
    spare = [style for index in range(12) if (style := series_style(index))["color"] not in ("C3", "C4", "C6")]
    lines = [{"color": colour} for colour in shades(len(decaying))]
    if len(decaying) > 6:
        lines = (
            spare if len(lines) <= len(spare) else [{**line, "linestyle": d} for line, d in zip(lines, cycle(DASHES))]
        )
    return named | {name: {**line, "label": f"${name}$"} for name, line in zip(decaying, lines, strict=False)}


def draw_schedules(ax: Any, curves: pd.DataFrame) -> None:
    styles = _styles([name for name in curves.schedule.unique() if name.startswith("h=")])
    ax.set_yscale("log")
    diverged: dict[int, list[str]] = {}
    for schedule, curve in curves[curves.epoch > 0].groupby("schedule", sort=False):
        marker = "o" if len(curve) == 1 else ""
        ax.plot(curve.epoch, drawable(curve.smoothed_mean), marker=marker, **styles[schedule])
        band(ax, curve.epoch, curve.smoothed_low, drawable(curve.smoothed_high), styles[schedule]["color"])
        if not np.isfinite(curve["mean"]).all():
            epoch = curve.epoch[~np.isfinite(curve["mean"])].min()
            diverged.setdefault(epoch, []).append(styles[schedule]["label"])
    title = REGULARISERS.get(curves.regulariser.iloc[0], "your regulariser")
    if diverged:
        ends = (f"at epoch {epoch}: {', '.join(labels)}" for epoch, labels in sorted(diverged.items()))
        title += f"\ndiverged {'; '.join(ends)}"
    ax.set(xlabel="epoch", ylabel="$F(w)-F^*$", title=title)
    ax.xaxis.get_major_locator().set_params(integer=True)
