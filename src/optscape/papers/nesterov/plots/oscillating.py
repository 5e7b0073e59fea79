"""The oscillating function's landscapes and the race on it."""

from typing import Any

import pandas as pd

from optscape.arrays import Result
from optscape.notation import math_number
from optscape.plots.canvas import GREY, INK, METHODS, Drawing, drawable, legend_below, method_style, panels


def landscape(frequency: float, landscapes: Result) -> Drawing:
    curves = landscapes["curves"].query("R == @frequency")
    constants = landscapes["constants"].query("R == @frequency")
    figure, axes = panels(2, len(constants), 0.52, sharex=True, sharey="row")
    for (above, below), panel in zip(axes.T, constants.itertuples(), strict=True):
        curve = curves[curves.epsilon == panel.epsilon]
        above.plot(curve.x, curve.value, color=INK, linewidth=1)
        above.set_title(f"$R={frequency:g}$, $\\varepsilon={panel.epsilon:g}$\n{panel.geometry}")
        below.axhline(0, color=GREY, linewidth=0.5)
        below.plot(curve.x, curve.derivative, color=INK, linewidth=1)
        below.set_xlabel("$x$")
    axes[0, 0].set_ylabel("$f(x)$")
    axes[1, 0].set_ylabel(r"$f\,$′$(x)$")
    return Drawing(figure, curves)


def race(race: Result) -> Drawing:
    figure, (axes,) = panels(1, len(race["panels"]), 0.42, sharey=True)
    for ax, panel in zip(axes, race["panels"].itertuples(), strict=True):
        curves = race["curves"][race["curves"].epsilon == panel.epsilon]
        for method, curve in curves.groupby("method", sort=False):
            ax.semilogy(curve.step, drawable(curve.value), linewidth=0.8, **method_style(method))
        ax.set(xlabel="step $n$", title=f"$\\varepsilon={panel.epsilon:g}$, {_mu(panel)}\n{_standing(curves)}")
        covered = "Theorem 11 applies" if panel.theorem_applies else "Theorem 11\ndoes not apply"
        ax.text(0.04, 0.04, covered, transform=ax.transAxes, color="0.35", fontsize="small")
    axes[0].set_ylabel("$f(x_n)$")
    legend_below(figure)
    return Drawing(figure, race["curves"])


def _mu(panel: Any) -> str:
    remark = r" ($\rho$ from $|\mu|$)" if panel.mu < 0 else r" (no $\rho$)" if panel.mu == 0 else ""
    return f"$\\mu={math_number(panel.mu)}${remark}"


def _standing(curves: pd.DataFrame) -> str:
    last = curves.groupby("method").last()
    for method, step in last.diverged_at.dropna().items():
        return f"{METHODS[method][0]} diverged at step {step:.0f}"
    if last.value.nunique() < 2:
        return "no winner"
    return f"{METHODS[last.value.idxmin()][0]} ends lower"
