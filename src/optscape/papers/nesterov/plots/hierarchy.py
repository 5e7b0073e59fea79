"""The (ε, R) plane of the oscillating function, by the strongest condition that holds."""

from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

from optscape.arrays import Result
from optscape.plots.canvas import INK, Drawing, panels, stacked

REGIONS = {
    "strongly convex": "#f7f7f7",
    "strongly aiming, not convex": "#d1e5f0",
    "PL, not strongly aiming": "#92c5de",
    "many local minimisers": "#f4c7a8",
}


def hierarchy(result: Result) -> Drawing:
    figure, ((ax,),) = panels(1, 1, 0.5)
    limits, lowest = result["boundaries"], min(0.01, result["marks"].epsilon.min() / 2)
    edges = [lowest / 1e3, limits.convex, limits.aiming, limits.pl, 1]
    for (label, colour), below, above in zip(REGIONS.items(), edges, edges[1:], strict=False):
        ax.fill_between(limits.R, below, above, facecolor=colour, edgecolor="0.5", linewidth=0.5, label=label)
    ax.plot(
        limits.R,
        limits.theorem11,
        "--",
        color=INK,
        linewidth=0.9,
        label="Theorem 11 applies at\n$\\eta=1/L$ below this line",
    )
    styles: list[dict[str, object]] = [
        {"marker": "s", "markerfacecolor": "white"},
        {"marker": "o"},
        {"marker": "_", "markersize": 11, "color": "C1"},
    ]
    for (label, marks), style in zip(result["marks"].groupby("figure", sort=False), styles, strict=True):
        ax.plot(marks.R, marks.epsilon, linestyle="", label=label, **{"color": INK, "markersize": 4.5, **style})
    ax.set(xscale="log", yscale="log", xlim=limits.R.iloc[[0, -1]], ylim=(lowest, 1))
    ax.set(xlabel="frequency $R$", ylabel=r"amplitude $\varepsilon$")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set(
            major_locator=LogLocator(subs=(1, 2, 5)),
            major_formatter=FormatStrFormatter("%g"),
            minor_formatter=NullFormatter(),
        )
    figure.legend(loc="outside right center")
    return Drawing(figure, stacked(boundaries=limits, marks=result["marks"]))
