"""The tiny config through a real Slurm: ``make test-slurm``."""

import re
import tempfile
from pathlib import Path

import pytest
from pipeline.project import Project

pytestmark = pytest.mark.slurm

STUDY = """studies={'<b>50% of $x_1 & "y"': {kind: function, function: 'code/bowl.py:f', start: [1, 1], steps: 20}}"""
SETTINGS = [STUDY, "students={seeds: 3, batch: 2}"]
# Without accounting, only squeue knows how a job is doing.
ON_SLURM = "--profile profiles/slurm --slurm-status-command squeue --slurm-init-seconds-before-status-checks 2"


def test_a_build_through_slurm_has_the_bytes_of_a_local_one(tmp_path):
    local, remote = (Project.with_study(tmp_path / name) for name in ("local", "remote"))
    jobs = local.build(config=SETTINGS)
    with tempfile.TemporaryDirectory() as home:  # A socket's path must be short.
        cluster = [str(Path(__file__).with_name("cluster.sh")), home]
        remote.snakemake(*ON_SLURM.split(), config=SETTINGS, cores=8, within=cluster)
        states = re.findall(r"JobState=(\w+)", Path(home, "jobs.log").read_text())

    assert set(states) == {"COMPLETED"}
    assert 5 < len(states) < len(jobs) / 4  # Small jobs are grouped or local.
    assert remote.outputs() == local.outputs()
    assert remote.stale(config=SETTINGS) == set()
