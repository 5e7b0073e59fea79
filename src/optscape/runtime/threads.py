"""Keep the libraries' thread pools from fighting."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_environment = set(os.environ)

from threadpoolctl import threadpool_limits  # noqa: E402

if "KMP_DUPLICATE_LIB_OK" not in _environment:  # That import sets it, but the caller's environment is theirs.
    os.environ.pop("KMP_DUPLICATE_LIB_OK", None)

_lock = threading.Lock()
_limits: list[Any] = []
"""One for each call in progress. The pools serve all threads, so whichever call ends last undoes the first limit."""


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy and SciPy each have a pool that spins while the other works. Code that alternates can slow tenfold."""
    with _lock:
        _limits.append(threadpool_limits(1, "blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()
