"""The Hessian's spectrum at a trained network, whole and by layer, and the loss on lines and planes through it."""

import glob
import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from optscape.arrays import Result, Tree
from optscape.geometry.slices import loss_slice, random_direction
from optscape.geometry.spectrum import Eigenpairs, Hessian
from optscape.objectives.landscape import Landscape, landscape_of, matching
from optscape.objectives.vectors import norm
from optscape.runtime.progress import track
from optscape.settings.geometry import Surfaces

MOST_LAYERS, LAYER_PROBES, LAYER_STEPS = 12, 2, 24


def extremes(landscape: Landscape, hessian: Hessian, count: int = 1) -> tuple[Eigenpairs, Eigenpairs, dict[str, float]]:
    """The `count` largest eigenpairs, the least one, and the two ends as a table's row. The low end is crowded."""
    top = hessian.eigenvalues("largest", min(count, hessian.size), max(1e-6, landscape.tolerance))
    least = hessian.eigenvalues("least", tolerance=max(1e-4, min(10 * landscape.tolerance, 0.1)))
    ends = {
        "largest_eigenvalue": top.values[0],
        "largest_residual": top.residuals[0],
        "least_eigenvalue": least.values[0],
        "least_residual": least.residuals[0],
    }
    return top, least, ends


def survey(
    settings: Surfaces,
    objective: Any,
    weights: Tree = None,
    filter_axis: int | None = None,
    count: int = 2,
    parts: Collection[str] = ("spectrum", "surfaces"),
) -> Result:
    """The tables `spectrum`, `eigenvalues` (the `count` largest) and `density`, or `lines` and `planes`."""
    landscape, tables = landscape_of(objective, weights), {}
    hessian = Hessian(landscape)
    top, least, ends = extremes(landscape, hessian, count)
    tables["spectrum"] = pd.DataFrame([{"parameters": hessian.size, **ends}])
    tables["eigenvalues"] = pd.DataFrame({"eigenvalue": top.values, "residual": top.residuals})
    if "spectrum" in parts:
        tables["spectrum"] = tables["spectrum"].assign(**_trace(hessian, 8 * settings.probes, settings.seed))
        tables["density"] = hessian.density(settings.probes, settings.lanczos_steps, settings.seed)
    del hessian
    if "surfaces" in parts:
        tables |= _surfaces(settings, landscape, top.vectors[:2], least.vectors[0], filter_axis)
    return tables


def _trace(hessian: Hessian, probes: int, seed: int) -> dict[str, float]:
    return dict(zip(("trace", "trace_low", "trace_high"), hessian.trace(probes, seed), strict=True))


def _surfaces(settings: Surfaces, landscape: Landscape, top: list[Tree], least: Tree, axis: int | None) -> Result:
    gradient = landscape.value_and_gradient(landscape.point)[1]
    random = [random_direction(landscape, 2 * settings.seed + draw, axis) for draw in range(2)]
    lines = {"top eigenvector": top[0], "least eigenvector": least, "random": random[0]}
    if gradient.any():
        lines = {"gradient": landscape.unflatten(gradient / norm(gradient)), **lines}
    t = np.linspace(-settings.reach, settings.reach, settings.points)
    fine = np.linspace(-settings.reach, settings.reach, 4 * settings.points - 3)
    s, u = (each.ravel() for each in np.meshgrid(t, t, indexing="ij"))
    planes = {"eigenvectors": [top[0], top[-1]], "random": random}
    return {
        "lines": pd.concat(
            pd.DataFrame({"direction": name, "t": fine, "loss": loss_slice(landscape, None, [direction], fine)})
            for name, direction in lines.items()
        ),
        "planes": pd.concat(
            pd.DataFrame({"direction": name, "t": s, "u": u, "loss": loss_slice(landscape, None, pair, t).ravel()})
            for name, pair in planes.items()
        ),
    }


def by_layer(settings: Surfaces, landscape: Landscape, layers: dict[str, list[str]]) -> Result:
    """The `spectrum` and a coarse `density` of each layer's own block of the Hessian."""
    rows, densities = [], []
    for layer, names in track(list(layers.items()), "Layers"):
        hessian = Hessian(landscape, only=list(map(glob.escape, names)))
        ends, trace = extremes(landscape, hessian)[2], _trace(hessian, 2 * settings.probes, settings.seed)
        rows.append({"layer": layer, "parameters": hessian.size, **ends, **trace})
        steps = min(settings.lanczos_steps, LAYER_STEPS)
        densities.append(hessian.density(LAYER_PROBES, steps, settings.seed).assign(layer=layer))
    return {"spectrum": pd.DataFrame(rows), "density": pd.concat(densities, ignore_index=True)}


def layers_of(names: Collection[str], patterns: Sequence[str] = ()) -> dict[str, list[str]]:
    """The arrays of each pattern. Without patterns, the finest modules of which there are at most `MOST_LAYERS`.

    >>> layers_of(["body.0.weight", "body.0.bias", "body.1.weight", "scale"])
    {'body.0': ['body.0.weight', 'body.0.bias'], 'body.1': ['body.1.weight'], 'scale': ['scale']}
    """
    if patterns:
        return {pattern: matching(names, pattern, "layers") for pattern in patterns}
    modules = {name: re.split(r"[./]", name.removeprefix("params/"))[:-1] or [name] for name in names}
    layers: dict[str, list[str]] = {}
    for depth in range(1, 1 + max(map(len, modules.values()))):
        finer: dict[str, list[str]] = {}
        for name, module in modules.items():
            finer.setdefault(".".join(module[:depth]), []).append(name)
        if len(layers) > 1 and len(finer) > MOST_LAYERS:
            break
        layers = finer
    return layers
