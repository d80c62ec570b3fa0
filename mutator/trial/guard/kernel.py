"""Has Linux hold each system call that opens or changes a file, until the guard has allowed it.

This is seccomp's user notification. It needs no privileges, and covers C code and every program
that a test starts. Unlike Landlock it also says which path was wanted, so that a stopped write is
never mistaken for a failed test, and the path can be made private.
"""

import ctypes
import errno
import os
import platform
import re
import select
import socket
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, TypeVar

from mutator.wire.actions import Action, Bind, Change, Spawn, Write, opening

from .rules import UNKNOWN_PATH

T = TypeVar("T")


class _Path(NamedTuple):
    """Where a system call has a path, by the positions of its arguments."""

    change: Change
    name: int | None  # None if `folder` is the open file itself
    folder: int | None = None
    follows: bool = False


class _Call(NamedTuple):
    numbers: tuple[int | None, int | None]  # on x86-64 and on 64-bit Arm
    paths: tuple[_Path, ...] = ()
    flags: int | None = None  # the position of the flags of an `open`


_MOVE = (_Path("remove", 0), _Path("replace", 1))
_MOVE_AT = (_Path("remove", 1, 0), _Path("replace", 3, 2))
_TOUCH, _TOUCH_LINK = (_Path("touch", 0, follows=True),), (_Path("touch", 0),)
_TOUCH_AT, _TOUCH_OPEN = (_Path("touch", 1, 0, True),), (_Path("touch", None, 0, True),)
_CALLS = {
    "open": _Call((2, None), (_Path("write", 0),), flags=1),
    "openat": _Call((257, 56), (_Path("write", 1, 0),), flags=2),
    "creat": _Call((85, None), (_Path("write", 0, follows=True),)),
    "truncate": _Call((76, 45), (_Path("write", 0, follows=True),)),
    "rename": _Call((82, None), _MOVE),
    "renameat": _Call((264, 38), _MOVE_AT),
    "renameat2": _Call((316, 276), _MOVE_AT),
    "mkdir": _Call((83, None), (_Path("create", 0),)),
    "mkdirat": _Call((258, 34), (_Path("create", 1, 0),)),
    "mknod": _Call((133, None), (_Path("create", 0),)),
    "mknodat": _Call((259, 33), (_Path("create", 1, 0),)),
    "rmdir": _Call((84, None), (_Path("remove", 0),)),
    "unlink": _Call((87, None), (_Path("remove", 0),)),
    "unlinkat": _Call((263, 35), (_Path("remove", 1, 0),)),
    # A second name would be a way to write to the file.
    "link": _Call((86, None), (_Path("write", 0, follows=True), _Path("create", 1))),
    "linkat": _Call((265, 37), (_Path("write", 1, 0, True), _Path("create", 3, 2))),
    "symlink": _Call((88, None), (_Path("create", 1),)),
    "symlinkat": _Call((266, 36), (_Path("create", 2, 1),)),
    "chmod": _Call((90, None), _TOUCH),
    "fchmod": _Call((91, 52), _TOUCH_OPEN),
    "fchmodat": _Call((268, 53), _TOUCH_AT),
    "fchmodat2": _Call((452, 452), _TOUCH_AT),
    "chown": _Call((92, None), _TOUCH),
    "fchown": _Call((93, 55), _TOUCH_OPEN),
    "lchown": _Call((94, None), _TOUCH_LINK),
    "fchownat": _Call((260, 54), _TOUCH_AT),
    "utime": _Call((132, None), _TOUCH),
    "utimes": _Call((235, None), _TOUCH),
    "futimesat": _Call((261, None), _TOUCH_AT),
    "utimensat": _Call((280, 88), _TOUCH_AT),
    "setxattr": _Call((188, 5), _TOUCH),
    "lsetxattr": _Call((189, 6), _TOUCH_LINK),
    "removexattr": _Call((197, 14), _TOUCH),
    "lremovexattr": _Call((198, 15), _TOUCH_LINK),
    "bind": _Call((49, 200)),
    "execve": _Call((59, 221)),
}
_NO_FOLLOW_FLAGS = {"fchmodat2": 3, "fchownat": 4, "utimensat": 3}  # the position of their flags
# io_uring and openat2 would open files unseen. Their users fall back when a kernel lacks them.
_HIDDEN_CALLS = (425, 437)

# For each machine: its column in `_Call.numbers`, its name in a filter, and `seccomp` itself.
_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
_OLDEST_KERNEL = (5, 5)  # the first that lets a held call go on

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_NOTICE, _RESPONSE = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_NO_NEW_PRIVILEGES, _SET_FILTER, _NEW_LISTENER, _GO_ON = 38, 1, 8, 1
_CURRENT_FOLDER, _NO_FOLLOW = -100, 0x100
_OWN_FILES = re.compile(r"^/(?:proc/(?:thread-)?self|dev(?=/fd/))")


