"""Keep the libraries' thread pools from fighting."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """NumPy and SciPy each have a pool that spins while the other works. Code that alternates can slow tenfold."""
    with threadpool_limits(1, "blas"):
        yield
