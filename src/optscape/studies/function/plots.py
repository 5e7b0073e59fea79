"""A diagnosed function: its geometry against distance, and its runs against their bounds."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import (
    BOUND,
    GREY,
    INK,
    Drawing,
    band,
    drawable,
    key,
    legend_below,
    method_style,
    notice,
    panels,
    share_ylabel,
)

PANELS: dict[str, dict[str, str | None]] = {
    "Hessian eigenvalues": {"largest_eigenvalue": None, "convexity": "convexity"},
    "aiming ratio": {"aiming": "aiming"},
    "PL ratio": {"pl": "pl"},
}
NOISES = {
    "none": "no noise",
    "additive": r"additive noise, $\sigma_a={}$",
    "multiplicative": r"multiplicative noise, $\sigma_m={}$",
}


def geometry(study: Result) -> Drawing:
    samples, summary = study["samples"], study["summary"]
    if not np.isfinite(summary["smoothness"]):
        return _line(study) if "line" in study else notice(summary["notes"][0])
    figure, (axes,) = panels(1, 3, 0.41)
    for ax, (label, columns) in zip(axes, PANELS.items(), strict=True):
        for column, constant in columns.items():
            ax.plot(
                samples.distance,
                samples[column],
                ".",
                color="C5" if constant else "C4",
                markersize=1.5,
                rasterized=True,
            )
            if constant:
                ax.axhline(summary[constant], color=INK, **BOUND)
                title = f"least ${math_number(summary[constant])}$"
        values = samples[list(columns)].to_numpy()
        if np.nanmin(values) < 0:
            ax.axhline(0, color=GREY, linewidth=0.5)
        elif np.nanmax(values) > 30 * summary[constant] > 0:
            ax.set_yscale("log")
        else:
            ax.set_ylim(0, 1.1 * np.nanmax(values))
        ax.set(xscale="log", xlabel="distance from the minimisers", ylabel=label, title=title)
    axes[0].set_title(f"$L={math_number(summary['smoothness'])}$, {axes[0].get_title()}")
    dots = {"marker": ".", "linestyle": ""}
    keys = [
        key("sampled points", color="C5", **dots),
        key("their largest eigenvalue", color="C4", **dots),
        key("worst point found", **BOUND),
    ]
    legend_below(figure, extra=keys)
    return Drawing(figure, samples)


def convergence(study: Result) -> Drawing:
    curves, summary = study["curves"], study["summary"]
    if curves.empty:
        return _descent(study["descent"]) if "descent" in study else notice(summary["notes"][0])
    regions = curves.groupby("region", sort=False)
    figure, rows = panels(len(regions), curves.noise.nunique(), 0.08 + 0.35 * len(regions))
    for axes, (region, in_region) in zip(rows, regions, strict=True):
        where = ""
        if summary["benign_ball"]:
            radius = summary["region"]["radius"] if region == "whole" else summary["benign_radius"]
            where = f"{'whole ball' if region == 'whole' else region}, radius ${math_number(radius, 2)}$\n"
        for ax, (noise, runs) in zip(axes, in_region.groupby("noise", sort=False), strict=True):
            _draw_runs(ax, runs)
            ax.set(xlabel="step $n$", title=where + NOISES[noise].format(math_number(runs.sigma.iloc[0], 2)))
        share_ylabel(axes, "$f(x_n)-f^*$")
    keys = [key("bound", **BOUND)] if curves.bound.notna().any() else []
    if (curves.bound.notna() & (curves.outcome == "not_applicable")).any():
        keys.append(key("heuristic bound", linestyle=":"))
    legend_below(figure, extra=keys)
    return Drawing(figure, curves)


def _line(study: Result) -> Drawing:
    """Where f has no constants, what it looks like on the way to the trouble."""
    line, summary = study["line"], study["summary"]
    figure, (axes,) = panels(1, 2, 0.41)
    for ax, column, label in zip(axes, ("value", "slope"), ("$f$", "slope of $f$"), strict=True):
        ax.plot(line.distance, _in_range(line[column]), color="C0")
        ax.set(
            xlabel="distance from the start", ylabel=label, title=f"{label} on a line", xlim=(0, line.distance.max())
        )
        if line.marked.any():
            ax.axvline(line.distance[line.marked].iloc[0], color=INK, **BOUND)
        if not (defined := np.isfinite(line[column])).all():
            ax.fill_between(line.distance, 0, 1, where=~defined, color="0.9", transform=ax.get_xaxis_transform())
    found = "the point that the search found" if summary["status"] in summary["witnesses"] else "where descent ended"
    keys = [key(found, **BOUND)] if line.marked.any() else []
    keys += [] if np.isfinite(line.value + line.slope).all() else [key("not finite", color="0.9", linewidth=6)]
    if keys:
        legend_below(figure, extra=keys)
    return Drawing(figure, line)


def _descent(descent: pd.DataFrame) -> Drawing:
    """Where no method was run, how the search for a minimiser went."""
    figure, ((left, right),) = panels(1, 2, 0.41)
    left.plot(descent.evaluation, _in_range(descent.value), ".-", color="C0")
    right.plot(descent.evaluation, drawable(descent.gradient_norm), ".-", color="C0")
    left.set(ylabel="least $f$ so far", title="the search for a minimiser")
    right.set(ylabel=r"$\|\nabla f\|$", title="its gradient", yscale="log" if descent.gradient_norm.any() else "linear")
    for ax in (left, right):
        ax.set(xlabel="evaluations of $f$")
        ax.xaxis.get_major_locator().set_params(integer=True)
    return Drawing(figure, descent)


def _in_range(values: pd.Series) -> pd.Series:
    return values.where(values.abs() < 1e150)


def _draw_runs(ax: Axes, runs: pd.DataFrame) -> None:
    for method, curve in runs.groupby("method", sort=False):
        style, half = method_style(method), 1.96 * curve.error
        ax.semilogy(curve.step, drawable(curve.value.where(curve.value > curve.floor)), linewidth=0.9, **style)
        band(ax, curve.step, curve.value - half, drawable(curve.value + half), style["color"])
        line = BOUND if _proved(curve) else {"linestyle": ":"}
        ax.plot(curve.step, drawable(curve.bound), color=style["color"], **line)
    if (first := runs.value.iloc[0]) > 0:
        bottom, top = ax.get_ylim()
        ax.set_ylim(max(bottom, first * 1e-20), min(top, first * 1e8))


def _proved(curve: pd.DataFrame) -> bool:
    return bool(curve.outcome.iloc[0] != "not_applicable")
