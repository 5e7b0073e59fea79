"""A table of examples as a sparse matrix with targets."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array, hstack, issparse

from optscape.arrays import Floats
from optscape.data.identifiers import row_number_notes
from optscape.data.limits import LIMITS, require_within
from optscape.errors import InputError, require_choice
from optscape.objectives.linear import checked_examples


@dataclass(frozen=True, eq=False)
class Dataset:
    """One row of `features` per target. For two classes the targets are ±1, and `positive` names the class +1.

    `label` says where in a file the targets came from. `left_out` maps each column that was taken for an identifier
    to the reason, and `dropped_rows` counts the rows that had missing cells. `notes` tells all this in sentences.
    Where the labels were read as many `classes`, a target is its class's place among them.
    """

    features: csr_array
    targets: Floats
    positive: str | None = None
    label: str = "the labels"
    left_out: dict[str, str] = field(default_factory=dict)
    dropped_rows: int = 0
    notes: list[str] = field(default_factory=list)
    classes: list[float | str] = field(default_factory=list)

    def __post_init__(self) -> None:
        _require_small(self.features)  # Before the conversion, which takes memory for every row and non-zero.
        features, targets = checked_examples(self.features, self.targets)
        if not features.data.any():
            raise InputError("needs a non-zero matrix, but every feature is 0")
        _require_small(features)
        object.__setattr__(self, "features", features)
        object.__setattr__(self, "targets", targets)

    @staticmethod
    def of(features: Any, labels: Any) -> "Dataset":
        """Two label values become ±1, as in a file."""
        if np.any(pd.isna(np.asarray(labels))):
            raise InputError("the labels hold NaN or None")
        classes, codes = np.unique(labels, return_inverse=True)
        data = Dataset(features, 2.0 * codes - 1, str(classes[1])) if len(classes) == 2 else Dataset(features, labels)
        data.notes.extend(row_number_notes(data.features))
        return data

    def with_intercept(self) -> "Dataset":
        """With a last feature that is 1 in every row. A regulariser treats its weight like any other."""
        return replace(self, features=hstack([self.features, csr_array(np.ones((len(self.targets), 1)))], format="csr"))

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


def as_features(columns: Sequence[Floats | pd.Categorical]) -> csr_array:
    """Numbers as they are, and one indicator column for each category."""
    shape = len(columns[0]), len(columns)
    values, indices, width = np.ones(shape), np.empty(shape, np.int32), 0
    for place, column in enumerate(columns):  # Either kind puts one entry in each row.
        if isinstance(column, np.ndarray):
            values[:, place], indices[:, place] = column, width
            width += 1
        else:
            indices[:, place] = column.codes.astype(np.int32) + width
            width += len(column.categories)
    starts = np.arange(0, values.size + 1, len(columns), dtype=np.int32)
    features = csr_array((values.ravel(), indices.ravel(), starts), shape=(shape[0], width))
    features.eliminate_zeros()
    return features


def _require_small(features: Any) -> None:
    for what, count in zip(("rows", "features"), getattr(features, "shape", ()), strict=False):
        require_within(what, count)
    if issparse(features):
        require_within("non-zeros", features.nnz)
    elif isinstance(features, np.ndarray) and features.size > LIMITS["non-zeros"]:
        require_within("non-zeros", int(np.count_nonzero(features)))


def _reciprocals(sizes: Floats) -> csr_array:
    return diags_array(1 / np.where(sizes == 0, 1, sizes))
