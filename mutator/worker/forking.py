"""Forks this process, and tells whether a fork would be a whole and separate copy of it."""

import atexit
import gc
import os
import signal
import stat
import sys
import warnings
import weakref
from _socket import socket  # gevent replaces the one in `socket`
from collections.abc import Iterator
from contextlib import suppress
from multiprocessing import connection
from types import SimpleNamespace
from typing import Any

# Taken before a test or gevent can replace them.
_os = SimpleNamespace(**vars(os))

Connection = Any  # `multiprocessing` has one class for sockets and one for Windows' pipes


class Forks:
    def __init__(self) -> None:
        self._children: list[int] = []
        self._harmless: set[tuple[int, int]] = set()  # open files, by device and inode
        self._positions: dict[int, int] = {}
        self.allow_open_files()

    def allow_open_files(self) -> None:
        """Take the files that are open now to be Mutator's and pytest's own."""
        self._harmless.update((status.st_dev, status.st_ino) for _, status in _open_files())

    def would_be_whole(self) -> bool:
        """A fork has no threads, and shares its parent's helper processes and connections."""
        has_helpers = not self._children and has_children()  # else they are its own forks
        if not os.path.isdir("/proc/self/fd") or not hasattr(os, "fork") or has_helpers:
            return False
        import fcntl

        self._positions = {}
        for number, status in _open_files():
            if (status.st_dev, status.st_ino) in self._harmless or stat.S_ISCHR(status.st_mode):
                continue
            is_written = fcntl.fcntl(number, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
            if is_written or not stat.S_ISREG(status.st_mode):
                return False
            self._positions[number] = os.lseek(number, 0, os.SEEK_CUR)
        if count_threads() > 1 and len(sys._current_frames()) == 1:
            # Some libraries, such as NumPy's BLAS, stop their threads for a fork.
            if not (pid := _fork_quietly()):
                _os._exit(0)
            _os.waitpid(pid, 0)
        return count_threads() == 1

    def written_files(self) -> list[int]:
        """The descriptors of the project's files that are open for writing, other than logs."""
        if not (opened := list(_open_files())):
            return []
        import fcntl

        flags = {
            number: fcntl.fcntl(number, fcntl.F_GETFL)
            for number, status in opened
            if stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in self._harmless
        }
        writing = os.O_WRONLY | os.O_RDWR
        return [n for n, each in flags.items() if each & writing and not each & os.O_APPEND]

    def fork(self, parent: Connection) -> tuple[int, Connection]:
        """The child's id, or in the child 0 and its own connection."""
        received = _receive_descriptor(parent)
        self._children = [pid for pid in self._children if not _os.waitpid(pid, os.WNOHANG)[0]]
        for number, position in self._positions.items():  # an earlier fork has read on
            _os.lseek(number, position, os.SEEK_SET)
        gc.freeze()  # or each child's first collection would copy every page
        if pid := _fork_quietly():
            _os.close(received)
            self._children.append(pid)
            return pid, parent
        _os.setsid()
        self._children = []
        parent.close()
        status = _os.fstat(received)
        self._harmless.add((status.st_dev, status.st_ino))
        _forget_exit_handlers()
        return 0, connection.Connection(received)

    def reap(self, pid: int) -> int:
        if pid not in self._children:  # it was killed while it waited, and a later fork reaped it
            return -signal.SIGKILL
        self._children.remove(pid)
        return os.waitstatus_to_exitcode(_os.waitpid(pid, 0)[1])


def count_threads() -> int:
    """All of them on Linux, native ones included. Elsewhere, those that run Python."""
    try:
        return len(_os.listdir("/proc/self/task"))
    except OSError:
        return len(sys._current_frames())


def has_children() -> bool:
    """Whether any child process is running, or has ended and not been waited for."""
    try:
        _os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    except AttributeError:  # this system cannot tell
        pass
    return True


def _fork_quietly() -> int:
    # Python warns of any thread, and a project may make warnings errors.
    with warnings.catch_warnings(action="ignore"):
        pid: int = _os.fork()
    return pid


def _forget_exit_handlers() -> None:
    """The parent runs its own, once."""
    atexit._clear()
    finalize: Any = weakref.finalize
    finalize._registered_with_atexit = False
    for finalizer in list(finalize._registry):
        finalizer.atexit = False


def _receive_descriptor(parent: Connection) -> int:
    channel = socket(fileno=parent.fileno())
    try:
        channel.setblocking(True)
        _, ((_, _, data),), _, _ = channel.recvmsg(1, 64)
    finally:
        channel.detach()
    number = int.from_bytes(data, sys.byteorder)
    _os.set_inheritable(number, False)
    return number


def _open_files() -> Iterator[tuple[int, os.stat_result]]:
    with suppress(OSError):
        for name in _os.listdir("/proc/self/fd"):
            with suppress(OSError):  # the listing's own
                yield int(name), _os.fstat(int(name))
