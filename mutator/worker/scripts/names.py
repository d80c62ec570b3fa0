"""Finds the public name by which a test would import a class or a function."""

import builtins
import importlib
import sys
from contextlib import suppress
from typing import Any

from mutator.wire.scripts import Imports


def is_public(dotted: str) -> bool:
    return not any(part.startswith(("_", "<")) for part in dotted.split("."))


def is_of_tests(module: str) -> bool:
    words = set(module.replace("_", ".").split("."))
    return not words.isdisjoint(("test", "tests", "conftest"))


class Names:
    def __init__(self, known: Imports) -> None:
        self.imports = dict(known)
        self._local = {origin: name for name, origin in known.items()}
        self._found: dict[int, tuple[object, str | None]] = {}

    def namespace(self) -> dict[str, Any]:
        """What the imports give. A mutant may have removed some."""
        namespace = {}
        for name, (module, attribute) in self.imports.items():
            with suppress(Exception):
                value = importlib.import_module(module)
                namespace[name] = getattr(value, attribute) if attribute else value
        return namespace

    def of(self, thing: Any) -> str | None:
        if id(thing) not in self._found:
            first, dot, rest = thing.__qualname__.partition(".")
            module = sys.modules.get(thing.__module__ or "")
            top = vars(module).get(first) if module and rest else thing
            name = self.of_global(thing.__module__ or "", first, top)
            is_known = name and is_public(thing.__qualname__)
            self._found[id(thing)] = thing, f"{name}{dot}{rest}" if is_known else None
        return self._found[id(thing)][1]

    def of_global(self, home: str, attribute: str, value: object) -> str | None:
        """It comes from the shortest public module of its package that has it."""
        if vars(builtins).get(attribute, Names) is value:
            return attribute
        package = home.partition(".")[0].lstrip("_")
        modules = [m for m in (package, home) if m in sys.modules]
        if attribute not in vars(sys.modules.get(package, builtins)):
            modules += [m for m in list(sys.modules) if m.startswith(f"{package}.")]
        holders = (
            module
            for module in modules
            if is_public(f"{module}.{attribute}") and not is_of_tests(module)
            if getattr(sys.modules[module], "__dict__", {}).get(attribute, Names) is value
        )
        best = min(holders, key=lambda m: (m.count("."), m != home, m), default=None)
        return best and self.import_(best, attribute)

    def import_(self, module: str, attribute: str = "") -> str:
        if (module, attribute) not in self._local:
            name = attribute or {"numpy": "np"}.get(module, module.rpartition(".")[2])
            while name in self.imports or name in vars(builtins):
                name = f"{module.rpartition('.')[2]}_{name}"
            self.imports[name], self._local[module, attribute] = (module, attribute), name
        return self._local[module, attribute]
