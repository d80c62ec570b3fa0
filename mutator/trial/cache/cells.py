"""Keeps each mutant's cells, and gives back those that no edit since could have changed."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec import Struct
from msgspec.structs import replace

from mutator.compiling import parse_quietly
from mutator.digests import digest
from mutator.matrix import CATCHES, Cell
from mutator.mutation import Edit, Mutation
from mutator.output import Store
from mutator.trial.properties import RecordedProperty, UnmutatedRun
from mutator.trial.sites import Sites
from mutator.wire.messages import Item
from mutator.wire.probes import first_line, top_level_functions
from mutator.wire.shared_memory import probes_in

from .definitions import Definitions, words_of
from .fingerprints import Inputs, Watched

# How many different choices of sources, seed and so on keep their cells.
SETTINGS_KEPT = 5


@dataclass
class Judgement:
    """What is known of one mutant. Properties go by their index."""

    passed: set[int] = field(default_factory=set)
    cells: dict[int, Cell] = field(default_factory=dict)
    drawings: dict[str, str] = field(default_factory=dict)
    broke_import: str | None = None
    caught_by: dict[str, str] = field(default_factory=dict)  # catches that have no row, and how
    stopped: list[str] = field(default_factory=list)  # the paths that it was kept from changing
    strayed: int = 0  # the top-level functions that ran only because of the mutant, as bits
    depends_on_all: bool = False  # any edit at all could change it
    depends_on_others: bool = False  # one of its cells may rest on the others
    depends_on_test_files: bool = False  # on any line of them, since it breaks their collection
    left_state: bool = False  # so it could fail a later test that never runs its code
    is_checked: bool = False  # plain pytest has had its say

    @property
    def is_caught(self) -> bool:
        return bool(self.caught_by) or any(c.outcome in CATCHES for c in self.cells.values())

    @property
    def has_flaky_cell(self) -> bool:
        return any(cell.outcome == "flaky" for cell in self.cells.values())

    @property
    def is_missed(self) -> bool:
        return not self.is_caught and self.broke_import is None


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
    functions: dict[str, str]  # a digest for each top-level one
    outlines: dict[str, _Outline]  # of the files that can change while the context stays
    test_files: str  # a digest of them all


class _Row(Struct):
    basis: str
    key: str
    passed: list[int]
    cells: dict[int, Cell]
    lines: dict[int, int]  # for each cell, the original's line for that line of the mutant
    drawings: dict[str, str]
    broke_import: str | None
    caught_by: dict[str, str]
    stopped: list[str]
    strayed: list[str]
    depends_on_all: bool
    depends_on_others: bool
    depends_on_test_files: bool
    left_state: bool
    is_checked: bool


class Cache:
    def __init__(
        self, store: Store, inputs: Inputs, watched: Watched, sites: Sites, unmutated: UnmutatedRun
    ) -> None:
        self._store, self._inputs, self._sites = store, inputs, sites
        self._unmutated = unmutated
        self._names: dict[int, str] = {}
        self._test_files = inputs.test_files(unmutated.collected.items)
        others = inputs.code_beside_sources(watched)
        sources = {name: file.text for name, file in sites.files.items()}
        self._definitions = definitions = Definitions(sources, others)
        self._derived = definitions.named_in(definitions.derived)
        self._named_in = functools.cache(definitions.named_in)
        self._named_by_file = {
            name: definitions.named_in(words_of(text)) for name, text in others.items()
        }
        texts: dict[str, list[str]] = {}
        for name, file in sites.files.items():
            for span in file.functions:
                self._names[span.number] = f"{name}::{span.name}"
                texts.setdefault(self._names[span.number], []).extend(file.code_lines(span))
        self._numbers = {name: number for number, name in self._names.items()}
        self._functions = {
            name: digest(lines, definitions.named_in(words_of(" ".join(lines))))
            for name, lines in texts.items()
        }
        # What reads a source as text may depend on any line of it.
        read = sorted({name for usage in unmutated.usages for name in usage.unprobed})
        shared = (parts.shared.words for parts in self._test_files.values())
        self._context = digest(
            inputs.context(watched, self._test_files, definitions.skeletons),
            definitions.named_in(definitions.named_at_import.union(*shared)),
            sorted(item for item in self._named_by_file.items() if item[0] not in self._test_files),
            self._digests(unmutated.collected.hits),
            [sources[name] for name in read],
        )
        self._basis = _Basis(
            [(prop.item.id, self._property_digest(prop)) for prop in unmutated.properties],
            self._functions,
            {name: _outline(file.text) for name, file in sites.files.items()}
            | {name: _outline(inputs.python[name]) for name in self._test_files},
            digest({name: inputs.tree[name] for name in self._test_files}),
        )
        self._basis_name = digest(self._basis)
        self._earlier: dict[str, tuple[_Basis, dict[int, int]] | None] = {}
        store.put("basis", f"{self._context} {self._basis_name}", self._context, self._basis)
        for kind in ("basis", "mutant"):
            store.keep_latest(kind, SETTINGS_KEPT)

    def recall(
        self, mutation: Mutation, contenders: Sequence[RecordedProperty], *, first_kill: bool
    ) -> Judgement:
        """What is still known of the mutant, from an earlier run."""
        row = self._store.get("mutant", self._name(mutation, first_kill), self._context, _Row)
        is_same = row is not None and row.key == self._key(
            mutation, contenders if first_kill else ()
        )
        if not row or not is_same or not (earlier := self._compare(row.basis)):
            return Judgement()
        basis, unchanged = earlier
        is_unedited = basis.functions == self._functions and len(unchanged) == len(
            basis.properties
        ) == len(self._basis.properties)
        # The whole row goes: its properties shared a process, and so what one of them memoised.
        if any(basis.functions[name] != self._functions.get(name) for name in row.strayed):
            return Judgement()
        if row.depends_on_test_files and basis.test_files != self._basis.test_files:
            return Judgement()
        wanted = {prop.index for prop in contenders}
        if not row.depends_on_all:
            unchanged = {then: now for then, now in unchanged.items() if now in wanted}
        cells = {
            unchanged[index]: moved
            for index, cell in row.cells.items()
            if index in unchanged and cell.outcome != "flaky"
            if (moved := self._moved(cell, row.lines[index], basis))
        }
        # Which kill is the first depends on all the properties too.
        is_whole = row.depends_on_all or row.depends_on_others or first_kill
        if (is_whole and len(cells) < len(row.cells)) or (row.depends_on_all and not is_unedited):
            return Judgement()
        passed = {unchanged[index] for index in row.passed if index in unchanged}
        is_covered = first_kill or wanted <= passed.union(cells)
        if row.depends_on_others and (len(passed) < len(row.passed) or not is_covered):
            return Judgement()
        return Judgement(
            passed=passed,
            cells=cells,
            drawings=row.drawings,
            broke_import=row.broke_import,
            caught_by=row.caught_by,
            stopped=row.stopped,
            strayed=sum(1 << self._numbers[name] for name in row.strayed),
            depends_on_all=row.depends_on_all,
            depends_on_others=row.depends_on_others,
            depends_on_test_files=row.depends_on_test_files,
            left_state=row.left_state,
            is_checked=row.is_checked and is_unedited,
        )

    def keep(
        self,
        mutation: Mutation,
        contenders: Sequence[RecordedProperty],
        judged: Judgement,
        *,
        first_kill: bool,
    ) -> None:
        row = _Row(
            self._basis_name,
            self._key(mutation, contenders if first_kill else ()),
            sorted(judged.passed),
            judged.cells,
            {n: self._original_line(cell, mutation.edits) for n, cell in judged.cells.items()},
            judged.drawings,
            judged.broke_import,
            judged.caught_by,
            judged.stopped,
            [self._names[number] for number in probes_in(judged.strayed)],
            judged.depends_on_all,
            judged.depends_on_others,
            judged.depends_on_test_files,
            judged.left_state,
            judged.is_checked,
        )
        self._store.put("mutant", self._name(mutation, first_kill), self._context, row)

    def _name(self, mutation: Mutation, first_kill: bool) -> str:
        return f"{self._context} {first_kill:d} {mutation.id}"

    def _key(self, mutation: Mutation, depended_on: Sequence[RecordedProperty]) -> str:
        """A digest of the mutant that stays the same wherever its lines move."""
        edits = []
        for edit, span in zip(mutation.edits, self._sites.site(mutation).functions, strict=True):
            file = self._sites.files[edit.file]
            place = (file.lines[edit.site.line - 1], edit.site.column)
            # Outside a function there is no line to count from, and two lines may read alike.
            within = (
                (span.name, span.end[0] - edit.site.line)
                if span
                else file.lines[: edit.site.line].count(place[0])
            )
            named = self._definitions.named_in(words_of(f"{place[0]} {edit.text}"))
            old = file.text[edit.start : edit.end]
            edits.append((edit.file, old, edit.text, place, within, named))
        # It may make the import fail on one of those.
        derived = self._unmutated.runs_at_import(self._sites.site(mutation)) and self._derived
        return digest(
            edits, derived, [self._basis.properties[prop.index or 0] for prop in depended_on]
        )

    def _compare(self, name: str) -> tuple[_Basis, dict[int, int]] | None:
        """An earlier basis, and today's index for each of its properties that is unchanged."""
        if name not in self._earlier:
            basis = self._store.get("basis", f"{self._context} {name}", self._context, _Basis)
            now = {entry: index for index, entry in enumerate(self._basis.properties)}
            earlier = enumerate(basis.properties if basis else ())
            unchanged = {then: now[entry] for then, entry in earlier if entry in now}
            self._earlier[name] = (basis, unchanged) if basis else None
        return self._earlier[name]

    def _original_line(self, cell: Cell, edits: Iterable[Edit]) -> int:
        """The original's line for a cell's location. A mutant may add or drop lines above it."""
        file, _, number = cell.location.rpartition(":")
        line = int(number or 0)
        for edit in sorted(edit for edit in edits if edit.file == file):
            text = self._sites.files[file].text
            first, added = text.count("\n", 0, edit.start) + 1, edit.text.count("\n")
            if line < first + added:
                return min(line, first)
            line += text.count("\n", edit.start, edit.end) - added
        return line

    def _moved(self, cell: Cell, original_line: int, basis: _Basis) -> Cell | None:
        """The cell with its location as it is today, or None if there is no telling."""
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

    def _property_digest(self, prop: RecordedProperty) -> str:
        needs = [self._code(needed.item) for needed in prop.handling.needs]
        functions = self._digests(prop.influences | prop.constant_hits)
        return digest(self._code(prop.item), needs, prop.recorded.digest, functions, prop.unusable)

    def _code(self, item: Item) -> object:
        if item.file in self._sites.files:
            # It is a doctest, or else a function, which its own probe accounts for.
            docstring = self._definitions.docstring_at(item.file, item.line)
            return docstring, self._definitions.named_in(words_of(docstring))
        if (parts := self._test_files.get(item.file)) and item.top_level_name in parts.tests:
            own = parts.tests[item.top_level_name]
            return [(code.digest, self._named_in(code.words)) for code in (parts.common, own)]
        return self._inputs.tree.get(item.file), self._named_by_file.get(item.file)

    def _digests(self, probes: int) -> dict[str, str]:
        names = (self._names[number] for number in probes_in(self._sites.functions_hit(probes)))
        return {name: self._functions[name] for name in names}


def _outline(source: str | bytes) -> _Outline:
    tree = parse_quietly(source)
    lines = (source.encode() if isinstance(source, str) else source).splitlines()
    methods = ((each.name, each.node) for each in top_level_functions(tree) if each.classes)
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
