"""How JAX compiles our code: with options for speed on a CPU, and once for all processes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import jax

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")

CPU_OPTIONS: dict[str, Any] = {
    "xla_cpu_prefer_vector_width": 512,
    # Without it, a loop copies its whole state in every step.
    "xla_cpu_copy_insertion_use_region_analysis": True,
    # YNNPACK multiplies matrices well, but sums over an ensemble ten times slower than XLA's own code.
    "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT",
    # One vectorised loop for each sum, and not a tree of them.
    "xla_disable_hlo_passes": "tree_reduction_rewriter",
}
QUICK_OPTIONS: dict[str, Any] = {"xla_cpu_use_fusion_emitters": False}
"""XLA's older code generator takes about 0.6 times as long over a loop of many small kernels."""

_quickly = ContextVar("quickly", default=False)


@contextmanager
def compiling_quickly() -> Iterator[None]:
    """For calls of `tuned_jit` functions that take longer to compile than to run. Also a decorator."""
    token = _quickly.set(True)
    try:
        yield
    finally:
        _quickly.reset(token)


def tuned_jit(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """`jax.jit` for a hot function that no other compiled code calls."""
    compiled = cache(lambda quickly: jax.jit(function, compiler_options=_known_options(quickly)))

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        value: Value = compiled(_quickly.get())(*arguments, **keywords)
        return value

    return call


@cache
def _known_options(quickly: bool = False) -> dict[str, Any]:
    """XLA may drop an option in any release, and then refuses it."""
    options = CPU_OPTIONS | QUICK_OPTIONS if quickly else CPU_OPTIONS
    try:
        jax.jit(lambda x: x, compiler_options=options).lower(0).compile()
    except jax.errors.JaxRuntimeError:
        return _known_options() if quickly else {}
    return options
