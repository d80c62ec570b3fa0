"""Takes snapshots of a graph of Python objects, to tell later whether any of them has changed."""

import contextvars
import enum
import functools
import gc
import operator
import pickle
import random
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, compress, count
from types import (
    AsyncGeneratorType,
    BuiltinFunctionType,
    CellType,
    CodeType,
    CoroutineType,
    FunctionType,
    GeneratorType,
    MappingProxyType,
    MethodType,
    ModuleType,
    NoneType,
)
from typing import Any, NamedTuple

_Cache = type(functools.cache(id))
_GLOBAL_RANDOM = getattr(random.random, "__self__", None)
_CONTAINERS = (dict, list, set, deque, CellType)
_HOLDERS = (
    *(tuple, frozenset, functools.partial, MappingProxyType, MethodType),
    *(staticmethod, classmethod, property, functools.cached_property),
)
_PLAIN = frozenset(
    {int, float, complex, str, bytes, bool, range, object, NoneType, ModuleType, CodeType}
)
# Their objects never change, or only in ways that no test can tell.
_STATELESS_PACKAGES = frozenset(
    {
        *("__future__", "_abc", "_frozen_importlib", "_frozen_importlib_external", "_pytest"),
        *("_struct", "abc", "annotationlib", "attr", "dataclasses", "datetime", "decimal"),
        *("fractions", "hypothesis", "ipaddress", "logging", "operator", "os", "pathlib"),
        *("pytest", "re", "types", "typing", "typing_extensions", "uuid", "weakref", "zoneinfo"),
    }
)
_FRAMES = {GeneratorType: "gi_frame", CoroutineType: "cr_frame", AsyncGeneratorType: "ag_frame"}
_LOCKS = (type(threading.Lock()), type(threading.RLock()))
_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8  # in `type.__flags__`
_MOST_WATCHED = 200_000  # references, which are compared after every test
_MOST_VISITED = 2_000_000
_LARGEST_MEASURE = 1_000_000
# The interpreter and the standard library fill these in on first use, and no test can tell.
_BOOKKEEPING = {
    *("__annotate_func__", "__annotations__", "__annotations_cache__", "__builtins__"),
    *("__slotnames__", "__warningregistry__", "_classSetupFailed", "_class_cleanups"),
    "tearDown_exceptions",
}


class Snapshot(NamedTuple):
    # These three are compared by identity. `gc` does not show a dict's string keys.
    references: list[object]
    names: list[object]  # in the namespaces of modules and classes
    values: list[object]  # of those names
    globals: list[object]  # the values in modules again, for a quicker look
    measures: list[object]  # the state of C objects
    cache_sizes: list[int]


