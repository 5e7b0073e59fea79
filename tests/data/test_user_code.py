import sys

import pytest

from optscape import InputError
from optscape.data.user_code import load_object

SOURCE = "µ = 'é'\nif µ:\n    größe = 2\n"
SAME = {
    "a byte-order mark and CRLF": SOURCE.replace("\n", "\r\n").encode("utf-8-sig"),
    "lone CR": SOURCE.replace("\n", "\r").encode(),
    "a declared encoding": ("# coding: latin-1\n" + SOURCE).encode("latin-1"),
}
BAD = {
    "UTF-16": (SOURCE.encode("utf-16"), r"f\.py is not UTF-8"),
    "Latin-1": ("f = 'é'\n".encode("latin-1"), r"f\.py, line 1: .*utf-8"),
    "an exit": (b"import sys\nsys.exit(0)\n", r"SystemExit at f\.py, line 2"),
}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder := tmp_path / "étude: (copy 2)").mkdir()
    return folder / "f.py"


@pytest.mark.parametrize("source", SAME.values(), ids=SAME)
def test_saved_forms_give_the_same_objects(file, source):
    file.write_bytes(source)
    assert (load_object(f"{file}:µ"), load_object(f"{file}:gro\u0308ße")) == ("é", 2)


@pytest.mark.parametrize(("source", "message"), BAD.values(), ids=BAD)
def test_bad_files_are_named_with_their_cause(file, source, message):
    file.write_bytes(source)
    with pytest.raises(InputError, match=message):
        load_object(f"{file}:f")
