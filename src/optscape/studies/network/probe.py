"""Probe a network at the weights that it has, or along its checkpoints."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from optscape.arrays import Tree
from optscape.errors import InputError
from optscape.objectives.batched.checkpoints import read_checkpoint, shortened
from optscape.objectives.batched.files import find_checkpoints
from optscape.objectives.batched.network_loss import NetworkLoss
from optscape.runtime.threads import one_blas_thread
from optscape.settings.validation import validate
from optscape.studies.calls import recorded
from optscape.studies.network.outputs import omitted_outputs
from optscape.studies.network.parts import Stop, measure
from optscape.studies.network.result import NetworkProbe
from optscape.studies.network.settings import PARTS, Measuring


@recorded
def probe(
    loss: NetworkLoss,
    checkpoints: str | os.PathLike[str] | Sequence[Tree] | None = None,
    *,
    parts: str | Sequence[str] | None = None,
    step_size: float | None = None,
    momentum: float | None = None,
    nesterov: bool | None = None,
    batch_size: int = 32,
    layers: str | Sequence[str] = (),
    filter_axis: int | None = None,
    surfaces: Mapping[str, float] | None = None,
    probe: Mapping[str, float] | None = None,
) -> NetworkProbe:
    """Measure a network's landscape. `save_study` writes the report, and the result's `plot` draws one panel.

    Args:
        loss: The network, its loss and its data.
        checkpoints: A folder or a pattern, whose files are taken in natural order, or a list of files or weights in
            the order of training. By default the only checkpoint is the loss's own weights.
        parts: What to measure; by default all of these. At the last checkpoint: ``spectrum``, ``layers``,
            ``surfaces`` and ``landscape``. Over all of them: ``checkpoints``, ``noise`` and ``path``.
        step_size: That of the SGD that trained the network, for its stability threshold and the theorems. By default
            it is read from a checkpoint that also holds a PyTorch optimiser's state, as are the next two.
        momentum: That SGD's momentum.
        nesterov: Whether it was Nesterov's.
        batch_size: The rows of a mini-batch, for the noise.
        layers: Names or patterns of the layers. By default they are the model's own modules.
        filter_axis: As for `random_direction`.
        surfaces: The density's `probes`, `lanczos_steps` and `seed`, and the planes' `reach` and `points` a side.
        probe: The `reach` and `spacing` of the line along the gradient.

    >>> import numpy as np
    >>> loss = NetworkLoss(lambda w, x: x @ w, "squared", (np.diag([2.0, 4.0]), np.zeros(2)), weights=np.ones(2))
    >>> probe(loss, parts="spectrum").survey["eigenvalues"].eigenvalue.round(9).tolist()
    [8.0, 2.0]
    """
    options = {key: value for key, value in locals().items() if key in Measuring.model_fields and value is not None}
    if not isinstance(loss, NetworkLoss):
        raise InputError(f"probe needs a NetworkLoss, not a {type(loss).__name__}")
    if isinstance(checkpoints, str | os.PathLike):
        checkpoints = find_checkpoints(checkpoints)
    if checkpoints is not None and not (isinstance(checkpoints, list | tuple) and checkpoints):
        raise InputError("checkpoints must be a folder, a pattern, or a list of files or weights that is not empty")
    return probe_series(loss, checkpoints or [], validate(Measuring, options, "probe"))


@one_blas_thread()
def probe_series(
    loss: NetworkLoss, checkpoints: Sequence[Tree], settings: Measuring, rows: Sequence[Mapping[str, Any]] = ()
) -> NetworkProbe:
    """`rows` are as for `measure`."""
    if "geometry" in (parts := settings.parts or PARTS):
        raise InputError("only probe_network has the part geometry, which projects onto the nearest minimisers")
    stops, notes = _stops(loss, checkpoints)
    last, found = stops[-1].load(), measure(settings, parts, stops, rows)
    fixed = getattr(last, "fixed", [])
    if fixed:
        notes.append(f"These buffers and frozen weights were held fixed, and are no parameters: {shortened(fixed)}.")
    found["notes"][:0] = notes
    return NetworkProbe(
        **found,
        loss=loss.name,
        final_loss=last.value_and_gradient(last.point)[0],
        rows=loss.rows,
        step_size=found.get("theory", {}).get("step_size", math.nan),
        omitted=omitted_outputs(parts, trained=False, count=len(stops)),
        weights=last.unflatten(last.point),
        buffers=fixed,
    )


def _stops(loss: NetworkLoss, checkpoints: Sequence[Tree]) -> tuple[list[Stop], list[str]]:
    """Each is tried here, so that one that does not fit is named before any is measured."""
    if not checkpoints:
        return [Stop("the model's weights", 1, loss.landscape, {})], []
    named = all(isinstance(each, str | os.PathLike) for each in checkpoints)
    names = _names(checkpoints) if named else [str(place + 1) for place in range(len(checkpoints))]
    stops = []
    for name, step, weights in zip(names, _steps(names), checkpoints, strict=True):
        (load := partial(NetworkLoss.landscape, loss.at(weights)))()
        saved = read_checkpoint(weights).optimiser if isinstance(weights, str | os.PathLike | dict) else {}
        stops.append(Stop(name, step, load, saved))
    mixed = len({re.sub(r"[\d.]+", "", name) for name in names}) > 1
    return stops, [f"The checkpoints' names differ in form, so check their order: {shortened(names, 12)}."] * mixed


def _names(files: Sequence[Any]) -> list[str]:
    """Without the folders that they share."""
    paths = [os.path.abspath(file) for file in files]
    return [os.path.relpath(path, os.path.commonpath([os.path.dirname(each) for each in paths])) for path in paths]


def _steps(names: list[str]) -> list[int]:
    """The first number in the names that keeps rising, or else their places.

    >>> _steps(["run2-step10.pt", "run2-step30.pt"]), _steps(["first.pt", "last.pt"])
    ([10, 30], [1, 2])
    """
    columns = zip(*(map(int, re.findall(r"\d{1,15}", name)) for name in names), strict=False)
    rising = (list(column) for column in columns if list(column) == sorted(set(column)))
    return next(rising, list(range(1, len(names) + 1)))
