"""A problem's examples: read or given, scaled, with targets that suit its loss, and split."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from optscape.arrays import Array
from optscape.data.dataset import Dataset
from optscape.data.files import read_dataset
from optscape.data.npz import read_examples
from optscape.errors import InputError
from optscape.studies.comparison.settings import DataProblem
from optscape.studies.data_settings import FileOptions


@dataclass(frozen=True)
class Table:
    """`inputs` are an array or a sparse matrix. `classes` counts them where the targets are their places."""

    inputs: Any
    targets: Array
    classes: int = 0
    notes: list[str] = field(default_factory=list)

    def split(self, share: float) -> tuple["Table", "Table | None"]:
        """The training rows and the held-out ones, each in its old order. All methods and seeds get the same."""
        if not share:
            return self, None
        order, count = np.random.default_rng(0).permutation(len(self.targets)), round(share * len(self.targets))
        if not 0 < count < len(order):
            raise InputError(f"held_out: {share:g} of {len(order)} rows leaves none on one side")
        kept, held = np.sort(order[count:]), np.sort(order[:count])
        return self._rows(kept), self._rows(held)

    def _rows(self, rows: Array) -> "Table":
        return replace(self, inputs=self.inputs[rows], targets=self.targets[rows])


def load_table(settings: DataProblem, loss: Any) -> Table:
    inputs, labels, notes = _given(settings, loss)
    if np.ndim(labels) == 0 or inputs.ndim < 2 or inputs.shape[0] != len(labels):
        raise InputError(f"data: needs rows of inputs and one target each, not {inputs.shape} and {np.shape(labels)}")
    if settings.is_linear or settings.row_scaling != "raw":
        data = Dataset(inputs, np.zeros(len(labels))).scaled(settings.row_scaling)
        inputs = (data.with_intercept() if settings.intercept else data).features
    return Table(inputs, *_targets(labels, loss), notes)


def _given(settings: DataProblem, loss: Any) -> tuple[Any, Array, list[str]]:
    data, file_options = settings.data, settings.part(FileOptions)
    is_file = isinstance(data, str | os.PathLike)
    if is_file and not str(data).lower().endswith(".npz"):
        data = _read(data, loss, file_options)
    elif given := file_options.model_dump(exclude_defaults=True):
        raise InputError(f"the data are arrays, so there is no table to read with {', '.join(given)}")
    elif is_file:
        data = read_examples(data)
    if isinstance(data, Dataset):
        labels = np.array(data.classes)[data.targets.astype(int)] if data.classes else data.targets
        return data.features, labels, data.notes
    if not isinstance(data, tuple) or len(data) != 2:
        raise InputError("data: should be a file, or in Python a Dataset or a pair (inputs, targets)")
    inputs = csr_array(data[0]) if issparse(data[0]) else np.array(data[0])
    numbers: Array = inputs.data if issparse(inputs) else inputs
    if numbers.dtype.kind not in "biuf" or not np.isfinite(numbers).all() or pd.isna(np.asarray(data[1])).any():
        raise InputError("data: the inputs must be finite numbers, and no target may be missing")
    return inputs, np.array(data[1]), []


def _read(path: Any, loss: Any, file_options: FileOptions) -> Dataset:
    many = loss not in ("logistic", "squared")
    try:
        return read_dataset(path, regression=loss == "squared", multiclass=many, **dict(file_options))
    except InputError as error:
        more = "\nTo fit all classes, set loss: cross_entropy." if "name the positive one" in str(error) else ""
        keys = "\nIn a comparison, each --option is a key of the problem." if " --" in str(error) else ""
        raise InputError(f"data: {error}{keys}{more}") from error


def _targets(labels: Array, loss: Any) -> tuple[Array, int]:
    is_text = labels.dtype.kind not in "biuf"
    is_whole = is_text or bool((labels % 1 == 0).all() and np.abs(labels.astype(float)).max() < 2**31)
    if loss == "squared" or (callable(loss) and not is_text):
        if is_text:
            raise InputError("loss: squared needs targets that are numbers")
        return labels.astype(np.int32 if callable(loss) and is_whole else float), 0
    if labels.size != len(labels):
        raise InputError(f"loss: needs one class for each row, but the targets have shape {labels.shape}")
    classes, places = np.unique(labels.ravel(), return_inverse=True)
    if loss == "logistic":
        if len(classes) != 2:
            raise InputError(f"loss: logistic needs two classes, not {len(classes)}; set cross_entropy or squared")
        return 2.0 * places - 1, 0
    if len(classes) < 2 or not is_whole:
        raise InputError("loss: cross_entropy needs at least two classes, as words or whole numbers; or set squared")
    return places.astype(np.int32), len(classes)
