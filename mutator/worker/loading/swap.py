"""Puts a mutated function's code into the live function objects, wherever they are held.

That includes the closures that it has made so far. The mutated code itself has not run yet.
"""

import __future__

import ast
import gc
import sys
import traceback
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import (
    AsyncGeneratorType,
    CodeType,
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
)

from mutator.mutation import apply_edits
from mutator.wire.messages import FunctionLines
from mutator.wire.probes import nested_code, probe_functions

from .import_hook import Sources

# Each of these holds its function's code from before the function has begun to run.
_CODE_HOLDERS = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}


class LiveFunctions:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._by_file: dict[str, list[FunctionType]] = defaultdict(list)
        self._held: set[int] = set()
        self._swapped: list[tuple[FunctionType, CodeType, CodeType]] = []  # with old and new code
        self.imported = frozenset(sources.served)
        names = {path: name for name, path in sources.paths.items()}
        greenlet = getattr(sys.modules.get("greenlet"), "greenlet", None)
        gc.unfreeze()
        for candidate in gc.get_objects():
            kind = type(candidate)
            if kind is FunctionType and candidate.__code__.co_filename in names:
                self._by_file[names[candidate.__code__.co_filename]].append(candidate)
            elif type(kind) is type and kind in _CODE_HOLDERS:
                self._held.add(id(getattr(candidate, _CODE_HOLDERS[kind])))
            elif greenlet and issubclass(kind, greenlet):
                self._held.update(_running(filter(None, [candidate.gr_frame])))

    @property
    def can_undo(self) -> bool:
        """Whether the mutant is in memory by a swap alone, and no import has read it from disk."""
        edited = {edit.file for edit in self._sources.edits}
        return bool(self._swapped) and edited <= self._sources.swapped.keys()

    def swap(self, functions: tuple[FunctionLines, ...]) -> bool:
        """False if that cannot be exact. A file that is not imported yet needs no swap."""
        loaded = [function for function in functions if function.file in self.imported]
        for function in loaded:
            self._sources.swapped.setdefault(function.file, []).append(function)
        return all(map(self._swap, loaded))

    def undo(self) -> None:
        for function, old, _ in self._swapped:
            function.__code__ = old
        self._swapped, self._sources.edits = [], ()
        self._sources.swapped.clear()

    @contextmanager
    def original(self) -> Iterator[None]:
        """Put the original code back for a while."""
        edits, self._sources.edits = self._sources.edits, ()
        for function, old, _ in self._swapped:
            function.__code__ = old
        try:
            yield
        finally:
            self._sources.edits = edits
            for function, _, new in self._swapped:
                function.__code__ = new

    def _swap(self, lines: FunctionLines) -> bool:
        live = [
            function
            for function in self._by_file[lines.file]
            if lines.first_line <= function.__code__.co_firstlineno <= lines.last_line
            and f"{function.__code__.co_qualname}.".startswith(f"{lines.name}.")
        ]
        old = next((f.__code__ for f in live if f.__code__.co_qualname == lines.name), None)
        held = self._held.union(_running(sys._current_frames().values()))
        if old is None or any(id(code) in held for code in nested_code(old)):
            return False
        try:
            with warnings.catch_warnings(action="error"):
                new = self._compile(lines, old)
        except SyntaxError:  # its lines do not stand alone, or importing them would warn
            return False
        for function in live:
            code = function.__code__
            if not (mutated := new and _counterpart(code, old, new)):
                return False
            self._swapped.append((function, code, mutated))
            function.__code__ = mutated
        return True

    def _compile(self, function: FunctionLines, old: CodeType) -> CodeType | None:
        """Compile the function alone, on its own lines, inside empty classes of the right names."""
        file, name, first, last = function
        compiled = self._sources.files[file]
        edits = [e for e in self._sources.edits_of(file) if first <= e.site.line <= last]
        lines = compiled.text.split("\n", last)
        after = len(lines[last]) + 1 if len(lines) > last else 0
        before = sum(map(len, lines[: first - 1])) + first - 1
        text = apply_edits(compiled.text, edits)
        text = text[before : len(text) - max(after - 1, 0)]
        headers = [f"class {part}:" for part in name.split(".")[:-1]]
        if text[0] in " \t" and not headers:
            headers = ["if 1:"]
        opening = "".join(f"{' ' * depth}{header}\n" for depth, header in enumerate(headers))
        tree = ast.parse("\n" * (first - 1 - len(headers)) + opening + text)
        probe_functions(tree, compiled.function_numbers)
        future = old.co_flags & __future__.annotations.compiler_flag
        return _find(compile(tree, old.co_filename, "exec", future, dont_inherit=True), name)


def _running(frames: Iterable[FrameType]) -> Iterator[int]:
    """The id of the code of these frames and of their callers, which a swap would not reach."""
    return (id(frame.f_code) for top in frames for frame, _ in traceback.walk_stack(top))


def _counterpart(code: CodeType, old: CodeType, new: CodeType) -> CodeType | None:
    """The part of `new` that can take the place of this part of `old`."""
    olds, news = (
        [c for c in nested_code(top) if c.co_qualname == code.co_qualname] for top in (old, new)
    )
    # A decorator may have made a function from an altered copy of the code.
    if olds.count(code) != 1 or len(olds) != len(news):
        return None
    found = news[olds.index(code)]
    fits = (found.co_freevars, found.co_flags) == (code.co_freevars, code.co_flags)
    return found if fits else None


def _find(code: CodeType, name: str) -> CodeType | None:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            found = constant if constant.co_qualname == name else _find(constant, name)
            if found:
                return found
    return None
