"""The loss of trained networks along their gradients."""

import pandas as pd

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import GREY, Drawing, apart, key, legend_below, panels

PANELS = {
    "loss": (r"$\phi(t)$", "loss along the gradient"),
    "second_derivative": (r"$\phi$″$(t)$", "second derivative"),
    "aiming": (r"estimate of $\mu$", "aiming estimate"),
}


ROUNDING = 1e-26
"""Below this loss, rounding decides much of the gradient's direction. It serves where that was not measured."""


def landscape(probes: list[Result]) -> Drawing:
    """The aiming estimate is drawn only for networks at a minimiser."""
    probes = [{**probe, "line": _without_void_estimates(probe["line"])} for probe in probes]
    lines = pd.concat(probe["line"] for probe in probes)
    shown = {column: names for column, names in PANELS.items() if column != "aiming" or lines.at_minimiser.any()}
    figure, (axes,) = panels(1, len(shown), 0.41)
    rounded = [probe["line"].get("set_by_rounding", probe["line"].loss < ROUNDING).any() for probe in probes]
    # The two constants are there to be compared, so they share a scale.
    constants = lines[list(shown)[1:]]
    for ax in axes[2:]:
        ax.sharey(axes[1])
    for ax, (column, (label, title)) in zip(axes, shown.items(), strict=True):
        for probe, colour, dashed in zip(probes, apart(len(probes)), rounded, strict=True):
            name = _label(probe["summary"]) if "summary" in probe else None
            ax.plot(probe["line"].t, probe["line"][column], "--" if dashed else "-", color=colour, label=name)
        ax.set(xlabel="$t$", ylabel=label, title=title)
        if column != "loss" and 0 < 30 * constants.min(axis=None) < constants.max(axis=None):
            ax.set_yscale("log")
        else:
            ax.axhline(0, color=GREY, linewidth=0.5)
    if "summary" in probes[0]:
        axes[0].set_title(f"{PANELS['loss'][1]} ({probes[0]['summary'].precision.item()})")
    if "aiming" in shown and (away := sum(not probe["line"].at_minimiser.all() for probe in probes)):
        axes[-1].set_title(f"aiming estimate\n({away} of {len(probes)} not at a minimiser)")
    if len(probes) <= 12:
        legend_below(figure, columns=3, extra=[key("direction set by rounding", linestyle="--")] * any(rounded))
    return Drawing(figure, lines)


def _without_void_estimates(line: pd.DataFrame) -> pd.DataFrame:
    return line.assign(aiming=line.aiming.where(line.at_minimiser))


def _label(summary: pd.DataFrame) -> str:
    row = summary.iloc[0]
    end = (
        f"diverged at epoch {row.diverged_at:.0f}"
        if row.diverged_at >= 0
        else f"epoch {row.probed_epoch:.0f}, loss ${math_number(row.probed_loss, 1)}$"
    )
    return f"seed {row.seed:.0f}, {end}"
