"""How JAX compiles our code: with options for speed on a CPU, and once for all processes."""

from collections.abc import Callable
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


def tuned_jit(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """`jax.jit` for a hot function that no other compiled code calls."""
    compiled = cache(lambda: jax.jit(function, compiler_options=_known_options()))

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        value: Value = compiled()(*arguments, **keywords)
        return value

    return call


@cache
def _known_options() -> dict[str, Any]:
    """XLA may drop an option in any release, and then refuses it."""
    try:
        jax.jit(lambda x: x, compiler_options=CPU_OPTIONS).lower(0).compile()
    except jax.errors.JaxRuntimeError:
        return {}
    return CPU_OPTIONS
