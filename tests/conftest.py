import os
import sys
from unittest import mock

# The tests run side by side, so each keeps to one thread.
os.environ.update(dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PJRT_NPROC", "NPROC"], "1"))
os.environ["XDG_CACHE_HOME"] = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), ".test_cache")

from optscape.runtime.process import own_process

# JAX reads its settings on import. Subprocesses must start as a user's do, without them.
with mock.patch.dict(os.environ):
    own_process(user_code=False)
    import jax  # noqa: F401

import pytest
from shipped import configured

from optscape.cli import main
from optscape.data.mushrooms import mushrooms


@pytest.fixture(scope="session")
def defaults():
    return configured()


@pytest.fixture(scope="session")
def records():
    return mushrooms()


@pytest.fixture
def command(monkeypatch, capsys):
    """Run optscape in this process; return its status and both streams."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["optscape", *arguments])
        with mock.patch.dict(os.environ), pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code, *capsys.readouterr()

    return call
