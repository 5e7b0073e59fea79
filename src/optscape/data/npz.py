"""A network's weights and data in NumPy's .npz files."""

import lzma
import math
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tokenize import TokenError
from zipfile import BadZipFile, ZipFile

import jax
import numpy as np
from numpy.lib import format as npy

from optscape.arrays import Array, Floats, Tree
from optscape.data.limits import require_within
from optscape.errors import InputError

SCALING = "optscape.scaling/"
"""The start of the names under which a weights file records how its training data were standardised."""
_DAMAGE = (ValueError, TypeError, EOFError, RuntimeError, TokenError, BadZipFile, zlib.error, lzma.LZMAError)


def read_arrays(path: str | os.PathLike[str], wanted: Callable[[str], bool] = bool) -> dict[str, Array]:
    with _open(path) as archive:
        members = list(filter(wanted, archive.namelist()))
        return dict(zip((member.removesuffix(".npy") for member in members), _load(archive, members), strict=True))


def read_examples(path: str | os.PathLike[str]) -> tuple[Array, Array]:
    """Other arrays in the file, such as the features' names, are left unread."""
    with _open(path) as archive:
        members = {member.removesuffix(".npy"): member for member in archive.namelist()}
        for pair in (("inputs", "targets"), ("x", "y")):
            found = [member for wanted in pair for name, member in members.items() if name.lower() == wanted]
            if {member.removesuffix(".npy").lower() for member in found} == set(pair):
                if len(found) > 2:
                    raise InputError(f"the names {', '.join(found)} differ only in letter case; keep two")
                inputs, targets = _load(archive, found, examples=True)
                return inputs, targets
        raise InputError(f"needs the arrays inputs and targets (or x and y), but has {', '.join(members)}")


def named_leaves(weights: Tree) -> dict[str, Floats]:
    """Each array of a pytree under its path, such as ``layers/0/weight``."""
    leaves = jax.tree.leaves_with_path(weights)
    return {
        jax.tree_util.keystr(path, simple=True, separator="/") or "weights": np.asarray(leaf) for path, leaf in leaves
    }


def read_scaling(path: str | os.PathLike[str]) -> dict[str, Array]:
    arrays = read_arrays(path, lambda name: name.startswith(SCALING))
    return {name.removeprefix(SCALING): array for name, array in arrays.items()}


def read_weights(path: str | os.PathLike[str], like: Tree, in_file_order: bool = False) -> Tree:
    """Arrays are matched to the leaves of `like` by name. Unnamed ones, or all if `in_file_order`, go by position.

    Where `like` is None, the weights are a dictionary of the arrays.
    """
    arrays, wanted = read_arrays(path, lambda name: not name.startswith(SCALING)), named_leaves(like)
    if like is None:
        return arrays
    if set(arrays) == set(wanted):
        arrays = {name: arrays[name] for name in wanted}
    elif len(arrays) != len(wanted) or not (in_file_order or all(name.startswith("arr_") for name in arrays)):
        raise InputError(f"{path}: has the arrays {', '.join(arrays)}, but the network needs {', '.join(wanted)}")
    for (name, array), leaf in zip(arrays.items(), wanted.values(), strict=True):
        if array.shape != leaf.shape:
            raise InputError(f"{path}: the array {name!r} has shape {array.shape}, but the network needs {leaf.shape}")
        # Whole numbers would pass for a buffer.
        arrays[name] = array.astype(float, copy=False) if leaf.dtype.kind == "f" else array
    return jax.tree.unflatten(jax.tree.structure(like), list(arrays.values()))


@contextmanager
def _open(path: str | os.PathLike[str]) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except _DAMAGE:
        raise InputError(f"{path}: this is not an .npz file of plain arrays, as numpy.savez writes them") from None


def _load(archive: ZipFile, members: list[str], examples: bool = False) -> list[Array]:
    """NumPy allocates whatever a header asks for, so all of them are checked first."""
    require_within("bytes", sum(archive.getinfo(member).file_size for member in members))
    shapes = [_shape(archive, member) for member in members]
    require_within("cells", sum(map(math.prod, shapes)))
    for shape in filter(None, shapes if examples else []):
        require_within("rows", shape[0])
        require_within("features", math.prod(shape[1:]))
    return [_array(archive, member) for member in members]


def _shape(archive: ZipFile, member: str) -> tuple[int, ...]:
    with archive.open(member) as file:
        read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
    if dtype.kind not in "biuf":
        raise InputError(f"the array {member.removesuffix('.npy')!r} holds something other than real numbers")
    if min(shape, default=0) < 0:
        raise ValueError(shape)
    return shape


def _array(archive: ZipFile, member: str) -> Array:
    with archive.open(member) as file:
        array = npy.read_array(file, allow_pickle=False)
    # JAX takes neither long doubles nor another machine's byte order.
    array = array.astype(float if array.itemsize > 8 else array.dtype.newbyteorder("="), copy=False)
    if not np.isfinite(array).all():
        raise InputError(f"the array {member.removesuffix('.npy')!r} holds NaN or infinity")
    return array
