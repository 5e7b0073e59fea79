"""Saved weights: reading them without running them, and matching them to a model."""

import os
import pickle
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from optscape.arrays import Array
from optscape.errors import InputError, first_line
from optscape.objectives.batched.batches import as_numpy

WEIGHTS = ("state_dict", "model_state_dict", "model_state", "model", "net", "network", "weights")
"""The keys under which training scripts save the weights beside other things."""
WRAPPERS = ("module.", "_orig_mod.", "model.", "params.")
"""What DataParallel, torch.compile, Lightning and Flax put before each name."""


class Checkpoint(NamedTuple):
    """`optimiser` has the settings that all groups share of a PyTorch optimiser that was saved with the weights."""

    arrays: dict[str, Array]
    optimiser: dict[str, Any]


def read_checkpoint(source: Any) -> Checkpoint:
    """From a file's name or a state dictionary. Nested names are joined by dots."""
    content = _read(Path(source)) if isinstance(source, str | os.PathLike) else source
    if not isinstance(content, Mapping):
        raise InputError(f"weights must be a dictionary of arrays or a file of one, not a {type(content).__name__}")
    inner = next((content[key] for key in WEIGHTS if isinstance(content.get(key), Mapping)), None)
    beside = [item for item in content.values() if isinstance(item, Mapping)]
    groups = [group for item in beside for group in item.get("param_groups", ())]
    settings = [
        {key: value for key, value in group.items() if isinstance(value, int | float | tuple)} for group in groups
    ]
    shared = {key: value for key, value in (settings or [{}])[0].items() if all(s.get(key) == value for s in settings)}
    return Checkpoint(dict(_flattened(content if inner is None else inner, "")), shared)


def _flattened(content: Any, prefix: str) -> Iterator[tuple[str, Array]]:
    for name, item in content.items() if isinstance(content, Mapping) else enumerate(content):
        if isinstance(item, Mapping | list | tuple):
            yield from _flattened(item, f"{prefix}{name}.")
        elif hasattr(item, "shape"):
            yield f"{prefix}{name}", as_numpy(item)


def _read(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        if path.suffix.lower() == ".npz":
            with np.load(path, allow_pickle=False) as archive:
                return dict(archive)
        return _read_safetensors(path) if path.suffix.lower() == ".safetensors" else _read_state(path)
    except ImportError as error:
        raise InputError(f"{path}: this file needs PyTorch; pip install 'optscape[torch]'") from error
    except pickle.UnpicklingError as error:
        raise InputError(
            f"{path}: it is damaged, or holds Python objects, and loading those could run code; save model.state_dict()"
        ) from error
    except Exception as error:  # Each reader has errors of its own.
        raise InputError(f"{path}: this is not a checkpoint of plain arrays ({first_line(error)})") from error


def _read_safetensors(path: Path) -> Any:
    import ml_dtypes  # noqa: F401  # It teaches NumPy bfloat16.
    from safetensors.numpy import load_file

    return load_file(path)


def _read_state(path: Path) -> Any:
    import torch

    return torch.load(path, map_location="cpu", weights_only=True)


def matched(
    arrays: Mapping[str, Array], shapes: Mapping[str, tuple[int, ...]], tied: Collection[Collection[str]] = ()
) -> dict[str, Array]:
    """The arrays under the model's names. Of each group of `tied` names, one is enough."""
    wanted = {name.replace("/", "."): name for name in shapes}
    given = {name.replace("/", "."): array for name, array in arrays.items()}
    for wrapper in WRAPPERS * 2:
        if not given.keys() & wanted.keys() and all(name.startswith(wrapper) for name in given):
            given = {name.removeprefix(wrapper): array for name, array in given.items()}
        elif not given.keys() & wanted.keys() and all(name.startswith(wrapper) for name in wanted):
            wanted = {name.removeprefix(wrapper): own for name, own in wanted.items()}
    found = {wanted[name]: array for name, array in given.items() if name in wanted}
    untied = []
    for group in tied:
        if present := [name for name in group if name in found]:
            untied += [name for name in present[1:] if not np.array_equal(found[name], found[present[0]], True)]
            found |= {name: found[present[0]] for name in group if name not in found}
    faults = {
        "lack": [name for name in shapes if name not in found],
        "have no place for": [name for name in given if name not in wanted],
        "have the wrong shape in": [
            f"{name} ({array.shape} for {shapes[name]})" for name, array in found.items() if array.shape != shapes[name]
        ],
        "have different values for the tied": untied,
        "hold NaN in": [name for name, array in found.items() if array.dtype.kind == "f" and np.isnan(array).any()],
    }
    if said := [f"{fault} {shortened(names)}" for fault, names in faults.items() if names]:
        raise InputError(f"the weights do not fit the model: they {'; they '.join(said)}")
    return found


def shortened(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most} more" * (len(names) > most)
