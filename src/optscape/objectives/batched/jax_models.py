"""A JAX function, or a Flax or Equinox model, as a function of a pytree of weights in evaluation mode."""

import importlib
import inspect
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import jax

from optscape.arrays import Tree
from optscape.errors import InputError
from optscape.objectives.batched.batches import arguments_for
from optscape.objectives.function_landscape import by_path

EVALUATING = {"train": False, "training": False, "is_training": False, "deterministic": True}
"""The flags by which Flax's modules are usually told."""


class JaxModel(NamedTuple):
    """`buffers` names the arrays of `weights` that the library itself marks as no parameters."""

    apply: Callable[[Tree, Tree], Tree]
    weights: Tree
    buffers: frozenset[str] = frozenset()
    filter_axis: int = 0


def as_jax_model(model: Any, weights: Tree) -> JaxModel:
    """A model that holds its own weights ignores those given here."""
    if holds_weights(model):
        return _nnx(model) if _is(model, "flax.nnx") else _equinox(*(model if isinstance(model, tuple) else [model]))
    if not callable(model):
        raise InputError(
            f"a model is a torch.nn.Module, a Flax or Equinox model or a function, not a {type(model).__name__}"
        )
    if weights is None:
        raise InputError("a JAX function or a Flax Linen module needs its weights, as weights=")
    if _is(model, "flax.linen"):
        return _linen(model, weights)
    return JaxModel(model, weights, filter_axis=-any(name.endswith("kernel") for name in by_path(weights)))


def holds_weights(model: Any) -> bool:
    return _is(model, "flax.nnx") or _is(model[0] if isinstance(model, tuple) and model else model, "equinox")


def _is(model: Any, library: str) -> bool:
    return library in sys.modules and isinstance(model, sys.modules[library].Module)


def _called(function: Any, signature_of: Any, inputs: Tree) -> Tree:
    flags = {name: flag for name, flag in EVALUATING.items() if name in inspect.signature(signature_of).parameters}
    positional, keywords = arguments_for(signature_of, {**inputs, **flags} if isinstance(inputs, Mapping) else inputs)
    return function(*positional, **keywords | flags)


def _linen(module: Any, weights: Tree) -> JaxModel:
    if not any(isinstance(item, Mapping) for item in weights.values()):  # As a file holds them.
        nest = importlib.import_module("flax.traverse_util").unflatten_dict
        weights = nest({name.replace("/", "."): array for name, array in weights.items()}, sep=".")
    whole = "params" in weights

    def apply(weights: Tree, inputs: Tree) -> Tree:
        variables = weights if whole else {"params": weights}
        return _called(jax.tree_util.Partial(module.apply, variables), module.__call__, inputs)

    buffers = (name for name in by_path(weights) if whole and not name.startswith("params/"))
    return JaxModel(apply, weights, frozenset(buffers), -1)


def _nnx(module: Any) -> JaxModel:
    nnx = sys.modules["flax.nnx"]
    module = nnx.clone(module)
    module.eval()
    graph, random, state = nnx.split(module, nnx.RngState, ...)

    def apply(weights: Tree, inputs: Tree) -> Tree:
        filled = jax.tree.unflatten(jax.tree.structure(state), jax.tree.leaves(weights))
        merged = nnx.merge(graph, jax.tree.map(lambda leaf: leaf, random), filled)
        return _called(merged, merged.__call__, inputs)

    weights, parameters = nnx.to_pure_dict(state), nnx.to_pure_dict(nnx.state(module, nnx.Param))
    return JaxModel(apply, weights, frozenset(by_path(weights).keys() - by_path(parameters).keys()), -1)


def _equinox(module: Any, state: Any = None) -> JaxModel:
    """Its models take one row. One with batch norm comes as the pair of `equinox.nn.make_with_state`."""
    equinox = sys.modules["equinox"]
    weights, static = equinox.partition(equinox.nn.inference_mode(module), equinox.is_array)

    def apply(weights: Tree, inputs: Tree) -> Tree:
        whole = equinox.combine(weights, static)
        if state is None:
            return jax.vmap(lambda row: _called(whole, whole.__call__, row))(inputs)
        return jax.vmap(lambda row: whole(row, state)[0], axis_name="batch")(inputs)

    return JaxModel(apply, weights)
