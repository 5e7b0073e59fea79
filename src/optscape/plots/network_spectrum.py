"""A network's Hessian spectrum, and its loss on lines and planes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import LogNorm

from optscape.arrays import Result
from optscape.intervals import mean_interval
from optscape.notation import math_number
from optscape.plots.canvas import INK, Drawing, apart, band, drawable, legend_below, panels, stacked

PLANES = {"eigenvectors": ("top eigenvector", "second eigenvector"), "random": ("random direction", "another one")}
LINES = {"gradient": "C4", "top eigenvector": "C5", "least eigenvector": "C3", "random": INK}


def spectrum(survey: Result, networks: Sequence[Result] = ()) -> Drawing:
    """Without networks that were projected onto their minimisers, only the density is drawn."""
    networks = [network for network in networks if len(network["eigenvalues"])]
    figure, (axes,) = panels(1, 3 if networks else 1, 0.42)
    tables = {"density": _draw_density(axes[-1], survey), "spectrum": survey["spectrum"]}
    for network, colour in zip(networks, apart(len(networks)), strict=True):
        values, beside = network["eigenvalues"], network["rays"].dropna(subset="least_eigenvalue")
        label = f"seed {values.seed.iloc[0]}" if "seed" in values and len(networks) <= 12 else None
        axes[0].semilogy(values["index"], values.eigenvalue, color=colour, label=label)
        errors = [np.minimum(beside.residual, 0.99 * beside.least_eigenvalue.abs()), beside.residual]
        axes[1].errorbar(
            beside.radius, drawable(-beside.least_eigenvalue), errors, color=colour, marker="o", elinewidth=0.6
        )
    if networks:
        ranks = " or ".join(map(str, sorted({len(network["eigenvalues"]) for network in networks})))
        axes[0].set(xlabel="index", ylabel="eigenvalue", title=f"on the manifold:\n{ranks} positive eigenvalues")
        axes[0].xaxis.get_major_locator().set_params(integer=True)
        axes[1].set(xscale="log", yscale="log", xlabel="distance from the minimisers", ylabel=r"$-\lambda_{\min}$")
        tables["eigenvalues"] = pd.concat(network["eigenvalues"] for network in networks)
        tables["beside"] = pd.concat(network["rays"] for network in networks).dropna(subset="least_eigenvalue")
        negative = (tables["beside"].least_eigenvalue < 0).sum()
        axes[1].set_title(f"beside it: a negative one\nat {negative} of {len(tables['beside'])} points")
    legend_below(figure)
    return Drawing(figure, stacked(**tables))


def _draw_density(ax: Any, survey: Result) -> pd.DataFrame:
    """The quadrature nodes, each spread over a Gaussian of a hundredth of the spectrum's width."""
    nodes, facts = survey["density"], survey["spectrum"].iloc[0]
    width = (np.ptp(nodes.eigenvalue) or 1.0) / 100
    grid = np.linspace(nodes.eigenvalue.min() - 5 * width, nodes.eigenvalue.max() + 5 * width, 600)
    bumps = np.exp(-(((grid[:, None] - nodes.eigenvalue.to_numpy()) / width) ** 2) / 2) / (width * (2 * np.pi) ** 0.5)
    by_probe = pd.DataFrame((bumps * nodes.weight.to_numpy()).T).groupby(nodes.probe.to_numpy()).sum()
    mean, low, high = mean_interval(by_probe.to_numpy())
    ax.semilogy(grid, drawable(mean), color=INK, linewidth=0.8)
    band(ax, grid, low, high, INK)
    trace = f"trace ${math_number(facts.trace)}\\pm {math_number(facts.trace_high - facts.trace, 2)}$"
    title = f"density: $\\lambda_{{\\max}}={math_number(facts.largest_eigenvalue)}$,\n{trace}"
    ax.set(xlabel="eigenvalue", ylabel="density", title=title, ylim=(0.01 / (facts.parameters * width), 3 * mean.max()))
    return pd.DataFrame({"eigenvalue": grid, "density": mean, "low": low, "high": high})


def surfaces(survey: Result) -> Drawing:
    figure, ((first, *others),) = panels(1, 3, 0.39)
    for direction, line in survey["lines"].groupby("direction", sort=False):
        label = "random, filter-normalised" if direction == "random" else direction
        first.semilogy(line.t, drawable(line.loss), color=LINES[direction], label=label)
    first.set(xlabel="$t$", ylabel="loss", title="lines")
    first.set_ylim(bottom=max(first.get_ylim()[0], first.dataLim.y1 / 1e9), top=3 * first.dataLim.y1)
    highest = max(np.nanmax(drawable(survey["planes"].loss), initial=0), 1e-30)
    lowest = max(survey["planes"].loss.min(), highest / 1e4)
    levels = np.geomspace(min(lowest, highest / 10), highest, 17)
    for ax, (name, plane) in zip(others, survey["planes"].groupby("direction", sort=False), strict=True):
        grid = plane.pivot(index="u", columns="t", values="loss").clip(lower=levels[0])
        filled = ax.contourf(grid.columns, grid.index, grid, levels, norm=LogNorm(), cmap="viridis", extend="min")
        ax.set(xlabel=PLANES[name][0], ylabel=PLANES[name][1], aspect="equal", title=f"plane: {name}")
    ticks = 10.0 ** np.arange(np.ceil(np.log10(levels[0])), np.log10(highest))
    figure.colorbar(filled, ax=others, label="loss", ticks=ticks, shrink=0.8)
    legend_below(figure)
    return Drawing(figure, stacked(lines=survey["lines"], planes=survey["planes"]))
