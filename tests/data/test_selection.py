"""Which columns and rows of a table are used. The oracle is pandas on the frame that was saved."""

import bz2
import gzip
import lzma
import shlex
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from optscape import Dataset, InputError, read_dataset

RNG, ROWS = np.random.default_rng(0), 120
COUNT = np.arange(ROWS)
FRAME = pd.DataFrame(
    {
        "width": RNG.normal(size=ROWS),
        "colour": RNG.choice(["blue", "red", "teal"], ROWS),
        "age": RNG.integers(18, 70, ROWS),
        "sick": np.where(COUNT < 50, "no", "yes"),  # Sorted, so that a row number gives the label away.
    }
)
IDENTIFIERS = {
    "from 1": ("q", COUNT + 1),
    "written 1.0": ("q", COUNT + 1.0),
    "from 5001": ("X", COUNT + 5001),
    "with gaps": ("row", np.cumsum(RNG.integers(1, 30, ROWS))),
    "nameless with gaps": ("", np.cumsum(RNG.integers(1, 3, ROWS)) + 7.0),
    "shuffled": ("V1", RNG.permutation(ROWS)),
    "of two joined files": ("q", COUNT % 70),
    "named in camel case": ("PassengerId", RNG.integers(0, 10**6, ROWS)),
    "named and repeated": ("patient_id", COUNT // 6),
    "named like a serial": ("Sample code number", RNG.integers(10**5, 10**7, ROWS)),
    "named like a serial, in short": ("patient_nbr", COUNT**4 % 999983),
    "a shuffled index": ("index", COUNT * 7 % ROWS),
    "text": ("who", [f"Dr {n:x}y" for n in COUNT]),
    "text with twins": ("who", [f"Dr {n % 100:x}y" for n in COUNT]),
    "text that starts with digits": ("uuid", [f"{n}f-a" for n in COUNT]),
    "with missing cells": ("ID", np.where(COUNT % 9, COUNT, np.nan)),
}
DOUBTFUL = {
    "years": ("year", COUNT + 1900),
    "sorted incomes": ("income", np.cumsum(RNG.integers(1, 900, ROWS))),
    "ranks": ("wealth", RNG.permutation(ROWS)),
    "accounts": ("account", RNG.integers(10**7, 10**8, ROWS)),
    "subjects": ("Subject", COUNT // 4),
    "groups of one size": ("Rat", COUNT // 3 + 1),
    "a quantity named like a serial": ("Reynolds number", COUNT**3 % 9973 + 2000),
    "a gas": ("NO", COUNT**2 % 9973),
    "a grid through 0": ("x", COUNT - 60),
}
MEASUREMENTS = {
    "an inner diameter": ("ID", RNG.random(ROWS)),
    "sorted": ("time", np.sort(RNG.random(ROWS))),
    "sorted with repeats": ("visits", np.sort(RNG.integers(0, 40, ROWS))),
    "hours of the day": ("hour", COUNT % 24),
    "all different": ("price", RNG.integers(500, 10**6, ROWS)),
    "a word in -id": ("lipid", RNG.integers(100, 300, ROWS)),
    "a flag": ("has_id", COUNT % 2),
    "a count": ("room number", RNG.integers(1, 9, ROWS)),
}


@pytest.fixture
def save(tmp_path):
    def save(frame, **options):
        frame.to_csv(tmp_path / "t.csv", **{"index": False} | options)
        return tmp_path / "t.csv"

    return save


def inserted(place, name, values):
    frame = FRAME.copy()
    frame.insert(place, name, values)
    return frame


def assert_holds(data, frame):
    parts = [c if c.dtype.kind in "if" else pd.get_dummies(c) for _, c in frame.drop(columns="sick").items()]
    np.testing.assert_array_equal(data.features.toarray(), np.column_stack(parts).astype(float))
    np.testing.assert_array_equal(data.targets, np.where(frame.sick == "yes", 1, -1))


def refusal(path, **options):
    with pytest.raises(InputError) as caught:
        read_dataset(path, **options)
    return str(caught.value)


def advised(message):
    """The arguments of `read_dataset` for the options at the end of a refusal."""
    words, options = shlex.split(message.partition("These options would read it: ")[2]), {}
    while words:
        if (name := words.pop(0)[2:]) in ("ignore", "keep", "categorical"):
            options.setdefault(name, []).append(words.pop(0))
        else:
            options[name] = name == "header" or words.pop(0)
    return options | {"regression": True} if options.pop("loss", None) else options


@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(("name", "values"), IDENTIFIERS.values(), ids=IDENTIFIERS)
def test_an_identifier_is_left_out_aloud_wherever_it_stands(save, name, values, place):
    data = read_dataset(save(inserted(place, name, values)))
    assert_holds(data, FRAME)
    ((column, reason),), (note,) = data.left_out.items(), data.notes
    assert column == (name or str(place + 1))
    assert f"{column!r} is left out, since it {reason}" in note


@pytest.mark.parametrize(("name", "values"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_column_that_could_be_either_is_asked_about(save, name, values):
    path = save(frame := inserted(1, name, values))
    assert_holds(read_dataset(path, **advised(refusal(path))), FRAME)
    assert_holds(read_dataset(path, keep=name), frame)


@pytest.mark.parametrize(("name", "values"), MEASUREMENTS.values(), ids=MEASUREMENTS)
def test_a_measurement_is_a_feature(save, name, values):
    data = read_dataset(save(frame := inserted(1, name, values)))
    assert_holds(data, frame)
    assert (data.left_out, data.notes) == ({}, [])


def test_row_names_have_no_number_and_can_be_kept(save):
    path = save(FRAME, index=True)
    assert read_dataset(path, label=4).left_out == {"Unnamed: 0": "names the rows"}
    assert_holds(read_dataset(path, keep=["Unnamed: 0"]), inserted(0, "n", COUNT))


def test_a_matrix_keeps_its_row_numbers_but_says_so(tmp_path):
    matrix, labels = np.column_stack([FRAME.width, COUNT, FRAME.age]), COUNT % 2
    dump_svmlight_file(matrix, labels, str(tmp_path / "a.svm"), zero_based=False)
    for data in (Dataset.of(matrix, labels), read_dataset(tmp_path / "a.svm")):
        assert [note[:25] for note in data.notes] == ["Feature 2 counts the rows"]


@pytest.mark.parametrize("mark", ["", "?", "NA", "<NA>", "nan"])
def test_rows_with_missing_cells_are_dropped_as_pandas_drops_them(save, mark):
    frame = FRAME.mask(np.random.default_rng(1).random(FRAME.shape) < 0.05)
    frame.loc[frame.width.isna(), "colour"] = "grey"  # A category that only dropped rows have.
    path = save(frame, na_rep=mark)
    message = refusal(path)
    assert all(f"{count} in {name!r}" in message for name, count in frame.isna().sum().items())
    assert advised(message) == {"missing": "drop"}
    data = read_dataset(path, missing="drop")
    assert_holds(data, frame.dropna())
    assert data.dropped_rows == ROWS - len(frame.dropna())
    assert data.notes[0].startswith(f"{data.dropped_rows} of {ROWS} rows are dropped")


def test_dropping_is_not_advised_where_it_was_given_or_loses_a_class(save):
    path = save(inserted(1, "dose", np.where(FRAME.sick == "yes", 0.5, np.nan)))
    for options in ({}, {"missing": "drop"}):
        assert advised(refusal(path, **options)) == {"ignore": ["dose"], "label": "sick"}


def test_the_label_is_asked_for_where_only_the_first_column_fits(save):
    path = save(inserted(0, "id", COUNT)[["id", "sick", "colour", "age", "width"]])
    assert advised(refusal(path)) == {"label": "sick"}
    assert "'sick', has two values" in read_dataset(path, regression=True).notes[0]


def test_the_squared_loss_is_advised_only_where_it_is_new_and_can_help(save):
    path = save(FRAME)
    assert advised(refusal(path, label="width")) == {"regression": True}
    for regression in (False, True):
        assert "--loss" not in refusal(path, label="colour", regression=regression)


def test_one_refusal_lists_faults_of_every_kind(tmp_path):
    rows = ["a,b,c,y", "1.5,?,5%,u", "2.5,1,6%,v", "3,4", "4.5,2,7%,w", "5.5,2,8%,u", "1,2,3,4,5", "Total,9,9,9"]
    (tmp_path / "t.csv").write_text("\n".join(rows))
    message = refusal(tmp_path / "t.csv", ignore=["zz"])
    for part in ("line 4 has 2 cells, line 7 has 5", "totals", "no column 'zz'", "1 in 'b'", "'5%'", "3 classes"):
        assert part in message
    assert "Once the rest is corrected" in message


@pytest.mark.parametrize("seed", range(40))
def test_the_advised_options_read_a_messy_table(save, seed):
    rng = np.random.default_rng(seed)
    pool = [*IDENTIFIERS.values(), *DOUBTFUL.values(), ("share", [f"{n % 7}%" for n in COUNT])]
    pool += [("the fee", [f"${n}" for n in COUNT]), ("cabin", np.where(rng.random(ROWS) < 0.8, None, "b"))]
    frame = FRAME.assign(**{pool[i][0] or "k": pool[i][1] for i in rng.choice(len(pool), 5)}).assign(share=pool[-3][1])
    frame = frame.mask(rng.random(frame.shape) < 0.01)[rng.permutation(frame.columns)]
    path = save(frame)
    assert len(read_dataset(path, **advised(refusal(path))).targets) > 1


def zipped(content, path, names=("folder/t.csv", "__MACOSX/._t.csv")):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            archive.writestr(name, content)
    return path.read_bytes()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped, bytes])
def test_a_packed_file_is_known_by_its_bytes(tmp_path, pack):
    content, path = FRAME.to_csv(index=False).encode(), tmp_path / "download.gz"
    path.write_bytes(packed := zipped(content, path) if pack is zipped else pack(content))
    assert_holds(read_dataset(path), FRAME)
    path.write_bytes(packed[:20])
    assert "download.gz: " in refusal(path)


def test_other_archives_are_named_for_what_they_are(tmp_path):
    for names, message in ((["a.csv", "b.csv"], "2 files (a.csv, b.csv)"), (["[Content_Types].xml"], "spreadsheet")):
        zipped(b"", tmp_path / "t", names)
        assert message in refusal(tmp_path / "t")


def test_parquet_gives_its_values_exactly(tmp_path):
    frame, path = inserted(1, "single", RNG.random(ROWS).astype(np.float32)), tmp_path / "t.bin"
    frame.astype({"colour": "category", "age": "Int64"}).set_index("width").assign(id=COUNT).to_parquet(path)
    data = read_dataset(path)
    assert_holds(data, frame)
    assert list(data.left_out) == ["id"]
    frame.loc[2, "age"] = np.nan
    frame.astype({"age": "Int64"}).assign(sick=frame.sick == "yes").to_parquet(path)
    assert "row 3, column 'age'" in refusal(path)
    assert_holds(read_dataset(path, missing="drop"), frame.dropna())
    path.write_bytes(path.read_bytes()[:-9])
    assert "Parquet file cannot be read" in refusal(path)


def test_parquet_may_hold_bytes_that_are_no_text(tmp_path):
    frame = inserted(1, "raw", [b"\x01", b"\xff"] * (ROWS // 2))
    frame.to_parquet(tmp_path / "t.parquet")
    assert_holds(read_dataset(tmp_path / "t.parquet"), frame)


def test_codes_that_a_file_declares_as_categories_are_no_quantities(tmp_path):
    frame = pd.DataFrame({"kind": [1, 2, 7, 2, 1, 7], "width": [0.5, 0.1, 0.3, 0.9, 0.2, 0.4], "label": [0, 1] * 3})
    head = "@relation r\n@attribute kind {1, 2, 7}\n@attribute width real\n@attribute label {0,1}\n@data\n"
    (tmp_path / "t.arff").write_text(head + frame.to_csv(index=False, header=False))
    frame.astype({"kind": "category"}).to_parquet(tmp_path / "t.parquet")
    frame.to_csv(tmp_path / "t.csv", index=False)
    expected = read_dataset(tmp_path / "t.csv", categorical=["kind"])
    assert expected.features.shape == (6, 4)
    for name in ("t.arff", "t.parquet"):
        assert abs(read_dataset(tmp_path / name).features - expected.features).max() == 0


def test_arff_keeps_its_names(tmp_path):
    head = "% A note, with commas\n@RELATION r\n\n@attribute 'the width' real\n@ATTRIBUTE colour{blue,red,teal}\n"
    head += "@attribute age integer\n@attribute sick {no, yes}\n@data\n% More\n"
    body = FRAME.to_csv(index=False, header=False).replace("red", " 'red, dark'")
    (path := tmp_path / "t.arff").write_text(f"{head}{body}?,blue,3,no\n%\n")
    assert "1 in 'the width'" in refusal(path)
    assert_holds(read_dataset(path, "sick", missing="drop"), FRAME)
    path.write_text(f"{head}1,2,3\n")
    assert "4 attributes" in refusal(path)
