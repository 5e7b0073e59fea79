"""The UCI mushroom records, encoded as the LIBSVM collection has them. mushrooms.md gives the credit."""

from pathlib import Path

import numpy as np
import pandas as pd

from optscape.data.dataset import Dataset, as_features


def mushrooms() -> Dataset:
    """8124 rows of 112 indicator columns; +1 is edible."""
    records = pd.read_csv(Path(__file__).with_name("mushrooms.csv.gz"), keep_default_na=False)
    attributes = records.drop(columns=["class", "stalk-root"])  # stalk-root alone has missing values.
    features = as_features([pd.Categorical(column) for _, column in attributes.items()])
    return Dataset(features, np.where(records["class"] == "edible", 1.0, -1.0), "edible")
