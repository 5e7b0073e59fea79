"""Theorem 11's bound, PEPit's worst case and our runs."""

from optscape.arrays import Result
from optscape.plots.canvas import BOUND, INK, Drawing, method_style, panels


def worst_case(result: Result) -> Drawing:
    figure, ((ax,),) = panels(1, 1, 0.42)
    ratios = result["ratios"]
    ax.semilogy(ratios.step, ratios.bound, **BOUND, color=INK, label="Theorem 11")
    ax.plot(
        ratios.step,
        ratios.worst_case,
        "s-",
        color=INK,
        markerfacecolor="white",
        label="PEPit's worst case\n(a relaxation)",
    )
    ax.plot(
        ratios.step,
        ratios.measured,
        "o-",
        color=method_style("nesterov")["color"],
        label="our worst run\non a quadratic",
    )
    ax.set(xlabel="step $n$", ylabel=r"$(f(x_n)-f^*)\,/\,\mathcal{L}_0$", xticks=ratios.step)
    ax.set_title(f"Nesterov's method at $\\mu={ratios.mu.iloc[0]:g}$, $L=\\eta=1$, $\\varepsilon=\\sqrt{{\\mu}}$")
    figure.legend(loc="outside right center")
    return Drawing(figure, ratios)
