"""Lists what a user of the mutated packages can call, with values to try for each parameter."""

import enum
import functools
import inspect
import typing
from collections import abc
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, ModuleType, NoneType, UnionType
from typing import Any, Literal

from mutator.wire.scripts import SPECIAL_METHODS, Entry, Parameter
from mutator.worker.context import Project
from mutator.worker.loading.import_hook import module_file

from .literals import Literals, Unwritable
from .names import Names, is_of_tests, is_public

_SAMPLES: dict[object, tuple[str, ...]] = {
    int: ("1", "0", "-1", "3"),
    float: ("1.5", "0.0", "-1.0"),
    str: ("'ab'", "''", "'A b'"),
    bytes: ("b'ab'", "b''"),
    bool: ("False", "True"),
    NoneType: ("None",),
    abc.Callable: ("lambda *args: args[0]", "lambda *args: True"),
}
_PASSED: dict[object, Literal["either", "position", "keyword", "many"]] = {
    inspect.Parameter.POSITIONAL_ONLY: "position",
    inspect.Parameter.POSITIONAL_OR_KEYWORD: "either",
    inspect.Parameter.KEYWORD_ONLY: "keyword",
    inspect.Parameter.VAR_POSITIONAL: "many",
}
_DEEPEST_HINT = 3


def class_key(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


class Api:
    def __init__(self, project: Project, names: Names) -> None:
        self.entries: list[Entry] = []
        self.enums: dict[str, tuple[str, ...]] = {}
        self.by_code: dict[CodeType, tuple[Entry, Any]] = {}  # with the function
        self._project, self._names = project, names
        modules = sorted(project.modules(), key=lambda module: module.__name__)
        mutated = [module for module in modules if self._source(module_file(module))]
        packages = {module.__name__.partition(".")[0] for module in mutated}
        others = (m for m in modules if m.__name__.partition(".")[0] in packages)
        for module in dict.fromkeys([*mutated, *others]):
            if module in mutated or not is_of_tests(module.__name__):
                self._add_module(module)

    def _source(self, path: str | None) -> str:
        return self._project.sources.name_of(path or "<unknown>") or ""

    def _add_module(self, module: ModuleType) -> None:
        file = self._source(module_file(module))
        for attribute, value in list(vars(module).items()):
            is_code = isinstance(value, type) or (callable(value) and _code(value))
            if is_code and getattr(value, "__module__", None) != module.__name__:
                continue
            is_data = type(value) in (bool, int, float, str, bytes)  # a test of a table is a copy
            wanted = is_code or (is_data and file and attribute.isupper())
            name = self._names.of_global(module.__name__, attribute, value) if wanted else None
            if isinstance(value, type):
                self._add_class(value, name, file)
            elif name and is_code:
                self._add(Entry("call", name, "", file, attribute), value, skip=0)
            elif name:
                self.entries.append(Entry("value", name, "", file, attribute))

    def _add_class(self, kind: type, name: str | None, file: str) -> None:
        owner = class_key(kind)
        if name and issubclass(kind, enum.Enum):
            self.enums[name] = tuple(kind.__members__)
        elif name:
            entry = Entry("call", name, owner, file, kind.__qualname__)
            self._add(entry, kind, skip=0)
            for maker in (kind.__new__, kind.__init__):  # type: ignore[misc]
                if (code := _code(maker)) and self._project.owns(code.co_filename):
                    self.by_code.setdefault(code, (self.entries[-1], maker))
        members = {n: v for base in reversed(kind.__mro__) for n, v in vars(base).items()}
        for attribute, member in members.items():
            function = getattr(member, "fget", None) or getattr(member, "__func__", member)
            function = member.func if isinstance(member, functools.cached_property) else function
            code = _code(function) if callable(function) else None
            is_special = attribute in SPECIAL_METHODS or attribute == "__call__"
            if not code or not (is_public(attribute) or is_special):
                continue
            if self._project.owns(code.co_filename) or "_collections_abc" in code.co_filename:
                entry = Entry("method", attribute, owner, file, code.co_qualname)
                if isinstance(member, property | functools.cached_property):
                    self._add(entry._replace(kind="attribute"), function, skip=1)
                    if setter := getattr(member, "fset", None):
                        self._add(entry._replace(name=f"{attribute} ="), setter, skip=1)
                elif not isinstance(member, classmethod | staticmethod):
                    self._add(entry, function, skip=1)
                elif name:
                    entry = entry._replace(kind="call", name=f"{name}.{attribute}", owner="")
                    self._add(entry, function, skip=isinstance(member, classmethod))

    def _add(self, entry: Entry, function: Any, *, skip: int) -> None:
        with suppress(TypeError, ValueError):  # it has no signature
            parameters = list(inspect.signature(function).parameters.values())[skip:]
            hints = _hints(function)
            described = tuple(
                self._parameter(each, hints.get(each.name))
                for each in parameters
                if each.kind in _PASSED
            )
            if template := SPECIAL_METHODS.get(entry.name):
                count = ("{1}" in template) + ("{2}" in template)
                by_position = (p._replace(passed="position", is_required=True) for p in described)
                described = tuple(by_position)[:count]
                if len(described) < count:
                    return
            takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
            entry = entry._replace(parameters=described, takes_any_keyword=takes_any)
        self.entries.append(entry)
        if not isinstance(function, type) and (code := _code(function)):
            self.by_code.setdefault(code, (entry, inspect.unwrap(function)))

    def _parameter(self, parameter: inspect.Parameter, hint: object) -> Parameter:
        has_default = parameter.default is not parameter.empty
        samples = list(self._samples(hint, 0))
        if has_default:
            samples += self._samples(type(parameter.default), 0) if hint is None else ()
            with suppress(Unwritable):
                samples.append(self._write(parameter.default))
        options = _options(hint)
        return Parameter(
            parameter.name,
            not has_default and _PASSED[parameter.kind] != "many",
            _PASSED[parameter.kind],
            tuple(dict.fromkeys(samples)),
            all(map(_is_finite, options)) and _PASSED[parameter.kind] != "many",
            tuple(class_key(each) for each in options if isinstance(each, type)),
        )

    def _samples(self, hint: Any, depth: int) -> Iterator[str]:
        for option in _options(hint) if depth < _DEEPEST_HINT else ():
            origin, arguments = typing.get_origin(option) or option, typing.get_args(option)
            if origin is Literal or (isinstance(origin, type) and issubclass(origin, enum.Enum)):
                with suppress(Unwritable):
                    yield from map(self._write, arguments or list(option))
            elif isinstance(origin, type) and origin in _SAMPLES:
                yield from _SAMPLES[origin]
            elif isinstance(origin, type) and origin.__module__ in ("builtins", abc.__name__):
                parts = [[*self._samples(each, depth + 1)] or _SAMPLES[int] for each in arguments]
                yield from _containers(origin, [*parts, _SAMPLES[int], _SAMPLES[int]], arguments)
            elif getattr(origin, "__name__", "") == "ndarray":
                numpy = self._names.import_("numpy")
                yield from (f"{numpy}.array([1.0, -2.0, 0.0])", f"{numpy}.array([])")
            elif getattr(origin, "__name__", "") in ("Path", "PathLike"):
                yield "tmp_path / 'file'"

    def _write(self, value: object) -> str:
        return Literals(self._names, lambda value: None).write(value)


def _containers(origin: type, parts: list[Any], arguments: tuple[Any, ...]) -> Iterator[str]:
    first, listed = parts[0], ", ".join(parts[0][:3])
    if issubclass(origin, abc.Mapping):
        yield from (f"{{{first[0]}: {parts[1][0]}}}", "{}")
    elif origin is tuple and arguments and ... not in arguments:
        yield f"({''.join(f'{each[0]}, ' for each in parts[: len(arguments)]).strip()})"
    elif origin is tuple:
        yield from (f"({listed},)", "()")
    elif issubclass(origin, abc.Set):
        yield from (f"{{{listed}}}", "set()")
    elif issubclass(origin, abc.Iterable):
        yield from (f"[{listed}]", "[]", f"[{first[0]}]")


def _options(hint: Any) -> tuple[Any, ...]:
    hint = getattr(hint, "__value__", getattr(hint, "__supertype__", hint))  # an alias
    if typing.get_origin(hint) in (typing.Union, UnionType):
        return tuple(option for part in typing.get_args(hint) for option in _options(part))
    return (hint,)


def _is_finite(hint: object) -> bool:
    is_enum = isinstance(hint, enum.EnumType) and not issubclass(hint, enum.Flag)
    return is_enum or hint in (bool, NoneType) or typing.get_origin(hint) is Literal


def _hints(function: Any) -> dict[str, Any]:
    holders = (
        (function, inspect.getattr_static(function, "__init__"))
        if isinstance(function, type)
        else (function,)
    )
    hints: dict[str, Any] = {}
    for holder in holders:
        with suppress(Exception):  # a hint may name what only a type checker imports
            hints |= typing.get_type_hints(holder)
    return hints


def _code(function: Any) -> CodeType | None:
    with suppress(Exception):  # a proxy may refuse any attribute
        code = getattr(inspect.unwrap(function), "__code__", None)
        return code if isinstance(code, CodeType) else None
    return None
