"""Follows a property's names to the code that it may call, and gathers that code's literals.

It runs none of the functions, so the result does not depend on which examples were tried. Live
objects only tell where a name leads. Their values count only if they were handed to the property,
as by a closure, and they are read without `getattr`, which could run the user's code.
"""

import ast
import enum
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial, partialmethod, singledispatchmethod
from itertools import islice
from types import FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from mutator.check.generator import Gen

from .formulas import evaluate
from .imports import Namespace, imported, namespace_of
from .literals import SCALARS, Dotted, Mentions, Role, flattened
from .outlines import Binding, is_project_file, outline_of, qualified_name
from .values import NO_CONSTANTS, Constants

_MOST_STEPS = 20_000
_MOST_ITEMS = 200  # of a table that may hold functions
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")
_CHANGES = ("add", "append", "clear", "extend", "insert", "pop", "remove", "setdefault", "update")
_WRAPPERS: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset"),
    cached_property: ("func",),
    singledispatchmethod: ("dispatcher",),
    partialmethod: ("func", "args"),
    partial: ("func", "args"),
}


def constants_of(given: Iterable[object], fixtures: Iterable[object] = ()) -> Constants:
    """The constants of these functions, generators and values, and of all the code they lead to.

    Only the code of `fixtures` counts, since their values may differ from one process to the next.
    """
    reach = _Reach()
    for thing in given:
        reach.follow(thing, live=True)
    for thing in fixtures:
        reach.follow(thing, live=False)
    return reach.finish()


