# mypy: allow-subclassing-any
"""What PyTorch must be told, for the length of a measurement, so that its second derivatives exist and are right."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from optscape.errors import InputError


@contextmanager
def evaluating(modules: list[nn.Module]) -> Iterator[None]:
    """Not by `eval()`, which some layers take as the signal to change their weights. All attributes are put back."""
    saved = [(module, module.training, dict(vars(module))) for module in modules]
    try:
        for module, training, attributes in saved:
            if training:
                module.training = False
            if attributes.get("sparse") is True:  # A sparse gradient has no second derivative.
                vars(module)["sparse"] = False
            if isinstance(attributes.get("_buffers"), dict):  # A forward pass may replace a buffer.
                vars(module)["_buffers"] = dict(attributes["_buffers"])
        yield
    finally:
        for module, training, attributes in saved:
            if module.training != training:  # A scripted module keeps this one elsewhere.
                module.training = training
            vars(module).clear()
            vars(module).update(attributes)


@contextmanager
def unfused(device: torch.device, modules: list[nn.Module]) -> Iterator[None]:
    """Compiled code, fused attention and cuDNN's recurrent layers have no second derivative, and TF32 is no float32."""
    with ExitStack() as undo:
        undo.enter_context(torch.inference_mode(False))
        undo.enter_context(torch.enable_grad())
        undo.callback(torch.set_rng_state, torch.get_rng_state())
        undo.enter_context(sdpa_kernel(SDPBackend.MATH))
        undo.callback(torch.backends.mha.set_fastpath_enabled, torch.backends.mha.get_fastpath_enabled())
        torch.backends.mha.set_fastpath_enabled(False)
        if "torch._dynamo" in sys.modules:
            undo.enter_context(torch.compiler.set_stance("force_eager"))
        if device.type == "cuda":
            recurrent = any(isinstance(module, nn.RNNBase) for module in modules)
            undo.enter_context(torch.backends.cudnn.flags(enabled=not recurrent, allow_tf32=False))
        yield


class PlainWeightNorm(torch.overrides.TorchFunctionMode):
    """The second derivative of PyTorch's fused weight norm is wrong, without a warning."""

    def __torch_function__(self, function: Any, types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        if function is not torch._weight_norm:
            return function(*arguments, **keywords or {})
        direction, length, axis = arguments
        return direction * (length / torch.norm_except_dim(direction, 2, axis))


def require_second_derivative(gradient: Tensor) -> None:
    """`torch.autograd.grad` would pass over such a function's part of the Hessian in silence."""
    waiting, seen = [gradient.grad_fn], {None}
    while waiting:
        if (node := waiting.pop()) not in seen:
            if node.name().endswith("::Error"):
                raise InputError("the model or its loss uses an autograd function that is only once_differentiable")
            seen.add(node)
            waiting += [following for following, _ in node.next_functions]
