"""A network's data: the same batches in every pass, as NumPy arrays."""

import inspect
import io
import numbers
import pickle
import sys
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext, suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from optscape.arrays import Array, Tree
from optscape.errors import InputError

IN_MEMORY, MOST_BYTES, MOST_BATCHES = 2**25, 2 * 10**10, 10**6


class Batch(NamedTuple):
    inputs: Tree
    targets: Tree
    rows: int

    def take(self, rows: list[int]) -> "Batch":
        """An array of another length, such as a mask that all rows share, stays whole."""
        parts = map_arrays(lambda array: array[rows] if array.shape[:1] == (self.rows,) else array, self[:2])
        return Batch(parts[0], parts[1], len(rows))


class Batches:
    """A list is used as it is. Anything else is read once, into a temporary file once it is large.

    So a loader that shuffles, drops or augments rows gives one fixed loss, and memory holds one batch at a time.
    """

    def __init__(self, source: Any) -> None:
        source = [source] if _is_one_batch(source) else source
        if not hasattr(source, "__iter__") or isinstance(source, str) or hasattr(source, "shape"):
            forms = "a DataLoader, a list of (inputs, targets) or one such pair"
            raise InputError(f"batches must be {forms}, not a {type(source).__name__}")
        self._listed: list[Batch] = []
        self._ends = [0]
        if isinstance(source, list | tuple):
            self._listed = list(map(_as_batch, source))
        else:
            self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            with sys.modules["torch"].random.fork_rng([]) if "torch" in sys.modules else nullcontext():
                for item in source:
                    self._append(_as_batch(item))
        self.rows = sum(batch.rows for batch in self)
        if not self.rows:
            raise InputError("the batches hold no rows")

    def _append(self, batch: Batch) -> None:
        pickle.dump(batch, self._file, pickle.HIGHEST_PROTOCOL)
        self._ends.append(self._file.tell())
        if self._ends[-1] > MOST_BYTES or len(self) > MOST_BATCHES:
            limits = f"{MOST_BYTES / 1e9:g} GB or {MOST_BATCHES:,} batches"
            raise InputError(f"the loader gives more than the limit of {limits}; give it a subset of the rows")

    def __len__(self) -> int:
        return len(self._listed) + len(self._ends) - 1

    def __iter__(self) -> Iterator[Batch]:
        return filter(lambda batch: batch.rows, self._listed or self._stored())

    def _stored(self) -> Iterator[Batch]:
        for start, end in pairwise(self._ends):
            self._file.seek(start, io.SEEK_SET)
            yield pickle.loads(self._file.read(end - start))


def _is_one_batch(source: Any) -> bool:
    if not (isinstance(source, list | tuple) and len(source) == 2):
        return isinstance(source, Mapping)
    if all(isinstance(item, Mapping) for item in source):
        return isinstance(source, tuple) and set(source[0]) != set(source[1])
    return any(hasattr(item, "shape") or item is None or _is_numbers(item) for item in source)


def _as_batch(item: Any) -> Batch:
    if isinstance(item, Mapping):  # As Hugging Face's collators give them.
        item = item, item.get("labels")
    if not (isinstance(item, list | tuple) and len(item) == 2):
        raise InputError(f"a batch must be a pair (inputs, targets) or a dictionary, not {_described(item)}")
    inputs, targets = (map_arrays(_checked, np.asarray(part) if _is_numbers(part) else part) for part in item)
    lengths = [[len(array) for array in arrays_in(part) if array.ndim] for part in (targets, inputs)]
    if not any(lengths):
        raise InputError("a batch needs an array with one row for each example")
    if all(lengths) and not set(lengths[0]) & set(lengths[1]):
        raise InputError(f"a batch has {lengths[1][0]} rows of inputs, but {lengths[0][0]} of targets")
    return Batch(
        inputs, targets, next(length for length in lengths[0] or lengths[1] if length in (lengths[1] or [length]))
    )


def _described(item: Any) -> str:
    return f"{len(item)} items" if isinstance(item, list | tuple) else f"a {type(item).__name__}"


def _is_numbers(item: Any) -> bool:
    return isinstance(item, list) and bool(item) and (isinstance(item[0], numbers.Real) or _is_numbers(item[0]))


def _checked(array: Any) -> Array:
    array = as_numpy(array)
    if array.dtype.kind == "f" and np.isnan(array).any():
        raise InputError("a batch holds NaN")
    return array


def as_numpy(array: Any) -> Array:
    """NumPy has no bfloat16, and float32 holds it exactly."""
    if hasattr(array, "detach"):
        return (array.float() if "bfloat16" in str(array.dtype) else array).numpy(force=True)
    return np.asarray(array, np.float32 if "bfloat16" in str(getattr(array, "dtype", "")) else None)


def map_arrays(function: Callable[[Array], Any], tree: Tree) -> Tree:
    if isinstance(tree, Mapping):
        return {name: map_arrays(function, item) for name, item in tree.items()}
    if isinstance(tree, list | tuple):
        items = [map_arrays(function, item) for item in tree]
        return tree._make(items) if hasattr(tree, "_make") else type(tree)(items)
    return function(tree) if hasattr(tree, "shape") else tree


def arrays_in(tree: Tree) -> list[Array]:
    found: list[Array] = []
    map_arrays(found.append, tree)
    return found


def arguments_for(function: Callable[..., Any], inputs: Tree) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A dictionary gives keywords and a list gives arguments, if the function takes those. Else it gets them whole."""
    spread: list[tuple[tuple[Any, ...], dict[str, Any]]] = []
    if isinstance(inputs, Mapping):
        spread = [((), dict(inputs)), ((), {name: item for name, item in inputs.items() if name != "labels"})]
    elif isinstance(inputs, list | tuple):
        spread = [(tuple(inputs), {})]
    for positional, keywords in spread:
        with suppress(TypeError, ValueError):
            inspect.signature(function).bind(*positional, **keywords)
            return positional, keywords
    return (inputs,), {}
