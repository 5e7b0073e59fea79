"""From the study's settings, with their file names, to its tables."""

from dataclasses import replace
from typing import Any

from optscape.arrays import Array, Result, Tree
from optscape.data.files import read_dataset
from optscape.data.npz import read_examples, read_scaling, read_weights
from optscape.errors import InputError
from optscape.objectives.networks import MLP
from optscape.studies.data_settings import Reading
from optscape.studies.network.probe import probe_network
from optscape.studies.network.scaling import Scaling
from optscape.studies.network.settings import NetworkStudy, Probing
from optscape.studies.sources import load_function, load_optional, naming


def run_study(settings: NetworkStudy) -> Result:
    (inputs, targets, notes), (apply, parameters), optimiser = (
        _examples(settings),
        _network(settings),
        load_optional(settings.optimiser),
    )
    if settings.sizes and inputs.shape[1:] != (settings.sizes[0],):
        raise InputError(
            f"{settings.data}: the inputs have shape {inputs.shape}, but sizes starts with {settings.sizes[0]}"
        )
    scaling, options = _scaling(settings.weights), dict(settings.part(Probing))
    with naming(settings.apply or settings.data):
        found = probe_network(apply, parameters, inputs, targets, optimiser=optimiser, scaling=scaling, **options)
    return replace(found, notes=[*found.notes, *notes]).tables()


def _scaling(weights: str | None) -> Scaling | None:
    if not weights or not (arrays := read_scaling(weights)):
        return None
    if set(arrays) != set(Scaling._fields):
        raise InputError(f"{weights}: its scaling has {', '.join(arrays)}, but needs {', '.join(Scaling._fields)}")
    return Scaling(**arrays)


def _network(settings: NetworkStudy) -> tuple[Any, Tree]:
    apply: Any
    if settings.sizes:
        apply = MLP(settings.sizes, settings.activation)
        parameters = apply.init(settings.seed)
    else:
        apply, parameters = load_function(str(settings.apply)), load_optional(settings.parameters)
    if settings.weights is None:
        return apply, parameters
    return apply, read_weights(settings.weights, parameters, in_file_order=bool(settings.sizes))


def _examples(settings: NetworkStudy) -> tuple[Array, Array, list[str]]:
    """The inputs, the targets, and notes on what was left out of them."""
    if settings.data.lower().endswith(".npz"):
        return *read_examples(settings.data), []
    data = read_dataset(settings.data, regression=True, **dict(settings.part(Reading)))
    if (entries := data.features.shape[0] * data.features.shape[1]) > 10**8:
        raise InputError(
            f"{settings.data}: a network takes dense inputs, and {entries:.1e} entries are past the limit of 1e+08"
        )
    return data.features.toarray(), data.targets, data.notes