class KernelGuard:
    """A filter binds one thread and what it starts, so that thread starts the interpreters."""

    def __init__(self, allows: Callable[[Action], bool]) -> None:
        self._allows = allows
        self._starter = ThreadPoolExecutor(1)
        self._listener = self._starter.submit(_install_filter).result()
        self.is_on = self._listener >= 0
        if self.is_on:
            column = _MACHINES[platform.machine()][0]
            self._names = {call.numbers[column]: name for name, call in _CALLS.items()}
            self._closing = os.pipe()
            self._answerer = threading.Thread(target=self._answer_all, daemon=True)
            self._answerer.start()

    def start(self, start_process: Callable[[], T]) -> T:
        """Call it under the filter."""
        return self._starter.submit(start_process).result()

    def close(self) -> None:
        self._starter.shutdown()
        if self.is_on:
            os.write(self._closing[1], b".")
            self._answerer.join()
            for descriptor in (self._listener, *self._closing):
                os.close(descriptor)

    def _answer_all(self) -> None:
        import fcntl

        waiting = select.poll()
        for descriptor in (self._listener, self._closing[0]):
            waiting.register(descriptor, select.POLLIN)
        while dict(waiting.poll()) == {self._listener: select.POLLIN}:
            with suppress(OSError):  # the caller has been killed or interrupted meanwhile
                notice = bytearray(_NOTICE.size)
                fcntl.ioctl(self._listener, _RECEIVE, notice)
                key, pid, _, number, _, _, *arguments = _NOTICE.unpack(notice)
                allowed = all(map(self._allows, _actions(pid, self._names[number], arguments)))
                answer = (0, _GO_ON) if allowed else (-errno.EACCES, 0)
                fcntl.ioctl(self._listener, _SEND, bytearray(_RESPONSE.pack(key, 0, *answer)))


def _actions(pid: int, name: str, arguments: list[int]) -> list[Action]:
    if name == "execve":
        return [Spawn(pid)]
    try:
        return list(
            _binding(pid, arguments) if name == "bind" else _file_actions(pid, name, arguments)
        )
    except PermissionError:  # the process is another user's, or no longer our descendant
        flags = _CALLS[name].flags
        return [opening(UNKNOWN_PATH, os.O_WRONLY if flags is None else arguments[flags])]
    except (
        OSError,
        OverflowError,
        ValueError,
    ):  # the process is gone, or the call will fail by itself
        return []


def _file_actions(pid: int, name: str, arguments: list[int]) -> Iterator[Action]:
    call = _CALLS[name]
    for where in call.paths:
        address = 0 if where.name is None else arguments[where.name]
        given = _read(pid, address, 4096).partition(b"\0")[0] if address else b""
        folder = _CURRENT_FOLDER if where.folder is None else arguments[where.folder]
        path = _located(pid, given, ctypes.c_int(folder).value)
        if call.flags is None:
            keeps_link = name in _NO_FOLLOW_FLAGS and arguments[_NO_FOLLOW_FLAGS[name]] & _NO_FOLLOW
            yield Write(where.change, path, where.follows and not keeps_link)
        else:
            yield opening(path, arguments[call.flags])


def _binding(pid: int, arguments: list[int]) -> Iterator[Action]:
    address = _read(pid, arguments[1], min(arguments[2], 128))
    family = int.from_bytes(address[:2], sys.byteorder)
    if family in (socket.AF_INET, socket.AF_INET6) and (port := int.from_bytes(address[2:4])):
        yield Bind(port)
    elif family == socket.AF_UNIX and (name := address[2:].partition(b"\0")[0]):
        yield Write("create", _located(pid, name, _CURRENT_FOLDER))


def _read(pid: int, address: int, size: int) -> bytes:
    memory = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
    try:
        return os.pread(memory, size, address)
    finally:
        os.close(memory)


def _located(pid: int, name: bytes, folder: int) -> str:
    """A path that means to us what this one means to the process."""
    path = os.fsdecode(name)
    if path in ("/dev/stdout", "/dev/stderr"):
        return os.devnull
    if os.path.isabs(path):
        return _OWN_FILES.sub(f"/proc/{pid}", path)
    base = os.readlink(f"/proc/{pid}/{'cwd' if folder == _CURRENT_FOLDER else f'fd/{folder}'}")
    return os.path.join(base, path) if os.path.isabs(base) else os.devnull


def _install_filter() -> int:
    """Bind this thread, and give the descriptor to listen on; negative if the system has none."""
    if sys.platform != "linux" or platform.machine() not in _MACHINES or sys.maxsize < 1 << 32:
        return -1
    if tuple(map(int, re.findall(r"\d+", platform.release())[:2])) < _OLDEST_KERNEL:
        return -1
    column, machine, seccomp = _MACHINES[platform.machine()]
    steps = [
        (_LOAD, 0, 0, 4),
        (_IF_EQUAL, 1, 0, machine),
        (_RETURN, 0, 0, _ALLOW),
        (_LOAD, 0, 0, 0),
    ]
    for hidden in _HIDDEN_CALLS:
        steps += [(_IF_EQUAL, 0, 1, hidden), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    for call in _CALLS.values():
        if (number := call.numbers[column]) is not None:
            answer = [(_RETURN, 0, 0, _NOTIFY)]
            if call.flags is not None:  # opening a folder or an unnamed file goes straight through
                no_file = os.O_DIRECTORY | os.O_PATH
                test = [(_LOAD, 0, 0, 16 + 8 * call.flags), (_IF_ANY_BIT, 1, 0, no_file)]
                answer = [*test, *answer, (_RETURN, 0, 0, _ALLOW)]
            steps += [(_IF_EQUAL, 0, len(answer), number), *answer]
    steps.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    library = ctypes.CDLL(None)
    library.prctl(*map(ctypes.c_ulong, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
    return int(library.syscall(*map(ctypes.c_long, (seccomp, _SET_FILTER, _NEW_LISTENER)), program))
