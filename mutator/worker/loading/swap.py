"""Puts a mutated function's code into the live function objects, wherever they are held.

Only units that have not run yet are swapped, so no closure or generator of theirs is alive.
"""

import __future__

import gc
from collections import defaultdict
from types import CodeType, FunctionType

from mutator.mutation import Edit, apply_edits
from mutator.wire.messages import SwapUnit
from mutator.wire.units import probe_units

from .import_hook import Program, compile_source, parse_source


class LiveFunctions:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._by_file: dict[str, list[FunctionType]] = defaultdict(list)
        names = {path: name for name, path in program.paths.items()}
        for candidate in gc.get_objects():
            if type(candidate) is FunctionType and candidate.__code__.co_filename in names:
                self._by_file[names[candidate.__code__.co_filename]].append(candidate)

    def swap(self, units: tuple[SwapUnit, ...]) -> bool:
        """False if that cannot be exact. A file that is not imported yet needs no swap."""
        loaded = [unit for unit in units if unit.file in self._program.served]
        for unit in loaded:
            self._program.swapped.setdefault(unit.file, []).append(unit)
        return all(self._swap(*unit) for unit in loaded)

    def _swap(self, file: str, name: str, first: int, last: int) -> bool:
        functions = [
            function
            for function in self._by_file[file]
            if function.__code__.co_firstlineno == first and function.__code__.co_qualname == name
        ]
        if not functions:
            return False
        old = functions[0].__code__
        edits = [e for e in self._program.edits_of(file) if first <= e.site.line <= last]
        try:
            new = self._compile(file, name, first, last, edits, old)
        except SyntaxError:  # its lines do not stand alone
            return False
        if new is None or (new.co_freevars, new.co_flags) != (old.co_freevars, old.co_flags):
            return False
        # A decorator may have made a function from an altered copy of the code.
        if any(function.__code__ != old for function in functions):
            return False
        for function in functions:
            function.__code__ = new
        return True

    def _compile(
        self, file: str, name: str, first: int, last: int, edits: list[Edit], old: CodeType
    ) -> CodeType | None:
        """Compile the unit alone, on its own lines, inside empty classes of the right names."""
        compiled = self._program.files[file]
        lines = compiled.text.split("\n", last)
        after = len(lines[last]) + 1 if len(lines) > last else 0
        before = sum(map(len, lines[: first - 1])) + first - 1
        text = apply_edits(compiled.text, edits)
        text = text[before : len(text) - max(after - 1, 0)]
        headers = [f"class {part}:" for part in name.split(".")[:-1]]
        if text[0] in " \t" and not headers:
            headers = ["if 1:"]
        opening = "".join(f"{' ' * depth}{header}\n" for depth, header in enumerate(headers))
        tree = parse_source("\n" * (first - 1 - len(headers)) + opening + text)
        if self._program.probes == "units":
            probe_units(tree, compiled.unit_numbers)
        future = old.co_flags & __future__.annotations.compiler_flag
        return _find(compile_source(tree, old.co_filename, future), name)


def _find(code: CodeType, name: str) -> CodeType | None:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found = constant if constant.co_qualname == name else _find(constant, name)
            if found:
                return found
    return None
