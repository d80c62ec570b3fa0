"""Writes a value so that it always parses, and without running any of the project's code."""

import io
import re
import sys
from collections import defaultdict, deque
from pathlib import PurePath
from typing import Any

from mutator.wire.text import BUILD, OPAQUE
from mutator.worker.context import Project
from mutator.worker.examples.as_python import ADDRESS, Writer, attributes_of
from mutator.worker.loading.import_hook import module_file

_BASES: tuple[Any, ...] = (dict, list, tuple, set, frozenset, str, bytes, int, float)


class Snapshot(Writer):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project

    def unwritable(self, description: str) -> str:
        return f"{OPAQUE}({description!r})"

    def name(self, thing: Any) -> str:
        if "<" in thing.__qualname__:
            return self.unwritable(thing.__qualname__)
        return super().name(thing)

    def _write(self, value: Any) -> str:
        if isinstance(value, str | PurePath) and self._project.setup.scratch in str(value):
            text = self._project.real_paths(str(value))
            return self.unwritable(text.replace(self._project.home, "<temporary>"))
        return super()._write(value)

    def _write_named(self, value: Any) -> str:
        """A dataclass may hold more than its fields, such as what `__post_init__` sets."""
        fields = getattr(type(value), "__dataclass_fields__", None)
        if fields is not None and attributes_of(value).keys() - fields.keys():
            return self.write_other(value)
        return super()._write_named(value)

    def write_other(self, value: Any) -> str:
        kind = type(value)
        if isinstance(value, BaseException):
            own = {n: v for n, v in vars(value).items() if n.isidentifier() and n[0] != "_"}
            inside = filter(None, (*map(self.write, value.args), self.keywords(own)))
            return f"{self.name(kind)}({', '.join(inside)})"
        if kind.__module__ == "unittest.mock":
            return self.unwritable(re.sub(r" id='\d+'", "", f"mock with {value.mock_calls}"))
        if kind is memoryview:
            return f"memoryview({bytes(value)!r})"
        if kind in (io.StringIO, io.BytesIO):
            return f"{self.name(kind)}({value.getvalue()!r})"
        if kind is deque:
            return f"{self.name(kind)}({self.write(list(value))}, {value.maxlen})"
        if kind is defaultdict:
            parts = map(self.write, (value.default_factory, dict(value)))
            return f"{self.name(kind)}({', '.join(parts)})"
        if base := next((base for base in _BASES if isinstance(value, base)), None):
            plain = base.__getnewargs__(value)[0] if hasattr(base, "__getnewargs__") else None
            copy = dict(dict.items(value)) if base is dict else plain
            if copy is None:
                copy = base(base.__iter__(value))
            return f"{self.name(kind)}({self.write(copy)})"
        file = module_file(sys.modules.get(kind.__module__))
        if file and self._project.owns(file):
            attributes = {n: v for n, v in attributes_of(value).items() if n.isidentifier()}
            parts_ = filter(None, (self.name(kind), self.keywords(attributes)))
            return f"{BUILD}({', '.join(parts_)})"
        return self._write_foreign(value)

    def _write_foreign(self, value: Any) -> str:
        """Its `repr`, where that reads as a call of its class: Decimal('1'), datetime.date(...)."""
        kind, text = type(value), ADDRESS.sub("", repr(value))
        module = kind.__module__
        head = text.partition("(")[0]
        try:
            compile(text, "", "eval")
        except (SyntaxError, ValueError):
            return self.unwritable(text[:200])
        is_call = head == kind.__name__ or head.startswith(f"{module}.")
        return text if is_call else self.unwritable(text[:200])
