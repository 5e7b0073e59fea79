"""A user's network, drawn with the students' plots."""

import pandas as pd

from optscape.arrays import Result, part
from optscape.plots import line_probes, network_geometry, network_spectrum, network_surfaces
from optscape.plots.canvas import BOUND, GREY, INK, Drawing, drawable, legend_below, method_style, notice, panels


def training(study: Result) -> Drawing:
    curve = study["curve"]
    if len(curve) == 1:
        return _fit(study["fit"]) if "fit" in study else notice("The weights were taken as they are, without training.")
    figure, ((ax,),) = panels(1, 1, 0.42)
    momentum, prescribed = curve[["momentum", "prescribed_momentum"]].iloc[0]
    nesterov = method_style("nesterov")["color"]
    style = {"color": nesterov, "label": f"Nesterov, $\\rho={momentum:g}$"} if momentum >= 0 else method_style("own")
    ax.semilogy(curve.epoch, drawable(curve.loss), **style)
    if prescribed >= 0:
        label = f"Nesterov, prescribed $\\rho={prescribed:.4f}$"
        ax.plot(curve.epoch, drawable(curve.prescribed_loss), **BOUND, color=nesterov, label=label)
    ax.set(xlabel="epoch", ylabel="training loss")
    legend_below(figure)
    return Drawing(figure, curve)


def _fit(fit: pd.DataFrame) -> Drawing:
    figure, ((ax,),) = panels(1, 1, 0.42)
    ax.plot(fit.target, fit.output, ".", color=INK)
    ax.axline((fit.target.mean(),) * 2, slope=1, color=GREY, label="exact fit", **BOUND)
    ax.set(xlabel="target", ylabel="output", title="the weights as given, without training")
    legend_below(figure)
    return Drawing(figure, fit)


def landscape(study: Result) -> Drawing:
    return (
        notice("The gradient is 0, so it gives no line.")
        if study["line"].empty
        else line_probes.landscape([{"line": study["line"]}])
    )


def geometry(study: Result) -> Drawing:
    tables = part(study, "geometry")
    if not tables or (tables["training"].failure != "").all():
        return notice(study["summary"]["notes"][0])
    return network_geometry.geometry([tables])


def spectrum(study: Result) -> Drawing:
    return network_spectrum.spectrum(part(study, "survey"), [tables] if (tables := part(study, "geometry")) else [])


def surfaces(study: Result) -> Drawing:
    return network_surfaces.surfaces(part(study, "survey"))
