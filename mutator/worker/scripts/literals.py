"""Writes a value as an expression that a test could hold: with public names, or not at all."""

import ast
import builtins
import collections
import dataclasses
import enum
import io
import re
import sys
from collections.abc import Callable
from pathlib import PurePath
from types import FunctionType
from typing import Any, NoReturn

from mutator.worker.examples.as_python import Writer
from mutator.worker.syntax import nodes_of

from .names import Names

_WRITTEN_BY_REPR = ("datetime", "decimal", "fractions", "ipaddress", "uuid")
_LONGEST_ARRAY = 50


class Unwritable(Exception):
    pass


class Literals(Writer):
    """`write` raises Unwritable. `special` may give another expression for any part."""

    def __init__(self, names: Names, special: Callable[[Any], str | None]) -> None:
        super().__init__()
        self._names, self._special = names, special
        self._room = 500

    def unwritable(self, description: str) -> NoReturn:
        raise Unwritable

    def name(self, thing: Any) -> str:
        return self._names.of(thing) or self.unwritable("")

    def keywords(self, fields: Any) -> str:
        if any(name.startswith("_") for name in fields):
            raise Unwritable
        return super().keywords(fields)

    def _write(self, value: Any) -> str:
        return self._special(value) or super()._write(value)

    def _write_named(self, value: Any) -> str:
        if isinstance(value, FunctionType) and not self._names.of(value):
            return _as_lambda(value)
        if isinstance(value, enum.Enum) or not dataclasses.is_dataclass(value):
            return super()._write_named(value)
        if isinstance(value, type):
            return self.name(value)
        given = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
        return f"{self.name(type(value))}({self.keywords(given)})"

    def write_other(self, value: Any) -> str:
        kind: Any = type(value)
        arguments: list[object]
        if kind.__module__ in _WRITTEN_BY_REPR:
            module = self._names.import_(kind.__module__)
            return f"{module}." + repr(value).removeprefix(f"{kind.__module__}.").replace(
                f"{kind.__module__}.", f"{module}."
            )
        if kind.__module__ == "numpy" and "numpy" in sys.modules and value.size <= _LONGEST_ARRAY:
            maker = "array" if kind.__name__ == "ndarray" else kind.__name__
            return f"{self._names.import_('numpy')}.{maker}({self.write(value.tolist())})"
        if isinstance(value, PurePath):
            return f"{self._names.import_('pathlib', 'Path')}({str(value)!r})"
        if kind is re.Pattern:
            flags = f", {value.flags}" * (value.flags not in (0, re.UNICODE))
            return f"{self._names.import_('re')}.compile({value.pattern!r}{flags})"
        if kind in (type(iter([])), type(iter(())), type(iter(range(0)))):
            _, (items,), *position = value.__reduce__()
            return f"iter({self.write(items[(position and position[0]) or 0 :])})"
        if kind is slice:
            arguments = [value.start, value.stop, value.step]
        elif kind in (io.StringIO, io.BytesIO):
            arguments = [value.getvalue()]
        elif kind in (collections.OrderedDict, collections.Counter):
            arguments = [dict(value)]
        elif kind is collections.defaultdict:
            arguments = [value.default_factory, dict(value)]
        elif kind is collections.deque:
            arguments = [list(value), *[value.maxlen] * (value.maxlen is not None)]
        else:
            raise Unwritable
        return f"{self.name(kind)}({', '.join(map(self.write, arguments))})"


def _as_lambda(function: FunctionType) -> str:
    """For a function of one expression that uses only its parameters and builtins."""
    code = function.__code__
    match nodes_of(code):
        case [ast.Lambda(arguments, body) | ast.FunctionDef(_, arguments, [ast.Return(body)])]:
            names = {node.id for node in ast.walk(body or arguments) if isinstance(node, ast.Name)}
            free = names - set(code.co_varnames) - (vars(builtins).keys() - function.__globals__)
            if body and not (free or function.__defaults__ or arguments.kwonlyargs):
                parameters = [each.arg for each in arguments.posonlyargs + arguments.args]
                parameters += [f"*{arguments.vararg.arg}"] if arguments.vararg else []
                return f"lambda {', '.join(parameters)}: {ast.unparse(body)}".replace(" :", ":", 1)
    raise Unwritable
