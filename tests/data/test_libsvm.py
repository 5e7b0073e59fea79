import numpy as np
import pytest
from sklearn.datasets import load_svmlight_file

import optscape

VALUES = ["1", "-0", "+2.5", ".5", "7.", "1e-320", "-3E+2", "0.1234567890123456789012", "9007199254740993", "0"]


@pytest.mark.parametrize("seed", range(6))
def test_every_spelling_of_a_pair_gives_the_number_that_scikit_learn_reads(tmp_path, seed):
    rng, lines = np.random.default_rng(seed), ["0 0:1 40:1"]
    for row in range(40):
        columns = np.sort(rng.choice(40, rng.integers(5), replace=False))
        pairs = [f"{column:0{rng.integers(1, 4)}}:{rng.choice([*VALUES, repr(rng.normal())])}" for column in columns]
        unusual = ["qid:3"] if seed % 3 == 2 and pairs else []
        lines.append(rng.choice([" ", "\t", "  "]).join([str(row % 2), *unusual, *pairs]) + rng.choice(["", " "]))
    file = tmp_path / "rows.libsvm"
    file.write_text("\n".join(lines) + "\n")
    expected = load_svmlight_file(str(file), zero_based=True)[0].toarray()
    np.testing.assert_array_equal(optscape.read_dataset(file).features.toarray(), expected)
