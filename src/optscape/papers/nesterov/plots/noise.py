"""Momentum under additive and multiplicative noise: exact moments, samples and bounds."""

from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.plots.canvas import (
    BOUND,
    GREY,
    OUTCOMES,
    Drawing,
    drawable,
    key,
    legend_below,
    method_style,
    panels,
    stacked,
)

DOTS = {"marker": "o", "linestyle": "", "markersize": 2.5, "markerfacecolor": "white", "markeredgewidth": 0.7}
KEYS: tuple[tuple[str, dict[str, Any]], ...] = (
    ("exact mean", {}),
    ("sample mean, 95% interval", DOTS),
    ("bound", BOUND),
)


def additive(result: Result) -> Drawing:
    figure, ((left, middle, right),) = panels(1, 3, 0.43)
    _draw_means(left, result["fixed"])
    left.set(title=r"a fixed step $\eta=1/L$", ylabel=r"$\mathbb{E}\,f(x_n)$")
    for method, floors in result["floors"].groupby("method"):
        middle.loglog(floors.step_size, floors.exact, **method_style(method))
        middle.plot(floors.step_size, floors.bound, **BOUND, color=method_style(method)["color"])
    middle.set(xlabel=r"step size $\eta L$", ylabel=r"limit of $\mathbb{E}\,f$", title="noise floors")
    for form, curve in result["decreasing"].groupby("form", sort=False):
        colour = "0.6" if form == "printed" else method_style("nesterov")["color"]
        right.loglog(
            curve.step,
            drawable(curve.value),
            color=colour,
            label="Theorem 14 as printed" if form == "printed" else None,
        )
        right.plot(curve.step, curve.bound, **BOUND, color=colour)
    outcomes = result["decreasing"].groupby("form").outcome.first().map(OUTCOMES)
    title = f"Theorem 14 {outcomes['printed']};\ncorrected, it {outcomes['corrected']}"
    right.set(xlabel="step $n$", ylabel=r"$\mathbb{E}\,f(x_n)$", title=title)
    legend_below(figure, columns=3, extra=[key(label, **style) for label, style in KEYS])
    return Drawing(figure, stacked(**{name: result[name] for name in ("fixed", "floors", "decreasing")}))


def multiplicative(result: Result) -> Drawing:
    by_sigma = list(result["curves"].groupby("sigma"))
    figure, (axes,) = panels(1, len(by_sigma) + 1, 0.43)
    for ax, (sigma, curves) in zip(axes, by_sigma, strict=False):
        _draw_means(ax, curves)
        for method, curve in curves.groupby("method"):
            ax.plot(curve.step, drawable(curve["median"]), ":", color=method_style(method)["color"])
        # The exact mean of a diverging method would flatten everything else.
        seen = drawable(curves[["value", "median"]])
        ax.set(title=f"$\\sigma_m={sigma:g}$", ylabel="$f(x_n)$", ylim=(np.nanmin(seen) / 10, np.nanmax(seen) * 1e6))
    ax, growth = axes[-1], result["growth"]
    ax.axhline(1, color=GREY, linewidth=0.5)
    for method, curve in growth.groupby("method"):
        ax.plot(curve.sigma, curve.factor, **method_style(method))
    threshold = growth.threshold.iloc[0]
    title = (
        f"Nesterov diverges in mean\nsquare from $\\sigma_m={threshold:.3f}$"
        if threshold > 0
        else "both converge in mean square"
    )
    ax.set(xlabel=r"noise $\sigma_m$", ylabel=r"growth of $\mathbb{E}\,f$ per step", title=title)
    legend_below(
        figure, columns=3, extra=[key(label, **style) for label, style in (*KEYS, ("median", {"linestyle": ":"}))]
    )
    return Drawing(figure, stacked(curves=result["curves"], growth=growth))


def _draw_means(ax: Any, curves: pd.DataFrame) -> None:
    for method, curve in curves.groupby("method"):
        style, dots = method_style(method), curve[:: max(len(curve) // 20, 1)]
        ax.semilogy(curve.step, drawable(curve.exact), **style)
        ax.plot(curve.step, drawable(curve.bound), **BOUND, color=style["color"])
        half = np.nan_to_num(drawable(1.96 * dots.error))
        # On a log axis, an interval that reaches 0 shows only its upper half.
        ax.errorbar(
            dots.step,
            drawable(dots.value),
            [np.where(half < dots.value, half, 0), half],
            **DOTS,
            color=style["color"],
            elinewidth=0.6,
        )
    ax.set_xlabel("step $n$")
