"""See every file that a process and its children touch, whichever library or program touches it.

Python's audit hooks miss what C code opens, such as Parquet, HDF5, safetensors and SQLite files. Linux can pause a
process at chosen system calls and ask its parent (seccomp_unotify(2), since 5.5). Our parent notes the path, and lets
each call go on unchanged.
"""

import ctypes
import fcntl
import os
import platform
import select
import signal
import socket
import struct
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO, NamedTuple, NoReturn

READ, LIST, LOOK, WRITE, RUN, CONNECT = "read", "list", "look", "write", "run", "connect"


class Touch(NamedTuple):
    """One use of an absolute path, and whether something was there before it."""

    action: str
    path: str
    existed: bool


class _Call(NamedTuple):
    """`path` and `flags` are places among the arguments. Where `path` is 1, a folder's descriptor comes first."""

    action: str
    path: int
    flags: int | None = None


_OPEN_AT, _LOOK_AT, _LOOK = _Call(READ, 1, 2), _Call(LOOK, 1), _Call(LOOK, 0)
_EVERYWHERE = {437: _Call(READ, 1), 439: _LOOK_AT}  # openat2, faccessat2
_MACHINES = {  # The architecture's code, the number of seccomp itself, and the calls to watch.
    "x86_64": (
        0xC000003E,
        317,
        {2: _Call(READ, 0, 1), 257: _OPEN_AT, 59: _Call(RUN, 0), 42: _Call(CONNECT, 1), 83: _Call(WRITE, 0)}
        | {4: _LOOK, 6: _LOOK, 21: _LOOK, 262: _LOOK_AT, 269: _LOOK_AT, 332: _LOOK_AT, **_EVERYWHERE},
    ),
    "aarch64": (
        0xC00000B7,
        277,
        {56: _OPEN_AT, 221: _Call(RUN, 0), 203: _Call(CONNECT, 1), 34: _Call(WRITE, 1)}
        | {48: _LOOK_AT, 79: _LOOK_AT, 291: _LOOK_AT, **_EVERYWHERE},
    ),
}
_RECEIVE, _ANSWER, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_NOTICE = struct.Struct("QIIiIQ6Q")
_CURRENT_FOLDER = -100


class Watcher:
    """Making one forks: the parent stays behind to watch, and the child returns. `watching` says whether it works."""

    def __init__(self, ignored: Callable[[str], bool]) -> None:
        self.watching = False
        self._journal = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._parent: socket.socket | None = None
        if sys.platform == "linux" and platform.machine() in _MACHINES and _kernel() >= (5, 5):
            to_child, self._parent = socket.socketpair()
            if child := os.fork():
                self._parent.close()
                _supervise(child, to_child, self._journal, ignored)
            to_child.close()

    def start(self) -> None:
        """Watch this thread from now on, with all threads and processes that it starts."""
        if self._parent is None:
            return
        with self._parent:
            self._parent.send(b"?")
            if self._parent.recv(1) == b"y" and (listener := _pause_at_calls()) >= 0:
                socket.send_fds(self._parent, [b"."], [listener])
                os.close(listener)
                self.watching = True

    def touches(self) -> list[Touch]:
        """In order. Each listing is there, and each other action on a path once."""
        journal = os.pread(self._journal.fileno(), os.fstat(self._journal.fileno()).st_size, 0)
        entries = (os.fsdecode(entry).split(" ", 2) for entry in journal.split(b"\0")[:-1])
        return [Touch(action, path, existed == "True") for action, existed, path in entries]


def _kernel() -> tuple[int, ...]:
    return tuple(int(part) for part in platform.release().replace("-", ".").split(".")[:2] if part.isdecimal())


