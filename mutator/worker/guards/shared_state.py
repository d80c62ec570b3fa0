"""Notices when a test changes state that a later test or example could see."""

import decimal
import functools
import gc
import locale
import logging
import operator
import os
import random
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from types import CellType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from mutator.worker.loading.import_hook import module_file

_Cache = type(functools.cache(id))
_CONTAINERS = (dict, list, set, deque, CellType)
_HOLDERS = (tuple, frozenset, functools.partial, MethodType, staticmethod, classmethod, property)
_PLAIN = frozenset({int, float, str, bytes, bool, type(None), ModuleType})
_MOST_REFERENCES = 200_000
# The interpreter and the standard library fill these in on first use, and no test can tell.
_BOOKKEEPING = {"__warningregistry__", "__slotnames__", "__annotations__", "__builtins__"}


class Mark(NamedTuple):
    references: list[object]  # compared by identity
    measures: list[object]  # what `gc` does not show: the sizes of caches, string keys, and bytes


class Watch:
    """A snapshot of all that can be reached from some modules through the project's own types."""

    def __init__(self, is_ours: Callable[[str], bool], modules: Iterable[ModuleType]) -> None:
        self._is_ours = is_ours
        self._seen: dict[int, object] = {}
        self._namespaces: list[Any] = []
        self._containers: list[object] = []
        self._keyed: list[dict[Any, Any]] = []
        self._buffers: list[bytearray] = []
        self._caches: list[tuple[Any, int]] = []
        self._stale = False
        namespaces = [vars(module) for module in modules]
        self._seen.update((id(namespace), namespace) for namespace in namespaces)
        self._explore(part for space in namespaces for part in self._note_namespace(space))
        self._start = self.mark()

    def add(self, roots: Iterable[object]) -> None:
        """Watch these too. A change that has happened by now stays noticed."""
        self._stale = self.changed()
        self._explore(roots)
        self._start = self.mark()

    def mark(self) -> Mark:
        sizes = [cache.cache_info().currsize for cache, _ in self._caches]
        keys, buffers = map(tuple, self._keyed), map(bytes, self._buffers)
        return Mark(self._references(), [*sizes, *keys, *buffers])

    def changed(self) -> bool:
        return self._stale or self.changed_since(self._start)

    def changed_since(self, mark: Mark) -> bool:
        now = self.mark()
        return (
            len(now.references) != len(mark.references)
            or not all(map(operator.is_, now.references, mark.references))
            or now.measures != mark.measures
        )

    def _explore(self, roots: Iterable[object]) -> None:
        pending = list(roots)
        room = _MOST_REFERENCES
        while pending and room > 0:
            thing = pending.pop()
            if type(thing) not in _PLAIN and id(thing) not in self._seen:
                self._seen[id(thing)] = thing
                parts = self._note(thing)
                room -= len(parts)
                pending += parts

    def empty_caches(self) -> None:
        """An `lru_cache` that began empty is cheaper to clear than to fork for."""
        for cache, size in self._caches:
            if not size:
                cache.cache_clear()

    def _references(self) -> list[object]:
        references = gc.get_referents(*self._containers)
        for namespace in self._namespaces:
            if _BOOKKEEPING.isdisjoint(namespace):
                references += namespace.values()
            else:
                references += [v for k, v in namespace.items() if k not in _BOOKKEEPING]
        return references

    def _note_namespace(self, namespace: Any) -> list[object]:
        self._namespaces.append(namespace)
        return [value for name, value in namespace.items() if name not in _BOOKKEEPING]

    def _note(self, thing: Any) -> list[object]:
        """Start to watch one object, and give the parts of it that are worth a look."""
        kind = type(thing)
        if kind is bytearray:
            self._buffers.append(thing)
        elif kind is _Cache:
            self._caches.append((thing, thing.cache_info().currsize))
            return [thing.__wrapped__]
        elif kind is FunctionType:
            if "hypothesis" in thing.__dict__:  # its wrapper poses as the test, and takes notes
                return []
            if self._is_ours(thing.__code__.co_filename):
                keyword_defaults = (thing.__kwdefaults__ or {}).values()
                return [thing.__defaults__, *keyword_defaults, thing.__closure__, thing.__dict__]
            return [thing.__dict__.get("__wrapped__")]
        elif issubclass(kind, type):
            return self._note_namespace(vars(thing)) if self._is_our_class(thing) else []
        elif kind in _HOLDERS:
            return gc.get_referents(thing)
        elif issubclass(kind, _CONTAINERS) or self._is_our_class(kind):
            with suppress(AttributeError):
                # Asking for it moves the attributes into a real dict now, and not in some test.
                object.__getattribute__(thing, "__dict__")
            if issubclass(kind, dict):
                self._keyed.append(thing)
            self._containers.append(thing)
            return gc.get_referents(thing)
        return []

    def _is_our_class(self, kind: type) -> bool:
        file = module_file(sys.modules.get(getattr(kind, "__module__", "")))
        return file is not None and self._is_ours(file)


def seed_randoms(seed: int) -> None:
    """Unseeded, NumPy's would give every fork of one host the same luck, and hide a flake."""
    random.seed(seed)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed % 2**32)


def surroundings() -> object:
    """The state of the process that lives in no module of the project."""
    variables = dict(os.environ._data)  # type: ignore[attr-defined]
    folder = None
    with suppress(FileNotFoundError):
        folder = os.getcwd()
    numbers = decimal.getcontext()
    return (
        (variables, folder, tuple(sys.path), tuple(sys.argv), threading.active_count()),
        (sys.getrecursionlimit(), sys.get_int_max_str_digits(), gc.isenabled()),
        (numbers.prec, numbers.rounding, numbers.Emin, numbers.Emax, dict(numbers.traps)),
        (locale.setlocale(locale.LC_ALL), time.tzname, socket.getdefaulttimeout()),
        (logging.root.level, logging.root.manager.disable),
    )
