import bz2
import gzip

import numpy as np
import pytest

from optscape import InputError, read_dataset

CLEAN = "size,colour,label\n1.5,red,yes\n-2,blue,no\n1250.25,red,no\n0.5,blue,yes\n"
MATRIX, TARGETS = [[1.5, 0, 1], [-2, 1, 0], [1250.25, 0, 1], [0.5, 1, 0]], [1, -1, -1, 1]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.partition("\n")[2]
SAME = {
    "clean": CLEAN,
    "crlf and a byte-order mark": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "semicolons and decimal commas": GERMAN,
    "thousands marks": GERMAN.replace("1250", "1.250"),
    "quoted decimal commas": CLEAN.replace("1.5", '"1,5"').replace("1250.25", '"1250,25"').replace("0.5", '"0,5"'),
    "a title": "Results, spring\n\n" + CLEAN,
    "a padded title and empty rows": "Results;;\n;;\n" + GERMAN + ";;\n\n",
    "comments": "# by the lab\n" + CLEAN.replace("-2", "# one, two, three\n-2"),
    "no header": BODY,
    "NumPy's header": "# " + CLEAN,
    "letter case": CLEAN.replace("label", "LABEL").replace("1.5,red,yes", "1.5, RED ,Yes"),
    "labels 0 and 1": CLEAN.replace("yes", "1.0").replace("no", "0"),
    "labels 1 and 2": CLEAN.replace("yes", "2").replace("no", "1"),
    "the label first": "\n".join(",".join(np.roll(line.split(","), 1)) for line in CLEAN.splitlines()),
    "row numbers": "\n".join(f"{n - 1 if n else ''},{line}" for n, line in enumerate(CLEAN.splitlines())),
    "R's row names": "size,colour,label\n" + "".join(f"r{n},{line}\n" for n, line in enumerate(BODY.splitlines())),
    "repeated row numbers": "Unnamed: 0," + CLEAN.replace("\n", "\n0,").removesuffix("0,"),
    "trailing separators below the header": "size,colour,label\n" + BODY.replace("\n", ",\n"),
    "a row commented out": CLEAN.replace("-2", "#0.5,red,no\n-2"),
    "labels + and -": CLEAN.replace("yes", "+").replace("no", "-"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "libsvm": "+1 1:1.5 3:1\n-1 1:-2 2:1\n-1 1:1250.25 3:1\n1 1:.5 2:1\n",
    "libsvm from 0": "# note\r\nyes qid:1 0:1.5 2:1\r\n\r\nno qid:1 0:-2 1:1 # x\r\n"
    "no qid:2 0:1250.25 2:1\r\nyes qid:2 0:.5 1:1",
}
BAD = {
    "an empty cell": (CLEAN.replace("-2", ""), "line 3, column 'size'.*empty"),
    "NaN": (CLEAN.replace("-2", "NaN"), "line 3, column 'size'.*not a finite"),
    "a typo": (CLEAN.replace("-2", "2o"), "line 3, column 'size': '2o' is not a number"),
    "a short line": (CLEAN.replace("-2,", ""), "line 3 has 2 cells"),
    "a short first line": (BODY.replace("1.5,red", "1.5"), "line 1 has 2 cells"),
    "one class": (CLEAN.replace("no", "yes"), "only one class in the label column 'label'"),
    "three classes": (CLEAN + "1,red,maybe\n", "3 classes.*line 6.*--positive"),
    "mixed marks": (GERMAN.replace("0,5", "0.5"), "decimal marks are mixed"),
    "a doubtful mark": ("x;y\n1,250;a\n2,500;b\n", "line 2.*decimal or a thousands mark"),
    "a doubtful header": ("0,1,2\n5,6,1\n7,8,0\n", "line 1 could be a header"),
    "percentages": ("x,y\n5%,a\n7%,b\n5%,b\n7%,a\n", "line 2, column 'x'.*neither"),
    "mostly dashes": ("x,y\n" + "-,a\n-,b\n" * 3 + "1.5,a\n2.5,b\n3.5,a\n", "line 2, column 'x': '-' is not a number"),
    "numbers as names": ("400,410\n0.5,0.25\n0.75,0.5\n", "line 1 could be a header"),
    "nothing": ("\n", "no table"),
    "a broken record": ("1 1:2\n\n-1 1:2 3\n1 2:1\n", "line 3 is broken"),
    "falling indices": ("1 1:2\n-1 3:1 2:1\n", "line 2 is broken"),
    "NaN in libsvm": ("1 1:2\n-1\n-1 2:nan\n", "line 3 holds NaN"),
}


def read(tmp_path, text, **options):
    (tmp_path / "data.txt").write_bytes(text.encode())
    return read_dataset(tmp_path / "data.txt", **options)


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_ordinary_forms_give_the_same_data(tmp_path, text):
    data = read(tmp_path, text)
    assert (data.features.toarray().tolist(), data.targets.tolist()) == (MATRIX, TARGETS)


@pytest.mark.parametrize("first", ["#ff0000", "#111", "red"])
def test_codes_of_digits_in_the_first_column_are_not_comments(tmp_path, first):
    data = read(tmp_path, f"colour,size,label\n{first},1.5,yes\n#000,2,no\n{first},3,no\n#000,4,yes\n")
    assert data.targets.tolist() == TARGETS


@pytest.mark.parametrize(("text", "message"), BAD.values(), ids=BAD)
def test_bad_files_are_named_with_their_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"data\.txt: .*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2)])
def test_compressed_files(tmp_path, suffix, module):
    (tmp_path / f"data.{suffix}").write_bytes(module.compress(SAME["libsvm"].encode()))
    assert read_dataset(tmp_path / f"data.{suffix}").features.toarray().tolist() == MATRIX


def test_options_settle_what_is_in_doubt(tmp_path):
    assert read(tmp_path, BAD["a doubtful mark"][0], decimal=",").features.data.tolist() == [1.25, 2.5]
    assert read(tmp_path, BAD["a doubtful header"][0], header=True).targets.tolist() == [1, -1]
    assert read(tmp_path, BAD["three classes"][0], positive="Maybe").targets.tolist() == [-1, -1, -1, -1, 1]
    assert read(tmp_path, CLEAN, label="Colour", ignore=["label"], categorical=["1"]).features.shape == (4, 4)
    assert read(tmp_path, CLEAN, label="size", regression=True).targets.tolist() == [1.5, -2, 1250.25, 0.5]


def test_a_table_of_words_finds_its_header_or_its_lack_of_one(tmp_path):
    body = "x,s,p\ny,s,e\nx,t,e\ny,t,p\n"
    assert [len(read(tmp_path, text).targets) for text in (body, "cap,stalk,kind\n" + body)] == [4, 4]


def test_unreadable_files_and_unknown_columns_are_named(tmp_path):
    (tmp_path / "wide.csv").write_bytes(CLEAN.encode("utf-16"))
    for name, message in (("wide.csv", "not UTF-8"), ("absent.csv", "No such file")):
        with pytest.raises(InputError, match=message):
            read_dataset(tmp_path / name)
    with pytest.raises(InputError, match="no column 'color'; the nearest valid one is 'colour'"):
        read(tmp_path, CLEAN, label="color")


def test_scalings(tmp_path):
    data = read(tmp_path, CLEAN)
    assert np.linalg.norm(data.scaled("unit").features.toarray(), axis=1) == pytest.approx(1)
    assert np.abs(data.scaled("columns").features.toarray()).max(axis=0) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "classes"),
    [("x,label\n1,b\n2,a\n4,c\n3,b\n", ["a", "b", "c"]), ("7 1:1\n-2 1:2\n9 1:4\n7 1:3\n", [-2, 7, 9])],
)
def test_many_classes_become_their_places(tmp_path, text, classes):
    (tmp_path / "data").write_text(text)
    data = read_dataset(tmp_path / "data", multiclass=True)
    assert (data.classes, data.targets.tolist()) == (classes, [1, 0, 2, 1])
    assert read_dataset(tmp_path / "data", positive=str(classes[0]), multiclass=True).targets.tolist() == [
        -1,
        1,
        -1,
        -1,
    ]
