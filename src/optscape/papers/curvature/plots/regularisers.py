"""The three regularisers, and Theorem 2's ω as printed and as corrected."""

from optscape.arrays import Result
from optscape.plots.canvas import BOUND, INK, REGULARISER_COLOURS, REGULARISERS, Drawing, legend_below, panels, stacked


def regularisers(result: Result) -> Drawing:
    by_strength = list(result["bounds"].groupby("strength"))
    figure, ((first, *others),) = panels(1, 1 + len(by_strength), 0.42)
    for name, curve in result["penalties"].groupby("regulariser", sort=False):
        first.loglog(curve.w, curve.value, color=REGULARISER_COLOURS[name], label=REGULARISERS[name])
    first.set(xlabel="$|w|$", ylabel="penalty", title="one weight,\n$\\lambda=1$")
    for ax, (strength, table) in zip(others, by_strength, strict=True):
        ax.loglog(table.gap, table.distance, color=REGULARISER_COLOURS["g"], linewidth=2)
        ax.plot(table.gap, table.corrected, **BOUND, color=INK, label=r"$\omega$, corrected")
        ax.plot(table.gap, table.printed, ":", color=INK, label=r"$\omega$ as printed")
        verdict = "is violated" if (table.printed < table.distance).any() else "holds"
        title = f"$F={strength:g}\\,G$:\nthe printed $\\omega$ {verdict}"
        ax.set(xlabel="$F(w)-F^*$", ylabel="$w^2$", title=title)
    legend_below(figure)
    return Drawing(figure, stacked(penalties=result["penalties"], bounds=result["bounds"]))
