"""Serves the sources from memory, mutated or probed, however they come to be imported.

Files are matched by real path, so the module's name does not matter and no `.pyc` is read.
"""

import ast
import linecache
import marshal
import os
import runpy
import sys
import warnings
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from mutator.mutation import Edit, apply_edits
from mutator.wire.messages import Probes, SwapUnit
from mutator.wire.units import probe_units


class Compiled(NamedTuple):
    text: str
    unit_numbers: dict[str, int]
    code: dict[Probes, CodeType]


def compile_source(source: str | ast.Module, path: str, flags: int = 0) -> CodeType:
    # Under `-W error`, a warning about a mutant's odd but valid code would become a kill.
    with warnings.catch_warnings(action="ignore"):
        code: CodeType = compile(source, path, "exec", flags, dont_inherit=True)
    return code


def parse_source(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


class Program:
    def __init__(self, root: str, scratch: str) -> None:
        with open(os.path.join(scratch, "program"), "rb") as file:
            self.files = {
                name: Compiled(*fields) for name, fields in marshal.loads(file.read()).items()
            }
        self.paths = {name: os.path.realpath(os.path.join(root, name)) for name in self.files}
        self.probes: Probes = "none"
        self.edits: tuple[Edit, ...] = ()
        self.shows_mutant = False  # in tracebacks and the debugger
        self.served: set[str] = set()
        self.swapped: dict[str, list[SwapUnit]] = {}
        self._names = {path: name for name, path in self.paths.items()}
        self._name_by_spelling: dict[str, str | None] = {}

    def name_of(self, path: str) -> str | None:
        """The source file that a path leads to, if any."""
        if path not in self._name_by_spelling:
            name = self._names.get(os.path.realpath(path))
            if not os.path.isabs(path):
                return name
            self._name_by_spelling[path] = name
        return self._name_by_spelling[path]

    def edits_of(self, name: str) -> list[Edit]:
        return [edit for edit in self.edits if edit.file == name]

    def original_line(self, code: CodeType, line: int) -> int:
        """Where a line of the running program is in the file on disk."""
        name = self.name_of(code.co_filename)
        edits = self.edits_of(name) if name else []
        if name in self.swapped:  # then only the swapped units' own lines have moved
            own = [u for u in self.swapped[name] if f"{code.co_qualname}.".startswith(f"{u.name}.")]
            edits = [e for e in edits for u in own if u.first_line <= e.site.line <= u.last_line]
        for edit in sorted(edits, key=lambda edit: edit.start):
            text = self.files[edit.file].text
            first = text.count("\n", 0, edit.start) + 1
            old, new = text.count("\n", edit.start, edit.end), edit.text.count("\n")
            if line > first:
                line = line + old - new if line > first + new else min(line, first + old)
        return line

    def code(self, name: str) -> CodeType:
        self.served.add(name)
        self.swapped.pop(name, None)
        compiled, edits = self.files[name], self.edits_of(name)
        if not edits and self.probes in compiled.code:
            return compiled.code[self.probes]
        text = apply_edits(compiled.text, edits)
        if self.shows_mutant:
            path = self.paths[name]
            linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
        if self.probes == "none":
            return compile_source(text, self.paths[name])
        tree = probe_units(parse_source(text), compiled.unit_numbers)
        return compile_source(tree, self.paths[name])

    def install(self) -> None:
        from_disk = SourceFileLoader.get_code
        script_from_disk = runpy._get_code_from_file  # type: ignore[attr-defined]

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            name = self.name_of(loader.path)
            return self.code(name) if name else from_disk(loader, fullname)

        def get_script(*arguments: str) -> Any:
            found = script_from_disk(*arguments)
            if name := self.name_of(arguments[-1]):
                # Before 3.12 runpy wants the path back too.
                return (self.code(name), found[1]) if type(found) is tuple else self.code(name)
            return found

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
        runpy._get_code_from_file = get_script  # type: ignore[attr-defined]


def module_file(module: object) -> str | None:
    """Asks nothing of the module itself, which may be lazy."""
    if issubclass(type(module), ModuleType):
        file = object.__getattribute__(module, "__dict__").get("__file__")
        return file if isinstance(file, str) else None
    return None


def module_files() -> set[str]:
    return {file for module in list(sys.modules.values()) if (file := module_file(module))}
