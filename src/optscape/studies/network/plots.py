"""The figures of a user's network. Each names its loss."""

import pandas as pd

from optscape.arrays import Result, part
from optscape.plots import (
    line_probes,
    network_checkpoints,
    network_geometry,
    network_layers,
    network_spectrum,
    network_surfaces,
)
from optscape.plots.canvas import (
    BOUND,
    GREY,
    INK,
    Drawing,
    drawable,
    legend_below,
    literal,
    method_style,
    notice,
    panels,
)
from optscape.studies.network.advice import loss_name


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
    ax.set(xlabel="epoch", ylabel="training loss", title=_loss(study))
    legend_below(figure)
    return Drawing(figure, curve)


def _fit(fit: pd.DataFrame) -> Drawing:
    figure, ((ax,),) = panels(1, 1, 0.42)
    ax.plot(fit.target, fit.output, ".", color=INK)
    ax.axline((fit.target.mean(),) * 2, slope=1, color=GREY, label="exact fit", **BOUND)
    ax.set(xlabel="target", ylabel="output", title="the weights as given, without training")
    legend_below(figure)
    return Drawing(figure, fit)


def checkpoints(study: Result) -> Drawing:
    return _with_loss(network_checkpoints.checkpoints(study["checkpoints"], _loss(study)), study, titled=False)


def noise(study: Result) -> Drawing:
    if not (fit := study["summary"]["noise"]):
        return notice("The noise was not measured, since a row has no gradient of its own.")
    return _with_loss(network_checkpoints.noise(study["checkpoints"], fit, _loss(study)), study, titled=False)


def path(study: Result) -> Drawing:
    if not (tables := part(study, "path")):
        return notice("The checkpoints lie on one line, so they span no plane.")
    return _with_loss(network_checkpoints.path(tables, _loss(study)), study, titled=False)


def landscape(study: Result) -> Drawing:
    if study["line"].empty:
        return notice("The gradient is 0, so it gives no line.")
    return _with_loss(line_probes.landscape([{"line": study["line"]}]), study)


def geometry(study: Result) -> Drawing:
    """Where no minimiser was found, it shows the checkpoints and their aiming toward the last one."""
    tables = part(study, "geometry")
    if tables and not (tables["training"].failure != "").all():
        return _with_loss(network_geometry.geometry([tables]), study)
    if study["summary"].get("theory") and len(study["checkpoints"]) > 1:
        return checkpoints(study)
    return notice(study["summary"]["notes"][0])


def spectrum(study: Result) -> Drawing:
    projected = [tables] if (tables := part(study, "geometry")) else []
    return _with_loss(network_spectrum.spectrum(part(study, "survey"), projected), study)


def layers(study: Result) -> Drawing:
    return _with_loss(network_layers.layers(part(study, "layers")), study)


def surfaces(study: Result) -> Drawing:
    return _with_loss(network_surfaces.surfaces(part(study, "survey")), study)


def _loss(study: Result) -> str:
    return literal(loss_name(study["summary"]))


def _with_loss(drawing: Drawing, study: Result, titled: bool = True) -> Drawing:
    if titled:
        drawing.figure.suptitle(f"loss: {_loss(study)}", fontsize="medium")
    return Drawing(drawing.figure, drawing.data.assign(loss_name=loss_name(study["summary"])))
