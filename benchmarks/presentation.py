"""The benchmark's table and plot."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from optscape.plots.canvas import styled
from optscape.plots.venues import page_width
from optscape.settings.style import Style


def markdown(rows: pd.DataFrame) -> str:
    lines = [
        "| Work | Peer | optscape | Peer's | Unit | Ratio | Floor, goal | Compiling: ours, peer's | Apart |",
        "|---|---|--:|--:|---|--:|--:|--:|---|",
    ]
    for row in rows.itertuples():
        paces = [np.format_float_positional(pace, 3, fractional=False, trim="-") for pace in (row.ours, row.theirs)]
        aims = "" if np.isnan(row.floor) else f"{row.floor:g}×, {row.goal:g}×"
        compiling = f"{row.our_compilation:.1f} s, {row.their_compilation:.1f} s"
        cells = [row.work, row.peer, *paces, row.unit, f"{row.ratio:#.3g}×", aims, compiling, row.agreement]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def plot(rows: pd.DataFrame, path: Path) -> None:
    style, places = Style(), np.arange(len(rows))
    with styled(style):
        figure = Figure((page_width(style), 0.9 + 0.33 * len(rows)), layout="constrained")
        axes = figure.subplots()
        axes.barh(places, rows.ratio, 0.6, color=style.palette[5], label="measured")
        axes.plot(rows.floor, places, "|", color="black", markersize=15, markeredgewidth=1.5, label="floor")
        axes.plot(rows.goal, places, "D", color=style.palette[1], markersize=4, label="goal")
        axes.set_yticks(places, [f"{row.work}\nagainst {row.peer}" for row in rows.itertuples()], fontsize=7)
        axes.secondary_yaxis("right").set_yticks(places, [f"{ratio:#.3g}×" for ratio in rows.ratio])
        axes.set(xlabel="The peer's time over optscape's, in the same run", ylim=(len(rows) - 0.5, -0.5))
        figure.legend(loc="outside upper right", ncols=3)
        figure.savefig(path)
