"""δ(ε) and the curvature h against scale."""

import pandas as pd

from optscape.arrays import Result
from optscape.plots.canvas import BOUND, GREY, REGULARISER_COLOURS, REGULARISERS, Drawing, key, legend_below, panels


def profile(profiles: list[Result]) -> Drawing:
    figure, ((left, right),) = panels(1, 2, 0.47)
    extra = (
        [key(r"the theory's $\omega$", **BOUND)]
        if any(each["profile"].omega.notna().any() for each in profiles)
        else []
    )
    for result in profiles:
        table, name = result["profile"], result["optimum"].regulariser.iloc[0]
        label, colour = REGULARISERS.get(name, "your regulariser"), REGULARISER_COLOURS.get(name, "0.1")
        if table.empty:
            missing = (
                "no minimiser, so $h$ is undefined"
                if result["optimum"].status.iloc[0] == "not_attained"
                else "not measured"
            )
            extra.append(key(f"{label}: {missing}", linestyle=""))
            continue
        left.plot(table.gap, table.delta, "o-", color=colour, label=label)
        left.plot(table.gap, table.omega, color=colour, **BOUND)
        right.plot(table.gap, table.slope, ":", color=colour)
        right.plot(table.gap, table.curvature, "o-", color=colour, markersize=5.5 if name == "norm" else 3.5)
    for level in (0.5, 0.75, 1):
        right.axhline(level, color=GREY, linewidth=0.4, zorder=0)
    left.set(xscale="log", yscale="log", xlabel=r"gap $\epsilon=F-F^*$", ylabel=r"$\delta(\epsilon)$")
    left.set_title("largest squared distance within a gap")
    right.set(xscale="log", xlabel=r"gap $\epsilon$", ylabel="curvature $h$")
    right.set_ylim(bottom=0, top=max(1.05, right.get_ylim()[1]))
    right.set_title(r"slope of $\log\delta$ over $[\epsilon,\ 10\epsilon]$")
    if any((each["profile"].slope > 1.01).any() for each in profiles):
        extra.append(key("slope, where it exceeds 1", linestyle=":"))
    legend_below(figure, columns=3, extra=extra)
    return Drawing(figure, pd.concat(result["profile"] for result in profiles))
