"""The heavy-ball ODE against Theorem 6."""

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import (
    BOUND,
    GREY,
    INK,
    OUTCOMES,
    Drawing,
    drawable,
    key,
    legend_below,
    panels,
    share_ylabel,
    stacked,
)


def decay(result: Result) -> Drawing:
    figure, axes = panels(2, 3, 0.66)
    for ax, (name, curve) in zip(axes.flat, result["curves"].groupby("problem", sort=False), strict=False):
        ax.semilogy(curve.time, drawable(curve.value), color="C5", linewidth=0.9, label="$f-f^*$")
        ax.plot(curve.time, drawable(curve.lyapunov), color="C4", label="Lyapunov function")
        ax.plot(curve.time, curve.bound, **BOUND, color=INK, label="bound")
        title = f"{name}, $\\mu={math_number(curve.mu.iloc[0])}$\nTheorem 6 {OUTCOMES[curve.outcome.iloc[0]]}"
        ax.set(xlabel="time $t$", title=title, ylim=(curve.bound.iloc[-1] * 1e-12, curve.bound.iloc[0] * 30))
    share_ylabel(axes[0], "energy")
    share_ylabel(axes[1, :2], "energy")
    ax = axes[1, 2]
    for (name, errors), marker in zip(result["errors"].groupby("problem", sort=False), "os^D", strict=False):
        ax.loglog(
            errors.time_step, errors.error, marker=marker, color=INK, linewidth=0.6, markerfacecolor="white", label=name
        )
    steps = result["errors"].time_step.unique()
    ax.plot(steps, 3 * result["errors"].error.max() * steps / steps.max(), ":", color=GREY)
    ax.set(
        xlim=(1e-4, 1e-2),
        xlabel=r"time step $\sqrt{\eta}$",
        ylabel="distance at the end",
        title="Nesterov's scheme\nagainst the ODE",
    )
    legend_below(figure, columns=4, extra=[key("order 1", linestyle=":", color=GREY)])
    return Drawing(figure, stacked(decay=result["curves"], scheme=result["errors"]))
