"""Learns the form of the values at one point of the code, and proposes slightly wrong ones."""

import dataclasses
import datetime
import enum
import itertools
import json
import numbers
from collections import defaultdict
from collections.abc import Iterable, Iterator
from types import NoneType
from typing import Any

from mutator.groups import in_turn
from mutator.wire.watching import VALUE, Sabotage
from mutator.worker.examples.as_python import attributes_of

_DEEPEST, _MOST_PARTS, _LONGEST_RECORD, _MOST_MEMBERS = 3, 24, 4, 3
_NUMBER_CHANGES = ("{0} + 1", "-1", "{0} - 1", "0", "{0} + 1000")
_TEXT_CHANGES = ('{0} + {1}"x"', '{1}""', "{0}[1:]", "{0}.swapcase()", '{1}" " + {0}')
_BUILTINS = (bool, int, float, str, bytes, list, tuple, dict, set, frozenset)


class _Form:
    """What the values of one type have had in common."""

    def __init__(self) -> None:
        self.parts: dict[Any, Seen] = defaultdict(Seen)  # by field, key or index
        self.lengths: set[int] = set()


class Seen:
    def __init__(self) -> None:
        self._forms: dict[type, _Form] = defaultdict(_Form)

    def add(self, value: Any, depth: int = 0) -> None:
        form = self._forms[type(value)]
        if type(value) in (list, tuple, dict):
            form.lengths.add(len(value))
        if depth < _DEEPEST:
            for key, part in itertools.islice(_parts(value), _MOST_PARTS):
                form.parts[key].add(part, depth + 1)

    def sabotages(self, namespace: dict[str, Any]) -> list[Sabotage]:
        """`namespace` has the names that the code can use."""
        found = [Sabotage(code) for code in self._changes(VALUE, namespace)]
        found += (Sabotage(code, is_statement=True) for code in self._writes(VALUE, namespace))
        return list(dict.fromkeys(found))

    def _changes(self, value: str, namespace: dict[str, Any]) -> Iterator[str]:
        """Expressions, made from `value`, which is itself a name, an attribute or an item."""
        for kind, form in self._forms.items():
            for change in _changes(kind, form, value, namespace):
                if len(self._forms) == 1 or value not in change:
                    yield change
                else:
                    yield f"({change}) if {self._test(kind, value)} else {value}"
        if NoneType in self._forms and len(self._forms) > 1:
            yield "None"

    def _writes(self, value: str, namespace: dict[str, Any]) -> Iterator[str]:
        """Statements that change an attribute of an object which has no way to make a copy."""
        for kind, form in self._forms.items():
            if len(self._forms) == 1 and _is_plain_object(kind):
                yield from in_turn(
                    [
                        *(f"{value}.{n} = {c}" for c in part._changes(f"{value}.{n}", namespace)),
                        *part._writes(f"{value}.{n}", namespace),
                    ]
                    for n, part in form.parts.items()
                )

    def _test(self, kind: type, value: str) -> str:
        if self._forms.keys() == {kind, NoneType}:
            return f"{value} is not None"
        if kind in _BUILTINS:
            return f"isinstance({value}, {kind.__name__})"
        return f'type({value}).__name__ == "{kind.__name__}"'


def _parts(value: Any) -> Iterable[tuple[Any, object]]:
    kind = type(value)
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        return zip(kind._fields, value, strict=True)
    if kind in (list, tuple):
        return [*enumerate(value[:_LONGEST_RECORD]), *((-1, last) for last in value[-1:])]
    if isinstance(value, dict):
        return ((key, part) for key, part in dict.items(value) if type(key) in (str, int))
    if _copier(kind) or _is_plain_object(kind):
        attributes = attributes_of(value).items()
        return ((n, part) for n, part in attributes if n.isidentifier() and "__" not in n)
    return ()


