"""The UCI mushroom records, encoded as the LIBSVM collection has them. mushrooms.md gives the credit."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import hstack

from optscape.data.dataset import Dataset, one_hot


def mushrooms() -> Dataset:
    """8124 rows of 112 indicator columns; +1 is edible."""
    records = pd.read_csv(Path(__file__).with_name("mushrooms.csv.gz"), keep_default_na=False)
    attributes = records.drop(columns=["class", "stalk-root"])  # stalk-root alone has missing values.
    features = hstack([one_hot(column) for _, column in attributes.items()], format="csr")
    return Dataset(features, np.where(records["class"] == "edible", 1.0, -1.0), "edible")
