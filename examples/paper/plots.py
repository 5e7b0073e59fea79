"""Figures. Each function returns a matplotlib figure, alone or with the numbers that it shows."""

import pandas as pd
from matplotlib.figure import Figure

from optscape.intervals import mean_table
from optscape.plots import band, legend_below, panels, series_style


def convergence(runs: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    curves = mean_table(runs, "value", by=["method", "step"])
    figure, ((axes,),) = panels(1, 1)
    for index, (method, curve) in enumerate(curves.groupby("method", sort=False)):
        (line,) = axes.semilogy(curve["step"], curve["mean"], label=method, **series_style(index))
        band(axes, curve["step"], curve["low"], curve["high"], line.get_color())
    axes.set(xlabel="step $n$", ylabel="mean of $f(x_n)$")
    legend_below(figure)
    return figure, curves
