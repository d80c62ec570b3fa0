"""Asks the coordinator's leave before Python's own file operations.

On Linux the kernel asks instead, also for C code and other programs. Then this adds only what the
kernel never sees.
"""

import errno
import functools
import os
import shutil
import sys
from collections.abc import Callable
from multiprocessing.connection import Client
from os import fsdecode, getcwd
from os.path import islink
from typing import Any

from mutator.wire.actions import Action, Bind, Change, Read, Spawn, Write, opening
from mutator.wire.messages import Setup

SPAWN_EVENTS = frozenset({"os.exec", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen"})


def ask_before_writes(setup: Setup) -> None:
    questions = _Questions(setup.guard_address, setup.mirror)
    _ask_before_removing_a_tree(questions)
    if not setup.kernel_guards:  # an audit hook slows much down, such as each call of `id`
        handlers = questions.for_all_writes()
        _add_folder_to_open(questions)

        def listen(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](*arguments)

        sys.addaudithook(listen)


class _Questions:
    def __init__(self, address: str, mirror: str) -> None:
        self._address, self._mirror = address, mirror
        self._read: set[str] = set()

    def for_all_writes(self) -> dict[str, Callable[..., None]]:
        """A handler for each audit event."""
        change = self._change
        return {
            "open": lambda path, mode, flags: self.open(path, flags, None),
            "os.chmod": lambda path, mode, folder: change("touch", path, folder, follows=True),
            "os.chown": lambda path, *rest: change("touch", path, rest[-1], follows=True),
            "os.link": self._link,
            "os.mkdir": lambda path, mode, folder: change("create", path, folder),
            "os.remove": lambda path, folder: change("remove", path, folder),
            "os.rename": self._rename,
            "os.rmdir": lambda path, folder: change("remove", path, folder),
            "os.symlink": lambda old, new, folder: change("create", new, folder),
            "os.truncate": lambda path, length: change("write", path, follows=True),
            "os.utime": lambda path, *rest: change("touch", path, rest[-1], follows=True),
            "socket.bind": self._bind,
            "sqlite3.connect": self._connect,
            **dict.fromkeys(SPAWN_EVENTS, lambda *_: self._ask(Spawn())),
        }

    def open(self, path: Any, flags: int, folder: int | None) -> None:
        if isinstance(path, int):
            return
        action = opening(_located(path, folder), flags)
        if isinstance(action, Read):
            if action.path in self._read or action.path.endswith(".pyc"):
                return
            self._read.add(action.path)
        self._ask(action)

    def remove_tree(self, path: Any, folder: int | None = None) -> None:
        """`shutil.rmtree` refuses a link, such as the one that stands for a large folder."""
        located = _located(path, folder).rstrip(os.sep)
        if located.startswith(self._mirror) and islink(located):
            self._ask(Write("remove", located, follows=True))

    def _change(
        self, change: Change, path: Any, folder: int | None = None, *, follows: bool = False
    ) -> None:
        if not isinstance(path, int):
            self._ask(Write(change, _located(path, folder), follows))

    def _link(self, old: str, new: str, old_folder: int, new_folder: int) -> None:
        self._change("write", old, old_folder, follows=True)  # the new name could write to it
        self._change("create", new, new_folder)

    def _rename(self, old: str, new: str, old_folder: int, new_folder: int) -> None:
        self._change("remove", old, old_folder)
        self._change("replace", new, new_folder)

    def _bind(self, socket: object, address: object) -> None:
        if isinstance(address, tuple) and isinstance(address[1], int) and address[1]:
            self._ask(Bind(address[1]))

    def _connect(self, database: str) -> None:
        name = fsdecode(database)
        if name.startswith("file:"):
            is_written = "mode=memory" not in name and "mode=ro" not in name
            name = name.removeprefix("file:").partition("?")[0] if is_written else ""
        if name not in ("", ":memory:"):
            self._change("write", name, follows=True)

    def _ask(self, action: Action) -> None:
        # A connection each time, since threads and forks all ask.
        with Client(self._address) as coordinator:
            coordinator.send(action)
            if not coordinator.recv():
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), action[1])  # type: ignore[misc]


def _ask_before_removing_a_tree(questions: _Questions) -> None:
    remove_tree = shutil.rmtree

    @functools.wraps(remove_tree)
    def ask_and_remove(path: Any, *arguments: Any, **options: Any) -> None:
        questions.remove_tree(path, options.get("dir_fd"))
        remove_tree(path, *arguments, **options)

    shutil.rmtree = ask_and_remove  # type: ignore[assignment]


def _add_folder_to_open(questions: _Questions) -> None:
    """The audit event of `os.open` leaves its `dir_fd` out."""

    def open_within(path: Any, flags: int, mode: int = 0o777, *, dir_fd: Any = None) -> int:
        if dir_fd is not None:
            questions.open(path, flags, dir_fd)
        return plain_open(path, flags, mode, dir_fd=dir_fd)

    if (plain_open := os.open) in os.supports_dir_fd:
        os.open = staticmethod(open_within)  # like a builtin, it never binds as a method
        os.supports_dir_fd.add(os.open)


def _located(path: Any, folder: int | None) -> str:
    """The absolute path that a call with `dir_fd=folder` means."""
    name = fsdecode(path)
    if os.path.isabs(name):
        return name
    return os.path.join(getcwd() if folder is None or folder < 0 else _path_of(folder), name)


def _path_of(descriptor: int) -> str:
    if sys.platform == "darwin":
        import fcntl

        return fsdecode(fcntl.fcntl(descriptor, fcntl.F_GETPATH, bytes(1024)).rstrip(b"\0"))
    return os.path.realpath(f"/dev/fd/{descriptor}")
