"""The loss of trained networks along their gradients."""

import pandas as pd

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import GREY, Drawing, legend_below, panels, shades

PANELS = {
    "loss": (r"$\phi(t)$", "loss along the gradient"),
    "second_derivative": (r"$\phi$″$(t)$", "second derivative"),
    "aiming": (r"estimate of $\mu$", "aiming estimate"),
}


def landscape(probes: list[Result]) -> Drawing:
    figure, (axes,) = panels(1, 3, 0.41)
    for ax, (column, (label, title)) in zip(axes, PANELS.items(), strict=True):
        ax.axhline(0, color=GREY, linewidth=0.5)
        for probe, colour in zip(probes, shades(len(probes)), strict=True):
            ax.plot(
                probe["line"].t,
                probe["line"][column],
                color=colour,
                label=_label(probe["summary"]) if "summary" in probe else None,
            )
        ax.set(xlabel="$t$", ylabel=label, title=title)
    if len(probes) <= 12:
        legend_below(figure, columns=3)
    return Drawing(figure, pd.concat(probe["line"] for probe in probes))


def _label(summary: pd.DataFrame) -> str:
    row = summary.iloc[0]
    end = (
        f"diverged at epoch {row.diverged_at:.0f}"
        if row.diverged_at >= 0
        else f"loss ${math_number(row.final_loss, 1)}$"
    )
    return f"seed {row.seed:.0f}, {end}"
