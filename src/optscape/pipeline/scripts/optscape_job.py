"""The script of every rule that calls a function: ``script: JOB``. It runs the job, and writes its receipt.

Given a socket's descriptor as its argument, it is a build's starter, and runs each job that it is sent in a fork.
"""

import gc
import os
import pickle
import sys
import time
import warnings
from collections.abc import Collection
from typing import Any

from optscape.errors import OptscapeWarning, stopping_on_mistakes
from optscape.pipeline.cache import digests
from optscape.pipeline.cache.receipts import Receipt
from optscape.pipeline.cache.recorder import Recorder
from optscape.pipeline.job import Job, draft_of, flat
from optscape.pipeline.lock import lock_job
from optscape.pipeline.preloading import Preloaded
from optscape.pipeline.starter import DONE, next_job
from optscape.pipeline.user_modules import search_first
from optscape.runtime.interrupts import keep_interrupts
from optscape.runtime.process import collect_seldom, own_process


def main() -> None:
    preloaded, build = Preloaded(), None
    if snakemake := globals().get("snakemake"):
        order, log = snakemake.params.optscape_order, snakemake.log[0]
    else:
        (order, log), build = next_job(int(sys.argv[1]), lambda: _preload(preloaded))
    _log_to(log)
    keep_interrupts()
    with stopping_on_mistakes():
        _run(order, preloaded.variables)
    if build:
        build.send(DONE)
    if not order["user_code"]:
        os._exit(0)  # Everything is on disk, and unloading the libraries would add a tenth to a short job.


def _preload(preloaded: Preloaded) -> None:
    gc.disable()
    _hold_to("cpu", user_code=False, threads="1")
    preloaded.load()


def _run(order: dict[str, Any], variables: Collection[str]) -> None:
    """`order` is what `pipeline.rules` hands over. The job in it is unpacked once its modules can be found."""
    started, folder, user_code = time.monotonic(), os.getcwd(), order["user_code"]
    recorder = Recorder(user_code)
    lock_job(order["name"])
    Receipt.path(order["name"]).unlink(missing_ok=True)

    gc.disable()  # Imports make a great many objects and no garbage.
    _hold_to(order["device"], user_code, threads=os.environ.get("OMP_NUM_THREADS", "1"))
    search_first(order["folders"])
    if user_code:
        recorder.watcher.start()
    job: Job = pickle.loads(order["job"])
    job.function()
    if not user_code:  # Our modules read nothing unseen as they load, and the watch slows imports.
        recorder.watcher.start()
    gc.freeze()
    gc.enable()
    collect_seldom()
    job.run()

    os.chdir(folder)
    with digests.sharing():
        record = recorder.record(flat(job.inputs), {*job.written, *map(draft_of, job.written)}, variables)
    record["files"] |= {output: digests.of_file(output) for output in job.written}
    Receipt(order["key"], **record).write(Receipt.path(job.name))
    print(f"{job.params['call']} wrote {', '.join(job.written)} in {time.monotonic() - started:.1f} s", flush=True)


def _hold_to(device: str, user_code: bool, threads: str) -> None:
    """Snakemake limits OpenMP and BLAS to the rule's threads, but not XLA, Numba or Arrow's reader."""
    os.environ.update(PJRT_NPROC=threads, NPROC=threads, NUMBA_NUM_THREADS=threads, ARROW_IO_THREADS=threads)
    os.environ["MPLBACKEND"] = "agg"
    own_process(user_code)
    if device == "cpu":
        os.environ["JAX_PLATFORMS"] = "cpu"
        return
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # Jobs may share a GPU.
    os.environ["XLA_FLAGS"] = f"--xla_gpu_deterministic_ops=true {os.environ.get('XLA_FLAGS', '')}".strip()
    from optscape.runtime.device import use_device

    use_device(device)


def _log_to(path: str) -> None:
    """Our own warnings, as of a run that diverged or of clipped text, also reach whoever watches the build."""
    build, show = os.fdopen(os.dup(sys.stderr.fileno()), "w"), warnings.showwarning

    def show_twice(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        show(message, category, *place, **more)
        if issubclass(category, OptscapeWarning):
            print(f"warning: {message} (from {path})", file=build, flush=True)

    warnings.showwarning = show_twice
    log = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND, 0o666)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(log, stream.fileno())


if __name__ == "__main__":
    main()
