"""Knows the mutated source files, and adds probes to them as Python's usual loader imports them.

Files are matched by real path, so the module's name does not matter. The mutant is on disk, so
any other loader meets it too, without probes.
"""

import ast
import builtins
import marshal
import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from io import open_code
from os import stat
from os.path import realpath
from types import CodeType, ModuleType
from typing import Any

from mutator.mutation import Edit, apply_edits
from mutator.wire.messages import FunctionLines, Probes
from mutator.wire.probes import Compiled, probe_functions
from mutator.wire.watching import PRODUCED


class Sources:
    def __init__(self, root: str, scratch: str) -> None:
        with open(os.path.join(scratch, "sources"), "rb") as file:
            self.files = {
                name: Compiled(*fields) for name, fields in marshal.loads(file.read()).items()
            }
        self.paths = {name: realpath(os.path.join(root, name)) for name in self.files}
        self.probes: Probes = "none"
        self.edits: tuple[Edit, ...] = ()
        self.served: set[str] = set()  # imported with probes
        self.swapped: dict[str, list[FunctionLines]] = {}
        # The file and the qualified name of the code whose constants the property engine has read.
        self.consulted: set[tuple[str, str]] = set()
        self._names = {path: name for name, path in self.paths.items()}
        self._name_by_spelling: dict[str, str | None] = {}

    def name_of(self, path: str) -> str | None:
        """The source file that a path leads to, if any."""
        if path not in self._name_by_spelling:
            name = self._names.get(realpath(path))
            if not os.path.isabs(path):
                return name
            self._name_by_spelling[path] = name
        return self._name_by_spelling[path]

    def edits_of(self, name: str) -> list[Edit]:
        return [edit for edit in self.edits if edit.file == name]

    def _edits_behind(self, name: str | None, qualified_name: str) -> list[Edit]:
        """The edits in the text from which this running code of a file was compiled."""
        edits = self.edits_of(name) if name else []
        if name in self.swapped:  # then only the swapped functions' own lines have moved
            own = [f for f in self.swapped[name] if f"{qualified_name}.".startswith(f"{f.name}.")]
            edits = [e for e in edits for f in own if f.first_line <= e.site.line <= f.last_line]
        return edits

    def text_behind(self, path: str, code: CodeType | None) -> str | None:
        """The text of a source file for some of its running code, or for its top level.

        Reading the file instead would count as running it unseen. None means that it is to be read.
        """
        if (name := self.name_of(path)) is None or self.probes == "none":
            return None
        qualified_name = code.co_qualname if code else ""
        self.consulted.add((name, qualified_name))
        edits = self._edits_behind(name, qualified_name)
        return apply_edits(self.files[name].text, edits) if edits else self.files[name].text

    def original_line(self, code: CodeType, line: int) -> int:
        """Where a line of the running program is in the user's file."""
        edits = self._edits_behind(self.name_of(code.co_filename), code.co_qualname)
        for edit in sorted(edits, key=lambda edit: edit.start):
            text = self.files[edit.file].text
            first = text.count("\n", 0, edit.start) + 1
            old, new = text.count("\n", edit.start, edit.end), edit.text.count("\n")
            if line > first:
                line = line + old - new if line > first + new else min(line, first + old)
        return line

    def probed_code(self, path: str) -> CodeType | None:
        """The code of the file as it is on disk, with probes; None if it is to get none."""
        name = self.name_of(path)
        if name is None or self.probes == "none":
            return None
        compiled, path = self.files[name], self.paths[name]
        status = stat(path)
        if (status.st_size, int(status.st_mtime)) == compiled.stamp:
            code = with_filename(compiled.code[self.probes], path)
        elif self.probes == "functions":
            with open_code(path) as file:
                source: bytes | ast.Module = file.read()
            if compiled.function_numbers:  # a tree takes long to build, for a large table
                # It is parsed with its warnings, as Python would.
                source = probe_functions(ast.parse(source, path), compiled.function_numbers)
            code = compile(source, path, "exec", dont_inherit=True)
        else:  # a test has rewritten it, so its regions are unknown
            return None
        self.served.add(name)
        self.swapped.pop(name, None)
        return code

    def install_import_hook(self) -> None:
        from_disk, to_code = SourceFileLoader.get_code, SourceFileLoader.source_to_code
        script_from_disk = runpy._get_code_from_file  # type: ignore[attr-defined]

        def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
            # A loader that compiles in its own way, say to add type checks, is left to do so.
            is_usual = type(loader) is SourceFileLoader and type(loader).source_to_code is to_code
            return (is_usual and self.probed_code(loader.path)) or from_disk(loader, fullname)

        def get_script(*arguments: str) -> Any:
            if code := self.probed_code(arguments[-1]):
                # Before 3.12 runpy wants the path back too.
                return (code, arguments[-1]) if len(arguments) > 1 else code
            return script_from_disk(*arguments)

        # A process that wants to see the values puts its own function here.
        vars(builtins).setdefault(PRODUCED, lambda point, value: value)
        SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]
        runpy._get_code_from_file = get_script  # type: ignore[attr-defined]


def module_file(module: object) -> str | None:
    """A module's file. It asks nothing of the module itself, which may be lazy."""
    if issubclass(type(module), ModuleType):
        file = object.__getattribute__(module, "__dict__").get("__file__")
        return file if isinstance(file, str) else None
    return None


def module_files() -> set[str]:
    return {file for module in list(sys.modules.values()) if (file := module_file(module))}


def with_filename(code: CodeType, path: str) -> CodeType:
    constants = tuple(with_filename(c, path) if type(c) is CodeType else c for c in code.co_consts)
    return code.replace(co_filename=path, co_consts=constants)
