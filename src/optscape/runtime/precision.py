"""Double precision for the length of a call. The caller's own JAX stays as they set it."""

from collections.abc import Iterator
from contextlib import contextmanager

import jax


@contextmanager
def double_precision() -> Iterator[None]:
    """Also a decorator, for each public function that computes with JAX."""
    with jax.enable_x64(True):
        yield
