"""The sources as the trial sees them: compiled with probes, and which probe guards which site."""

import ast
import itertools
import marshal
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from mutator.mutation import Edit, Mutation, Position, apply_edits
from mutator.wire.messages import Probes
from mutator.wire.regions import Point, Region, probe_regions, start_of
from mutator.wire.units import first_line, probe_units, units
from mutator.worker.loading.import_hook import Compiled, compile_source

_SCOPE_KEYWORD = re.compile(r"\b(yield|global|nonlocal)\b")


class UnitSpan(NamedTuple):
    """Functions of one name in one file share a number."""

    number: int
    name: str
    first_line: int
    start: Point  # of its body
    end: Point
    probe: int  # the region that is its body


class Site(NamedTuple):
    reach: frozenset[int]  # the mutant is reached when one of these probes is hit
    influence: frozenset[int]  # and it can change nothing unless one of these is
    units: tuple[UnitSpan | None, ...]  # around each edit


class FileLayout:
    def __init__(self, path: Path, text: str, probes: Iterator[int], numbers: Iterator[int]):
        self.text = text
        self.lines = text.split("\n")
        self._path = str(path)
        probed, entered = ast.parse(text), ast.parse(text)
        self.regions = probe_regions(probed, probes)
        bodies = {region.start: region.probe for region in self.regions if region.is_body}
        number_by_name: dict[str, int] = {}
        self.units: list[UnitSpan] = []
        for unit in units(entered):
            if unit.name not in number_by_name:
                number_by_name[unit.name] = next(numbers)
            start = start_of(unit.node.body[0])
            end = (unit.node.end_lineno or 0, unit.node.end_col_offset or 0)
            self.units.append(
                UnitSpan(
                    number_by_name[unit.name],
                    unit.name,
                    first_line(unit.node),
                    start,
                    end,
                    bodies[start],
                )
            )
        code: dict[Probes, CodeType] = {
            "regions": compile_source(probed, self._path),
            "units": compile_source(probe_units(entered, number_by_name), self._path),
        }
        self.compiled = Compiled(text, number_by_name, {**code})

    def point(self, position: Position) -> Point:
        return position.line, len(self.lines[position.line - 1][: position.column].encode())

    def regions_around(self, edit: Edit) -> Iterator[Region]:
        """Innermost first."""
        start, end = self.point(edit.site), self.point(edit.site_end)
        after = bisect_right(self.regions, start, key=lambda region: region.start)
        return (self.regions[i] for i in reversed(range(after)) if self.regions[i].end >= end)

    def unit_around(self, edit: Edit) -> UnitSpan | None:
        after = bisect_right(self.units, self.point(edit.site), key=lambda unit: unit.start)
        if after and self.units[after - 1].end >= self.point(edit.site_end):
            return self.units[after - 1]
        return None

    def changes_scope(self, edit: Edit, *, named: bool) -> bool:
        """Whether the edit can matter though it never runs, as a dropped `yield` does."""
        if _SCOPE_KEYWORD.search(f"{self.text[edit.start : edit.end]} {edit.text}"):
            return True
        if not named:
            return False
        try:
            mutated = compile_source(apply_edits(self.text, [edit]), self._path)
        except SyntaxError:  # it needs the mutant's other edits
            return True
        return any(
            set(new.co_varnames + new.co_cellvars) & set(old.co_names + old.co_freevars)
            > set(old.co_varnames + old.co_cellvars) & set(old.co_names + old.co_freevars)
            for old, new in zip(
                _nested(compile_source(self.text, self._path)), _nested(mutated), strict=False
            )
        )


class Layout:
    def __init__(self, root: Path, texts: Mapping[str, str]) -> None:
        probes, numbers = itertools.count(), itertools.count()
        with warnings.catch_warnings(action="ignore"):
            self.files = {
                file: FileLayout((root / file).resolve(), text, probes, numbers)
                for file, text in texts.items()
            }
        self.probe_count = next(probes)
        self.unit_by_probe = {
            unit.probe: unit.number for file in self.files.values() for unit in file.units
        }

    def save(self, path: Path) -> None:
        path.write_bytes(marshal.dumps({n: tuple(f.compiled) for n, f in self.files.items()}))

    def units_hit(self, probes: Iterable[int]) -> frozenset[int]:
        return frozenset(self.unit_by_probe[p] for p in probes if p in self.unit_by_probe)

    def site(self, mutation: Mutation) -> Site:
        reach, influence = set(), set()
        for edit in mutation.edits:
            file = self.files[edit.file]
            around = file.regions_around(edit)
            # A run of module-level statements lies in no one region; its first stands for it.
            innermost = next(around, None) or next(
                file.regions_around(edit._replace(site_end=edit.site)), file.regions[0]
            )
            reach.add(innermost.probe)
            influence.add(innermost.probe)
            if file.changes_scope(edit, named=mutation.named):
                bodies = (r for r in itertools.chain([innermost], around) if r.is_body)
                influence.add(next(bodies, innermost).probe)
        around_edits = tuple(self.files[edit.file].unit_around(edit) for edit in mutation.edits)
        return Site(frozenset(reach), frozenset(influence), around_edits)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
