"""From a study's settings, with their file names, to its tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from optscape.arrays import Array, Result, Tree
from optscape.data.user_code import load_object
from optscape.errors import InputError
from optscape.settings.studies import DatasetStudy, FunctionStudy, NetworkStudy, Probing, Reading, Sweeping, Trial

# Each kind imports its own modules, so that a study depends on no other kind's code.


def function_study(settings: FunctionStudy) -> Result:
    from optscape.studies.function import diagnose

    function, optimiser = _callable(settings.function), _optional(settings.optimiser)
    start = load_object(settings.start) if isinstance(settings.start, str) else settings.start
    with _naming(settings.function):
        return diagnose(
            function, start, settings.radius, settings.level, optimiser=optimiser, **dict(settings.part(Trial))
        ).tables()


def dataset_study(settings: DatasetStudy) -> Result:
    from optscape.data.files import read_dataset
    from optscape.studies.dataset import sweep

    regulariser = _callable(settings.regulariser) if ":" in settings.regulariser else settings.regulariser
    data = read_dataset(settings.data, regression=settings.loss == "squared", **dict(settings.part(Reading)))
    optimiser = _optional(settings.optimiser)
    with _naming(settings.regulariser if callable(regulariser) else settings.data):
        return sweep(data, regulariser, optimiser=optimiser, **dict(settings.part(Sweeping))).tables()


def network_study(settings: NetworkStudy) -> Result:
    from optscape.studies.network import probe_network

    (inputs, targets), (apply, parameters), optimiser = (
        _examples(settings),
        _network(settings),
        _optional(settings.optimiser),
    )
    if settings.sizes and inputs.shape[1:] != (settings.sizes[0],):
        raise InputError(
            f"{settings.data}: the inputs have shape {inputs.shape}, but sizes starts with {settings.sizes[0]}"
        )
    with _naming(settings.apply or settings.data):
        return probe_network(
            apply, parameters, inputs, targets, optimiser=optimiser, **dict(settings.part(Probing))
        ).tables()


def _network(settings: NetworkStudy) -> tuple[Any, Tree]:
    from optscape.data.npz import read_arrays, read_weights
    from optscape.objectives.networks import MLP

    apply: Any
    if settings.sizes:
        apply = MLP(settings.sizes, settings.activation)
        parameters = apply.init(settings.seed)
    else:
        apply, parameters = _callable(str(settings.apply)), _optional(settings.parameters)
    if settings.weights is None:
        return apply, parameters
    if parameters is None:
        return apply, read_arrays(settings.weights)
    return apply, read_weights(settings.weights, parameters, in_file_order=bool(settings.sizes))


def _examples(settings: NetworkStudy) -> tuple[Array, Array]:
    from optscape.data.files import read_dataset
    from optscape.data.npz import read_examples

    if settings.data.lower().endswith(".npz"):
        return read_examples(settings.data)
    data = read_dataset(settings.data, regression=True, **dict(settings.part(Reading)))
    if (entries := data.features.shape[0] * data.features.shape[1]) > 10**8:
        raise InputError(
            f"{settings.data}: a network takes dense inputs, and {entries:.1e} entries are past the limit of 1e+08"
        )
    return data.features.toarray(), data.targets


def _callable(reference: str) -> Any:
    if not callable(found := load_object(reference)):
        raise InputError(f"{reference} is not a function")
    return found


def _optional(reference: str | None) -> Any:
    return None if reference is None else load_object(reference)


@contextmanager
def _naming(source: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