class Objects:
    """All that can be reached from some roots, short of other projects' modules and classes."""

    def __init__(self, is_ours: Callable[[object], bool]) -> None:
        self.is_watched = True  # False once there is too much
        self.has_unreadable = False
        self._is_ours = is_ours  # of a function or a class
        # The generator behind `random`'s functions is seeded anew for each test.
        self._seen: dict[int, object] = {id(_GLOBAL_RANDOM): _GLOBAL_RANDOM}
        self._seen_beside: dict[int, object] = {}
        self._namespaces: list[Any] = []
        self._modules: list[dict[str, object]] = []
        self._dicts: list[dict[object, object]] = []
        self._containers: list[object] = []
        self._measures: list[Callable[[], object]] = []
        self._caches: list[tuple[Any, int]] = []
        self._watched = self._visited = 0

    @property
    def is_complete(self) -> bool:
        return self.is_watched and not self.has_unreadable

    @property
    def size(self) -> int:
        return self._watched

    def beside(self) -> "Objects":
        """An empty graph that leaves out the objects of this one."""
        other = Objects(self._is_ours)
        other._seen_beside = self._seen
        return other

    def add_modules(self, modules: Iterable[ModuleType]) -> None:
        namespaces = [vars(module) for module in modules if id(vars(module)) not in self._seen]
        self._modules += namespaces
        self._seen.update((id(namespace), namespace) for namespace in namespaces)
        self.add([part for namespace in namespaces for part in self._watch_namespace(namespace)])

    def add(self, roots: Iterable[object]) -> None:
        pending = list(roots)
        while pending and self.is_watched:
            thing = pending.pop()
            if _is_plain(type(thing)):
                continue
            if (key := id(thing)) not in self._seen and key not in self._seen_beside:
                self._seen[key] = thing
                parts = self._watch(thing)
                self._visited += len(parts)
                pending += parts
                self.is_watched &= self._watched < _MOST_WATCHED and self._visited < _MOST_VISITED

    def snapshot(self) -> Snapshot:
        if not self.is_watched:
            return Snapshot([], [], [], [], [], [])
        references = gc.get_referents(*self._containers)
        references += chain.from_iterable(map(dict.keys, self._dicts))
        return Snapshot(
            references,
            list(chain.from_iterable(self._namespaces)),
            list(chain.from_iterable(map(dict.values, self._namespaces))),
            self._globals(),
            [measure() for measure in self._measures],
            [cache.cache_info().currsize for cache, _ in self._caches],
        )

    def differ(self, before: Snapshot, now: Snapshot) -> bool:
        """Whether what can be seen of the objects differs."""
        if now[4:] != before[4:] or not _are_same(now.references, before.references):
            return True
        is_same = _are_same(now.values, before.values) and _are_same(now.names, before.names)
        return not (is_same or _are_same(*map(_without_bookkeeping, (now, before))))

    def has_same_globals(self, before: Snapshot) -> bool:
        return _are_same(self._globals(), before.globals)

    def _globals(self) -> list[object]:
        return list(chain.from_iterable(map(dict.values, self._modules)))

    def add_new(self, before: Snapshot, now: Snapshot) -> bool:
        """Watch the objects that have appeared between two snapshots, and say if any have."""
        known = len(self._seen)
        part = _part_that_differs(before.values, now.values)
        named = zip(now.names[part], now.values[part], strict=False)
        self.add([value for name, value in named if name not in _BOOKKEEPING])
        self.add(now.references[_part_that_differs(before.references, now.references)])
        return len(self._seen) > known

    def empty_caches(self) -> bool:
        """Clear each `lru_cache` that began empty, and say whether any had been filled."""
        filled = [cache for cache, size in self._caches if not size and cache.cache_info().currsize]
        for cache in filled:
            cache.cache_clear()
        return bool(filled)

    def _watch_namespace(self, namespace: Any) -> list[object]:
        # A class hides its dict behind a proxy, which is slower to read.
        self._namespaces += [namespace] if type(namespace) is dict else gc.get_referents(namespace)
        self._watched += len(namespace)
        return [value for name, value in namespace.items() if name not in _BOOKKEEPING]

    def _watch(self, thing: Any) -> list[object]:
        """Start to watch one object, and give the parts of it that are worth a look."""
        kind = type(thing)
        if kind is _Cache:
            self._caches.append((thing, thing.cache_info().currsize))
            return [thing.__wrapped__]
        if kind is FunctionType:
            if "hypothesis" in thing.__dict__:  # its wrapper poses as the test, and takes notes
                return []
            if self._is_ours(thing):
                keyword_defaults = (thing.__kwdefaults__ or {}).values()
                return [thing.__defaults__, *keyword_defaults, thing.__closure__, thing.__dict__]
            # Another project's decorator may keep a cache in its closure.
            return [thing.__closure__, thing.__wrapped__] if "__wrapped__" in thing.__dict__ else []
        if kind is BuiltinFunctionType:
            return [thing.__self__]
        if issubclass(kind, type):
            return self._watch_namespace(vars(thing)) if self._is_ours(thing) else []
        if issubclass(kind, _HOLDERS) and not self._is_ours(kind):
            return gc.get_referents(thing)
        if issubclass(kind, _CONTAINERS) or self._is_ours(kind):
            return self._watch_references(thing)
        return self._watch_foreign(thing)

    def _watch_references(self, thing: Any) -> list[object]:
        with suppress(AttributeError):
            # Asking for it moves the attributes into a real dict now, and not in some test.
            object.__getattribute__(thing, "__dict__")
        if issubclass(type(thing), dict):
            self._dicts.append(thing)
        self._containers.append(thing)
        parts = gc.get_referents(thing)
        self._watched += len(parts)
        return parts

    def _watch_foreign(self, thing: Any) -> list[object]:
        kind = type(thing)
        module = str(kind.__module__)
        is_stateless = module.partition(".")[0] in _STATELESS_PACKAGES or module.startswith(
            "mutator.check"
        )
        if (is_stateless and not _holds_any_value(kind)) or issubclass(
            kind, enum.Enum | ModuleType
        ):
            return []
        if all(map(_is_written_in_python, kind.__mro__[:-1])) or kind.__name__ == "SimpleNamespace":
            return self._watch_references(thing)
        if kind in _FRAMES:
            self._measures.append(lambda: getattr(getattr(thing, _FRAMES[kind]), "f_lasti", None))
            return self._watch_references(thing)
        if issubclass(kind, threading.local):
            return [thing.__dict__]
        if kind is contextvars.ContextVar:
            self._measures.append(lambda: id(thing.get(None)))
        elif kind in _LOCKS or (module == "itertools" and kind.__name__ == "count"):
            self._measures.append(lambda: repr(thing))
        elif not (callable(thing) or hasattr(kind, "__get__")):  # else it is code
            if (state := _pickled(thing)) and len(state) < _LARGEST_MEASURE:
                self._measures.append(lambda: _pickled(thing))
            else:
                self.has_unreadable = True
        return []


def _are_same(these: list[object], those: list[object]) -> bool:
    return len(these) == len(those) and all(map(operator.is_, these, those))


def _part_that_differs(before: list[object], now: list[object]) -> slice:
    """Of `now`, all but the start and the end that the two share."""

    def shared(these: Iterable[object], those: Iterable[object]) -> int:
        differing = compress(count(), map(operator.is_not, these, those))
        return next(differing, min(len(before), len(now)))

    return slice(shared(before, now), len(now) - shared(reversed(before), reversed(now)))


def _without_bookkeeping(snapshot: Snapshot) -> list[object]:
    named = zip(snapshot.names, snapshot.values, strict=False)
    return [part for name, value in named if name not in _BOOKKEEPING for part in (name, value)]


def _is_plain(kind: type) -> bool:
    return type(kind) is type and kind in _PLAIN  # a metaclass may make a class unhashable


def _holds_any_value(kind: type) -> bool:
    """The exceptions among the classes of the stateless packages."""
    return kind.__name__ == "SimpleNamespace" or kind.__name__.startswith("Weak")


def _is_written_in_python(kind: type) -> bool:
    return kind.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE and (
        "__dict__" in vars(kind) or "__slots__" in vars(kind) or "__new__" not in vars(kind)
    )


def _pickled(thing: object) -> bytes | None:
    try:
        return pickle.dumps(thing)
    except Exception:
        return None
