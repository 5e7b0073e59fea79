"""`optscape sweep` against Benchopt, as whole processes on two cores: from the data file to the finished page."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from harness import Case, Peer, Side, relative
from sklearn.datasets import dump_svmlight_file

import optscape

EPOCHS = 100
SCHEDULES = ["constant", "0", "0.25", "0.5", "0.75", "1"]
_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "PJRT_NPROC", "JAX_ENABLE_COMPILATION_CACHE")


def sweep_command() -> Case:
    """Both see the same samples, and keep compiled code from their first run, as they do for a user.

    optscape also finds F*, measures the curvature and runs a seventh schedule.
    """
    scratch, data = TemporaryDirectory(), optscape.mushrooms()
    folder = Path(shutil.copytree(Path(__file__).with_name("benchopt_sweep"), Path(scratch.name, "sweep")))
    dump_svmlight_file(data.features, data.targets, str(folder / "mushrooms"), zero_based=False)

    def command(*arguments):
        environment = {name: value for name, value in os.environ.items() if name not in _LIMITS}
        environment["JAX_COMPILATION_CACHE_DIR"] = scratch.name
        environment["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.02"  # As in optscape's own folder.
        subprocess.run([*_on_two_cores(), *arguments], cwd=folder, env=environment, check=True, capture_output=True)

    def ours():
        shutil.rmtree(folder / "out", ignore_errors=True)
        command(sys.executable, "-m", "optscape", "sweep", "mushrooms", "--out", "out")
        gaps = pd.read_csv(folder / "out/data/step_sizes.csv").query(f"epoch == {EPOCHS}")
        gaps = gaps.set_index(gaps.schedule.str.removeprefix("h="))["mean"]
        return gaps[SCHEDULES].to_numpy() + json.loads((folder / "out/summary.json").read_text())["optimum"]

    def peer(*options):
        for earlier in ("outputs", "__cache__"):
            shutil.rmtree(folder / earlier, ignore_errors=True)
        options += ("--max-runs", str(EPOCHS), "--no-timeout", "--no-display", "--output", "runs")
        command(Path(sys.executable).with_name("benchopt"), "run", ".", *options)
        ends = pd.read_parquet(folder / "outputs/runs.parquet").query(f"stop_val == {EPOCHS}")
        return ends.groupby("p_solver_schedule").objective_value.mean()[SCHEDULES].to_numpy()

    sides = [
        Side("Benchopt with a Numba solver", peer, 1),
        Side("Benchopt with a Numba solver, two jobs", lambda: peer("--n-jobs", "2"), 1),
    ]
    return Case("optscape sweep, two cores", "s", Side("optscape", ours, 1), [Peer(sides, 2, 4)], relative, 1e-9)


def _on_two_cores():
    """The benchmark holds itself to one core, so a command takes two of those that the benchmark was started with."""
    if not hasattr(os, "sched_getaffinity"):
        return []
    return ["taskset", "--cpu-list", ",".join(map(str, sorted(os.sched_getaffinity(os.getppid()))[:2]))]
