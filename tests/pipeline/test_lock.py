import fcntl
import os
import signal
import subprocess
import sys

from optscape.pipeline.lock import JOB_LOCKS

JOB = """
import os, time
from optscape.pipeline.lock import lock_job
lock_job("a job")
if not os.fork():
    print(os.getpid(), flush=True)
    time.sleep(60)
"""


def test_a_job_waits_for_its_twin_but_not_for_a_worker_left_behind(tmp_path):
    (tmp_path / JOB_LOCKS).mkdir(parents=True)
    with open(tmp_path / JOB_LOCKS / "a job.lock", "w") as key:
        fcntl.flock(key, fcntl.LOCK_EX)
        job = subprocess.Popen([sys.executable, "-c", JOB], cwd=tmp_path, stdout=subprocess.PIPE, text=True)
        assert "waiting" in job.stdout.readline()
        fcntl.flock(key, fcntl.LOCK_UN)
        worker = int(job.stdout.readline())
        try:
            assert job.wait() == 0
            fcntl.flock(key, fcntl.LOCK_EX | fcntl.LOCK_NB)
        finally:
            os.kill(worker, signal.SIGKILL)
