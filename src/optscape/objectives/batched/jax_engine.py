"""A JAX, Flax or Equinox model, in the precision of its weights."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
from jax.tree_util import Partial

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError
from optscape.objectives.batched.batches import Batch, as_numpy, map_arrays
from optscape.objectives.batched.checkpoints import matched, read_checkpoint
from optscape.objectives.batched.criteria import Operations
from optscape.objectives.batched.engine import Engine, Product
from optscape.objectives.batched.jax_models import JaxModel
from optscape.objectives.buffers import buffer_names
from optscape.objectives.derivatives import hessian_map
from optscape.objectives.flat import Layout
from optscape.objectives.function_landscape import by_path
from optscape.objectives.landscape import Names
from optscape.objectives.snapshots import trace, with_derivatives
from optscape.runtime.compiling import tuned_jit
from optscape.runtime.precision import double_precision

LIBRARY = Operations(
    moveaxis=jnp.moveaxis,
    log_softmax=jax.nn.log_softmax,
    log_sigmoid=jax.nn.log_sigmoid,
    pick=lambda values, labels: jnp.take_along_axis(values, labels.astype(int)[..., None], -1)[..., 0],
)

_total = tuned_jit(lambda function, point, data: function(point, data))
_total_and_gradient = tuned_jit(lambda function, point, data: jax.value_and_grad(function)(point, data))
_linearise = tuned_jit(lambda function, point, data: hessian_map(Partial(_with_data, function, data), point))
_apply = tuned_jit(lambda linear, vector: linear(vector))


def _with_data(function: Any, data: Tree, point: Array) -> Array:
    return function(point, data)


class JaxEngine(Engine):
    def __init__(self, model: JaxModel, weights: Tree, buffers: Sequence[str]) -> None:
        self._apply, self.filter_axis = model.apply, model.filter_axis
        self._structure: Any = jax.tree.structure(model.weights)
        own = {
            name: leaf if hasattr(leaf, "dtype") else np.float64(leaf) for name, leaf in by_path(model.weights).items()
        }
        held = buffer_names(own, buffers) | model.buffers
        self.fixed, self._names = [name for name in own if name in held], list(own)
        self._shapes = {name: leaf.shape for name, leaf in own.items() if name not in held}
        kinds = (own[name].dtype for name in self._shapes)
        self._kinds = [kind if jnp.issubdtype(kind, jnp.floating) else np.dtype(float) for kind in kinds]
        self.precision = float(max(ml_dtypes.finfo(kind).eps for kind in self._kinds))
        self._flat_kind = np.float64 if np.float64 in self._kinds else np.float32
        leaves = own if weights is None else own | self._loaded(weights, own)
        self.point = self._joined(leaves)
        self._buffers = {name: np.array(leaves[name], own[name].dtype) for name in self.fixed}
        first = own[next(iter(self._shapes))]
        self._device = min(first.devices(), key=str) if isinstance(first, jax.Array) else None
        self._traced: dict[Any, Partial] = {}
        self._here: Any = None

    def _joined(self, arrays: Mapping[str, Array]) -> Floats:
        return np.concatenate([np.ravel(as_numpy(arrays[name])) for name in self._shapes], dtype=self._flat_kind)

    def _loaded(self, weights: Tree, own: dict[str, Array]) -> dict[str, Array]:
        if hasattr(weights, "shape"):
            return self.arrays(self.flatten(weights))
        saved = isinstance(weights, str | os.PathLike)
        arrays = read_checkpoint(weights).arrays if saved else self._arrays_of(weights)
        if not saved and arrays.keys() == self._shapes.keys():
            return matched(arrays, self._shapes)
        return matched(arrays, {name: leaf.shape for name, leaf in own.items()})

    @staticmethod
    def _arrays_of(tree: Tree) -> dict[str, Array]:
        """A whole model also holds functions and settings."""
        return {name: as_numpy(leaf) for name, leaf in by_path(tree).items() if hasattr(leaf, "shape")}

    @property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return self._shapes

    def unflatten(self, vector: Floats) -> Tree:
        arrays = self.arrays(vector)
        return arrays if self.fixed else self._structure.unflatten(arrays.values())

    def flatten(self, direction: Tree) -> Floats:
        if getattr(direction, "shape", None) == (self.count(list(self._shapes)),):
            return np.asarray(direction, self._flat_kind)
        return self._joined(matched(self._arrays_of(direction), self._shapes))

    @contextmanager
    def at(self, point: Floats) -> Iterator[None]:
        with double_precision(), jax.enable_x64(self.point.dtype == np.float64):
            self._here = jax.device_put(point, self._device)
            yield

    def _array(self, array: Array) -> Array:
        return array.astype(self._kinds[0], copy=False) if array.dtype.kind == "f" else array

    def _outputs(self, point: Array, buffers: Mapping[str, Array], inputs: Tree) -> Tree:
        pieces = Layout(jax.tree.structure([0] * len(self._shapes)), tuple(self._shapes.values())).unflatten(point)
        parameters = {
            name: piece.astype(kind) for name, piece, kind in zip(self._shapes, pieces, self._kinds, strict=True)
        }
        leaves = {**buffers, **parameters}
        return self._apply(self._structure.unflatten(leaves[name] for name in self._names), inputs)

    def _prepared(self, batch: Batch) -> tuple[Partial, Array, Tree]:
        """The arguments of the compiled functions. Checkpoints of one model share their compiled code."""
        criterion, data = self.terms.criterion, (self._buffers, *map_arrays(self._array, batch[:2]))
        leaves, structure = jax.tree.flatten(data)
        if not all(hasattr(leaf, "shape") or isinstance(leaf, int | float) for leaf in leaves):
            raise InputError("for a JAX model, a batch must hold only arrays and numbers")

        def total(point: Array, data: Tree) -> Array:
            return criterion.total(LIBRARY, self._outputs(point, *data[:2]), data[2], batch.rows)

        if (key := (id(criterion), structure, *map(np.shape, leaves))) not in self._traced:
            self._traced[key] = with_derivatives(trace(total, self._here, data), self._here, data)
        return self._traced[key], self._here, data

    def outputs(self, batch: Batch) -> Tree:
        return jax.jit(self._outputs)(self._here, self._buffers, map_arrays(self._array, batch.inputs))

    def total(self, batch: Batch) -> float:
        return float(_total(*self._prepared(batch)))

    def total_and_gradient(self, batch: Batch) -> tuple[float, Array]:
        total, gradient = _total_and_gradient(*self._prepared(batch))
        return float(total), gradient

    def linearise(self, batch: Batch, names: Names) -> tuple[Product, int]:
        linear = _linearise(*self._prepared(batch))
        return Partial(_apply, linear), sum(leaf.nbytes for leaf in jax.tree.leaves(linear))

    def put(self, block: Floats, names: Names) -> Array:
        return jax.device_put(self.embed(block, names), self._device)

    def get(self, vector: Array, names: Names) -> Floats:
        return self.block(np.array(vector), names)
