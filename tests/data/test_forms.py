"""One seeded table in the forms that programs and people save it in. The oracle is the table itself."""

import csv
import io
import lzma
import os
import threading
import unicodedata

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from optscape import InputError, read_dataset
from optscape.data import text
from optscape.data.tables import rows

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "class": RNG.choice(["défaut", "sûr"], 30),  # First, so that a lost header shows.
        "Größe": RNG.normal(size=30) * 10.0 ** RNG.integers(-9, 9, 30),
        "région": RNG.choice(["são paulo", "zürich", "東京"], 30),
        "n": RNG.integers(-3, 3, 30),
    }
)
MATRIX = np.column_stack([FRAME["Größe"], pd.get_dummies(FRAME["région"]), FRAME["n"]]).astype(float)
TARGETS = np.where(FRAME["class"] == "sûr", 1, -1)
CLEAN = FRAME.to_csv(index=False)
HEAD, BODY = CLEAN.split("\n", 1)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")
SPACED = FRAME.to_csv(index=False, sep=" ")
R_TABLE = FRAME.set_axis([str(n + 1) for n in range(30)]).to_csv(
    sep=" ", index_label=False, quoting=csv.QUOTE_NONNUMERIC
)
SAME = {
    "lone CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "a DOS end mark": CLEAN + "\x1a",
    "no last line end": CLEAN[:-1],
    "Excel's sep line": "sep=;\n" + GERMAN,
    "a sep line with an odd separator": "sep=^\n" + CLEAN.replace(",", "^"),
    "full-width commas": CLEAN.replace(",", "，"),
    "a full-width comma in a cell": CLEAN.replace("東京", "東京，日本"),
    "decomposed accents": CLEAN.replace("zürich", unicodedata.normalize("NFD", "ZÜRICH"), 2),
    "invisible marks": CLEAN.replace("zürich", "zürich\0\0", 1).replace("東京", "\ufeff東京\u200b", 1),
    "pandas with an index": FRAME.to_csv(),
    "pandas twice": pd.read_csv(io.StringIO(FRAME.to_csv()), dtype=str).to_csv(),
    "pandas with dates": FRAME.set_axis(pd.date_range("2020-01-01", periods=30)).to_csv(),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "quoted line ends and quotes": FRAME.replace("zürich", 'z,\n\n"ü"').to_csv(index=False),
    "R's write.table": R_TABLE,
    "R's write.csv2": FRAME.to_csv(sep=";", decimal=",", quoting=csv.QUOTE_ALL),
    "spaces and decimal commas": FRAME.to_csv(index=False, sep=" ", decimal=","),
    "tabs among spaces": SPACED.replace("são paulo", "são").replace(" ", "\t\t", 40).replace('"', ""),
    "NumPy's header over spaces": "# " + SPACED,
    "a header marked with #": "#" + CLEAN,
    "a separator after the header alone": f"{HEAD},\n{BODY}",
    "pandas' empty last column": f"{HEAD},Unnamed: 4\n" + BODY.replace("\n", ",\n"),
    "a Markdown table": "".join(
        f"| {line.replace(',', ' | ')} |\n" for line in [HEAD, "---,--:,:--,---", *BODY.splitlines()]
    ),
    "psql": f"{HEAD.replace(',', ' | ')}\n-----+-----+-----+---\n{BODY.replace(',', ' | ')}(30 rows)\n",
    "a code fence": f"```csv\n{CLEAN}```\n",
    "a footer": CLEAN + "\nMeasured in spring, by the lab\nAll rights reserved\n",
    "a padded footer": GERMAN + "Source: the lab;;;\n",
    "a long preamble": "# setting, value\n" * 600 + CLEAN,
}
BAD = {
    "a last row cut short": (CLEAN + "dé", "line 32 has 1 cells"),
    "a last row cut short below a gap": (CLEAN + "\nsû", "line 33 has 1 cells"),
    "a last row with other separators": (CLEAN + "sûr;1.5;zürich;1\n", "line 32 has 1 cells"),
    "a last row too long": (CLEAN + "sûr,1.5,zürich,1,2\n", "line 32 has 5 cells"),
    "totals": ("kind,x,y\na,1,2\nb,2,3\na,3,2\nTotal,6,7\n", "line 5 .* totals"),
    "decimal commas without quotes": ("x,y,z\n1,5,2,5,0\n3,5,4,5,1\n", "line 1 has 3 cells where the others have 5"),
    "a quote left open": ('label,x,kind\n0,1,a\n1,2,b\n0,3,"a\n1,4,b\n', "line 4 .* quote left open"),
    "two quotes left open": ('label,x,kind\n0,1,"a\n1,2,b\n0,3,"a\n1,4,b\n', "line 2 .* quote left open"),
    "a fault below a quoted line end": ('k,x,y\n"a\nb",1,0\nc,2,1\nc,,0\n', "line 5, column 'x'"),
    "a power": ("x,y\n1,0\n2,1\n10³,0\n", "line 4, column 'x': '10³' is not a number"),
    "an overflow": ("x,y\n1,0\n1e999,1\n", "line 3, column 'x': '1e999' is too large"),
    "wavelengths as names": ("400,410,kind\n0.5,0.25,a\n0.75,0.5,b\n0.1,0.2,a\n", "line 1 could be a header"),
    "UTF-16 without its mark": ("x,y\n10,0\n20,1\n".encode("utf-16-le").decode(), "not UTF-8"),
    "only remarks": ("# a,b\n# c,d\n", "no table"),
    "only titles": ("a,,\nb,,\n", "fewer than two rows"),
    "several labels": ("1,2 1:1 2:1\n2 1:2 2:1\n1,3 1:3 2:1\n", "line 1 has several labels"),
    "LIBSVM with decimal commas": ("1 1:0,5 2:1\n-1 1:2,5 2:1\n", "line 1 .*--decimal"),
    "a title above LIBSVM": ("heart\n1 1:1\n-1 1:2\n", "line 1 is not a record"),
    "a negative index": ("1 1:1\n-1 1:2\n1 -1:1\n", "line 3 is broken"),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "données 1.txt").write_bytes(content.encode())
        return read_dataset(tmp_path / "données 1.txt", **options)

    return read


