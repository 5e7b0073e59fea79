"""SGD on objectives of known curvature, against Theorem 3."""

import numpy as np

from optscape.arrays import Result
from optscape.plots.canvas import BOUND, INK, Drawing, apart, band, key, legend_below, panels, stacked


def rates(result: Result) -> Drawing:
    figure, ((left, middle, right),) = panels(1, 3, 0.43)
    by_curvature = list(result["curves"].groupby("h"))
    for (h, curve), colour in zip(by_curvature, apart(len(by_curvature)), strict=True):
        for ax, column in ((left, "distance"), (middle, "tail_gap")):
            half = 1.96 * curve[f"{column}_error"]
            ax.loglog(curve.step, curve[column], color=colour, label=f"$h={h:.3g}$")
            band(ax, curve.step, curve[column] - half, curve[column] + half, colour)
            ax.plot(curve.step, curve[f"{column}_bound"], **BOUND, color=colour)
    left.set(xlabel="step $t$", ylabel=r"$\mathbb{E}\,Y_t$", title="squared distance")
    middle.set(xlabel="step $t$", ylabel=r"mean of $\mathbb{E}\,E_i$ over $t<i\leq 2t$", title="averaged gap")

    h = np.linspace(0, 1, 101)
    for quantity, predicted, marker, label, place in (
        ("distance", h / (2 - h), "o", "$h/(2-h)$", (0.55, 0.17)),
        ("gap", 1 / (2 - h), "s", "$1/(2-h)$", (0.3, 0.88)),
    ):
        fits = result["exponents"][result["exponents"].quantity == quantity]
        right.plot(h, predicted, **BOUND, color=INK)
        right.text(*place, label)
        errors = [fits.fitted - fits.low, fits.high - fits.fitted]
        style = {"color": INK, "markerfacecolor": "white", "elinewidth": 0.8}
        right.errorbar(fits.h, fits.fitted, errors, fmt=marker, label=f"{quantity}, 95% interval", **style)
    right.set(xlabel="curvature $h$", ylabel="exponent of decay", title="fitted over the last decade")
    legend_below(figure, columns=4, extra=[key("Theorem 3, corrected", **BOUND)])
    return Drawing(figure, stacked(curves=result["curves"], exponents=result["exponents"]))
