"""The Hessian's blocks, layer by layer."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm

from optscape.arrays import Result
from optscape.plots.canvas import INK, Drawing, legend_below, literal, panels, stacked
from optscape.plots.network_spectrum import eigenvalue_axis, smoothed_density

LONGEST_NAME = 24


def layers(tables: Result) -> Drawing:
    spectrum = tables["spectrum"]
    figure, ((eigenvalues, traces),) = panels(1, 2, 0.3 + 0.02 * len(spectrum), width_ratios=(2, 1))
    draw_layers(eigenvalues, tables)
    errors = [spectrum.trace - spectrum.trace_low, spectrum.trace_high - spectrum.trace]
    traces.errorbar(spectrum.trace, range(len(spectrum)), xerr=errors, color=INK, marker="o", linestyle="none")
    traces.update_datalim([(0, 0)])
    traces.set(xlabel="trace")
    _name_rows(traces, spectrum)
    legend_below(figure)
    return Drawing(figure, stacked(**tables))


def draw_layers(ax: Any, tables: Result) -> None:
    """Each layer's row is darker where it has more eigenvalues."""
    spectrum, nodes = tables["spectrum"], tables["density"]
    least, largest, linear = eigenvalue_axis(ax, nodes, spectrum)
    for place, row in enumerate(spectrum.itertuples()):
        table = smoothed_density(nodes[nodes.layer == row.layer], least, largest, linear)[::4]
        shares = (table.density * np.gradient(table.eigenvalue)).to_numpy()
        inside = table.eigenvalue.between(row.least_eigenvalue, row.largest_eigenvalue).to_numpy()
        shown = np.ma.array((shares / shares.max()).clip(1e-5)[:-1], mask=~(inside[1:] & inside[:-1]))[None]
        options = {"norm": LogNorm(1e-6, 1), "cmap": "Greys", "rasterized": True}
        ax.pcolormesh(table.eigenvalue, [place - 0.3, place + 0.3], shown, **options)
    for side, marker, colour in (("least", "<", "C3"), ("largest", ">", "C5")):
        ax.plot(spectrum[f"{side}_eigenvalue"], range(len(spectrum)), marker, color=colour, label=side, clip_on=False)
    ax.set(xlabel="eigenvalue (darker where denser)")
    _name_rows(ax, spectrum)


def _name_rows(ax: Any, spectrum: pd.DataFrame) -> None:
    names = (name if len(name) <= LONGEST_NAME else f"…{name[1 - LONGEST_NAME :]}" for name in spectrum.layer)
    ax.set_yticks(range(len(spectrum)), list(map(literal, names)))
    ax.set(ylim=(len(spectrum) - 0.5, -0.5), ylabel="layer")
