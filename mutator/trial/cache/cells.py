"""Keeps each mutant's cells, and gives back those that no edit since could have changed."""

import ast
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from mutator.digests import digest
from mutator.matrix import Cell
from mutator.mutation import Edit, Mutation
from mutator.output import Store
from mutator.rewrite.source import parse_quietly
from mutator.trial.properties import Baseline, Subject
from mutator.trial.sites import Layout, Site
from mutator.wire.units import first_line, units

from .fingerprints import Inputs, Watched, top_level_name


@dataclass
class Judgement:
    """What is known of one mutant. Properties go by their index."""

    passed: set[int] = field(default_factory=set)
    cells: dict[int, Cell] = field(default_factory=dict)
    drawings: dict[str, str] = field(default_factory=dict)
    broke_import: str | None = None
    strayed: set[int] = field(default_factory=set)  # units that ran only because of the mutant


class Key(NamedTuple):
    digest: str
    edits: tuple[Edit, ...]


class _Outline(Struct):
    """Where a file's functions and statements are, so that a location can follow them."""

    digest: str
    spans: dict[str, tuple[int, int]]  # the first and last line, by a digest of those lines

    def text_at(self, line: int) -> str:
        around = (text for text, (first, last) in self.spans.items() if first <= line <= last)
        return next(around, "")


class _Basis(Struct):
    """The state of the project that some rows were judged in."""

    properties: list[tuple[str, str]]  # each id, with a digest of all that it ran
    units: dict[str, str]  # a digest for each
    outlines: dict[str, _Outline]  # of the files that can change while the context stays


class _Row(Struct):
    basis: str
    key: str
    passed: list[int]
    cells: dict[int, Cell]
    lines: dict[int, int]  # for each cell, the original's line for that line of the mutant
    drawings: dict[str, str]
    broke_import: str | None
    strayed: list[str]