class _Reach:
    """A breadth-first search. With `live`, the numbers and strings that an object holds count."""

    def __init__(self) -> None:
        self._ranks: dict[tuple[type, Any], tuple[Role, int]] = {}
        self._pending: deque[tuple[int, Callable[..., None], tuple[Any, ...]]] = deque()
        self._distance = 0
        self._done: dict[object, object] = {}  # the values keep the ids in the keys in use
        # The type behind `x.total` is not known, so each such name is tried on each class so far.
        self._attributes: dict[str, Role] = {}
        self._holders: dict[str, list[tuple[Any, bool]]] = {}  # by the names that they have
        self._fields: list[tuple[str, object, Role]] = []
        self._changing: set[str] = set()  # the names of what is state, and no constant

    def finish(self) -> Constants:
        for _ in range(_MOST_STEPS):
            if not self._pending:
                break
            self._distance, step, arguments = self._pending.popleft()
            step(*arguments)
        for name, value, role in self._fields:
            if name not in self._changing:
                self._add_live(value, role)
        return Constants(self._ranks) if self._ranks else NO_CONSTANTS

    def follow(self, thing: object, live: bool, role: Role = Role.COMPARED) -> None:
        if live:
            self._add_live(thing, role)
        if thing is not None and type(thing) not in SCALARS and self._is_new(thing, live):
            self._pending.append((self._distance + 1, self._open, (thing, live)))

    def _is_new(self, thing: object, *details: object) -> bool:
        key = (id(thing), *details)
        is_new = key not in self._done
        self._done[key] = thing
        return is_new

    def _add(self, value: object, role: Role) -> None:
        key, rank = (type(value), value), (role, self._distance)
        self._ranks[key] = min(self._ranks.get(key, rank), rank)

    def _add_live(self, value: object, role: Role) -> None:
        for scalar in flattened(value):
            if not (type(scalar) is str and len(scalar) > 1 and os.path.isabs(scalar)):
                self._add(scalar, role)  # a path would differ from one checkout to the next

    def _open(self, thing: Any, live: bool) -> None:
        kind = type(thing)
        if kind is FunctionType:
            self._function(thing, live)
        elif kind is Gen:
            for part in (*thing.parts, thing.target):
                self.follow(part, live=False)
        elif kind in _WRAPPERS:
            keywords = getattr(thing, "keywords", {}).values()
            for part in (*(getattr(thing, name) for name in _WRAPPERS[kind]), *keywords):
                self.follow(part, live)
        elif kind in (tuple, list, dict, MappingProxyType):
            parts = thing if kind in (tuple, list) else thing.values()
            for part in list(islice(parts, _MOST_ITEMS)):
                if callable(part) or type(part) is tuple or _is_project_class(type(part)):
                    self._follow_shared(part, live)
        elif issubclass(kind, type):
            self._class(thing)
        else:
            self.follow(namespace_of(thing).get("__wrapped__"), live)
            if _is_project_class(kind) or kind.__name__ == "SimpleNamespace":
                self.follow(kind, live=False)
                self._hold(thing, live)
            elif kind is ModuleType and is_project_file(_file_of(namespace_of(thing))):
                self._hold(thing, live)

    def _follow_shared(self, thing: object, live: bool) -> None:
        """Follow what a variable of a module holds. Any test may have changed its fields."""
        is_code = type(thing) in (FunctionType, partial, dict, list)
        self.follow(thing, live and is_code)

    def _function(self, function: FunctionType, live: bool) -> None:
        code, own = function.__code__, vars(function)
        cells: dict[str, object] = {}
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # it is not assigned yet
                cells[variable] = cell.cell_contents
        is_generated = code.co_qualname.startswith("__create_fn__")  # by `dataclass`
        if is_generated or not is_project_file(code.co_filename):
            # It may be a library's decorator around a function of the project.
            wrapped = [own["__wrapped__"]] if "__wrapped__" in own else cells.values()
            for part in wrapped:
                if type(part) is FunctionType or "__wrapped__" in own:
                    self.follow(part, live)
            self.follow(own.get("registry"), live)  # of `singledispatch`
            return
        outline = outline_of(code.co_filename, code)
        nodes = outline.functions(code) if outline else []
        readings = [outline.mentions(node, is_called=True) for node in nodes if outline]
        for mentions in readings or [Mentions.of_bytecode(code)]:
            if code.co_name not in _CONSTRUCTORS:
                self._changing |= mentions.assigned
            self._note(mentions, function.__globals__, Role.OTHER)
            for name, role in mentions.names:
                if name[0] in mentions.imports:
                    self._import(mentions.imports[name[0]], function.__globals__, name, role, live)
                elif name[0] in mentions.locals:
                    continue
                elif name[0] in cells:
                    self._cell(function, cells[name[0]], name, role, live)
                else:
                    self._variable(function.__globals__, name, role, live)
        for default in (*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()):
            # The source has the defaults too, but not those of `lambda x, limit=limit: ...`.
            is_local = "<lambda>" in code.co_qualname or "<locals>" in code.co_qualname
            self.follow(default, live and (is_local or not nodes))

    def _note(self, mentions: Mentions, namespace: Namespace, inherited: Role) -> None:
        for value, role in mentions.literals:
            self._add(value, min(role, inherited))
        for formula, role in mentions.formulas:
            if (value := evaluate(formula, partial(_definition, namespace))) is not None:
                self._add(value, min(role, inherited))
        for name, role in mentions.attributes:
            if role < self._attributes.get(name, len(Role)):
                self._attributes[name] = role
                for holder, live in self._holders.get(name, ()):
                    self._attribute(holder, name, role, live)

    def _cell(
        self, function: FunctionType, value: object, name: Dotted, role: Role, live: bool
    ) -> None:
        """A variable of an enclosing function. If that assigns it, the assignment counts."""
        code = function.__code__
        outline, scope = outline_of(code.co_filename, code), qualified_name(code)
        bindings: list[Binding] = []
        while outline and not bindings and (scope := scope.rpartition(".<locals>.")[0]):
            bindings = outline.bound(f"{scope}.<locals>.", name[0])
        for binding in bindings:
            if outline and isinstance(binding, ast.expr):
                self._value(outline.mentions(binding), function.__globals__, role, live)
        if type(value) is ModuleType and name[1:]:
            self._variable(namespace_of(value), name[1:], role, live)
        elif type(value) is not ModuleType:
            # `limit = case.limit` only passes a value on, and the source does not tell which.
            passed_on = ast.Name | ast.Attribute | ast.Subscript
            is_given = all(isinstance(binding, passed_on) for binding in bindings)
            self.follow(value, live and (is_given or not flattened(value)), role)
            if live and is_given and type(value) in (list, set, dict):
                self._changing.update(name[:1] if name[1:] and name[1] in _CHANGES else ())
                self._fields.append((name[0], tuple(value), role))  # type: ignore[arg-type]

    def _variable(self, namespace: Namespace, name: Dotted, role: Role, live: bool) -> None:
        """A variable of a module, or of the module that it names."""
        first, rest = name[0], name[1:]
        if first not in namespace or not self._is_new(namespace, name, role, live):
            return
        value, path = namespace[first], _file_of(namespace)
        if type(value) is ModuleType:
            if rest and is_project_file(_file_of(inner := namespace_of(value))):
                self._variable(inner, rest, role, live)
            return
        self._follow_shared(value, live)
        if type(value) is FunctionType or issubclass(type(value), type):
            return
        if (outline := outline_of(path)) is None:
            self._add_live(value, role)
            return
        for binding in outline.bound("", first) or outline.bound("", "*"):
            if isinstance(binding, ast.expr):
                self._value(outline.mentions(binding), namespace, role, live)
            else:
                self._import(binding, namespace, (first,), role, live)

    def _import(
        self, statement: Any, namespace: Namespace, name: Dotted, role: Role, live: bool
    ) -> None:
        if found := imported(statement, namespace, name):
            self._variable(*found, role, live)

    def _value(self, mentions: Mentions, namespace: Namespace, role: Role, live: bool) -> None:
        """The right side of an assignment."""

        def read() -> None:
            self._note(mentions, namespace, role)
            for name, own_role in mentions.names:
                if name[0] not in mentions.locals:
                    self._variable(namespace, name, min(role, own_role), live)

        if self._is_new(mentions, role, live):
            self._pending.append((self._distance, read, ()))

    def _class(self, kind: type) -> None:
        if not _is_project_class(kind):
            return
        for base in kind.__bases__:
            self.follow(base, live=False)
        self._hold(kind, live=False)
        # Syntax calls the special methods, and a value finds its member of an enum, without a name.
        for name, member in list(vars(kind).items()):
            if name.startswith("__") and type(member) in (FunctionType, staticmethod):
                self.follow(member, live=True)
        if issubclass(kind, enum.Enum):
            for name in vars(kind).get("_member_names_", ()):
                self._attribute(kind, name, Role.OTHER, live=False)

    def _hold(self, holder: object, live: bool) -> None:
        for name in _attribute_names(holder):
            self._holders.setdefault(name, []).append((holder, live))
            if name in self._attributes:
                self._attribute(holder, name, self._attributes[name], live)

    def _attribute(self, holder: Any, name: str, role: Role, live: bool) -> None:
        if type(holder) is ModuleType:
            self._variable(namespace_of(holder), (name,), role, live)
        elif issubclass(type(holder), type):
            self._class_attribute(holder, name, role)
        elif (value := _field(holder, name)) is not None:
            if not flattened(value):
                self.follow(value, live)
            elif live:
                self._fields.append((name, value, role))

    def _class_attribute(self, kind: type, name: str, role: Role) -> None:
        member = vars(kind).get(name, vars(kind).get(_private_prefix(kind) + name))
        if type(member) is FunctionType or type(member) in _WRAPPERS:
            self.follow(member, live=True)
            return
        self._follow_shared(member, live=False)
        namespace = namespace_of(sys.modules.get(kind.__module__))
        if (outline := outline_of(_file_of(namespace))) is None:
            self._add_live(member, role)
            return
        for binding in outline.bound(f"{kind.__qualname__}.", name):
            if isinstance(binding, ast.expr):
                self._value(outline.mentions(binding), namespace, role, live=False)


