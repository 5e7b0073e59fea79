"""A table of examples as a sparse matrix with targets."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from optscape.arrays import Floats
from optscape.errors import require_choice


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row of `features` per target. For two classes the targets are ±1, and `positive` names the class +1.

    `label` says where in a file the targets came from.
    """

    features: csr_array
    targets: Floats
    positive: str | None = None
    label: str = "the labels"

    def scaled(self, scaling: str) -> "Dataset":
        """`raw` leaves the data alone, `unit` gives each row norm 1, and `columns` gives each column maximum 1."""
        require_choice("the scaling", scaling, ("raw", "unit", "columns"))
        if scaling == "raw":
            return self
        if scaling == "unit":
            scaled = _reciprocals(np.sqrt(self.features.power(2).sum(axis=1))) @ self.features
        else:
            scaled = self.features @ _reciprocals(abs(self.features).max(axis=0).toarray())
        return replace(self, features=scaled.tocsr().sorted_indices())


def one_hot(column: pd.Series) -> csr_array:
    """One indicator column per value, in sorted order."""
    codes, values = pd.factorize(column, sort=True)
    return csr_array((np.ones(len(codes)), codes, np.arange(len(codes) + 1)), shape=(len(codes), len(values)))


def _reciprocals(sizes: Floats) -> csr_array:
    return diags_array(1 / np.where(sizes == 0, 1, sizes))
