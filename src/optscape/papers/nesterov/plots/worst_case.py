"""Theorem 11's bound, PEPit's worst case and the worst functions that we found."""

from optscape.arrays import Result
from optscape.plots.canvas import BOUND, INK, Drawing, method_style, panels


def worst_case(result: Result) -> Drawing:
    figure, ((ax,),) = panels(1, 1, 0.42)
    ratios = result["ratios"]
    ax.plot(ratios.step, ratios.bound, **BOUND, color=INK, label="Theorem 11")
    ax.plot(
        ratios.step,
        ratios.worst_case,
        "s-",
        color=INK,
        markerfacecolor="white",
        label="PEPit's worst case\n(a relaxation)",
    )
    colour = method_style("nesterov")["color"]
    ax.plot(ratios.step, ratios.searched, "o-", color=colour, markersize=3, label="the worst function\nthat we found")
    ax.plot(ratios.step, ratios.measured, "^:", color=colour, markerfacecolor="white", label="the worst quadratic")
    ax.set(xlabel="step $n$", ylabel="$f(x_n)-f^*$, as a share\nof the bound at step 0", xticks=ratios.step)
    ax.set_title(f"Nesterov's method at $\\mu={ratios.mu.iloc[0]:g}$, $L=\\eta=1$, $\\varepsilon=\\sqrt{{\\mu}}$")
    figure.legend(loc="outside right center")
    return Drawing(figure, ratios)
