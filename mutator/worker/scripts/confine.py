"""Keeps scripts to a folder of their own, since they run without the tests' fixtures and mocks."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from mutator.wire.actions import Read, opening
from mutator.worker.guards.files import SPAWN_EVENTS

_REFUSED = SPAWN_EVENTS | {
    *("socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname"),
    *("socket.sendmsg", "socket.sendto", "webbrowser.open", "syslog.syslog"),
    *("os.fork", "os.forkpty", "os.kill", "os.killpg", "signal.pthread_kill"),
    *("builtins.breakpoint", "builtins.input", "os.chdir", "os.putenv", "os.unsetenv"),
}
# Each with the number of its first arguments that are paths.
_WRITES = dict.fromkeys(["os.link", "os.rename", "os.symlink", "shutil.move"], 2) | dict.fromkeys(
    [
        *("os.chmod", "os.chown", "os.mkdir", "os.remove", "os.rmdir", "os.truncate", "os.utime"),
        *("shutil.rmtree", "sqlite3.connect"),
    ],
    1,
)
_READS = ("os.listdir", "os.scandir")
_LONGEST_SLEEP = 0.005
_MOST_DESCRIPTORS = 64


class Stop(BaseException):
    """Not an Exception, so that the code under test is unlikely to catch it."""


class Confinement:
    """It cannot be taken off, so its process must run no test afterwards."""

    def __init__(self) -> None:
        self.was_stopped = self.uses_cwd = self.has_written = self._is_on = False
        self._temporary = os.path.realpath(tempfile.gettempdir()) + os.sep
        # A script may pass a small number for a path, and so close one of the worker's own files.
        self._descriptors = set(filter(_is_open, range(_MOST_DESCRIPTORS)))
        sleep = time.sleep
        time.sleep = lambda seconds: (
            self._stop() if float(seconds) > _LONGEST_SLEEP else sleep(seconds)
        )
        sys.addaudithook(self._listen)

    @contextmanager
    def confined(self) -> Iterator[None]:
        self.was_stopped = self.uses_cwd = self.has_written = False
        self._is_on = True
        try:
            yield
        finally:
            self._is_on = False

    def _listen(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_on:
            return
        if event == "open":
            self._use(arguments[0], writes=not isinstance(opening("", arguments[2]), Read))
        elif event in _REFUSED:
            self._stop()
        elif event in _READS:
            self._use(arguments[0] or os.curdir, writes=False)
        elif event in _WRITES:
            for path in arguments[: _WRITES[event]]:
                self._use(path, writes=True)

    def _use(self, path: object, *, writes: bool) -> None:
        if isinstance(path, int) and path in self._descriptors:
            self._stop()
        if not isinstance(path, str | bytes | os.PathLike):
            return
        name = os.fsdecode(path)
        if "__pycache__" in name or name in (os.devnull, ":memory:"):
            return
        self.uses_cwd |= not os.path.isabs(name)
        self.has_written |= writes
        if writes and not os.path.realpath(name).startswith(self._temporary):
            self._stop()

    def _stop(self) -> None:
        self.was_stopped = True
        raise Stop


def _is_open(descriptor: int) -> bool:
    with suppress(OSError):
        return bool(os.fstat(descriptor))
    return False
