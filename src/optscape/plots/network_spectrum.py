"""A network's Hessian spectrum, whole and by layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator
from scipy.integrate import trapezoid

from optscape.arrays import Floats, Result
from optscape.intervals import mean_interval
from optscape.notation import math_number
from optscape.plots.canvas import INK, Drawing, apart, band, drawable, legend_below, panels, stacked


def spectrum(survey: Result, networks: Sequence[Result] = ()) -> Drawing:
    """Without networks that were projected onto their minimisers, only the density is drawn."""
    networks = [network for network in networks if len(network["eigenvalues"])]
    figure, (axes,) = panels(1, 3 if networks else 1, 0.42)
    tables = {"density": draw_density(axes[-1], survey), "spectrum": survey["spectrum"]}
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


def eigenvalue_axis(ax: Any, nodes: pd.DataFrame, ends: pd.DataFrame) -> tuple[float, float, float]:
    """Linear near 0 and logarithmic beyond, so that small negative eigenvalues show beside the largest.

    Return the spectrum's two ends, and the size up to which the axis is linear.
    """
    least = min(ends.least_eigenvalue.min(), nodes.eigenvalue.min())
    largest = max(ends.largest_eigenvalue.max(), nodes.eigenvalue.max())
    size = max(-least, largest) or 1.0
    if largest - least < 1e-3 * size:  # A single eigenvalue needs some width to be seen.
        least, largest = least - 1e-3 * size, largest + 1e-3 * size
    linear = float(np.clip(min(abs(least), abs(largest)) / 3, size / 1e3, size))
    if size > 30 * linear:
        ax.set_xscale("asinh", linear_width=linear)
        ax.xaxis.set(major_formatter=FuncFormatter(lambda x, _: f"${math_number(x)}$"), minor_locator=NullLocator())
        ax.xaxis.set_major_locator(FixedLocator(_decades(least, largest, linear).tolist()))
        return least, largest, linear
    return least, largest, size


def draw_density(ax: Any, survey: Result) -> pd.DataFrame:
    nodes, facts = survey["density"], survey["spectrum"].iloc[0]
    least, largest, linear = eigenvalue_axis(ax, nodes, survey["spectrum"])
    table = smoothed_density(nodes, least, largest, linear)
    ax.semilogy(table.eigenvalue, drawable(table.density), color=INK, linewidth=0.8)
    band(ax, table.eigenvalue, table.low, table.high, INK)
    trace = f"trace ${math_number(facts.trace)}\\pm {math_number(facts.trace_high - facts.trace, 2)}$"
    resolved = facts.least_eigenvalue if abs(facts.least_eigenvalue) > facts.least_residual else 0
    span = f"${math_number(resolved, 2)}\\leq\\lambda\\leq {math_number(facts.largest_eigenvalue)}$"
    limits = (0.3 / (facts.parameters * (largest - least)), 3 * table.density.max())
    ax.set(xlabel="eigenvalue", ylabel="density", title=f"{span},\n{trace}", ylim=limits)
    return table


def smoothed_density(nodes: pd.DataFrame, least: float, largest: float, linear: float) -> pd.DataFrame:
    """Each quadrature node's weight, spread over a hundredth of the axis asinh(λ / linear), and within the spectrum."""
    ends = np.arcsinh(np.array([least, largest]) / linear)
    axis, width = np.linspace(ends[0], ends[1], 600), np.ptp(ends) / 100
    grid = np.clip(linear * np.sinh(axis), least, largest)
    by_probe = []
    for _, probe in nodes.groupby("probe"):
        bumps = np.exp(-(((axis - np.arcsinh(probe.eigenvalue.to_numpy()[:, None] / linear)) / width) ** 2) / 2)
        by_probe.append(probe.weight.to_numpy() @ (bumps / trapezoid(bumps, grid)[:, None]))
    mean, low, high = mean_interval(np.array(by_probe))
    return pd.DataFrame({"eigenvalue": grid, "density": mean, "low": low, "high": high})


def _decades(least: float, largest: float, linear: float) -> Floats:
    """0, and the powers of ten that are far enough from it and from each other to be labelled in a small panel."""
    powers = 10.0 ** np.arange(np.floor(np.log10(max(-least, largest))), np.log10(3 * linear), -1)
    below = -powers[-powers >= least] if -least > 10 * linear else [float(f"{least:.1g}")] * bool(-least > 2.5 * linear)
    ticks = np.r_[below, 0, powers[::-1]]
    return np.asarray(ticks[(least - linear <= ticks) & (ticks <= largest + linear / 10)])