def _changes(kind: type, form: _Form, value: str, namespace: dict[str, Any]) -> Iterable[str]:
    def changed(key: object, code: str) -> Iterator[str]:
        return form.parts[key]._changes(code, namespace)

    if copier := _copier(kind):
        return in_turn(
            [copier.format(value, name, change) for change in changed(name, f"{value}.{name}")]
            for name in form.parts
        )
    if issubclass(kind, enum.Enum):
        return [_member(member, value, namespace) for member in kind][: _MOST_MEMBERS + 1]
    if kind is bool or kind.__name__ in ("bool", "bool_"):
        return [f"not {value}", "True", "False"]
    if issubclass(kind, numbers.Number):
        return [change.format(value) for change in _NUMBER_CHANGES]
    if kind in (str, bytes):
        return [change.format(value, "b" * (kind is bytes)) for change in _TEXT_CHANGES]
    if kind in (list, tuple):
        return _sequence_changes(kind, form, value, namespace)
    if issubclass(kind, dict):
        rebuilt = "{}" if kind is dict else f"type({value})({{}})"
        keys = {key: json.dumps(key) for key in form.parts}
        by_key = (
            [f"{{**{value}, {key}: {change}}}" for change in changed(raw, f"{value}[{key}]")]
            for raw, key in keys.items()
        )
        own = ["{}", f"dict(list({value}.items())[1:])", f'{{**{value}, "extra": 0}}']
        return map(rebuilt.format, in_turn([own, *by_key]))
    if kind in (set, frozenset):
        name = kind.__name__
        return [f"{name}()", f"{name}(sorted({value}, key=repr)[1:])", f"{value} | {{-1}}"]
    if issubclass(kind, datetime.date):
        return [f"{value}.replace(year={value}.year + 4)"]
    if issubclass(kind, datetime.timedelta):
        return [f"{value} * 2", f"-{value}"]
    if kind.__name__ == "ndarray":
        return [f"{value} + 1", f"-{value} - 1", f"{value}[1:]", f"{value}[::-1]"]
    if issubclass(kind, Iterator):
        return ["iter([])", f"(item for n, item in enumerate({value}) if n)"]
    return ()


def _sequence_changes(
    kind: type, form: _Form, value: str, namespace: dict[str, Any]
) -> Iterable[str]:
    opening, closing = "[]" if kind is list else "()"
    length = max(form.lengths)
    is_record = kind is tuple and len(form.lengths) == 1 and 1 < length <= _LONGEST_RECORD
    by_index = []
    for index in range(length) if is_record else (0, -1)[:length]:
        others = [f"{value}[{n}]" for n in range(length)] if is_record else []
        before = others[:index] if is_record else [f"*{value}[:-1]"] * (index < 0)
        after = others[index + 1 :] if is_record else [f"*{value}[1:]"] * (index == 0)
        guard = f" if {value} else {value}" * (0 in form.lengths)
        by_index.append(
            [
                f"{opening}{', '.join([*before, change, *after])}{closing}{guard}"
                for change in form.parts[index]._changes(f"{value}[{index}]", namespace)
            ]
        )
    whole = [opening + closing, f"{value}[:-1]", f"{value} + {value}[-1:]"]
    whole += [f"{value}[::-1]", f"{value}[1:]"]
    return in_turn([*by_index, whole] if is_record else [whole, *by_index])


def _member(member: enum.Enum, value: str, namespace: dict[str, Any]) -> str:
    kind = type(member)
    if namespace.get(member.name) is member:
        return str(member.name)
    owner = kind.__name__ if namespace.get(kind.__name__) is kind else f"type({value})"
    return f"{owner}.{member.name}"


def _copier(kind: type) -> str:
    """The code for a copy of {0} in which the field {1} is {2}."""
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return "{0}._replace({1}={2})"
    if dataclasses.is_dataclass(kind):
        return "dataclasses.replace({0}, {1}={2})"
    if hasattr(kind, "__attrs_attrs__"):
        return "attr.evolve({0}, {1}={2})"
    return '{0}.model_copy(update={{"{1}": {2}}})' if hasattr(kind, "model_copy") else ""


def _is_plain_object(kind: type) -> bool:
    is_made_in_python = any({"__dict__", "__slots__"} & vars(base).keys() for base in kind.__mro__)
    others = (type, enum.Enum, BaseException, numbers.Number, type(json), type(_copier), *_BUILTINS)
    return is_made_in_python and not issubclass(kind, others) and not _copier(kind)
