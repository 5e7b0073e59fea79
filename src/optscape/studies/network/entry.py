"""From the study's settings, with their file names, to its tables."""

import os
import random
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np

from optscape.arrays import Array, Result, Tree
from optscape.data.files import read_dataset
from optscape.data.npz import read_examples, read_scaling, read_weights
from optscape.data.user_code import is_reference, load_object
from optscape.errors import InputError, first_line, user_line
from optscape.measurements.checkpoints import measure_point
from optscape.objectives.batched.checkpoints import shortened
from optscape.objectives.batched.network_loss import NetworkLoss
from optscape.objectives.networks import MLP
from optscape.runtime.threads import one_blas_thread
from optscape.studies.data_settings import FileOptions
from optscape.studies.network.probe import probe_series
from optscape.studies.network.settings import AtEach, Loss, Measuring, NetworkStudy, Probing
from optscape.studies.sources import load_function, load_optional, naming


def run_study(settings: NetworkStudy) -> Result:
    return _run_regression(settings) if settings.is_regression else gather_checkpoints(settings, settings.checkpoints)


def gather_checkpoints(settings: NetworkStudy, files: list[str], measured: Sequence[Result] = ()) -> Result:
    """`measured` has the result of `measure_checkpoint` for each file, where a workflow has run those."""
    loss, notes = _network_loss(settings.part(Loss), files[-1] if files else None)
    found = probe_series(loss, files, settings.part(Measuring), [each["row"] for each in measured])
    return replace(found, notes=[*found.notes, *notes]).tables()


@one_blas_thread()
def measure_checkpoint(loss: Loss, wanted: AtEach, file: str) -> Result:
    return {"row": measure_point(_network_loss(loss, file)[0].landscape(), **dict(wanted))}


def _network_loss(settings: Loss, checkpoint: str | None) -> tuple[NetworkLoss, list[str]]:
    """With notes on the data. A JAX function without parameters takes the form of its weights from the checkpoint."""
    model, weights = _network(settings)
    notes: list[str] = []
    if is_reference(settings.data) and not os.path.isfile(settings.data):
        batches = _made(settings.data, settings.seed)
    else:
        inputs, targets, notes = _examples(settings)
        _require_rows(inputs, targets, settings.data)
        starts = range(settings.rows_at_once, len(inputs), settings.rows_at_once)
        batches = list(zip(np.split(inputs, starts), np.split(targets, starts), strict=True))
    criterion = load_function(settings.loss) if is_reference(settings.loss) else settings.loss
    options: dict[str, Any] = {"weight_decay": settings.weight_decay, "buffers": settings.buffers}
    loss = NetworkLoss(model, criterion, batches, weights=checkpoint if weights is None else weights, **options)
    return loss.at(checkpoint) if checkpoint else loss, notes


def _require_rows(inputs: Array, targets: Array, file: str) -> None:
    if not inputs.ndim or inputs.shape[:1] != targets.shape[:1]:
        raise InputError(f"{file}: the inputs have shape {inputs.shape}, but the targets {targets.shape}")


def _made(reference: str, seed: int) -> Any:
    """The object, or what a class or function of that name returns. Every job draws the same random numbers for it."""
    found = load_object(reference)
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)
    try:
        return found() if isinstance(found, type | FunctionType | partial) else found
    except Exception as error:
        cause = f"{type(error).__name__}{user_line(error)}: {first_line(error)}"
        raise InputError(f"{reference} is called without arguments, and fails with {cause}") from error


def _network(settings: Loss) -> tuple[Any, Tree]:
    if settings.sizes:
        return (mlp := MLP(settings.sizes, settings.activation)), mlp.init(settings.seed)
    model = _made(settings.model, settings.seed) if settings.model else load_function(str(settings.apply))
    return model, load_optional(settings.parameters)


def _examples(settings: Loss) -> tuple[Array, Array, list[str]]:
    """The inputs, the targets, and notes on what was left out of them."""
    if settings.data.lower().endswith(".npz"):
        return *read_examples(settings.data), []
    classes = settings.loss == "cross_entropy"
    data = read_dataset(settings.data, regression=not classes, multiclass=classes, **dict(settings.part(FileOptions)))
    if (entries := data.features.shape[0] * data.features.shape[1]) > 10**8:
        raise InputError(
            f"{settings.data}: a network takes dense inputs, and {entries:.1e} entries are past the limit of 1e+08"
        )
    if not classes:
        return data.features.toarray(), data.targets, data.notes
    order = f"The outputs stand for these classes, in this order: {shortened(list(map(str, data.classes)), 12)}."
    return data.features.toarray(), data.targets.astype(int), [*data.notes, order]


def _run_regression(settings: NetworkStudy) -> Result:
    from optscape.studies.network.scaling import Scaling
    from optscape.studies.network.trained import probe_network

    (inputs, targets, notes), (apply, parameters) = _examples(settings), _network(settings)
    if settings.sizes and inputs.shape[1:] != (settings.sizes[0],):
        raise InputError(
            f"{settings.data}: the inputs have shape {inputs.shape}, but sizes starts with {settings.sizes[0]}"
        )
    scaling, optimiser, options = None, load_optional(settings.optimiser), dict(settings.part(Probing))
    if file := settings.weights:
        parameters = read_weights(file, parameters, in_file_order=bool(settings.sizes))
        if (arrays := read_scaling(file)) and set(arrays) != set(Scaling._fields):
            raise InputError(f"{file}: its scaling has {', '.join(arrays)}, but needs {', '.join(Scaling._fields)}")
        scaling = Scaling(**arrays) if arrays else None
    with naming(settings.apply or settings.data):
        found = probe_network(apply, parameters, inputs, targets, optimiser=optimiser, scaling=scaling, **options)
    return replace(found, notes=[*found.notes, *notes]).tables()
