"""A sparse matrix in compiled code: its product with weights, and that of some of its rows."""

from dataclasses import dataclass, field
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.sparse import csr_array

from optscape.arrays import Array


class PaddedRows(NamedTuple):
    """One row or several, each filled up with zeros to the length of the matrix's longest."""

    columns: Array
    entries: Array

    def __matmul__(self, weights: Array) -> Array:
        def product(columns: Array, entries: Array) -> Array:
            return entries @ weights[columns]

        return product(*self) if self.columns.ndim == 1 else jax.vmap(product)(*self)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class SparseRows:
    """The weights may be a vector, or a matrix with a row for each feature."""

    starts: Array
    columns: Array
    entries: Array
    owners: Array
    width: int = field(metadata={"static": True})

    @staticmethod
    def of(features: csr_array) -> "SparseRows":
        lengths = np.diff(features.indptr)
        width = max(int(lengths.max()), 1)
        # The padding lets the last rows be sliced at full width too.
        entries, columns = np.pad(features.data, (0, width)), np.pad(features.indices, (0, width))
        owners = np.pad(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), (0, width), mode="edge")
        return SparseRows(features.indptr, columns, entries, owners, width)

    def __matmul__(self, weights: Array) -> Array:
        terms = self.entries.reshape(-1, *[1] * (weights.ndim - 1)) * weights[self.columns]
        return jax.ops.segment_sum(terms, self.owners, len(self.starts) - 1, indices_are_sorted=True)

    def __getitem__(self, rows: Array) -> PaddedRows:
        return self._row(rows) if jnp.ndim(rows) == 0 else jax.vmap(self._row)(rows)

    def _row(self, row: Array) -> PaddedRows:
        first, length = self.starts[row], self.starts[row + 1] - self.starts[row]
        columns, entries = (jax.lax.dynamic_slice(a, (first,), (self.width,)) for a in (self.columns, self.entries))
        return PaddedRows(columns, jnp.where(jnp.arange(self.width) < length, entries, 0.0))
