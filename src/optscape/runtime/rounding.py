"""Arithmetic in a chosen precision, for experiments on what rounding does."""

from collections.abc import Iterator
from contextlib import contextmanager

import jax
import numpy as np

from optscape.arrays import Tree
from optscape.runtime.precision import double_precision


def rounded(tree: Tree, precision: str) -> Tree:
    """Each number in the precision. A function that keeps its data as leaves then computes in it."""
    return jax.tree.map(lambda leaf: np.asarray(leaf).astype(precision), tree)


@contextmanager
def full_products() -> Iterator[None]:
    """`double_precision`, in which float32 stays float32: a GPU would otherwise multiply with 10 of its 23 bits."""
    with double_precision(), jax.default_matmul_precision("highest"):
        yield
