import os
import subprocess
import sys
import time

from optscape.runtime import cache_folder, compiling

SCRIPT = """
from optscape.runtime.process import own_process
own_process(user_code=False)
import jax, optscape
hits = []
jax.monitoring.register_event_listener(lambda event, **_: hits.append(event.endswith("cache_hits")))
print(optscape.run(optscape.ellipse(), optscape.Nesterov(0.01, 2), [2, 1.5], 50).values[-1].hex(), any(hits))
"""


def test_compiled_code_serves_the_next_process_and_a_damaged_entry_is_ignored(tmp_path):
    def attempt():
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    value, cached = attempt()
    assert (cached, attempt()) == ("False", [value, "True"])
    for entry in tmp_path.glob("optscape/*/*"):
        os.truncate(entry, entry.stat().st_size // 2)
    assert attempt() == [value, "False"]


def test_old_entries_and_the_oldest_past_the_size_are_dropped(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = cache_folder.compiled_code_folder()
    (folder / "of XLA").mkdir()
    os.utime(folder / "of XLA", (0, 0))
    for days in (0, 1, 2, 40):
        (folder / str(days)).write_text("1234")
        os.utime(folder / str(days), (time.time() - days * 24 * 3600,) * 2)
    assert sorted(os.listdir(cache_folder.compiled_code_folder())) == ["0", "1", "2", "of XLA"]
    monkeypatch.setattr(cache_folder, "MOST_BYTES", 10)
    assert sorted(os.listdir(cache_folder.compiled_code_folder())) == ["0", "1", "of XLA"]


def test_this_xla_knows_our_options_and_one_that_does_not_still_compiles(monkeypatch):
    assert compiling._known_options.__wrapped__() == compiling.CPU_OPTIONS
    assert compiling._known_options.__wrapped__(True) == compiling.CPU_OPTIONS | compiling.QUICK_OPTIONS
    monkeypatch.setattr(compiling, "CPU_OPTIONS", {"xla_cpu_dropped_option": True})
    assert compiling._known_options.__wrapped__() == {}