@pytest.fixture(params=[False, True], ids=["whole", "in blocks"])
def blocks(request, monkeypatch):
    """Tiny blocks put their ends everywhere, and the file is too large to be kept from the first pass."""
    if request.param:
        block = text.Text.block
        monkeypatch.setattr(text.Text, "block", lambda self, size=20: block(self, min(size, 20)))
        monkeypatch.setattr(text, "KEPT_BYTES", 0)


def assert_holds(data, matrix, targets):
    np.testing.assert_array_equal(data.features.toarray(), matrix)
    np.testing.assert_array_equal(data.targets, targets)


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_saved_forms_give_the_table_exactly(read, blocks, content):
    assert_holds(read(content), MATRIX, TARGETS)


@pytest.mark.parametrize(("content", "message"), BAD.values(), ids=BAD)
def test_doubtful_forms_are_refused_with_their_cause(read, blocks, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_compressed_file_and_a_pipe(tmp_path, blocks):
    (tmp_path / "a.CSV.XZ").write_bytes(lzma.compress(CLEAN.encode("utf-8-sig")))
    assert_holds(read_dataset(tmp_path / "a.CSV.XZ"), MATRIX, TARGETS)
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[CLEAN.encode()], daemon=True).start()
    assert_holds(read_dataset(tmp_path / "pipe"), MATRIX, TARGETS)


def test_the_fast_splitter_agrees_with_the_csv_module():
    rng, accepted = np.random.default_rng(1), 0
    for _ in range(1000):
        block = "".join(rng.choice(["a", "é", " ", ",", ",", "\n", '"', '"b"'], 7)) + "\n"
        if split := rows._split_fast(block, ","):
            wanted = csv.reader(io.StringIO(block), skipinitialspace=True)
            assert split[0].to_pylist() == [[cell.strip() for cell in row or [""]] for row in wanted]
            accepted += 1
    assert accepted > 100


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ","), (" ", "."), (None, ".")])
def test_floats_round_trip_exactly(read, separator, mark):
    values = np.random.default_rng(2).integers(0, 0x7FF0000000000000, (300, 3)).view(float)
    values[0] = 5e-324, -1.7976931348623157e308, 0.1 + 0.2
    if separator:
        lines = [separator.join(map(repr, row)).replace(".", mark) for row in values.tolist()]
    else:
        lines = [f"{target!r} 1:{a!r} 2:{b!r}" for a, b, target in values.tolist()]
    assert_holds(read("\n".join(lines), regression=True), values[:, :2], values[:, 2])


def test_a_line_may_be_longer_than_the_csv_modules_cells(read):
    values = np.random.default_rng(3).normal(size=(3, 7000))
    content = "\n".join(",".join(map(repr, row)) for row in values.tolist())
    assert_holds(read(content, regression=True), values[:, :-1], values[:, -1])


def test_a_nameless_first_column_of_measurements_is_a_feature(read):
    assert_holds(read(",x,y\n0.5,1,a\n1.5,2,b\n-2.5,3,a\n"), [[0.5, 1], [1.5, 2], [-2.5, 3]], [-1, 1, -1])


@pytest.mark.parametrize(("index", "last"), [(True, 2), (True, "target"), (False, "target")])
def test_the_numbers_that_pandas_gives_as_names_are_a_header(read, index, last):
    frame = pd.DataFrame({0: [3, 4, 5], 1: [7, 0, 7], last: [1, 0, 1]})
    assert_holds(read(frame.to_csv(index=index)), [[3, 7], [4, 0], [5, 7]], [1, -1, 1])


def test_a_table_of_words_may_end_its_lines_with_separators(read):
    assert_holds(read("cap,kind,\nx,p,\ny,e,\nx,e,\n"), [[1, 0], [0, 1], [1, 0]], [1, -1, -1])


def test_options_are_matched_as_cells_are(read):
    decomposed = unicodedata.normalize("NFD", "DÉFAUT.")
    data = read(CLEAN, positive=decomposed, ignore=unicodedata.normalize("NFD", "Région"))
    assert_holds(data, MATRIX[:, [0, 4]], -TARGETS)
    assert read("x,y\n1,+\n2,-\n", positive="-").targets.tolist() == [-1, 1]
    with pytest.raises(InputError, match="decimal must be one of"):
        read(CLEAN, decimal="comma")


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_agrees_with_scikit_learn(tmp_path, blocks, zero_based):
    matrix = MATRIX.copy()
    matrix[:-1, 0] = 0  # Only the last block shows where the indices start.
    dump_svmlight_file(matrix, TARGETS, file := str(tmp_path / "a.svm"), zero_based=zero_based, comment="a note")
    features, targets = load_svmlight_file(file)
    assert features.shape == matrix.shape
    assert_holds(read_dataset(file), features.toarray(), targets)


def test_libsvm_as_typed_in_other_locales(read):
    assert_holds(read("−1 1:−2\r+1\t2:1\r"), [[-2, 0], [0, 1]], [-1, 1])
    assert_holds(read("1 1:0,5 2:1\n-1 1:2,5 2:1\n", decimal=","), [[0.5, 1], [2.5, 1]], [1, -1])
