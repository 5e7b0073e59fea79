import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from optscape import Dataset, InputError
from optscape.data.dataset import as_features


@pytest.mark.parametrize("kind", [float, int])
def test_the_callers_matrix_is_left_as_it_was(kind):
    own = csr_array((np.array([1, 2, 3, 4], kind), [2, 0, 2, 1], [0, 3, 4]))
    assert Dataset(own, [1, -1]).features.data.tolist() == [2, 4, 4]
    assert (own.data.tolist(), own.indices.tolist(), own.indptr.tolist()) == ([1, 2, 3, 4], [2, 0, 2, 1], [0, 3, 4])


def test_a_missing_label_is_not_a_class():
    with pytest.raises(InputError, match="NaN"):
        Dataset.of(np.eye(2), [1, np.nan])


def test_indicator_columns_agree_with_pandas():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 100, (300, 3))).astype("category")
    features = as_features([column.array for _, column in frame.items()])
    np.testing.assert_array_equal(features.toarray(), pd.get_dummies(frame))
