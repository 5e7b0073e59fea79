"""The measurements of a probe, over any series of checkpoints and whichever library computes them."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from optscape.geometry.gradient_noise import fit_noise
from optscape.geometry.line_probe import probe_line
from optscape.measurements.checkpoints import Target, aiming_toward, measure_point, principal_plane, strict_minimiser
from optscape.measurements.surfaces import by_layer, layers_of, survey
from optscape.objectives.batched.engine import Engine
from optscape.objectives.landscape import Landscape
from optscape.runtime.progress import track
from optscape.studies.network.settings import AtEach, Measuring
from optscape.studies.network.theorems import judge, optimiser_columns

TOP = 5


class Stop(NamedTuple):
    """A checkpoint. `step` places it on an axis, and `optimiser` has the settings that were saved with it."""

    name: str
    step: int
    load: Callable[[], Landscape]
    optimiser: Mapping[str, Any]


def measure(
    settings: Measuring, parts: Collection[str], stops: Sequence[Stop], rows: Sequence[Mapping[str, Any]] = ()
) -> dict[str, Any]:
    """Fields of a `NetworkProbe`. The checkpoints' `rows` may have been measured already, each by a job of its own."""
    last = stops[-1].load()
    layers = layers_of(last.shapes, settings.layers)  # A mistake in them shows before any work.
    found: dict[str, Any] = {"notes": [], "parameters": len(last.point)}
    if {"checkpoints", "noise"} & set(parts):
        wanted = AtEach.of(settings, parts)
        rows = rows or [measure_point(stop.load(), **dict(wanted)) for stop in track(stops, "Checkpoints")]
        found |= _series(settings, stops, pd.DataFrame(rows), last)
    if "path" in parts and len(stops) > 2:
        found["path"] = principal_plane([stop.load for stop in stops], settings.surfaces.points)
        if found["path"]:
            found["path"]["checkpoints"].insert(0, "checkpoint", [stop.name for stop in stops])
    if {"spectrum", "surfaces"} & set(parts):
        found["survey"] = survey(settings.surfaces, last, None, settings.filter_axis, TOP, parts)
    if "layers" in parts:
        found["layers"] = by_layer(settings.surfaces, last, layers)
    if "landscape" in parts:
        found["line"] = line = probe_line(last, None, settings.probe.reach, settings.probe.spacing)
        if not line.at_minimiser.all():
            line["aiming"] = np.nan
            found["notes"].append(
                "The final weights are not at a minimiser, so the line through them gives no estimate of μ."
            )
    return found


def _series(settings: Measuring, stops: Sequence[Stop], measured: pd.DataFrame, last: Landscape) -> dict[str, Any]:
    given = {"step_size": settings.step_size, "momentum": settings.momentum, "nesterov": settings.nesterov}
    known = [{"checkpoint": stop.name, "step": stop.step, **optimiser_columns(given, stop.optimiser)} for stop in stops]
    series = pd.DataFrame(known).join(measured)
    found: dict[str, Any] = {"notes": []}
    noise, loads = None, [stop.load for stop in stops]
    if "noise" in series:
        if failure := max(series.pop("noise_failure")):
            found["notes"].append(f"The noise was not measured, since a row has no gradient of its own: {failure}.")
        else:
            noise = fit_noise(series.noise, series.gradient_norm)
            found["noise"] = {"batch_size": settings.batch_size, **noise._asdict()}
    if "least_eigenvalue" in series:
        mu, end = math.nan, series.iloc[-1]
        if len(stops) > 1:
            toward = aiming_toward(loads, last, Target(last.point, end.loss))
            series = series.assign(distance_to_last=toward.distance, aiming_toward_last=toward.aiming)
        if end.least_eigenvalue > end.least_residual and (minimiser := strict_minimiser(last)):
            toward = aiming_toward(loads, last, minimiser)
            series = series.assign(distance_to_minimiser=toward.distance, aiming=toward.aiming)
            mu = float(np.nanmin([minimiser.least_eigenvalue, *toward.aiming]))
        found["theory"] = judge(series, noise, mu)
    if series.step_size.isna().all() and any(stop.optimiser for stop in stops):
        found["notes"].append("The checkpoints' optimiser is not plain SGD with one step size, so it has no threshold.")
    decay = stops[-1].optimiser.get("weight_decay")
    if decay and isinstance(last, Engine) and decay != last.terms.weight_decay:
        found["notes"].append(
            f"The checkpoints' optimiser has a weight decay of {decay:g}, and the measured loss one of "
            f"{last.terms.weight_decay:g}. Set weight_decay to change the latter."
        )
    return found | {"checkpoints": series}
