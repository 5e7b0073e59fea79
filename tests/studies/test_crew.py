"""Each test has a new process, since a crew forks only before JAX is loaded."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="a crew needs Linux and two cores"
)

PRELUDE = """
import os, time
from optscape.errors import InputError
from optscape.pipeline.job import Job
from optscape.studies.crew import Crew

COMMAND = os.getpid()

def who(): return "the command" if os.getpid() == COMMAND else str(os.getpid())
def refuse(): raise InputError("bad input")
def dawdle(): time.sleep(600)
def die(): return who() if os.getpid() == COMMAND else os.kill(os.getpid(), 9)
def jobs(*names): return [Job({}, {"": f"{name}.txt"}, {"call": f"__main__:{name}"}) for name in names]

with Crew() as crew:
    crew.start()
"""


def run(folder, line):
    command = [sys.executable, "-c", f"{PRELUDE}    {line}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)


def test_a_members_error_reaches_the_command_without_a_wait_for_the_others(tmp_path):
    assert run(tmp_path, "crew.run(jobs('refuse', 'dawdle'))").stderr.endswith("InputError: bad input\n")


def test_the_command_does_the_work_of_a_killed_member(tmp_path):
    assert run(tmp_path, "crew.run(jobs('die'))").returncode == 0
    assert (tmp_path / "die.txt").read_text() == "the command"


def test_the_members_end_with_a_killed_command(tmp_path):
    assert run(tmp_path, "crew.run(jobs('who')); os.kill(COMMAND, 9)").returncode == -9  # It waits for their pipes.
    assert (tmp_path / "who.txt").read_text().isdecimal()
