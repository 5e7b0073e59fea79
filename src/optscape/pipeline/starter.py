"""Start jobs as forks of one process that has loaded the libraries, which would take each job most of a second.

The build and its starter share a socket that has no name. Each job is still a process of its own.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from optscape.pipeline.layout import JOB

_BEGUN, DONE = b"b", b"d"


class Starter:
    """The build's side. The process is made for the first job, with that job's environment."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, message: Any, environment: Mapping[str, str]) -> bool | None:
        """Whether the job has succeeded, or None if it was not begun and should run as a script."""
        request, answer = pickle.dumps(message), b""
        with self._lock:
            if self._process is None:
                self._process = self._launch(environment)
        if environment != self._environment:
            return None
        ours, theirs = socket.socketpair()
        with ours, suppress(OSError):
            with theirs:
                socket.send_fds(self._channel, [b"."], [theirs.fileno()])
            ours.sendall(request)
            while part := ours.recv(2):  # Until the job has ended.
                answer += part
        if answer:
            return answer == _BEGUN + DONE
        with suppress(subprocess.TimeoutExpired):
            if self._process.wait(1) == -signal.SIGINT:
                return False
        return None

    def _launch(self, environment: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        self._environment, (self._channel, theirs) = environment, socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", JOB, str(theirs.fileno())]
            return subprocess.Popen(command, env=environment, pass_fds=[theirs.fileno()])

    def close(self) -> None:
        if self._process:
            self._channel.close()
            self._process.wait()
            self._process = None


def next_job(descriptor: int, prepare: Callable[[], None]) -> tuple[Any, socket.socket]:
    """The starter's side. It returns only in a fork, with a job's message and the socket on which to say `DONE`."""
    on_interrupt = signal.getsignal(signal.SIGINT)
    if on_interrupt != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Jobs that still wait are then never begun.
    prepare()
    with socket.socket(fileno=descriptor) as channel:
        while descriptors := socket.recv_fds(channel, 1, 1)[1]:
            build = socket.socket(fileno=descriptors[0])
            if not os.fork():
                build.send(_BEGUN)
                signal.signal(signal.SIGINT, on_interrupt)
                with build.makefile("rb") as request:
                    return pickle.load(request), build
            build.close()
            _reap(os.WNOHANG)
    _reap(0)
    os._exit(0)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass
