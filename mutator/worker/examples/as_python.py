"""Writes values as Python expressions, with little use of `repr`, which may be mutated."""

import dataclasses
import enum
import math
import re
from collections.abc import Iterable, Mapping
from types import BuiltinFunctionType, FunctionType
from typing import Any

from mutator.wire.text import storable

LONGEST = 20_000
_DEEPEST = 60
ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class Writer:
    def __init__(self) -> None:
        self._open: list[int] = []
        self._room = LONGEST  # in values, so that a huge or tangled one costs little

    def write(self, value: Any) -> str:
        self._room -= 1
        if id(value) in self._open or len(self._open) > _DEEPEST or self._room < 0:
            return self.unwritable("...")
        self._open.append(id(value))
        try:
            return self._write(value)
        except Exception as error:
            return self.unwritable(
                f"{type(value).__name__} whose repr raised {type(error).__name__}"
            )
        finally:
            self._open.pop()

    def write_other(self, value: Any) -> str:
        """A value of a type that says nothing of how to build it."""
        if not any("__repr__" in vars(kind) for kind in type(value).__mro__[:-1]):
            attributes = self.keywords(attributes_of(value))
            return f"<{type(value).__name__} {attributes}".rstrip() + ">"
        return ADDRESS.sub("", repr(value))

    def unwritable(self, description: str) -> str:
        return f"<{description}>"

    def name(self, thing: Any) -> str:
        name: str = thing.__qualname__.rpartition("<locals>.")[2]
        return name

    def _write(self, value: Any) -> str:
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return f"float('{value}')"
        if kind is int and value.bit_length() > 10_000:  # `repr` refuses these
            return hex(value)
        if value is None or kind in (bool, int, float, str, bytes, bytearray, range):
            return repr(value)
        if kind is complex:
            return f"complex({self.write(value.real)}, {self.write(value.imag)})"
        if kind is list:
            return f"[{self._join(value)}]"
        if kind is tuple:
            return f"({self._join(value)}{',' * (len(value) == 1)})"
        if kind is dict:
            pairs = (f"{self.write(key)}: {self.write(part)}" for key, part in value.items())
            return f"{{{', '.join(pairs)}}}"
        if kind in (set, frozenset):
            members = f"{{{', '.join(sorted(map(self.write, value)))}}}" if value else ""
            return members if members and kind is set else f"{kind.__name__}({members})"
        return self._write_named(value)

    def _write_named(self, value: Any) -> str:
        kind = type(value)
        if isinstance(value, enum.Enum):
            if value.name in kind.__members__:
                return f"{self.name(kind)}.{value.name}"
            return f"{self.name(kind)}({self.write(value.value)})"
        if isinstance(value, type | FunctionType | BuiltinFunctionType):
            return self.name(value)
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            fields = dict(zip(kind._fields, value, strict=True))
            return f"{self.name(kind)}({self.keywords(fields)})"
        if dataclasses.is_dataclass(value) and all(f.init for f in dataclasses.fields(value)):
            fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}
            return f"{self.name(kind)}({self.keywords(fields)})"
        return self.write_other(value)

    def _join(self, values: Iterable[Any]) -> str:
        return ", ".join(map(self.write, values))

    def keywords(self, fields: Mapping[str, Any]) -> str:
        return ", ".join(f"{name}={self.write(value)}" for name, value in fields.items())


def attributes_of(value: object) -> dict[str, Any]:
    state = object.__getstate__(value)
    parts: Any = state if isinstance(state, tuple) else (state,)  # a dict, and slots
    return {name: field for part in parts if part for name, field in part.items()}


def expressions(arguments: Mapping[str, object]) -> dict[str, str]:
    return {name: storable(Writer().write(value), LONGEST) for name, value in arguments.items()}
