# mypy: allow-untyped-decorators
"""A PyTorch module, run by PyTorch."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from optscape.arrays import Array, Floats, Tree
from optscape.errors import InputError, first_line
from optscape.objectives.batched.batches import Batch, arguments_for, as_numpy, map_arrays
from optscape.objectives.batched.checkpoints import matched, read_checkpoint
from optscape.objectives.batched.criteria import Operations
from optscape.objectives.batched.engine import Engine, Product
from optscape.objectives.batched.torch_modes import PlainWeightNorm, evaluating, require_second_derivative, unfused
from optscape.objectives.landscape import Names, matching

LIBRARY = Operations(
    moveaxis=torch.movedim,
    log_softmax=lambda logits: logits.log_softmax(-1),
    log_sigmoid=nn.functional.logsigmoid,
    pick=lambda values, labels: values.gather(-1, labels.long()[..., None])[..., 0],
)


class TorchEngine(Engine):
    """It lends the model's own tensors other data for the length of a call.

    Unlike `torch.func.functional_call`, that also serves scripted modules, and hooks and losses that read the weights.
    """

    @torch.inference_mode(False)
    def __init__(self, model: nn.Module, weights: Tree, buffers: Sequence[str]) -> None:
        self._model, self._modules, named = model, list(model.modules()), dict(model.named_parameters())
        if any(isinstance(tensor, nn.parameter.UninitializedTensorMixin) for tensor in named.values()):
            raise InputError("the model has lazy layers; run it on one batch first")
        held = matching(named, buffers, "buffers") if buffers else []
        self._parameters = {name: tensor for name, tensor in named.items() if tensor.requires_grad and name not in held}
        if not self._parameters or any(tensor.is_complex() for tensor in self._parameters.values()):
            raise InputError("the model needs parameters that are real and not frozen")
        others = {name: tensor for name, tensor in named.items() if name not in self._parameters}
        self.fixed = [*others, *dict(model.named_buffers())]
        kinds = {tensor.dtype for tensor in self._parameters.values()}
        self.precision = max(torch.finfo(kind).eps for kind in kinds)
        self._flat_kind = torch.float64 if torch.float64 in kinds else torch.float32
        first = next(iter(self._parameters.values()))
        self._kind, self._device = first.dtype, first.device
        # Training changes buffers, so they are copied. Frozen weights may be huge, and stay as they are.
        loaded = {buffer: buffer.detach().clone() for buffer in model.buffers()} | self._loaded(weights)
        pieces = [loaded.pop(tensor, tensor).detach().reshape(-1) for tensor in self._parameters.values()]
        self.point = torch.cat([piece.to("cpu", self._flat_kind) for piece in pieces]).numpy()
        self._others = [(tensor, data.to(tensor.device, tensor.dtype)) for tensor, data in loaded.items()]
        self._lent: tuple[Floats | None, list[Tensor]] = None, []
        self._checked = False

    def _loaded(self, weights: Tree) -> dict[Tensor, Tensor]:
        if weights is None:
            return {}
        if hasattr(weights, "shape"):
            weights = self.unflatten(self.flatten(weights))
        state = {name: each for name, each in self._model.state_dict(keep_vars=True).items() if torch.is_tensor(each)}
        if isinstance(weights, Mapping) and weights.keys() == self._parameters.keys():
            state = dict(self._parameters)
        tied: dict[Tensor, list[str]] = {}
        for name, tensor in state.items():
            tied.setdefault(tensor, []).append(name)
        shapes = {name: tuple(tensor.shape) for name, tensor in state.items()}
        arrays = matched(read_checkpoint(weights).arrays, shapes, tied.values())
        return {tensor: torch.tensor(arrays[names[0]], dtype=tensor.dtype) for tensor, names in tied.items()}

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {name: tuple(tensor.shape) for name, tensor in self._parameters.items()}

    def unflatten(self, vector: Floats) -> Tree:
        return self.arrays(vector)

    def flatten(self, direction: Tree) -> Floats:
        if isinstance(direction, Mapping):
            arrays = matched({name: as_numpy(array) for name, array in direction.items()}, self.shapes)
            direction = np.concatenate([arrays[name].ravel() for name in self._parameters])
        if np.shape(direction) != (size := self.count(list(self.shapes)),):
            raise InputError(f"give a dictionary with each parameter's name, or a vector of {size} numbers")
        return np.asarray(as_numpy(direction), np.float64 if self._flat_kind == torch.float64 else np.float32)

    @contextmanager
    def at(self, point: Floats) -> Iterator[None]:
        with ExitStack() as undo:
            undo.enter_context(unfused(self._device, self._modules))
            if point is not self._lent[0]:  # Kept graphs then share one copy on the device.
                pieces = zip(self.arrays(point).values(), self._parameters.values(), strict=True)
                self._lent = point, [torch.from_numpy(piece).to(like.device, like.dtype) for piece, like in pieces]
            for tensor, data in [*zip(self._parameters.values(), self._lent[1], strict=True), *self._others]:
                undo.callback(setattr, tensor, "data", tensor.data)
                tensor.data = data
                if hooks := tensor._backward_hooks:  # They clip or mask the gradients of training.
                    undo.callback(hooks.update, dict(hooks))
                    hooks.clear()
            undo.enter_context(evaluating(self._modules))
            yield

    def _tensor(self, array: Array) -> Tensor:
        """A copy, since a model may change its inputs in place."""
        kind = self._kind if array.dtype.kind == "f" else None
        return torch.from_numpy(np.array(array, order="C")).to(self._device, kind)

    def _outputs(self, batch: Batch) -> Tree:
        positional, keywords = arguments_for(_unwrapped(self._model).forward, map_arrays(self._tensor, batch.inputs))
        return self._model(*positional, **keywords)

    def _total(self, batch: Batch) -> Tensor:
        targets = map_arrays(self._tensor, batch.targets)
        total: Tensor = self.terms.criterion.total(LIBRARY, self._outputs(batch), targets, batch.rows)
        return total

    def outputs(self, batch: Batch) -> Tree:
        with torch.no_grad():
            return self._outputs(batch)

    def total(self, batch: Batch) -> float:
        with torch.no_grad():
            return float(self._total(batch))

    def total_and_gradient(self, batch: Batch) -> tuple[float, Array]:
        total = self._total(batch)
        return float(total.detach()), self._gradient(total, None)

    def linearise(self, batch: Batch, names: Names) -> tuple[Product, int]:
        held = {}

        def saved(tensor: Tensor) -> Tensor:
            if tensor.layout == torch.strided:
                held[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor.detach()  # So the graph holds the data that were lent, and not the model's tensor.

        with torch.autograd.graph.saved_tensors_hooks(saved, lambda tensor: tensor):
            with PlainWeightNorm():
                total = self._total(batch)
            gradient = self._gradient(total, names, create_graph=True)
        if not self._checked:
            require_second_derivative(gradient)
            self._checked = True
        for tensor in self._model.parameters():
            held.pop(tensor.untyped_storage().data_ptr(), None)

        def product(vector: Tensor) -> Tensor:
            if not gradient.requires_grad:  # The loss is linear in these weights.
                return torch.zeros_like(vector)
            return self._gradient(gradient @ vector, names, retain_graph=True)

        return product, sum(held.values()) + gradient.nbytes

    def _gradient(self, number: Tensor, names: Names, **options: bool) -> Tensor:
        if not number.requires_grad:
            raise InputError("the loss has no gradient; the model or the loss detaches its result from the weights")
        tensors = [self._parameters[name] for name in names or self._parameters]
        try:
            pieces = torch.autograd.grad(number, tensors, materialize_grads=True, **options)
        except RuntimeError as error:
            raise InputError(f"PyTorch cannot differentiate this model: {first_line(error)}") from error
        return torch.cat([piece.reshape(-1).to(self._device, self._flat_kind) for piece in pieces])

    def put(self, block: Floats, names: Names) -> Array:
        return torch.from_numpy(block).to(self._device)

    def get(self, vector: Array, names: Names) -> Floats:
        return np.asarray(vector.numpy(force=True))


def _unwrapped(model: nn.Module) -> nn.Module:
    """The module whose signature counts, inside `torch.compile` or `DataParallel`."""
    inner = model.module if isinstance(model, nn.DataParallel) else getattr(model, "_orig_mod", model)
    return model if inner is model else _unwrapped(inner)
