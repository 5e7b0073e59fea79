"""Steps to a tolerance, measured and promised."""

from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import BOUND, Drawing, key, legend_below, method_style, panels


def acceleration(tolerance: float, result: Result) -> Drawing:
    figure, ((left, right),) = panels(1, 2, 0.47)
    steps = result["steps"]
    by_condition, by_epsilon = (steps.dropna(subset=name).sort_values(name) for name in ("condition", "epsilon"))
    _draw(left, by_condition, "condition")
    slopes = by_condition.groupby("method").apply(
        lambda rows: np.polyfit(np.log(rows.condition), np.log(rows.steps), 1)[0]
    )
    title = f"quadratics: fitted exponents {slopes['gd']:.2f} and {slopes['nesterov']:.2f}"
    left.set(xscale="log", xlabel=r"condition number $L/\mu$", title=title)
    left.set_ylabel(f"steps until $f\\leq {math_number(tolerance)}\\,f(x_0)$")
    _draw(right, by_epsilon, "strain")
    right.axvspan(
        1,
        max(by_epsilon.strain.max() * 1.05, 1),
        color="0.93",
        zorder=0,
        label=r"too much for Theorem 11 at $\eta=1/L$",
    )
    right.set(
        xlabel=r"negative curvature $\varepsilon\,/\sqrt{\mu L}$",
        ylabel="steps",
        title="the oscillating function, $R=6$",
    )
    right.margins(x=0.02)
    legend_below(figure, columns=3, extra=[key("measured", marker="o"), key("bound, where it applies", **BOUND)])
    return Drawing(figure, steps)


def _draw(ax: Any, steps: pd.DataFrame, column: str) -> None:
    cautious = {**method_style("nesterov"), "marker": "s", "markerfacecolor": "white"}
    cautious["label"] = r"Nesterov at $\eta=\min(1/L,\ \mu/\varepsilon^2)$"
    for method, rows in steps.groupby("method"):
        style = cautious if method == "cautious" else {**method_style(method), "marker": "o"}
        ax.semilogy(rows[column], rows.steps, **style)
        ax.plot(rows[column], rows.bound.where(rows.applies), **BOUND, color=style["color"])
