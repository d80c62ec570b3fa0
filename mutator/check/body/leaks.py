"""Fails a run that leaves a thread running or a file open.

An audit hook reports each file that is opened, so a run that opens none costs no system call.
"""

import _thread
import os
import stat
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

__tracebackhide__ = True

T = TypeVar("T")

_opened: dict[int, object] | None = None  # during a guarded run: the path behind each descriptor
_MAIN = [threading.main_thread()]


class Leak(AssertionError):
    """A run left something behind that could change the next one."""

    def __str__(self) -> str:
        return f"The run left {self.args[0]}. If that is meant, use settings(open_ok=True)."


def guarded(body: Callable[[T], object], argument: T) -> object:
    """Call `body`, and raise `Leak` if it leaves a new thread running or a new file open."""
    global _opened
    _listen()
    # Listing the threads takes a lock, and mostly there is none but the main one.
    threads, outer = threading.enumerate() if _thread._count() else _MAIN, _opened
    opened: dict[int, object] = {}
    _opened = opened
    try:
        result = body(argument)
    finally:
        _opened = outer
    if _thread._count():
        for thread in threading.enumerate():
            # An event loop that outlives the run keeps idle workers. A dummy is C code's thread.
            if thread not in threads and not thread.name.startswith(("asyncio_", "Dummy-")):
                raise Leak(f"the thread {thread.name!r} running")
    for descriptor, path in opened.items() if opened else ():
        if _is_open_file(descriptor):
            raise Leak(f"the file {path!r} open")
    return result


@cache
def _listen() -> None:
    sys.addaudithook(_note_open)


def _note_open(event: str, arguments: tuple[Any, ...]) -> None:
    global _opened
    if event != "open" or _opened is None or isinstance(arguments[0], int):
        return
    # The file is about to get the lowest free descriptor, so find out which that is.
    opened, _opened = _opened, None
    try:
        descriptor = os.open(os.devnull, os.O_RDONLY)
        os.close(descriptor)
    finally:
        _opened = opened
    opened[descriptor] = os.fspath(arguments[0])


def _is_open_file(descriptor: int) -> bool:
    try:
        mode = os.fstat(descriptor).st_mode
    except OSError:
        return False
    return stat.S_ISREG(mode) or stat.S_ISCHR(mode)  # a socket may have reused the descriptor
