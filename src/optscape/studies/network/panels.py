"""One panel of a probe, on a user's own axes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from optscape.arrays import Result, part
from optscape.errors import InputError, require_choice
from optscape.plots import network_checkpoints as along
from optscape.plots.canvas import INK, literal
from optscape.plots.network_layers import draw_layers
from optscape.plots.network_spectrum import draw_density
from optscape.plots.network_surfaces import PLANES, colour_bar, contour_levels, draw_lines, draw_plane


def _plane(name: str, ax: Any, study: Result) -> None:
    plane = study["survey.planes"][study["survey.planes"].direction == name]
    colour_bar(draw_plane(ax, plane, contour_levels(plane.loss)), ax, _loss(study))
    ax.set(xlabel=PLANES[name][0], ylabel=PLANES[name][1])


def _landscape(ax: Any, study: Result) -> None:
    ax.plot(study["line"].t, study["line"].loss, color=INK)
    ax.set(xlabel="distance along the gradient", ylabel=_loss(study))


def _loss(study: Result) -> str:
    return literal(study["summary"]["loss"])


PANELS: dict[str, tuple[str, str, Callable[[Any, Result], object]]] = {
    "density": ("spectrum", "survey.density", lambda ax, study: draw_density(ax, part(study, "survey"))),
    "layers": ("layers", "layers.spectrum", lambda ax, study: draw_layers(ax, part(study, "layers"))),
    "lines": ("surfaces", "survey.lines", lambda ax, study: draw_lines(ax, study["survey.lines"])),
    "eigenvector_plane": ("surfaces", "survey.planes", partial(_plane, "eigenvectors")),
    "random_plane": ("surfaces", "survey.planes", partial(_plane, "random")),
    "landscape": ("landscape", "line", _landscape),
    "loss": ("checkpoints", "checkpoints", lambda ax, study: along.draw_loss(ax, study["checkpoints"], _loss(study))),
    "sharpness": ("checkpoints", "theory", lambda ax, study: along.draw_sharpness(ax, study["checkpoints"])),
    "negative_curvature": (
        "checkpoints",
        "theory",
        lambda ax, study: along.draw_negative_curvature(ax, study["checkpoints"]),
    ),
    "aiming": ("checkpoints", "theory", lambda ax, study: along.draw_aiming(ax, study["checkpoints"])),
    "noise": (
        "noise",
        "noise",
        lambda ax, study: along.draw_noise(ax, study["checkpoints"], study["summary"]["noise"]),
    ),
    "path": ("path", "path.plane", lambda ax, study: along.draw_path(ax, part(study, "path"), _loss(study))),
}
"""For each panel: the part that measures it, the table or summary's entry that it needs, and its function."""


def draw(study: Result, panel: str, axes: Any) -> Any:
    require_choice("the panel", panel, PANELS)
    measured_by, needed, function = PANELS[panel]
    table = study.get(needed, study["summary"].get(needed))
    if table is None or not len(table) or (panel == "aiming" and len(study["checkpoints"]) < 2):
        several = " and several checkpoints" * (panel in ("aiming", "path"))
        raise InputError(f"the panel {panel} needs the part {measured_by}{several}, and this probe has not measured it")
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.gca()
    function(axes, study)
    return axes
