"""Paths to the ellipse of minimisers, and their energies."""

from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import INK, METHODS, Drawing, drawable, key, legend_below, panels

CHORD, PATH = "C3", METHODS["nesterov"][1]
ROUNDING = 1e-28
"""f is the square of a difference of numbers near 1, so values near 1e-31 are rounding."""


def trajectories(manifold: Result) -> Drawing:
    runs = list(manifold["paths"].groupby("step_size", sort=False))
    figure, axes = panels(2, 1 + len(runs), 0.6, height_ratios=[1.1, 1])
    figure.set_layout_engine("constrained", w_pad=0.08)  # Equal aspects otherwise push a label off the page.
    for ax in axes[0]:
        _draw_landscape(ax, manifold)
    chord = manifold["chord"]
    axes[0, 0].plot(chord.x, chord.y, "--o", color=CHORD, markevery=[0, -1], label="chord")
    axes[0, 0].set_title("a chord between\ntwo minimisers")
    axes[1, 0].plot(chord.t, chord.value, "--", color=CHORD)
    axes[1, 0].set(xlabel="position on the chord", ylabel="$f$")
    for (above, below), (step_size, path) in zip(axes.T[1:], runs, strict=True):
        end = path.iloc[-1]
        diverged = np.isfinite(end.diverged_at)
        shown = path[path.step <= end.diverged_at] if diverged else path
        above.plot(shown.x, shown.y, color=PATH, linewidth=0.7, label="Nesterov")
        above.plot(path.x.iloc[0], path.y.iloc[0], "s", color=INK, label="start")
        if not diverged:
            above.plot(end.x, end.y, "*", color="white", markeredgecolor=INK, markersize=9, label="last point")
        outcome = f"diverged at step {end.diverged_at:.0f}" if diverged else f"ends at ({end.x:.3f}, {end.y:.3f})"
        above.set_title(
            f"$\\eta={math_number(step_size)}$, {end.step:,.0f} steps\n{outcome}".replace(" -", " −").replace(
                "(-", "(−"
            )
        )
        _draw_energy(below, path)
        below.sharey(axes[1, 1])
    legend_below(figure, extra=[key("level sets of $f$", color="0.75", linewidth=0.5)])
    return Drawing(figure, manifold["paths"])


def _draw_energy(ax: Any, path: pd.DataFrame) -> None:
    """Up to the step from which only rounding is left."""
    last = path.step[~(path.value < ROUNDING)].to_numpy().max(initial=0) + 1
    shown = path[path.step <= last]
    ax.semilogy(shown.step, drawable(shown.value), color=PATH, linewidth=0.6)
    ax.set(xlabel="step $n$", ylabel="$f(x_n)$")
    if len(shown) < len(path):
        ax.set_title(f"below ${math_number(ROUNDING)}$\nfrom step {last:,}")


def _draw_landscape(ax: Any, manifold: Result) -> None:
    grid = manifold["landscape"].pivot(index="y", columns="x", values="value")
    levels = 0.1 * 3.0 ** np.arange(10)
    ax.contour(grid.columns, grid.index, grid, levels, colors="0.75", linewidths=0.5)
    ax.plot(manifold["minimisers"].x, manifold["minimisers"].y, color=INK, label="minimisers")
    ax.set(xlabel="$x$", ylabel="$y$", aspect="equal", xlim=grid.columns[[0, -1]], ylim=grid.index[[0, -1]])
