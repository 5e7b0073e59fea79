"""One build in a folder at a time. The system drops these locks however a process ends."""

import fcntl
import os
import threading
from contextlib import suppress
from pathlib import Path

from optscape.errors import InputError

BUILD_LOCK, JOB_LOCKS = ".snakemake/optscape.lock", ".snakemake/optscape/locks"


def lock_folder() -> None:
    if not _take(_open(BUILD_LOCK), fcntl.LOCK_EX):
        raise InputError(f"another build is running in {Path.cwd()}")


def lock_job(name: str) -> None:
    """End this job if its build is killed. Should one from an earlier build be left, wait for that one."""
    with suppress(FileNotFoundError):
        build = os.open(BUILD_LOCK, os.O_RDWR)
        if _take(build, fcntl.LOCK_SH):
            os.close(build)  # No build holds it: the job is run by hand.
        else:
            threading.Thread(target=_end_with, args=(_unshared(build),), daemon=True).start()
    own = _unshared(_open(f"{JOB_LOCKS}/{name}.lock"))
    if not _take(own, fcntl.LOCK_EX):
        print("waiting for this job's run from an earlier build", flush=True)
        fcntl.flock(own, fcntl.LOCK_EX)


def _open(lock: str) -> int:
    """A lock's file is empty and never read: some network file systems refuse to read a locked file."""
    os.makedirs(os.path.dirname(lock), exist_ok=True)
    return os.open(lock, os.O_CREAT | os.O_RDWR, 0o666)


def _unshared(descriptor: int) -> int:
    """A worker that a user's code forks would otherwise hold the lock after the job has ended."""
    os.register_at_fork(after_in_child=lambda: os.dup2(os.open(os.devnull, os.O_RDONLY), descriptor))
    return descriptor


def _take(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _end_with(build: int) -> None:
    fcntl.flock(build, fcntl.LOCK_SH)
    os._exit(1)
