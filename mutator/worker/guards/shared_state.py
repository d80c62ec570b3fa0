"""Notices when a test changes state that a later test or example could see.

What cannot be watched counts as changed.
"""

import decimal
import gc
import locale
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from locale import setlocale
from os import fstat, getcwd, listdir
from socket import getdefaulttimeout
from types import FunctionType
from typing import NamedTuple

from mutator.wire.shared_memory import TEMPORARY_WRITES, WRITES
from mutator.worker.context import Project
from mutator.worker.loading.import_hook import module_file, module_files

from .objects import Objects, Snapshot

_ENVIRONMENT = os.environ._data  # type: ignore[attr-defined]
_LARGE, _REFERENCES_PER_TEST = 4000, 1000


class _Mark(NamedTuple):
    objects: Snapshot
    surroundings: object
    temporary_writes: int


class SharedState:
    """The project's modules, its wide fixtures' values, its files, and the process's settings."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._objects = Objects(self._is_ours)
        self._modules: frozenset[str] = frozenset()
        self._module_count = 0
        self._shares_temporary_files = False
        self._has_changed = False
        self.only_seen = False  # what cannot be watched does not count as changed
        self.written_files: list[int] = []  # open ones, whose writes pass no guard
        self._objects.is_watched = not project.is_plain  # which relies on none of this
        self._look_for_new_modules()
        self._start = self._mark()

    @property
    def is_complete(self) -> bool:
        return self._objects.is_complete

    @property
    def tests_per_look(self) -> int:
        """A look at a large state takes many times as long as a test."""
        size = self._objects.size
        return size // _REFERENCES_PER_TEST if size >= _LARGE and self.is_complete else 1

    def looks_the_same(self) -> bool:
        """A quick look at the modules' own variables, the files and the settings."""
        now = self._mark(self._start.objects)
        return now[1:] == self._start[1:] and self._objects.has_same_globals(now.objects)

    def begin(self) -> None:
        """Take the settings and files as they are now for the start. Objects have not changed."""
        self._start = self._mark(self._start.objects)

    def settle(self, *, ends_on_change: bool = False) -> None:
        """Note any change so far for `take_change`, and start again from here."""
        if not (self.is_complete or self.only_seen):
            return
        now, imported = self._mark(), self._imported_more()
        if imported or self._differ(self._start, now):
            self._has_changed = True
            if ends_on_change:  # so what is new need not be watched
                return
            if imported:
                self._look_for_new_modules()
            if self._objects.add_new(self._start.objects, now.objects) or imported:
                now = self._mark()
        self._start = now

    def take_change(self, *, ends_on_change: bool = False) -> bool:
        """Whether anything has changed since the last call."""
        self.settle(ends_on_change=ends_on_change)
        changed, self._has_changed = self._has_changed, False
        return changed or not (self.is_complete or self.only_seen)

    def adopt(self, fixture_value: object) -> bool:
        """Watch the value of a wide fixture that has been set up since `settle`.

        What that changed is no test's doing. Says whether it changed anything.
        """
        writes = self._project.memory.numbers[TEMPORARY_WRITES]
        self._shares_temporary_files |= writes != self._start.temporary_writes
        before, self._has_changed = self._has_changed, False
        changed = self.take_change()
        self._has_changed = before
        if fixture_value is not None:
            # One that holds a thread or a connection may change at any time, so it is not watched.
            own = self._objects.beside()
            own.add([fixture_value])
            self._objects.add([fixture_value] * own.is_complete)
            self._objects.has_unreadable |= not own.is_complete
            self._start = self._mark()
        return changed

    def empty_caches(self) -> bool:
        return self._objects.empty_caches()

    def watch_values(self, values: Iterable[object]) -> Callable[[], bool]:
        """A function that tells whether these values may have changed since now."""
        own = self._objects.beside()
        own.add(values)
        start = own.snapshot()
        return lambda: not own.is_complete or own.differ(start, own.snapshot())

    def watch_examples(self, fixtures: Iterable[object]) -> Callable[[], bool]:
        """A function that tells whether the state, or these values, have changed since now."""
        start, have_changed = self._mark(), self.watch_values(fixtures)

        def has_changed() -> bool:
            now = self._mark()
            wrote = now.temporary_writes != start.temporary_writes
            return wrote or not self.is_complete or self._differ(start, now) or have_changed()

        return has_changed

    def _mark(self, objects: Snapshot | None = None) -> _Mark:
        numbers = self._project.memory.numbers
        return _Mark(
            objects or self._objects.snapshot(),
            (_settings(), numbers[WRITES], list(map(_size_and_time, self.written_files))),
            numbers[TEMPORARY_WRITES],
        )

    def _differ(self, before: _Mark, now: _Mark) -> bool:
        if now.temporary_writes != before.temporary_writes:
            # Each test gets a `tmp_path` of its own, in the folder named "pytest".
            names = set(listdir(os.path.join(self._project.home, "tmp")))
            if self._shares_temporary_files or names - {"pytest"}:
                return True
        return now.surroundings != before.surroundings or self._objects.differ(
            before.objects, now.objects
        )

    def _imported_more(self) -> bool:
        if len(sys.modules) == self._module_count:
            return False
        self._module_count = len(sys.modules)
        return self._project.owns_any_module_but(self._modules)

    def _look_for_new_modules(self) -> None:
        if self._objects.is_watched:
            self._modules, self._module_count = frozenset(module_files()), len(sys.modules)
            self._objects.add_modules(self._project.modules())

    def _is_ours(self, thing: object) -> bool:
        if type(thing) is FunctionType:
            return self._project.owns(thing.__code__.co_filename)
        name = getattr(thing, "__module__", "")
        file = module_file(sys.modules.get(name)) if isinstance(name, str) else None
        return file is not None and self._project.owns(file)


def _size_and_time(descriptor: int) -> object:
    with suppress(OSError):
        status = fstat(descriptor)
        return status.st_size, status.st_mtime_ns
    return None


def _settings() -> object:
    """The state of the process that lives in no module of the project."""
    variables = dict(_ENVIRONMENT)
    variables.pop(os.environ.encodekey("PYTEST_CURRENT_TEST"), None)
    folder = None
    with suppress(FileNotFoundError):
        folder = getcwd()
    numbers = decimal.getcontext()
    return (
        (variables, folder, tuple(sys.path), tuple(sys.argv), len(sys._current_frames())),
        (sys.getrecursionlimit(), sys.get_int_max_str_digits(), gc.isenabled()),
        (numbers.prec, numbers.rounding, numbers.Emin, numbers.Emax, dict(numbers.traps)),
        (setlocale(locale.LC_ALL), time.tzname, getdefaulttimeout()),
        (logging.root.level, logging.root.manager.disable),
    )