class Cache:
    def __init__(
        self, store: Store, inputs: Inputs, watched: Watched, layout: Layout, baseline: Baseline
    ) -> None:
        self._store, self._inputs, self._layout = store, inputs, layout
        self._names: dict[int, str] = {}
        texts: dict[str, list[str]] = {}
        for name, file in layout.files.items():
            for unit in file.units:
                self._names[unit.number] = f"{name}::{unit.name}"
                lines = file.lines[unit.first_line - 1 : unit.end[0]]
                texts.setdefault(self._names[unit.number], []).extend(lines)
        self._numbers = {name: number for number, name in self._names.items()}
        self._units = {name: digest(lines) for name, lines in texts.items()}
        self._test_files = inputs.test_files(baseline.collected.items)
        self._context = digest(
            inputs.context(watched, self._test_files), self._digests(baseline.collected.hits)
        )
        self._basis = _Basis(
            [(subject.item.id, self._property_digest(subject)) for subject in baseline.subjects],
            self._units,
            {name: _outline(file.text) for name, file in layout.files.items()}
            | {name: _outline(inputs.python[name]) for name in self._test_files},
        )
        self._basis_name = digest(self._basis)
        self._earlier: dict[str, tuple[_Basis, dict[int, int]] | None] = {}
        for kind in ("basis", "mutant"):
            store.keep_only(kind, self._context)
        store.put("basis", self._basis_name, self._context, self._basis)

    def key(self, mutation: Mutation, site: Site, all_of: Sequence[Subject] = ()) -> Key:
        """The mutant wherever its lines move, and the properties that count only as a whole."""
        edits = []
        for edit, unit in zip(mutation.edits, site.units, strict=True):
            file = self._layout.files[edit.file]
            place = (file.lines[edit.site.line - 1], edit.site.column)
            # Outside a function there is no line to count from, and two lines may read alike.
            within = (
                (unit.name, edit.site.line - unit.first_line)
                if unit
                else file.lines[: edit.site.line].count(place[0])
            )
            edits.append((edit.file, file.text[edit.start : edit.end], edit.text, place, within))
        properties = [self._basis.properties[subject.index] for subject in all_of]
        return Key(digest(edits, properties), mutation.edits)

    def recall(self, mutant: str, key: Key) -> Judgement:
        row = self._store.get("mutant", mutant, self._context, _Row)
        earlier = self._compare(row.basis) if row and row.key == key.digest else None
        if not row or not earlier:
            return Judgement()
        basis, unchanged = earlier
        # The whole row goes: its properties shared a process, and so what one of them memoised.
        if any(basis.units[name] != self._units.get(name) for name in row.strayed):
            return Judgement()
        if row.broke_import is not None and row.basis != self._basis_name:
            return Judgement()
        cells = {
            unchanged[index]: moved
            for index, cell in row.cells.items()
            if index in unchanged and cell.outcome != "flaky"
            if (moved := self._moved(cell, row.lines[index], basis))
        }
        if self._inputs.plan.first_kill and len(cells) < len(row.cells):
            return Judgement()  # which kill is the first depends on all the properties
        return Judgement(
            passed={unchanged[index] for index in row.passed if index in unchanged},
            cells=cells,
            drawings=row.drawings,
            broke_import=row.broke_import,
            strayed={self._numbers[name] for name in row.strayed},
        )

    def keep(self, mutant: str, key: Key, judged: Judgement) -> None:
        row = _Row(
            self._basis_name,
            key.digest,
            sorted(judged.passed),
            judged.cells,
            {index: self._original_line(cell, key.edits) for index, cell in judged.cells.items()},
            judged.drawings,
            judged.broke_import,
            [self._names[number] for number in judged.strayed],
        )
        self._store.put("mutant", mutant, self._context, row)

    def _compare(self, name: str) -> tuple[_Basis, dict[int, int]] | None:
        """An earlier basis, and today's index for each of its properties that is unchanged."""
        if name not in self._earlier:
            basis = self._store.get("basis", name, self._context, _Basis)
            now = {entry: index for index, entry in enumerate(self._basis.properties)}
            earlier = enumerate(basis.properties if basis else ())
            unchanged = {then: now[entry] for then, entry in earlier if entry in now}
            self._earlier[name] = (basis, unchanged) if basis else None
        return self._earlier[name]

    def _original_line(self, cell: Cell, edits: Iterable[Edit]) -> int:
        """A mutant that adds or drops lines moves all those below it."""
        file, _, number = cell.location.rpartition(":")
        line = int(number or 0)
        for edit in sorted(edit for edit in edits if edit.file == file):
            text = self._layout.files[file].text
            first, added = text.count("\n", 0, edit.start) + 1, edit.text.count("\n")
            if line < first + added:
                return min(line, first)
            line += text.count("\n", edit.start, edit.end) - added
        return line

    def _moved(self, cell: Cell, original_line: int, basis: _Basis) -> Cell | None:
        """With its location as it is today, or None if there is no telling."""
        file, _, line = cell.location.rpartition(":")
        then, now = basis.outlines.get(file), self._basis.outlines.get(file)
        if then is None or now is None:
            return cell if then is now else None
        if then.digest == now.digest:
            return cell
        # It counts the mutant's lines or the original's, by how the mutant was loaded.
        texts = {then.text_at(int(line)), then.text_at(original_line)} - {""}
        if not texts.issubset(now.spans):
            return None
        shifts = {now.spans[text][0] - then.spans[text][0] for text in texts}
        if len(shifts) != 1:
            return None
        return replace(cell, location=f"{file}:{int(line) + shifts.pop()}")

    def _property_digest(self, subject: Subject) -> str:
        item = subject.item
        code: object = self._inputs.tree.get(item.file)
        if item.file in self._layout.files:
            code = None  # a doctest is part of the context, and a test there is one of the units
        elif (parts := self._test_files.get(item.file)) and top_level_name(item) in parts.tests:
            code = parts.common, parts.tests[top_level_name(item)]
        return digest(code, subject.recorded.digest, self._digests(subject.hits))

    def _digests(self, probes: Iterable[int]) -> dict[str, str]:
        names = (self._names[number] for number in self._layout.units_hit(probes))
        return {name: self._units[name] for name in names}


def _outline(source: str | bytes) -> _Outline:
    tree: ast.Module = parse_quietly(source)  # type: ignore[arg-type]
    lines = (source.encode() if isinstance(source, str) else source).splitlines()
    methods = ((unit.name, unit.node) for unit in units(tree) if unit.classes)
    spans = []
    for name, node in (*methods, *(("", statement) for statement in tree.body)):
        first, last = first_line(node), node.end_lineno or 0
        spans.append((digest(name, lines[first - 1 : last]), (first, last)))
    copies = Counter(text for text, _ in spans)
    whole = digest(lines)
    # Of two that read alike, there is no telling which went where.
    return _Outline(
        whole, {t if copies[t] == 1 else digest(whole, span): span for t, span in spans}
    )
