"""Keeps each mutant's cells, and gives back those that no edit since could have changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from mutator.digests import digest
from mutator.matrix import Cell
from mutator.mutation import Mutation
from mutator.store import Store

from .inputs import Inputs, Watched
from .layout import Layout, Site
from .subjects import Baseline, Subject


@dataclass
class Judgement:
    """What is known of one mutant. Properties go by their index."""

    passed: set[int] = field(default_factory=set)
    cells: dict[int, Cell] = field(default_factory=dict)
    drawings: dict[str, str] = field(default_factory=dict)
    broke_import: str | None = None
    strayed: set[int] = field(default_factory=set)  # units that ran only because of the mutant


class _Basis(Struct):
    """The state of the project that some rows were judged in."""

    properties: list[tuple[str, str]]  # each id, with a digest of all that it ran
    units: dict[str, str]  # a digest for each
    lines: dict[str, list[tuple[int, int]]]  # the first and last of each unit, file by file


class _Row(Struct):
    basis: str
    key: str
    passed: list[int]
    cells: dict[int, Cell]
    drawings: dict[str, str]
    broke_import: str | None
    strayed: list[str]


class Cache:
    def __init__(
        self, store: Store, inputs: Inputs, watched: Watched, layout: Layout, baseline: Baseline
    ) -> None:
        self._store, self._layout = store, layout
        self._names: dict[int, str] = {}
        texts: dict[str, list[str]] = {}
        for name, file in layout.files.items():
            for unit in file.units:
                self._names[unit.number] = f"{name}::{unit.name}"
                lines = file.lines[unit.first_line - 1 : unit.end[0]]
                texts.setdefault(self._names[unit.number], []).extend(lines)
        self._numbers = {name: number for number, name in self._names.items()}
        self._units = {name: digest(lines) for name, lines in texts.items()}
        test_files = {subject.item.file for subject in baseline.usable}
        self._context = digest(
            inputs.context(watched, test_files), self._digests(baseline.collected.hits)
        )
        self._basis = _Basis(
            [(s.item.id, self._property_digest(s, inputs)) for s in baseline.subjects],
            self._units,
            {n: [(u.first_line, u.end[0]) for u in f.units] for n, f in layout.files.items()},
        )
        self._basis_name = digest(self._basis)
        self._earlier: dict[str, tuple[_Basis, dict[int, int]] | None] = {}
        for kind in ("basis", "mutant"):
            store.keep_only(kind, self._context)
        store.put("basis", self._basis_name, self._context, self._basis)

    def key(self, mutation: Mutation, site: Site, all_of: Sequence[Subject] = ()) -> str:
        """The mutant wherever its lines move, and the properties that count only as a whole."""
        edits = []
        for edit, unit in zip(mutation.edits, site.units, strict=True):
            file = self._layout.files[edit.file]
            place = (file.lines[edit.site.line - 1], edit.site.column)
            within = unit and (unit.name, edit.site.line - unit.first_line)
            edits.append((edit.file, file.text[edit.start : edit.end], edit.text, place, within))
        return digest(edits, [self._basis.properties[subject.index] for subject in all_of])

    def recall(self, mutant: str, key: str) -> Judgement:
        row = self._store.get("mutant", mutant, self._context, _Row)
        earlier = self._compare(row.basis) if row and row.key == key else None
        if not row or not earlier:
            return Judgement()
        basis, unchanged = earlier
        if any(basis.units[name] != self._units.get(name) for name in row.strayed):
            return Judgement()
        if row.broke_import is not None and row.basis != self._basis_name:
            return Judgement()
        return Judgement(
            passed={unchanged[index] for index in row.passed if index in unchanged},
            cells={
                unchanged[index]: self._moved(cell, basis)
                for index, cell in row.cells.items()
                if index in unchanged and cell.outcome != "flaky"
            },
            drawings=row.drawings,
            broke_import=row.broke_import,
            strayed={self._numbers[name] for name in row.strayed},
        )

    def keep(self, mutant: str, key: str, judged: Judgement) -> None:
        row = _Row(
            self._basis_name,
            key,
            sorted(judged.passed),
            judged.cells,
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
            self._earlier[name] = basis and (
                basis,
                {then: now[entry] for then, entry in enumerate(basis.properties) if entry in now},
            )
        return self._earlier[name]

    def _moved(self, cell: Cell, basis: _Basis) -> Cell:
        """The context is the same, so each file still has the same units in the same order."""
        file, _, line = cell.location.rpartition(":")
        now = self._basis.lines.get(file, [])
        for (first, last), (moved, _) in zip(basis.lines.get(file, []), now, strict=False):
            if first <= int(line) <= last:
                return replace(cell, location=f"{file}:{int(line) + moved - first}")
        return cell

    def _property_digest(self, subject: Subject, inputs: Inputs) -> str:
        own_file = inputs.tree.get(subject.item.file)
        return digest(own_file, subject.recorded.digest, self._digests(subject.hits))

    def _digests(self, probes: Iterable[int]) -> dict[str, str]:
        names = (self._names[number] for number in self._layout.units_hit(probes))
        return {name: self._units[name] for name in names}
