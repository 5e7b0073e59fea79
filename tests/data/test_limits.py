import gzip
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from numpy.lib.format import write_array_header_1_0
from scipy.sparse import csr_array

from optscape import Dataset, InputError, read_dataset
from optscape.data.limits import LIMITS
from optscape.data.text import open_text

# The cap is on top of what the libraries map when they load, which differs from machine to machine.
CAPPED = """
import json, resource, sys, time
import numpy as np, sklearn.datasets
from scipy.sparse import coo_array
from optscape import Dataset, InputError, read_dataset
from optscape.data.npz import read_arrays, read_examples

read_dataset("small.csv")
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 400 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for call in sys.argv[1:]:
    start = time.process_time()
    try:
        eval(call)
    except InputError as error:
        print(json.dumps([str(error), time.process_time() - start]))
"""
REFUSED = {
    "read_dataset('index.svm')": "line 2 asks for at least 2,000,000,000 features",
    "read_dataset('overflow.svm')": "line 2 asks for at least 99,000,000,000 features",
    "read_dataset('large.csv')": "bytes, past the limit of 4,000,000,000",
    "read_dataset('rows.csv.gz')": "rows, past the limit of 100,000,000",
    "read_dataset('line.csv.gz')": "bytes in a line, past the limit of 50,000,000",
    "read_dataset('columns.csv.gz')": "columns, past the limit of 1,000,000",
    "read_dataset('cells.csv.gz')": "cells, past the limit of 500,000,000",
    "read_arrays('cells.npz')": "cells, past the limit of 500,000,000",
    "read_examples('rows.npz')": "rows, past the limit of 100,000,000",
    "Dataset(coo_array(([1.0], ([0], [0])), (10**10, 2)), [1])": "rows, past",
    "Dataset(coo_array(([1.0], ([0], [0])), (1, 2 * 10**9)), [1])": "features, past",
    "Dataset(np.broadcast_to(True, (30_000, 20_000)), np.ones(30_000))": "non-zeros, past",
}


def write_excess(folder):
    (folder / "small.csv").write_text("x,y\n1,0\n2,1\n")
    (folder / "index.svm").write_text("1 1:1\n-1 2000000000:1\n")
    (folder / "overflow.svm").write_text("1 1:1\n-1 99000000000:1\n")
    with open(folder / "large.csv", "wb") as file:
        file.truncate(5 * 10**9)
    for name, piece, count in (
        ("rows", b"1,0\n" * 10**6, 101),
        ("line", b"1" * 10**6, 5000),
        ("columns", b"1," * 10**6, 20),
        ("cells", (b"," * 999 + b"1\n") * 10**3, 501),
    ):
        (folder / f"{name}.csv.gz").write_bytes(gzip.compress(piece) * count)
    for name, shape in (("cells", (10**5, 10**5)), ("rows", (2 * 10**8,))):
        with zipfile.ZipFile(folder / f"{name}.npz", "w") as archive:
            for member in ("x.npy", "y.npy"):
                with archive.open(member, "w") as file:
                    write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and RLIMIT_AS")
def test_excess_is_refused_in_seconds_under_a_cap_on_memory(tmp_path):
    write_excess(tmp_path)
    output = subprocess.check_output([sys.executable, "-c", CAPPED, *REFUSED], cwd=tmp_path, text=True)
    for wanted, (message, seconds) in zip(REFUSED.values(), map(json.loads, output.splitlines()), strict=True):
        assert wanted in message
        assert seconds < 20


@pytest.mark.parametrize(
    ("what", "count", "content"),
    [
        ("bytes", 12, "x,y\n1,0\n2,1\n"),
        ("rows", 2, "1 1:1\n0 1:2\n"),
        ("features", 7, "1 1:1\n0 7:2\n"),
        ("features", 7, "1 0:1\n0 6:2\n"),
        ("non-zeros", 3, "1 1:1 2:1\n0 1:2\n"),
        ("cells", 6, "x y\n1 0\n2 1\n"),
        ("columns", 3, "x,y,z\n1,1,0\n2,1,1\n"),
        ("indicator columns", 5, "x,y,label\na,a,0\nb,b,1\nc,a,1\n"),
    ],
)
def test_a_limit_is_the_last_size_that_reads(tmp_path, monkeypatch, what, count, content):
    (file := tmp_path / "data.gz").write_bytes(gzip.compress(content.encode()))
    monkeypatch.setitem(LIMITS, what, count)
    assert len(read_dataset(file).targets) > 1
    monkeypatch.setitem(LIMITS, what, count - 1)
    with pytest.raises(InputError, match=f"{count} {what}, past the limit of {count - 1}"):
        read_dataset(file)


def test_a_matrix_built_in_python_meets_the_limit_on_non_zeros(monkeypatch):
    monkeypatch.setitem(LIMITS, "non-zeros", 2)
    assert Dataset(np.eye(2), [1, -1]).features.nnz == 2
    for form in (np.asarray, csr_array, np.ndarray.tolist):
        with pytest.raises(InputError, match="3 non-zeros"):
            Dataset(form(np.eye(3)), [1, -1, 1])


def test_the_first_pass_counts_a_run_of_spaces_once(tmp_path):
    (tmp_path / "a.txt").write_text("1    2  3   \n4 5 6\n")
    with open_text(tmp_path / "a.txt") as text:
        assert text.counts[" "] == 4
