"""Lists what a test could check of a value, by its public attributes and protocols alone."""

import dataclasses
import functools
import inspect
import itertools
import math
import re
from collections import abc
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from mutator.worker.context import Project
from mutator.worker.examples.as_python import ADDRESS

from .literals import Literals, Unwritable
from .names import Names

MOST_ITEMS = 50

_DEEPEST, _MOST_PARTS, _SHORT, _LONGEST_TEXT = 3, 6, 70, 400
_PRIVATE_MODULE = re.compile(r"\w\._[a-z]")  # as in a pickle
_SCALARS = (bool, int, float, str, bytes, type(None))
_REGISTERED = (abc.Sequence, abc.MutableSequence, abc.Mapping, abc.MutableMapping, abc.Set)

Facet = tuple[str, str]  # an expression, and another for its value


class Facets:
    def __init__(self, project: Project, names: Names, folder: str) -> None:
        self._project, self._names, self._folder = project, names, folder

    def of(self, path: str, value: Any, depth: int = 0) -> Iterator[Facet]:
        """The most telling first. Whatever raises when it is looked at is left out."""
        kind: Any = type(value)
        if kind in _SCALARS:
            yield from self._of_scalar(path, value, depth)
            return
        whole = self._write(value) if kind.__eq__ is not object.__eq__ else None
        if kind.__module__ == "numpy":
            yield from self.of(f"{path}.tolist()", value.tolist(), depth)
            yield from self.of(f"{path}.shape", value.shape, depth)
            yield f"{path}.dtype.kind", repr(value.dtype.kind)
        elif whole and len(whole) <= _SHORT:
            yield path, whole
            is_ordered = kind is dict and len(value) > 1 and not path.startswith("dict(")
            if is_ordered and (keys := self._write(list(value))):
                yield f"list({path})", keys
            if not kind.__module__.startswith(("builtins", "collections", "datetime")):
                yield from self._of_parts(path, value, depth)
        else:
            yield from self._of_parts(path, value, depth)
            if whole and len(whole) <= _LONGEST_TEXT:
                yield path, whole

    def _of_scalar(self, path: str, value: Any, depth: int) -> Iterator[Facet]:
        if type(value) is float and math.isnan(value):
            yield f"repr({path})", "'nan'"
        elif type(value) is float and len(repr(value)) > 10:
            yield path, f"pytest.approx({value:.9g})"
        elif isinstance(value, str | bytes) and len(value) > _LONGEST_TEXT:
            yield f"len({path})", str(len(value))
            yield from self._of_scalar(f"{path}[:{_SHORT}]", value[:_SHORT], depth)
        elif (text := self._write(value)) and len(text) < 2 * _LONGEST_TEXT:
            yield from [] if _PRIVATE_MODULE.search(text) else [(path, text)]
        if type(value) in (int, float) and not depth:
            yield f"type({path})", type(value).__name__

    def _of_parts(self, path: str, value: Any, depth: int) -> Iterator[Facet]:
        for part_path, take in self._parts(path, value) if depth < _DEEPEST else ():
            with suppress(Exception):
                yield from self.of(part_path, take(), depth + 1)

    def _parts(self, path: str, value: Any) -> Iterator[tuple[str, Callable[[], object]]]:
        kind: Any = type(value)
        if kind in (list, tuple, dict, set, frozenset):
            yield f"len({path})", value.__len__
            keys = value if kind is dict else range(len(value) * (kind in (list, tuple)))
            for key in [*itertools.islice(keys, _MOST_PARTS), *[-1] * (kind is list)]:
                if written := self._write(key):
                    yield f"{path}[{written}]", functools.partial(value.__getitem__, key)
            return
        if (
            isinstance(value, type | PurePath)
            or inspect.isroutine(value)
            or inspect.ismodule(value)
        ):
            return
        if isinstance(value, abc.Mapping):
            yield f"dict({path})", lambda: dict(value)
            if _keeps_order(kind):
                yield f"list({path})", lambda: _all_items(value)
        elif isinstance(value, abc.Set):
            yield f"set({path})", lambda: set(value)
        elif isinstance(value, abc.Iterable) and not hasattr(kind, "_fields"):
            yield f"list({path})", lambda: _all_items(value)
        own = (name for name in getattr(value, "__dict__", ()) if not name.startswith("_"))
        for name in dict.fromkeys([*own, *_public_attributes(kind)]):
            yield f"{path}.{name}", functools.partial(getattr, value, name)
        if isinstance(value, abc.Sized) and not hasattr(kind, "_fields"):
            yield f"len({path})", lambda: len(value)
        if not (hasattr(kind, "_fields") or dataclasses.is_dataclass(kind)):
            is_unordered = isinstance(value, abc.Mapping | abc.Set) and not _keeps_order(kind)
            if kind.__repr__ is not object.__repr__ and not (is_unordered and len(value) > 1):
                yield f"repr({path})", lambda: repr(value)
            for base in _registered_bases(kind):
                name = self._names.import_("collections.abc", base.__name__)
                yield f"isinstance({path}, {name})", lambda: True
        if not kind.__name__.startswith("_"):
            yield f"type({path}).__name__", lambda: kind.__name__

    def _write(self, value: object) -> str | None:
        with suppress(Unwritable):
            return Literals(self._names, self._special).write(value)
        return None

    def _special(self, value: object) -> str | None:
        if not isinstance(value, str | PurePath):
            return None
        text = str(value)
        if text.startswith(f"{self._folder}/"):
            written = f"tmp_path / {text.removeprefix(f'{self._folder}/')!r}"
            return f"str({written})" if isinstance(value, str) else written
        if self._project.setup.scratch in text or ADDRESS.search(text):
            raise Unwritable
        return None


def _keeps_order(kind: type) -> bool:
    """The order of any other mapping or set is an accident of how it is stored."""
    return issubclass(kind, dict) or any(word in kind.__name__ for word in ("Ordered", "Sorted"))


def _all_items(value: abc.Iterable[object]) -> list[object]:
    items = list(itertools.islice(value, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise Unwritable
    return items


@functools.cache
def _public_attributes(kind: type) -> list[str]:
    members = {n: v for base in reversed(kind.__mro__) for n, v in vars(base).items()}
    return [
        name
        for name, member in members.items()
        if not name.startswith(("_", "gi_", "model_"))
        if inspect.isdatadescriptor(member)
        or isinstance(member, functools.cached_property)
        or type(member) in _SCALARS
    ]


@functools.cache
def _registered_bases(kind: type) -> list[type]:
    return [base for base in _REGISTERED if issubclass(kind, base) and base not in kind.__mro__]
