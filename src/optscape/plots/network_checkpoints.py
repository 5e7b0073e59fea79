"""A network along its checkpoints. Each `draw_` function fills one panel."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import BOUND, GREY, INK, Drawing, band, drawable, legend_below, panels, signed_log, stacked
from optscape.plots.network_surfaces import colour_bar, contour_levels, draw_plane, hole_key

POINTS: dict[str, Any] = {"color": INK, "marker": "o", "markersize": 2.5}


def checkpoints(series: pd.DataFrame, loss: str) -> Drawing:
    figure, axes = panels(2, 2, 0.66)
    draw_loss(axes[0, 0], series, loss)
    for draw, ax in zip((draw_sharpness, draw_negative_curvature, draw_aiming), axes.flat[1:], strict=True):
        draw(ax, series)
    legend_below(figure)
    return Drawing(figure, series)


def _along(ax: Any, series: pd.DataFrame, ylabel: str, title: str) -> None:
    ax.set(xlabel="checkpoint", ylabel=ylabel, title=title)
    gaps = series.step.diff()
    if gaps.max() > 30 * gaps.min():
        ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(series.step[series.step > 0].min())), linscale=0.5)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))


def _scale(ax: Any, *columns: pd.Series) -> None:
    """Logarithmic where the values span more than a factor of 30."""
    values = pd.concat(columns).dropna()
    if 0 < 30 * values.min() < values.max():
        ax.set_yscale("log")
    elif values.min() >= 0:
        ax.set_ylim(bottom=0)


def draw_loss(ax: Any, series: pd.DataFrame, loss: str) -> None:
    ax.plot(series.step, series.loss, **POINTS)
    _scale(ax, series.loss)
    _along(ax, series, "loss", loss)


def draw_sharpness(ax: Any, series: pd.DataFrame) -> None:
    ax.plot(series.step, series.largest_eigenvalue, **POINTS)
    if series.threshold.notna().any():
        ax.plot(series.step, series.threshold, color="C1", marker="_", label="stability threshold", **BOUND)
    _scale(ax, series.largest_eigenvalue, series.threshold)
    _along(ax, series, r"$\lambda_{\max}$", "sharpness")


def draw_negative_curvature(ax: Any, series: pd.DataFrame) -> None:
    """It is 0 where the least eigenvalue is not below 0 by more than its residual."""
    negative = (-series.least_eigenvalue).where(series.least_eigenvalue < -series.least_residual, 0.0)
    ax.plot(series.step, negative, **POINTS, clip_on=False)
    _scale(ax, negative)
    _along(ax, series, r"$\varepsilon=-\lambda_{\min}$", "negative curvature")


def draw_aiming(ax: Any, series: pd.DataFrame) -> None:
    found = "aiming" in series
    aiming = series["aiming" if found else "aiming_toward_last"]
    ax.plot(series.step, aiming, **POINTS)
    ax.update_datalim([(series.step.max(), 0)], updatey=False)
    if aiming.abs().max() > 30 * aiming.abs().min():
        signed_log(ax, aiming)
    if ax.get_yscale() != "log":
        ax.axhline(0, color=GREY, linewidth=0.5)
    target = "the minimiser" if found else "the last checkpoint"
    _along(ax, series, r"$\mu$" if found else "aiming", f"aiming toward {target}")


def noise(series: pd.DataFrame, fit: Mapping[str, float], loss: str) -> Drawing:
    figure, ((along, against),) = panels(1, 2, 0.42)
    along.plot(series.step, series.noise, **POINTS, label=f"variance in batches of {fit['batch_size']}")
    band(along, series.step, series.noise_low, series.noise_high, INK)
    along.plot(series.step, series.gradient_norm**2, color="C5", marker="s", markersize=2.5, label=r"$\|\nabla f\|^2$")
    _scale(along, series.noise, series.gradient_norm**2)
    _along(along, series, "squared norm", loss)
    draw_noise(against, series, fit)
    legend_below(figure)
    return Drawing(
        figure, series[["checkpoint", "step", "gradient_norm", "noise", "noise_low", "noise_high"]].assign(**fit)
    )


def draw_noise(ax: Any, series: pd.DataFrame, fit: Mapping[str, float]) -> None:
    squares, (additive, multiplicative) = series.gradient_norm**2, (fit["additive"], fit["multiplicative"])
    errors = [series.noise - series.noise_low, series.noise_high - series.noise]
    ax.errorbar(squares, series.noise, errors, **POINTS, linestyle="none", elinewidth=0.6)
    logarithmic = 0 < 30 * squares.min() < squares.max() and series.noise.min() > 0
    grid = np.geomspace(squares.min(), squares.max()) if logarithmic else np.linspace(0, squares.max())
    bound = additive**2 + multiplicative**2 * grid
    ax.plot(grid, drawable(bound), color="C2", label=r"$\sigma_a^2+\sigma_m^2\|\nabla f\|^2$", **BOUND)
    ax.set(**{"xscale": "log", "yscale": "log"} if logarithmic else {"xlim": (0, None), "ylim": (0, None)})
    sigmas = f"$\\sigma_a={math_number(additive)}$, $\\sigma_m={math_number(multiplicative)}$"
    ax.set(xlabel=r"$\|\nabla f\|^2$", ylabel=r"$\mathrm{E}\,\|g-\nabla f\|^2$", title=sigmas)


def path(tables: Result, loss: str) -> Drawing:
    figure, ((ax,),) = panels(1, 1, 0.6)
    draw_path(ax, tables, loss)
    legend_below(figure, extra=hole_key(tables["plane"].loss))
    return Drawing(figure, stacked(**tables))


def draw_path(ax: Any, tables: Result, loss: str) -> None:
    points, plane = tables["checkpoints"], tables["plane"]
    colour_bar(draw_plane(ax, plane, contour_levels(plane.loss)), ax, "loss")
    ax.plot(points.t, points.u, color="white", linewidth=2.2)
    ax.plot(points.t, points.u, **POINTS, markerfacecolor="white", label="checkpoints")
    ax.plot(0, 0, "*", color="C1", markeredgecolor="white", markeredgewidth=0.5, markersize=9, label="the last one")
    shares = [f"{100 * points[name].iloc[0]:.3g}%" for name in ("t_share", "u_share")]
    ax.set(xlabel=f"principal direction 1 ({shares[0]})", ylabel=f"direction 2 ({shares[1]})", title=loss)