def _definition(namespace: Namespace, name: Dotted) -> tuple[ast.expr, Any] | None:
    """The one expression that a module assigns to a name, and a like function for its names."""
    for _ in range(len(name) + 10):  # imports may go round in a circle
        value = namespace.get(name[0])
        if name[1:]:
            if type(value) is not ModuleType:
                return None
            namespace, name = namespace_of(value), name[1:]
            continue
        path = _file_of(namespace)
        outline = outline_of(path) if type(value) in SCALARS and is_project_file(path) else None
        match outline.bound("", name[0]) if outline else []:
            case [ast.expr() as expression]:
                return expression, partial(_definition, namespace)
            case [ast.ImportFrom() as statement] if found := imported(statement, namespace, name):
                namespace, name = found
            case _:
                return None
    return None


def _attribute_names(holder: Any) -> list[str]:
    """The names of what an object, a module or a class itself has, as the source writes them."""
    if not issubclass(type(holder), type):
        return sorted({*namespace_of(holder), *vars(type(holder))}, key=str)
    prefix, fields = _private_prefix(holder), vars(holder).get("__dataclass_fields__", ())
    names = {*vars(holder), *fields}
    return sorted(n.removeprefix(prefix) if n.startswith(f"{prefix}__") else n for n in names)


def _private_prefix(kind: type) -> str:
    return f"_{kind.__name__.lstrip('_')}"


def _field(instance: Any, name: str) -> object:
    kind = type(instance)
    member = vars(kind).get(name)
    if type(member).__name__ in ("member_descriptor", "_tuplegetter"):  # a slot, or of a NamedTuple
        with suppress(AttributeError):
            return member.__get__(instance, kind)
    return namespace_of(instance).get(name)


def _file_of(namespace: Mapping[str, Any]) -> str:
    path = namespace.get("__file__")
    if isinstance(path, str):
        return path
    is_builtin = namespace.get("__name__") in sys.stdlib_module_names
    return "<frozen builtin>" if is_builtin else "<no file>"


def _is_project_class(kind: type) -> bool:
    name = vars(kind).get("__module__")
    return isinstance(name, str) and is_project_file(_file_of(namespace_of(sys.modules.get(name))))
