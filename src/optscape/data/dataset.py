"""A table of examples as a sparse matrix with targets."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from optscape.arrays import Floats
from optscape.errors import InputError, require_choice


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row of `features` per target. For two classes the targets are ±1, and `positive` names the class +1.

    `label` says where in a file the targets came from.
    """

    features: csr_array
    targets: Floats
    positive: str | None = None
    label: str = "the labels"

    def __post_init__(self) -> None:
        try:
            features, targets = csr_array(self.features, dtype=float), np.asarray(self.targets, float)
        except (TypeError, ValueError) as error:
            raise InputError(f"features and targets must be arrays of numbers: {error}") from error
        if features.ndim != 2 or targets.shape != features.shape[:1] or not features.nnz:
            raise InputError(
                f"needs a non-zero matrix and one target a row, not the shapes {features.shape} and {targets.shape}"
            )
        if not (np.isfinite(features.data).all() and np.isfinite(targets).all()):
            raise InputError("the features or targets hold NaN or infinity")
        features.sum_duplicates()
        object.__setattr__(self, "features", features)
        object.__setattr__(self, "targets", targets)

    @staticmethod
    def of(features: Any, labels: Any) -> "Dataset":
        """Two label values become ±1, as in a file."""
        classes, codes = np.unique(labels, return_inverse=True)
        return Dataset(features, 2.0 * codes - 1, str(classes[1])) if len(classes) == 2 else Dataset(features, labels)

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
