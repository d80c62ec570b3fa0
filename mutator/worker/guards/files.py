"""Keeps a mutant from deleting or overwriting files by accident. It is no sandbox.

It listens to Python's audit events, and keeps a journal of what the process does outside its
own temporary folder. The journal is a file, so that it outlives a process that is killed.
"""

import marshal
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_SPAWN_EVENTS = ("os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen")


class Blocked(PermissionError):
    """The mutant tried to change a file that the unmutated run leaves alone."""


class Guard:
    def __init__(self, scratch: str, home: str) -> None:
        self.writable: frozenset[str] | None = None
        self.files_read: set[str] = set()
        self.notes = 0
        self.harness_is_forking = False
        self._scratch = scratch + os.sep
        self._home = home
        self._since = time.time()
        self._noted: set[str] = set()
        self._old_folders: set[str] = set()  # seen before a new file moved their times
        self._handlers: dict[str, Callable[..., None]] = {
            "open": self._open,
            "os.chmod": lambda path, mode, folder: self._write(path, folder),
            "os.chown": lambda path, user, group, folder: self._write(path, folder),
            "os.link": self._link,
            "os.mkdir": self._make_folder,
            "os.remove": self._replace,
            "os.rename": self._rename,
            "os.rmdir": self._replace,
            "os.symlink": lambda old, new, folder: self._replace(new, folder),
            "os.truncate": lambda path, length: self._write(path),
            "os.utime": lambda path, times, nanoseconds, folder: self._write(path, folder),
            "shutil.rmtree": self._replace,
            "socket.bind": self._bind,
            "sqlite3.connect": self._connect,
            **dict.fromkeys(_SPAWN_EVENTS, self._spawn),
        }

    def install(self) -> None:
        handlers = self._handlers

        def listen(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                handlers[event](*arguments)

        def open_within(path: Any, flags: int, mode: int = 0o777, *, dir_fd: Any = None) -> int:
            if dir_fd is not None and flags & _WRITE_FLAGS:  # the event leaves the folder out
                self._write(path, dir_fd)
            return plain_open(path, flags, mode, dir_fd=dir_fd)

        sys.addaudithook(listen)
        if (plain_open := os.open) in os.supports_dir_fd:
            os.open = staticmethod(open_within)  # like a builtin, it never binds as a method
            os.supports_dir_fd.add(os.open)

    def begin(self, writable: frozenset[str] | None) -> None:
        """What exists now is protected, but for `writable`. None protects nothing."""
        self.writable = writable
        self._since = time.time()
        self._noted = set()

    def _open(self, path: object, mode: object, flags: int) -> None:
        if flags & _WRITE_FLAGS:
            self._write(path)
        if not flags & (os.O_WRONLY | os.O_TRUNC):
            self._read(path)

    def _read(self, path: object) -> None:
        if self.writable is None and isinstance(path, str | bytes | os.PathLike):
            self.files_read.add(os.path.abspath(os.fsdecode(path)))

    def _spawn(self, *_: object) -> None:
        if not self.harness_is_forking:
            self._note("spawned", "")

    def _make_folder(self, path: str, mode: int, folder: int) -> None:
        if not os.path.lexists(_located(path, folder)):
            self._replace(path, folder)

    def _link(self, old: str, new: str, old_folder: int, new_folder: int) -> None:
        self._write(old, old_folder)  # the new name would be a way to write to it
        self._replace(new, new_folder)

    def _rename(self, old: str, new: str, old_folder: int, new_folder: int) -> None:
        self._replace(old, old_folder)
        self._replace(new, new_folder)
        if not (source := _entry(old, old_folder)).startswith(self._scratch):
            self._note("moved", source, _entry(new, new_folder))

    def _bind(self, socket: object, address: object) -> None:
        if isinstance(address, tuple) and address[1]:
            self._note("port", str(address[1]))

    def _connect(self, database: str) -> None:
        name = os.fsdecode(database)
        if name.startswith("file:"):
            name = "" if "mode=memory" in name else name.removeprefix("file:").partition("?")[0]
        if name not in ("", ":memory:"):
            self._write(name)
            self._read(name)

    def _write(self, path: object, folder: int | None = None) -> None:
        """A write follows a link."""
        if isinstance(path, str | bytes | os.PathLike):
            self._change(os.path.realpath(_located(path, folder)))

    def _replace(self, path: str, folder: int | None = None) -> None:
        """Removing or renaming acts on the link itself."""
        self._change(_entry(path, folder))

    def _change(self, path: str) -> None:
        if path in self._noted or path.startswith(self._scratch) or "__pycache__" in path:
            return
        try:
            status = os.lstat(path)
        except OSError:
            with suppress(OSError):
                if os.lstat(folder := os.path.dirname(path)).st_ctime <= self._since:
                    self._old_folders.add(folder)
            self._note("created", path)
            return
        if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            return  # a device or a pipe
        if self.writable is None or (path not in self.writable and self._is_new(path, status)):
            self._note("changed", path)
        elif path in self.writable:
            self._note("changed", path, self._backup(path, status))
        else:
            raise Blocked(f"Mutator kept the mutant from changing {path}")

    def _is_new(self, path: str, status: os.stat_result) -> bool:
        """Made just now, by a program or a library that sends no audit event."""
        if status.st_ctime <= self._since or path in self._old_folders:
            return False
        # A folder's time also moves when a file appears in it.
        entries = list(os.scandir(path)) if stat.S_ISDIR(status.st_mode) else []
        return all(self._is_new(e.path, e.stat(follow_symlinks=False)) for e in entries)

    def _backup(self, path: str, status: os.stat_result) -> str:
        if not stat.S_ISREG(status.st_mode):
            return ""
        import shutil

        return shutil.copy2(path, os.path.join(self._home, f"backup-{os.getpid()}-{self.notes}"))

    def _note(self, kind: str, subject: str, backup: str = "") -> None:
        self._noted.add(subject)
        self.notes += kind != "spawned"
        with open(os.path.join(self._home, "journal"), "ab") as journal:
            journal.write(marshal.dumps((kind, subject, backup)))


def _entry(path: str, folder: int | None) -> str:
    """The real path, but for a link at its end."""
    parent, name = os.path.split(_located(path, folder).rstrip(os.sep))
    return os.path.normpath(os.path.join(os.path.realpath(parent), name))


def _located(path: Any, folder: int | None) -> str:
    """The path that a call with `dir_fd=folder` means."""
    base = "" if folder is None or folder < 0 else f"/dev/fd/{folder}"
    return os.path.join(base, os.fsdecode(path))
