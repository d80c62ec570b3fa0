"""Notes what the unmutated run takes from outside: variables, files, modules and source text."""

import functools
import linecache
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from os import stat, utime
from os.path import abspath, realpath
from pathlib import Path
from types import FrameType
from typing import Any

from mutator.wire.messages import EVERY_VARIABLE, Setup, Usage

from .guards.files import SPAWN_EVENTS
from .loading.import_hook import Sources, module_files

# These read a file for whoever called them.
_READERS = {"codecs", "importlib", "inspect", "linecache", "pathlib", "tokenize", "traceback"}
_HELPERS = (
    *("collections.abc.", "_collections_abc.", "genericpath.", "glob.", "inspect.", "linecache."),
    *("ntpath.", "os.", "pathlib.", "posixpath.", "traceback."),
)
# These read a source to describe it, and never to run it or to check it.
_DESCRIBERS = (
    *("_py_warnings.", "_pytest.", "asyncio.", "doctest.", "hypothesis.", "logging."),
    *("mutator.worker.", "warnings."),
)


class UsageNotes:
    def __init__(self, sources: Sources, elsewhere: tuple[str, ...], setup: Setup) -> None:
        self.is_on = self._is_installed = False
        self._sources, self._mirror = sources, setup.mirror
        self._elsewhere = (*elsewhere, "/proc/", "/sys/", "/dev/")
        self._variables: set[str] = set()
        self._files: set[str] = set()
        self._folders: set[str] = set()
        self._checked: set[str] = set()
        self._modules: frozenset[str] = frozenset()
        self._module_count = 0
        self._patterns = _compiled_patterns()
        self._read_sources: set[str] = set()
        self._has_spawned = False

    def begin(self) -> None:
        """Start to take notes. A process that never records is spared their cost."""
        self.is_on = True
        if not self._is_installed:
            self._is_installed = True
            sys.addaudithook(self._listen)
            self._note_variables()
            self._note_checks()

    def end(self) -> None:
        self.is_on = False

    def unprobed(self) -> set[str]:
        """The sources that this process may have run without probes, since the last `take`."""
        imported = set(filter(None, map(self._sources.name_of, self._new_modules())))
        return self._read_sources | (imported - self._sources.served)

    def take(self) -> Usage:
        """All that was used since the last call."""
        if not self.is_on:
            return Usage()
        unprobed = frozenset(self.unprobed())
        modules, patterns = self._new_modules(), _compiled_patterns()
        files = (file for file in map(realpath, self._files) if "__pycache__" not in file)
        usage = Usage(
            frozenset(self._variables),
            frozenset(filter(self._is_input, files)),
            frozenset(map(realpath, modules)),
            unprobed.union(self._read_by_children()),
            unprobed,
            frozenset(self._folders),
            frozenset(filter(self._is_input, self._checked)),
            frozenset(key[1:] for key in patterns - self._patterns if _is_plain_pattern(*key)),
            self._has_spawned,
        )
        if modules:
            self._modules |= modules
        self._module_count, self._patterns, self._has_spawned = len(sys.modules), patterns, False
        for notes in (
            self._variables,
            self._files,
            self._folders,
            self._checked,
            self._read_sources,
        ):
            notes.clear()
        for path in self._sources.paths.values():  # or the next reader would open no file
            linecache.cache.pop(path, None)
        return usage

    def _new_modules(self) -> set[str]:
        return module_files() - self._modules if self._may_have_imported() else set()

    def _may_have_imported(self) -> bool:
        """Listing the modules takes longer than most tests do, and an import opens a file."""
        return not self.is_on or bool(self._files) or len(sys.modules) != self._module_count

    def _is_input(self, file: str) -> bool:
        return file.startswith(self._mirror) or not file.startswith(self._elsewhere)

    def _listen(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on:
            return
        if event == "open":
            if not arguments[2] & (os.O_WRONLY | os.O_TRUNC):
                self._note_read(arguments[0], sys._getframe().f_back)
        elif event in ("os.listdir", "os.scandir"):
            self._note_listing(arguments[0] or os.curdir, sys._getframe().f_back)
        elif event == "sqlite3.connect":
            self._note_read(arguments[0], None)
        elif event in SPAWN_EVENTS and not self._has_spawned:
            self._has_spawned = True
            self._forget_access_times()

    def _note_read(self, path: object, caller: FrameType | None) -> None:
        if not isinstance(path, str | bytes | os.PathLike):
            return
        self._files.add(file := abspath(os.fsdecode(path)))
        folder, name = os.path.split(file)
        if name.endswith(".pyc"):
            file = os.path.join(os.path.dirname(folder), f"{name.partition('.')[0]}.py")
        if file.endswith(".py") and (source := self._sources.name_of(file)):
            while caller and _module(caller).partition(".")[0] in _READERS:
                if _module(caller).startswith("importlib._bootstrap"):
                    caller = None  # some other loader is importing it
                else:
                    caller = caller.f_back
            if not (caller and _module(caller).startswith(_DESCRIBERS)):
                self._read_sources.add(source)

    def _note_listing(self, path: object, caller: FrameType | None) -> None:
        """pytest's own walk follows links, and the import system looks only for names."""
        if isinstance(path, str | bytes | os.PathLike) and _matters(caller):
            self._folders.add(abspath(os.fsdecode(path)))

    def _note_checks(self) -> None:
        """Python has no audit event for a look at a file, as by `os.path.exists`."""

        def noting(look: Any) -> Any:
            @functools.wraps(look)
            def note_and_look(path: Any, *arguments: Any, **options: Any) -> Any:
                is_path = self.is_on and isinstance(path, str | bytes | os.PathLike)
                if is_path and _matters(sys._getframe().f_back):
                    with suppress(OSError):  # the working folder is gone
                        self._checked.add(abspath(os.fsdecode(path)))
                return look(path, *arguments, **options)

            for takers in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
                takers.update([note_and_look] * (look in takers))
            return note_and_look

        vars(os).update({name: noting(getattr(os, name)) for name in ("access", "lstat", "stat")})

    def _forget_access_times(self) -> None:
        """A subprocess that reads a source, and so gets no probes, then moves its access time."""
        for path in map(Path, self._sources.paths.values()):
            with suppress(OSError):
                for compiled in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
                    compiled.unlink()
                utime(path, ns=(0, stat(path).st_mtime_ns))

    def _read_by_children(self) -> Iterator[str]:
        if not self._has_spawned:
            return
        keeps_times = _keeps_access_times(os.path.dirname(self._mirror))
        for name, path in self._sources.paths.items():
            with suppress(OSError):
                if not keeps_times or stat(path).st_atime_ns:
                    yield name

    def _note_variables(self) -> None:
        """A cached cell must not outlive a change to a variable that a test reads."""
        look_up, names = type(os.environ).__getitem__, type(os.environ).__iter__

        def note_and_look_up(environment: Any, name: Any) -> Any:
            self._variables.add(os.fsdecode(name) if isinstance(name, bytes) else name)
            return look_up(environment, name)

        def note_and_list(environment: Any) -> Any:
            if _matters(sys._getframe().f_back):
                self._variables.add(EVERY_VARIABLE)
            return names(environment)

        type(os.environ).__getitem__ = note_and_look_up  # type: ignore[method-assign]
        type(os.environ).__iter__ = note_and_list  # type: ignore[method-assign]


def _compiled_patterns() -> set[tuple[type, str | bytes, int]]:
    return set(getattr(re, "_cache", ()))


def _is_plain_pattern(kind: type, pattern: object, flags: object) -> bool:
    return kind in (str, bytes) and type(flags) is int


def _matters(caller: FrameType | None) -> bool:
    """False for what pytest, the import system and Mutator look at for their own ends."""
    while caller and _module(caller).startswith(_HELPERS):
        caller = caller.f_back
    return not (caller and _module(caller).startswith(("importlib.", "zipimport.", *_DESCRIBERS)))


def _module(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}."


def _keeps_access_times(folder: str) -> bool:
    sample = Path(folder, "access-time")
    sample.write_bytes(b"?")
    utime(sample, ns=(0, stat(sample).st_mtime_ns))
    sample.read_bytes()
    return stat(sample).st_atime_ns != 0
