import zipfile

import numpy as np
import pytest

from optscape import InputError
from optscape.data.npz import read_arrays, read_examples

X, Y = np.arange(6.0).reshape(3, 2), np.array([1, 0, 1])
SAME = {
    "plain": {"inputs": X, "targets": Y},
    "capitals, in another order": {"y": Y, "X": X},
    "names beside the data": {"x": X, "y": Y, "names": np.array(["a", "b"]), "about": np.array({}, object)},
    "another byte order": {"x": X.astype(">f8"), "y": Y.astype(">i4")},
    "long doubles, by columns": {"x": np.asfortranarray(X, np.longdouble), "y": Y.astype(bool)},
}


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("arrays", SAME.values(), ids=SAME)
def test_saved_forms_give_the_same_examples(tmp_path, save, arrays):
    save(tmp_path / "données 1.npz", **arrays)
    inputs, targets = read_examples(tmp_path / "données 1.npz")
    assert (inputs.tolist(), targets.tolist(), inputs.dtype) == (X.tolist(), Y.tolist(), np.dtype(float))


@pytest.mark.parametrize(
    ("arrays", "message"),
    [({"x": X, "X": X, "y": Y}, "letter case"), ({"x": X * np.nan, "y": Y}, "'x' holds NaN"), ({"a": X}, "but has a")],
)
def test_doubtful_examples_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read_examples(tmp_path / "a.npz")


@pytest.mark.parametrize("read", [read_arrays, read_examples])
def test_a_pickle_never_runs(tmp_path, read):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.savez(tmp_path / "a.npz", x=np.array([Marker()]), y=Y)
    with pytest.raises(InputError, match="other than real numbers"):
        read(tmp_path / "a.npz")
    assert not (tmp_path / "ran").exists()


def test_other_files_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "model.pt", "w") as archive:
        archive.writestr("model/data.pkl", b"not an array")
    np.save(tmp_path / "one.npy", X)
    for name in ("model.pt", "one.npy"):
        with pytest.raises(InputError, match=r"not an \.npz file"):
            read_arrays(tmp_path / name)


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    np.savez_compressed(file := tmp_path / "a.npz", x=X, y=Y)
    whole = file.read_bytes()
    for place in range(len(whole)):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            inputs, targets = read_examples(file)
        except InputError:
            continue
        assert (inputs.tolist(), targets.tolist()) == (X.tolist(), Y.tolist())
