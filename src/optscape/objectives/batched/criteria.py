"""What a network's outputs are scored by. Each criterion is written once, with a few operations of either library."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from optscape.arrays import Array, Tree
from optscape.errors import InputError, require_choice
from optscape.objectives.batched.batches import Batch

LOSSES = ("squared", "cross_entropy")
IGNORED = -100
"""The label of padding, in PyTorch and Hugging Face."""


class Operations(NamedTuple):
    """`log_softmax` and `pick` work along the last axis."""

    moveaxis: Callable[..., Array]
    log_softmax: Callable[[Array], Array]
    log_sigmoid: Callable[[Array], Array]
    pick: Callable[[Array, Array], Array]


class Criterion:
    """The loss is the sum of the batches' totals over the sum of their counts."""

    name: str

    def total(self, library: Operations, outputs: Tree, targets: Tree, rows: int) -> Array:
        raise NotImplementedError

    def count(self, batch: Batch) -> float:
        """It also checks the targets."""
        return batch.rows


class Squared(Criterion):
    name = "half the mean squared error"

    def total(self, library: Operations, outputs: Tree, targets: Tree, rows: int) -> Array:
        outputs = prediction(outputs)
        shapes = [tuple(size for size in array.shape[1:] if size != 1) for array in (outputs, targets)]
        if math.prod(outputs.shape) != math.prod(targets.shape) or (rows > 1 and shapes[0] != shapes[1]):
            raise InputError(
                f"the outputs have shape {tuple(outputs.shape)}, but the targets {tuple(targets.shape)}; "
                "the squared loss needs one shape, and classes need the loss cross_entropy"
            )
        return ((outputs.reshape(-1) - targets.reshape(-1)) ** 2).sum() / 2


@dataclass(frozen=True)
class Own(Criterion):
    function: Callable[[Tree, Tree], Array]

    @property
    def name(self) -> str:  # type: ignore[override]
        called = getattr(self.function, "__name__", type(self.function).__name__)
        return "your own loss" + f", {called}" * called.isidentifier()

    def total(self, library: Operations, outputs: Tree, targets: Tree, rows: int) -> Array:
        mean = self.function(outputs, targets)
        if math.prod(getattr(mean, "shape", (0,))) != 1:
            returned = f"the shape {tuple(mean.shape)}" if hasattr(mean, "shape") else f"a {type(mean).__name__}"
            raise InputError(f"the loss must return the batch's mean as an array of one number, not {returned}")
        return mean.reshape(()) * rows


@dataclass(frozen=True)
class Labels(Criterion):
    """Each label that is not padding counts once, as in PyTorch. With `shift` 1, each position predicts the next."""

    axis: int
    classes: int
    shift: int = 0

    @property
    def name(self) -> str:  # type: ignore[override]
        return "cross-entropy" + " of the next token" * self.shift

    def total(self, library: Operations, outputs: Tree, targets: Tree, rows: int) -> Array:
        logits = library.moveaxis(prediction(outputs), self.axis, -1)
        labels = targets.reshape(logits.shape[:-1])
        if self.shift:
            logits, labels = logits[:, :-1], labels[:, 1:]
        counted = labels != IGNORED
        return -(library.pick(library.log_softmax(logits), labels * counted) * counted).sum()

    def count(self, batch: Batch) -> float:
        labels = batch.targets[:, 1:] if self.shift else batch.targets
        labels = labels[labels != IGNORED]
        if len(wrong := labels[(labels < 0) | (labels >= self.classes) | (labels != labels // 1)]):
            raise InputError(f"the labels must be whole numbers from 0 to {self.classes - 1}, but one is {wrong[0]:g}")
        return len(labels)


@dataclass(frozen=True)
class Probabilities(Criterion):
    axis: int
    name = "cross-entropy"

    def total(self, library: Operations, outputs: Tree, targets: Tree, rows: int) -> Array:
        logits, targets = (library.moveaxis(array, self.axis, -1) for array in (prediction(outputs), targets))
        return -(library.log_softmax(logits) * targets).sum()

    def count(self, batch: Batch) -> float:
        sums = batch.targets.sum(self.axis)
        if batch.targets.min() < 0 or np.abs(sums - 1).max() > 0.01:
            raise InputError("targets with the outputs' shape must be probabilities that sum to 1 over the classes")
        return int(sums.size)


class Binary(Criterion):
    name = "binary cross-entropy"

    def total(self, library: Operations, outputs: Tree, targets: Tree, rows: int) -> Array:
        logits, targets = prediction(outputs).reshape(-1), targets.reshape(-1) * 1
        return -(targets * library.log_sigmoid(logits) + (1 - targets) * library.log_sigmoid(-logits)).sum()

    def count(self, batch: Batch) -> float:
        if batch.targets.min() < 0 or batch.targets.max() > 1:
            raise InputError("the network has one output, so its labels must be 0 and 1")
        return int(batch.targets.size)


def prediction(outputs: Tree) -> Array:
    """The array itself, or its `logits`, or the only or first of several."""
    if isinstance(outputs, Mapping):
        if "logits" not in outputs and len(outputs) != 1:
            raise InputError(f"the model returns {', '.join(map(str, outputs))}, but no logits; give your own loss")
        return outputs["logits"] if "logits" in outputs else next(iter(outputs.values()))
    if hasattr(outputs, "logits"):
        return outputs.logits
    return outputs[0] if isinstance(outputs, list | tuple) else outputs


def criterion_for(loss: Any, outputs: Tree, targets: Tree) -> Criterion:
    """From the name or function that the user gave, and one batch."""
    if callable(loss):
        return Own(loss)
    require_choice("the loss", loss, LOSSES)
    if not hasattr(targets, "shape"):
        raise InputError(f"the loss {loss} needs an array of targets, or the entry `labels`, in each batch")
    if loss == "squared":
        return Squared()
    shape, given = tuple(prediction(outputs).shape), tuple(targets.shape)
    if math.prod(shape) == math.prod(given) and (len(shape) == 1 or 1 in (shape[1], shape[-1])):
        return Binary()
    named = prediction(outputs) is not outputs
    # PyTorch's own layers put the classes second, and sequence models put them last.
    axes = [len(shape) - 1] if named and len(shape) < 4 else list(dict.fromkeys([len(shape) - 1, 1]))
    if given == shape:
        sums = {axis: np.abs(targets.sum(axis) - 1).max() for axis in axes}
        return Probabilities(min(axes, key=sums.__getitem__))
    fitting = [
        axis for axis in axes if shape[:axis] + shape[axis + 1 :] in (given, given[: -1 if given[-1] == 1 else None])
    ]
    if len(fitting) != 1:
        trouble = "do not show which axis has the classes; give your own loss" if fitting else "do not fit"
        raise InputError(f"outputs of shape {shape} and labels of shape {given} {trouble}")
    return Labels(fitting[0], shape[fitting[0]])
