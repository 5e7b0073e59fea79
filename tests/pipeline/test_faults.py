"""Builds that are killed, disturbed or short of disk."""

import os
import random
import signal
import time
from contextlib import suppress

import pandas as pd
import pytest
from pipeline.project import SMALL, Project

pytestmark = pytest.mark.xdist_group("small build")

STOPS = [
    lambda pid: os.kill(pid, signal.SIGKILL),  # Snakemake alone, which leaves its jobs running.
    lambda pid: os.killpg(pid, signal.SIGINT),  # Ctrl-C.
    lambda pid: os.killpg(pid, signal.SIGKILL),
    lambda pid: os.killpg(pid, signal.SIGINT),
]
HEARING = ["env", "--default-signal=INT"]  # A shell's background jobs start with Ctrl-C ignored.
RACE = "figures/oscillating_race.png"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(41))
def test_the_same_command_finishes_a_stopped_build_with_the_same_bytes(unbroken, tmp_path, seed):
    reference, project = unbroken, Project.with_study(tmp_path)
    # The moment is a number of finished jobs and a delay, so that it falls within the build on any machine.
    rng, receipts = random.Random(seed), lambda root: len(list(root.glob("results/receipts/**/*.json")))
    finished, running = rng.randrange(receipts(reference.root) - 3), project.start(*SMALL, within=HEARING)
    wait_for(lambda: receipts(tmp_path) >= finished)
    time.sleep(rng.uniform(0, 0.8))
    STOPS[seed % 4](running.pid)
    running.communicate() if seed % 2 else running.wait()

    assert project.build(*SMALL)
    assert project.outputs() == reference.outputs()
    assert project.stale(*SMALL) == set()


def test_a_second_build_is_refused_and_a_job_ends_with_its_killed_build(unbroken, tmp_path):
    project = unbroken.copy(tmp_path / "moved")
    waiting = (
        "import os, time\nopen('pid', 'w').write(str(os.getpid()))\nwhile not os.path.exists('go'): time.sleep(0.02)\n"
    )
    project.append("code/bowl.py", waiting)
    pid, target = project.root / "pid", "results/studies/bowl.zip"

    def start():
        pid.unlink(missing_ok=True)
        running = project.start(target)
        wait_for(lambda: pid.exists() and pid.read_text())
        return running

    def is_running():
        with suppress(OSError), open(f"/proc/{pid.read_text()}/stat") as status:
            return status.read().split()[2] != "Z"

    running = start()
    running.kill()
    running.wait()
    wait_for(lambda: not is_running())

    running = start()
    second = project.snakemake(target, config=["studies={bowl: {steps: 7}}"], check=False)
    assert (second.returncode, "another build is running" in second.stdout) == (2, True)
    (project.root / "go").touch()
    running.communicate()
    assert running.returncode == 0
    assert project.outputs()[target] == unbroken.outputs()[target]


@pytest.mark.thorough
def test_a_full_disk_leaves_no_figure_and_the_next_build_mends_it(unbroken, tmp_path):
    project = unbroken.copy(tmp_path / "moved")
    (project.root / RACE).unlink()
    room = (project.root / "figures/oscillating_race.svg").stat().st_size - 1  # Enough for the PDF, which comes first.
    assert room > (project.root / "figures/oscillating_race.pdf").stat().st_size
    done = project.snakemake(RACE, check=False, within=["prlimit", f"--fsize={room}"])
    assert (done.returncode != 0, "File too large" in done.stdout) == (True, True)
    assert list(project.root.glob("figures/**/*oscillating_race*")) == []
    project.build(RACE)
    assert project.outputs() == unbroken.outputs()


@pytest.mark.thorough
def test_a_truncated_intermediate_is_computed_again_and_never_drawn(unbroken, tmp_path):
    project = unbroken.copy(tmp_path / "moved")
    os.truncate(project.root / "results/race.zip", 1000)
    assert project.stale(RACE) == {"race", "figures/oscillating_race"}
    forced = project.snakemake(RACE, "--allowed-rules", "draw_oscillating_race", check=False)
    assert "results/race.zip is damaged" in forced.stdout
    assert not (project.root / RACE).exists()


@pytest.mark.thorough
def test_a_diverging_seed_is_a_status_in_its_table(unbroken, tmp_path):
    project = unbroken.copy(tmp_path / "moved")
    project.build("figures/tables/students.csv", "figures/student_landscape.png", config=["students={step_size: 50}"])
    assert pd.read_csv(project.root / "figures/tables/students.csv").status.tolist() == ["diverged"]
    assert "& diverged &" in (project.root / "figures/tables/students.tex").read_text()


@pytest.mark.thorough
def test_a_study_that_crashes_fails_the_build_but_keep_going_finishes_the_rest(unbroken, tmp_path):
    project = unbroken.copy(tmp_path / "moved")
    project.append("code/bowl.py", "import os\nos.abort()\n")
    (project.root / "results/race.zip").unlink()
    done = project.snakemake(*SMALL, "--keep-going", "--prioritize", "run_study", cores=1, check=False)
    assert done.returncode != 0
    assert not (project.root / "results/studies/bowl.zip").exists()
    assert project.stale("paper") == set()
