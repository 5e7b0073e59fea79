"""The true aiming constant of trained networks, and the tests of the theory that it allows."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result
from optscape.plots.canvas import BOUND, Drawing, apart, drawable, key, legend_below, panels, signed_log, stacked

WORST, RANDOM = {"marker": "o"}, {"marker": "^", "linestyle": ":", "markerfacecolor": "white"}


def geometry(networks: list[Result], retrained: Sequence[Result] = ()) -> Drawing:
    figure, axes = panels(2, 3, 0.72)
    (aiming, cosine, curvature), (ray_aiming, ray_cosine, losses) = axes
    training, rays = (pd.concat(network[name] for network in networks) for name in ("training", "rays"))
    for index, (network, colour) in enumerate(zip(networks, apart(len(networks)), strict=True)):
        along = network["training"]
        label = f"seed {along.seed.iloc[0]}" if "seed" in along and len(networks) <= 12 else None
        aiming.plot(along.epoch + 1, along.aiming, color=colour, label=label, **WORST)
        cosine.plot(along.epoch + 1, along.cosine, color=colour, **WORST)
        unresolved = along.least_eigenvalue >= -along.residual
        curvature.plot(along.epoch + 1, drawable(-along.least_eigenvalue.mask(unresolved)), color=colour, **WORST)
        curvature.plot(along.epoch + 1, drawable(along.allowed_curvature), color=colour, marker="_", **BOUND)
        for (direction, _), ray in network["rays"].groupby(["direction", "draw"]):
            style = {"color": colour, "linewidth": 0.8, **(WORST if direction == "worst" else RANDOM)}
            ray_aiming.plot(ray.distance, ray.aiming, **style)
            ray_cosine.plot(ray.distance, ray.cosine, **style)
        if retrained:
            _draw_losses(losses, retrained[index]["curve"], colour)
    for ax in (aiming, cosine, curvature):
        ax.set(xscale="log", xlabel="epoch + 1", xlim=(0.6, 1.7 * training.epoch.max() + 2))
    for ax in (ray_aiming, ray_cosine):
        ax.set(xscale="log", xlabel="distance from the minimisers")
    for ax, table, where in ((aiming, training, "along training"), (ray_aiming, rays, "off the manifold")):
        signed_log(ax, table.aiming)
        failed = int((table.failure != "").sum())
        ax.set(
            ylabel=r"aiming constant $\mu$",
            title=where + (f"\n({failed} of {len(table)} not projected)" if failed else ""),
        )
    for ax in (cosine, ray_cosine):
        ax.set(
            ylabel=r"$\cos(\nabla L,\ w-\pi(w))$",
            title="gradient as a proxy",
            ylim=(min(0, ax.dataLim.y0 - 0.04), 1.04),
        )
    curvature.set(
        yscale="log",
        ylabel=r"$\varepsilon=-\lambda_{\min}$",
        title="negative curvature"
        + "\n(dashed: $\\sqrt{\\mu/\\eta}$)" * bool(training.allowed_curvature.notna().any()),
    )
    tables = {"training": training, "rays": rays}
    if retrained:
        tables["losses"] = pd.concat(_thinned(each["curve"]) for each in retrained)
        losses.set(yscale="log", xlabel="epoch", ylabel="training loss", title=_momenta(tables["losses"]))
    else:
        losses.remove()
    extra = [key("worst normal direction", **WORST), key("random normal directions", **RANDOM)]
    legend_below(figure, columns=4, extra=extra)
    return Drawing(figure, stacked(**tables))


def _thinned(curve: pd.DataFrame) -> pd.DataFrame:
    return curve[:: max(len(curve) // 500, 1)]


def _draw_losses(ax: Any, curve: pd.DataFrame, colour: Any) -> None:
    curve = _thinned(curve)
    ax.plot(curve.epoch, drawable(curve.loss), color=colour, linewidth=0.8)
    ax.plot(curve.epoch, drawable(curve.prescribed_loss), color=colour, **BOUND)


def _momenta(curves: pd.DataFrame) -> str:
    prescribed = curves.prescribed_momentum.dropna()
    span = (
        " to ".join(dict.fromkeys(f"{value:.4f}" for value in np.sort(prescribed)[[0, -1]]))
        if len(prescribed)
        else "none"
    )
    return f"$\\rho={curves.momentum.iloc[0]:g}$ (dashed: prescribed, {span})"
