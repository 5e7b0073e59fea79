"""A network with its loss and its data."""

import copy
import math
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from optscape.arrays import Array, Tree
from optscape.errors import InputError, first_line, require_non_negative, user_line
from optscape.objectives.batched.batches import Batch, Batches
from optscape.objectives.batched.criteria import Labels, Own, criterion_for
from optscape.objectives.batched.engine import Engine, Terms


class NetworkLoss:
    """The mean loss of a network over all rows of its data, for `Hessian`, `gradient_noise`, `loss_slice` and `probe`.

    The model is measured in evaluation mode, in its own precision and on its own device, and is left as it was found.
    Each call of the library reads its weights as they are at that time. Buffers and frozen weights are held fixed.

    Args:
        model: A `torch.nn.Module`, an Equinox or Flax model, or a JAX function ``apply(weights, inputs)``.
        loss: ``cross_entropy``, ``squared`` (half the mean over rows of the squared error), or a function of outputs
            and targets that returns the batch's mean.
        batches: A DataLoader, a list of ``(inputs, targets)``, or one such pair. A loader is read once, here.
        weights: A checkpoint's file or a state dictionary, in place of the model's own weights. A JAX function or a
            Flax Linen module needs its pytree here.
        weight_decay: λ, for a further term λ‖w‖²/2 over all parameters.
        buffers: Names or patterns of further arrays to hold fixed.
        memory: The bytes that a `Hessian` may keep between products, to make them faster.

    >>> import numpy as np
    >>> loss = NetworkLoss(lambda w, x: x @ w, "squared", (np.eye(2), np.zeros(2)), weights=np.array([2.0, 4.0]))
    >>> loss.name, loss(), loss.gradient().tolist()
    ('half the mean squared error', 5.0, [1.0, 2.0])
    """

    def __init__(
        self,
        model: Any,
        loss: str | Callable[[Tree, Tree], Array],
        batches: Any,
        *,
        weights: Tree = None,
        weight_decay: float = 0.0,
        buffers: str | Sequence[str] = (),
        memory: float = 5e8,
    ) -> None:
        require_non_negative(weight_decay=weight_decay, memory=memory)
        self._engine, self._weights = _engine_for(model, weights, [buffers] if isinstance(buffers, str) else buffers)
        engine, data = self._checked_engine(), Batches(batches)
        first = next(iter(data))
        with _explaining(first), engine.at(engine.point):
            criterion = criterion_for(loss, outputs := engine.outputs(first), first.targets)
            engine.terms = Terms(data, criterion, 1, float(weight_decay), memory)
            if isinstance(criterion, Labels) and isinstance(outputs, Mapping) and outputs.get("loss") is not None:
                _follow_the_model(engine, first, criterion, float(outputs["loss"]))
            _require_a_fixed_mean(engine, first)
        self._terms = replace(engine.terms, count=sum(map(engine.terms.criterion.count, data)))
        if not self._terms.count:
            raise InputError("every label is padding")

    @property
    def name(self) -> str:
        """The loss in words, with its weight decay."""
        return self._terms.name

    @property
    def rows(self) -> int:
        return self._terms.batches.rows

    def at(self, weights: Tree) -> "NetworkLoss":
        """The same loss at other weights: a checkpoint's file, a state dictionary, a pytree or a flat vector."""
        moved = copy.copy(self)
        moved._weights = weights
        return moved

    def __call__(self, weights: Tree = None) -> float:
        """The loss at its own weights, or at those given."""
        engine = (self if weights is None else self.at(weights)).landscape()
        return engine.value(engine.point)

    def gradient(self, weights: Tree = None) -> Tree:
        """NumPy arrays by the parameters' names, or in the form of a JAX model's pytree if that has no buffers."""
        engine = (self if weights is None else self.at(weights)).landscape()
        return engine.unflatten(engine.value_and_gradient(engine.point)[1])

    def landscape(self) -> Engine:
        """The loss as it is now, in the form that the estimators take."""
        engine = self._checked_engine()
        engine.terms = self._terms
        return engine

    def _checked_engine(self) -> Engine:
        place = f"{self._weights}: " * isinstance(self._weights, str | os.PathLike)
        try:
            engine = self._engine(self._weights)
        except InputError as error:
            raise InputError(place + str(error).removeprefix(place)) from error
        if not math.isfinite(engine.point.max() - engine.point.min()):
            raise InputError(f"{place}the weights hold NaN or infinity")
        return engine

    def __repr__(self) -> str:
        return f"NetworkLoss({self.name}; {self.rows} rows)"


def _engine_for(model: Any, weights: Tree, buffers: Sequence[str]) -> tuple[Callable[[Tree], Engine], Tree]:
    """A maker of engines at given weights, and the weights to start with. Only the model's own library is loaded."""
    if "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module):
        from optscape.objectives.batched.torch_engine import TorchEngine

        return lambda given: TorchEngine(model, given, buffers), weights
    from optscape.objectives.batched.checkpoints import read_checkpoint
    from optscape.objectives.batched.jax_engine import JaxEngine
    from optscape.objectives.batched.jax_models import as_jax_model, holds_weights

    own = read_checkpoint(weights).arrays if isinstance(weights, str | os.PathLike) else weights
    return lambda given: JaxEngine(as_jax_model(model, own), given, buffers), weights if holds_weights(model) else None


@contextmanager
def _explaining(batch: Batch) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        shape = getattr(batch.inputs, "shape", None)
        inputs = f", whose inputs have shape {shape}" * bool(shape)
        cause = f"{type(error).__name__}{user_line(error)}: {first_line(error)}"
        raise InputError(f"the model or its loss fails on the first batch{inputs}, with {cause}") from error


def _follow_the_model(engine: Engine, batch: Batch, criterion: Labels, own_loss: float) -> None:
    """A language model that is given its labels shifts them by itself. Its own loss shows whether this one does."""
    misses = {}
    for each in (criterion, replace(criterion, shift=1))[: batch.targets.ndim]:
        engine.terms = replace(engine.terms, criterion=each)
        misses[each] = abs(engine.total(batch) / max(each.count(batch), 1) - own_loss)
    engine.terms = replace(engine.terms, criterion=min(misses, key=misses.__getitem__))
    if not min(misses.values()) <= max(engine.tolerance, 1e-4) * abs(own_loss):  # It may be in float32.
        raise InputError(
            "the model returns a loss of its own that is not the cross-entropy of its logits; to measure that, give "
            "lambda outputs, targets: outputs['loss'] as the loss"
        )


def _require_a_fixed_mean(engine: Engine, batch: Batch) -> None:
    engine.terms.criterion.count(batch)
    first, again = engine.total(batch), engine.total(batch)
    if not math.isfinite(first):
        raise InputError("the loss is not finite on the first batch")
    if not math.isclose(first, again, rel_tol=10 * engine.precision):
        raise InputError(
            "the loss changes from one call to the next, even in evaluation mode; the model draws random numbers, as "
            "F.dropout does without training=self.training"
        )
    if isinstance(engine.terms.criterion, Own):
        one = two = 0.0
        with suppress(Exception):  # The model may need whole batches.
            one, two = engine.total(batch.take([0])), engine.total(batch.take([0, 0])) / 2
        if one and math.isclose(two, 2 * one, rel_tol=engine.tolerance):
            raise InputError("the loss doubles when a row is repeated; it must return the batch's mean, not its sum")
