"""Processes that get ready to draw while a command computes, and then draw its figures side by side."""

import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from importlib import import_module
from typing import Self

from optscape.pipeline.job import Job
from optscape.runtime.progress import track

MOST_PROCESSES = 4


class Crew:
    """It runs jobs in this process, unless it was started. Use it in a `with` block."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._members: list[multiprocessing.process.BaseProcess] = []

    def start(self, *modules: str) -> None:
        """Each member imports the `modules`.

        Forking is safe only on Linux, and only before JAX or PyTorch has made its threads.
        """
        size = min(len(os.sched_getaffinity(0)), MOST_PROCESSES) if sys.platform == "linux" else 1
        if size == 1 or sys.modules.keys() & {"jax", "torch"}:
            return
        try:
            self._pool = ProcessPoolExecutor(size, multiprocessing.get_context("fork"), _get_ready, (modules,))
            self._pool.submit(int)  # The first task makes the processes.
        except (OSError, NotImplementedError):  # Some containers have no semaphores, or allow no more processes.
            self._pool = None
        self._members = multiprocessing.active_children()

    def run(self, jobs: Sequence[Job]) -> None:
        """The jobs must not depend on each other. If one fails, no other is still writing."""
        if self._pool:
            with suppress(BrokenProcessPool):  # A member was killed, as for lack of memory.
                try:
                    for future in track([self._pool.submit(job.run) for job in jobs], "Drawing"):
                        future.result()
                except BaseException:
                    self._dismiss()
                    raise
                return
        for job in track(jobs, "Drawing"):
            job.run()

    def _dismiss(self) -> None:
        for member in self._members:
            member.kill()
        if self._pool:
            self._pool.shutdown()
        self._pool, self._members = None, []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._dismiss()


def _get_ready(modules: Sequence[str]) -> None:
    """The first figure of a process also loads modules and fonts, and builds the parser of formulas."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The command hears it too, and dismisses the crew.
    threading.Thread(target=_end_with_command, daemon=True).start()
    from optscape.plots.canvas import blank, styled
    from optscape.settings.style import Style

    for module in ("optscape.plots.saving", "optscape.studies.page", "matplotlib.backends.backend_svg", *modules):
        import_module(module)
    with styled(Style()):
        figure, _ = blank()
        figure.text(0, 0, "$x$")
        figure.savefig(io.BytesIO(), format="pdf")


def _end_with_command() -> None:
    if command := multiprocessing.parent_process():
        command.join()
        os._exit(1)
