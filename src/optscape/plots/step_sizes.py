"""F − F* by epoch for each step-size rule."""

from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.plots.canvas import INK, METHODS, REGULARISERS, Drawing, band, drawable, legend_below, panels, shades


def step_sizes(window: int, grids: list[Result]) -> Drawing:
    """One panel per regulariser. Curves and bands are the moving mean over `window` epochs."""
    columns = min(len(grids), 2)
    rows = -(-len(grids) // columns)
    figure, axes = panels(rows, columns, 0.33 * rows + (0.07 if columns == 2 else 0.22))
    tables = [_smoothed(grid["curves"], window) for grid in grids]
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


def draw_schedules(ax: Any, curves: pd.DataFrame) -> None:
    decaying = [name for name in curves.schedule.unique() if name.startswith("h=")]
    styles: dict[str, dict[str, Any]] = {
        "constant": {"color": INK, "linestyle": "--", "label": "constant"},
        "theorem3": {"color": "C4", "linestyle": "-.", "label": "Theorem 3"},
        "own": {"color": METHODS["own"][1], "label": METHODS["own"][0]},
        **{name: {"color": c, "label": f"${name}$"} for name, c in zip(decaying, shades(len(decaying)), strict=True)},
    }
    ax.set_yscale("log")
    diverged = []
    for schedule, curve in curves[curves.epoch > 0].groupby("schedule", sort=False):
        marker = "o" if len(curve) == 1 else ""
        ax.plot(curve.epoch, drawable(curve.smoothed_mean), marker=marker, **styles[schedule])
        band(ax, curve.epoch, curve.smoothed_low, drawable(curve.smoothed_high), styles[schedule]["color"])
        if not np.isfinite(curve["mean"]).all():
            diverged.append(f"{styles[schedule]['label']} (epoch {curve.epoch[~np.isfinite(curve['mean'])].min()})")
    title = REGULARISERS.get(curves.regulariser.iloc[0], "your regulariser")
    lines = [", ".join(diverged[first : first + 3]) for first in range(0, len(diverged), 3)]
    ax.set(xlabel="epoch", ylabel="$F(w)-F^*$", title=title + ("\ndiverged: " + "\n".join(lines) if lines else ""))
    ax.xaxis.get_major_locator().set_params(integer=True)
