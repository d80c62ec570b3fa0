"""Compiles the sources with probes, and says which probes tell that a mutant's site was reached.

A set of probes is a number, in which probe n is bit n.
"""

import itertools
import marshal
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from mutator.compiling import compile_quietly, parse_quietly
from mutator.mutation import Edit, Mutation, Position, apply_edits
from mutator.wire.probes import (
    Compiled,
    Function,
    Point,
    Region,
    first_line,
    has_docstring,
    nested_code,
    probe_functions,
    probe_regions,
    start_of,
    top_level_functions,
)
from mutator.wire.shared_memory import probes_in

_SCOPE_KEYWORD = re.compile(r"\b(yield|global|nonlocal)\b")


class FunctionSpan(NamedTuple):
    """Where a top-level function is. Functions of one name in one file share a number."""

    number: int
    name: str
    first_line: int
    start: Point  # of its body
    end: Point
    probe: int  # the region that is its body
    docstring: range  # the lines that hold nothing else


class Site(NamedTuple):
    reach: int  # the mutant is reached when one of these probes is hit
    influence: int  # and it can change nothing unless one of these is
    functions: tuple[FunctionSpan | None, ...]  # around each edit


class ProbedFile:
    def __init__(self, name: str, text: str, probes: Iterator[int], numbers: Iterator[int]):
        self.name, self.text = name, text
        self.lines = text.split("\n")
        with_regions, with_entries = parse_quietly(text), parse_quietly(text)
        self.regions = probe_regions(with_regions, probes)
        self.probes = sum(1 << region.probe for region in self.regions)
        bodies = {region.start: region.probe for region in self.regions if region.is_body}
        self.function_numbers: dict[str, int] = {}
        self.functions: list[FunctionSpan] = []
        for function in top_level_functions(with_entries):
            node = function.node
            if function.name not in self.function_numbers:
                self.function_numbers[function.name] = next(numbers)
            start, end = start_of(node.body[0]), (node.end_lineno or 0, node.end_col_offset or 0)
            number = self.function_numbers[function.name]
            self.functions.append(
                FunctionSpan(
                    number,
                    function.name,
                    first_line(node),
                    start,
                    end,
                    bodies[start],
                    _docstring_lines(node, self.lines),
                )
            )
        probed = {
            "regions": with_regions,
            "functions": probe_functions(with_entries, self.function_numbers),
        }
        self.code = {
            kind: compile_quietly(tree, name, heeds_flags=True) for kind, tree in probed.items()
        }

    @cached_property
    def probes_by_function(self) -> dict[str, int]:
        """The probes in each top-level function, by its name. The rest are under ""."""
        probes = dict.fromkeys(["", *self.function_numbers], 0)
        for region in self.regions:
            span = self._function_at(region.start, region.end)
            probes[span.name if span else ""] |= 1 << region.probe
        return probes

    def code_lines(self, span: FunctionSpan) -> list[str]:
        """The lines of a function, less its docstring."""
        numbers = range(span.first_line, span.end[0] + 1)
        return [self.lines[number - 1] for number in numbers if number not in span.docstring]

    def point(self, position: Position) -> Point:
        return position.line, len(self.lines[position.line - 1][: position.column].encode())

    def regions_around(self, edit: Edit) -> Iterator[Region]:
        """The regions that hold the edit's site, innermost first."""
        start, end = self.point(edit.site), self.point(edit.site_end)
        after = bisect_right(self.regions, start, key=lambda region: region.start)
        return (self.regions[i] for i in reversed(range(after)) if self.regions[i].end >= end)

    def function_around(self, edit: Edit) -> FunctionSpan | None:
        return self._function_at(self.point(edit.site), self.point(edit.site_end))

    def _function_at(self, start: Point, end: Point) -> FunctionSpan | None:
        after = bisect_right(self.functions, start, key=lambda span: span.start)
        if after and self.functions[after - 1].end >= end:
            return self.functions[after - 1]
        return None

    def changes_scope(self, edit: Edit, *, named: bool) -> bool:
        """Whether the edit can matter though it never runs, as a dropped `yield` does."""
        if _SCOPE_KEYWORD.search(f"{self.text[edit.start : edit.end]} {edit.text}"):
            return True
        if not named:
            return False
        try:
            mutated = compile_quietly(apply_edits(self.text, [edit]), self.name)
        except SyntaxError:  # it needs the mutant's other edits
            return True
        return any(
            set(new.co_varnames + new.co_cellvars) & set(old.co_names + old.co_freevars)
            > set(old.co_varnames + old.co_cellvars) & set(old.co_names + old.co_freevars)
            for old, new in zip(
                nested_code(compile_quietly(self.text, self.name)),
                nested_code(mutated),
                strict=False,
            )
        )


class Sites:
    def __init__(self, texts: Mapping[str, str]) -> None:
        probes, numbers = itertools.count(), itertools.count()
        self.files = {name: ProbedFile(name, text, probes, numbers) for name, text in texts.items()}
        self.probe_count = next(probes)
        self.all_probes = (1 << self.probe_count) - 1
        self._function_by_probe = {
            span.probe: span.number for file in self.files.values() for span in file.functions
        }
        self._bodies = sum(1 << probe for probe in self._function_by_probe)
        self._sites: dict[Mutation, Site] = {}

    def save(self, path: Path, stamps: Mapping[str, tuple[int, int]]) -> None:
        compiled = {
            name: tuple(Compiled(file.text, stamps[name], file.function_numbers, file.code))
            for name, file in self.files.items()
        }
        path.write_bytes(marshal.dumps(compiled))

    def probes_of(self, files: Iterable[str]) -> int:
        """All the probes of these files."""
        return sum(self.files[name].probes for name in files)

    def probes_in_code(self, places: Iterable[tuple[str, str]]) -> int:
        """The probes of the top-level functions around the code with these files and names."""
        probes = 0
        for file, qualified_name in places:
            by_function = self.files[file].probes_by_function
            probes |= by_function.get(qualified_name.partition(".<locals>")[0], by_function[""])
        return probes

    def functions_hit(self, probes: int) -> int:
        """The numbers of the top-level functions that were entered, as bits."""
        return sum({1 << self._function_by_probe[p] for p in probes_in(probes & self._bodies)})

    def site(self, mutation: Mutation) -> Site:
        if mutation not in self._sites:
            self._sites[mutation] = self._find_site(mutation)
        return self._sites[mutation]

    def _find_site(self, mutation: Mutation) -> Site:
        reach = influence = 0
        for edit in mutation.edits:
            file = self.files[edit.file]
            around = file.regions_around(edit)
            # A run of module-level statements lies in no one region; its first stands for it.
            innermost = next(around, None) or next(
                file.regions_around(edit._replace(site_end=edit.site)), file.regions[0]
            )
            reach |= 1 << innermost.probe
            if file.changes_scope(edit, named=mutation.named):
                bodies = (r for r in itertools.chain([innermost], around) if r.is_body)
                influence |= 1 << next(bodies, innermost).probe
        functions = tuple(self.files[edit.file].function_around(edit) for edit in mutation.edits)
        return Site(reach, reach | influence, functions)


def _docstring_lines(function: Function, lines: list[str]) -> range:
    first, *rest = function.body
    last = first.end_lineno or 0
    is_alone = not lines[first.lineno - 1][: first.col_offset].strip()
    is_alone &= all(statement.lineno > last for statement in rest)
    return range(first.lineno, last + 1) if has_docstring(function) and is_alone else range(0)
