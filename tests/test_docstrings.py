import doctest
from importlib import import_module
from pathlib import Path

import pytest

import optscape

PACKAGE = Path(optscape.__file__).parent
WITH_EXAMPLES = [path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("*.py")) if ">>>" in path.read_text()]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=str)
def test_docstring_examples_run(path):
    outcome = doctest.testmod(import_module(".".join(["optscape", *path.with_suffix("").parts])))
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("name", optscape.__all__)
def test_every_public_name_loads(name):
    assert getattr(optscape, name).__name__.rpartition(".")[2] == name
