import io
import sys

import pytest

from optscape.runtime import progress


@pytest.mark.parametrize("terminal", [True, False])
def test_a_slow_loop_shows_a_bar_on_a_terminal_only(monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    progress.console.cache_clear()
    assert list(progress.track(range(5), "Counting")) == [0, 1, 2, 3, 4]
    progress.console.cache_clear()
    assert ("Counting" in stream.getvalue()) == terminal
