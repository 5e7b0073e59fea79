"""JAX as our code needs it, for the length of a call and in its thread. The caller's own stays as they set it."""

from collections.abc import Iterator
from contextlib import contextmanager

import jax

from optscape.runtime.device import on_chosen_device


@contextmanager
def double_precision() -> Iterator[None]:
    """Float64, with NumPy's rules of promotion and on the device of `use_device`.

    Also a decorator, for each public function that computes with JAX.
    """
    with (
        jax.enable_x64(True),
        jax.numpy_dtype_promotion("standard"),
        jax.numpy_rank_promotion("allow"),
        on_chosen_device(),
    ):
        yield