def _pause_at_calls() -> int:
    """Install the filter, a BPF program, and return the descriptor that hears of the calls. It is −1 if refused."""
    architecture, seccomp, calls = _MACHINES[platform.machine()]
    load, equal, finish, allow, notify = 0x20, 0x15, 0x06, 0x7FFF0000, 0x7FC00000
    program = [(load, 0, 0, 4), (equal, 0, len(calls) + 1, architecture), (load, 0, 0, 0)]
    program += [(equal, len(calls) - place, 0, number) for place, number in enumerate(calls)]
    program += [(finish, 0, 0, allow), (finish, 0, 0, notify)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    system, word = ctypes.CDLL(None), ctypes.c_ulong
    system.prctl(38, word(1), word(0), word(0), word(0))  # PR_SET_NO_NEW_PRIVS, without which only root may filter.
    # The flags ask for a listener, and for no slowing of the processor's speculation.
    return int(
        system.syscall(word(seccomp), word(1), word(8 | 4), struct.pack("HP", len(program), ctypes.addressof(code)))
    )


def _supervise(child: int, channel: socket.socket, journal: IO[bytes], ignored: Callable[[str], bool]) -> NoReturn:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The child hears it too.
    signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
    listeners: list[int] = []
    if channel.recv(1):
        try:
            os.close(os.open(f"/proc/{child}/mem", os.O_RDONLY))
            ending = os.pidfd_open(child)
        except OSError:
            channel.send(b"n")
        else:
            channel.send(b"y")
            listeners = socket.recv_fds(channel, 1, 1)[1]
    for listener in listeners:
        _serve(listener, ending, journal, ignored)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status < 0:
        print(f"error: the job was ended by {signal.Signals(-status).name}", file=sys.stderr, flush=True)
    if listeners and not os.fork():  # A helper that outlives the job could otherwise open nothing.
        _serve(listeners[0], None, journal, lambda _: True)
    os._exit(status if status >= 0 else 128 - status)


def _serve(listener: int, ending: int | None, journal: IO[bytes], ignored: Callable[[str], bool]) -> None:
    """Until the child ends, or no watched process is left."""
    calls, seen, events = _MACHINES[platform.machine()][2], set(), select.poll()
    for descriptor in {listener, ending or listener}:
        events.register(descriptor, select.POLLIN)
    with suppress(OSError):
        fcntl.ioctl(listener, _SET_FLAGS, 1)  # Since Linux 6.6: switch between the two on one processor.
    while events.poll() == [(listener, select.POLLIN)]:
        try:
            notice, process, _, number, _, _, *arguments = _NOTICE.unpack(fcntl.ioctl(listener, _RECEIVE, bytes(80)))
        except OSError:  # A signal has interrupted the call, which will come again.
            continue
        try:
            action, path = _decode(process, calls[number], arguments)
        except PermissionError:  # The process hides its memory, so it may have read anything.
            action, path = CONNECT, "a program that cannot be watched"
        except (OSError, OverflowError):  # It has ended, or its call will fail.
            action, path = "", ""
        if path and (action == LIST or (action, path) not in seen):
            seen.add((action, path))
            if action in (RUN, CONNECT) or not ignored(path):
                journal.write(os.fsencode(f"{action} {os.path.exists(path)} {path}\0"))
        with suppress(OSError):
            fcntl.ioctl(listener, _ANSWER, struct.pack("QqiI", notice, 0, 0, 1))


def _decode(process: int, call: _Call, arguments: list[int]) -> tuple[str, str]:
    memory = os.open(f"/proc/{process}/mem", os.O_RDONLY)
    try:
        text = os.pread(memory, 256, arguments[call.path])
        if b"\0" not in text:
            text = os.pread(memory, 4096, arguments[call.path])
    finally:
        os.close(memory)
    if call.action == CONNECT:
        is_local = int.from_bytes(text[:2], sys.byteorder) == socket.AF_UNIX
        return CONNECT, os.fsdecode(text[2:].lstrip(b"\0").partition(b"\0")[0]) if is_local else "the network"
    path = os.fsdecode(text.partition(b"\0")[0])
    if path and not path.startswith("/"):
        folder = ctypes.c_int(arguments[0]).value if call.path else _CURRENT_FOLDER
        base = os.readlink(f"/proc/{process}/" + ("cwd" if folder == _CURRENT_FOLDER else f"fd/{folder}"))
        path = os.path.join(base, path)
    return call.action if call.flags is None else action_of(arguments[call.flags]), path


def action_of(flags: int) -> str:
    """What opening a file with these flags does. A file that is opened to be changed may also be read."""
    if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        return WRITE
    return LIST if flags & os.O_DIRECTORY else READ
