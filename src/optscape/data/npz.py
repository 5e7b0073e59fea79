"""A network's weights and data in NumPy's .npz files."""

import os
from zipfile import BadZipFile

import jax
import numpy as np

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError


def read_arrays(path: str | os.PathLike[str]) -> dict[str, Array]:
    try:
        with np.load(path) as archive:
            arrays = dict(archive)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except (ValueError, TypeError, EOFError, BadZipFile):
        raise InputError(f"{path}: this is not an .npz file of plain arrays, as numpy.savez writes them") from None
    for name, array in arrays.items():
        if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
            raise InputError(f"{path}: the array {name!r} holds NaN, infinity or something other than real numbers")
    return arrays


def read_examples(path: str | os.PathLike[str]) -> tuple[Array, Array]:
    arrays = {name.lower(): array for name, array in read_arrays(path).items()}
    for inputs, targets in (("inputs", "targets"), ("x", "y")):
        if inputs in arrays and targets in arrays:
            return arrays[inputs], arrays[targets]
    raise InputError(f"{path}: needs the arrays inputs and targets (or x and y), but has {', '.join(arrays)}")


def named_leaves(weights: Tree) -> dict[str, Floats]:
    """Each array of a pytree under its path, such as ``layers/0/weight``."""
    leaves = jax.tree.leaves_with_path(weights)
    return {
        jax.tree_util.keystr(path, simple=True, separator="/") or "weights": np.asarray(leaf) for path, leaf in leaves
    }


def read_weights(path: str | os.PathLike[str], like: Tree, in_file_order: bool = False) -> Tree:
    """Arrays are matched to the leaves of `like` by name. Unnamed ones, or all if `in_file_order`, go by position."""
    arrays, wanted = read_arrays(path), named_leaves(like)
    if set(arrays) == set(wanted):
        arrays = {name: arrays[name] for name in wanted}
    elif len(arrays) != len(wanted) or not (in_file_order or all(name.startswith("arr_") for name in arrays)):
        raise InputError(f"{path}: has the arrays {', '.join(arrays)}, but the network needs {', '.join(wanted)}")
    for (name, array), leaf in zip(arrays.items(), wanted.values(), strict=True):
        if array.shape != leaf.shape:
            raise InputError(f"{path}: the array {name!r} has shape {array.shape}, but the network needs {leaf.shape}")
    return jax.tree.unflatten(jax.tree.structure(like), list(arrays.values()))
