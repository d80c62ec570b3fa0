"""The tables and findings that the text and Markdown reports both show, as plain strings."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from mutator.analysis.bitsets import bitset
from mutator.analysis.covered import outside_smallest_set
from mutator.analysis.index import Function, Grid
from mutator.analysis.ranking import Standing, fold, ranked, standings, without_parameters
from mutator.analysis.suite import Suite, analyse_suite, unnoticed_bodies
from mutator.analysis.tallies import functions_by_survivors
from mutator.matrix import Cell, Matrix, Property

from . import wording
from .suite_wording import DOMINATOR_MEANS, IMPLIED_MEANS, covered_sentence
from .wording import count, some

MOST_ROWS = 40
PASSED = "."

RANKING_HEAD = ("property", "verdict", "killed", "crashed", "timeout", "unique", "time")
_RANKING_KEY = (
    "killed: its check failed, out of the mutants it reached. unique: no other row catches them."
)

_MOST_NAMES = 6


class Finding(NamedTuple):
    """A sentence about the suite, and the list that follows it."""

    sentence: str
    items: Sequence[str] = ()


class Overview:
    """The rows, names and findings of one matrix, each computed on first use."""

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.grid = Grid(matrix)
        self.names = wording.short_names(prop.id for prop in matrix.properties)
        self.named = [index for index, mutant in enumerate(matrix.mutants) if mutant.named]

    @property
    def is_large(self) -> bool:
        return len(self.grid.usable) > MOST_ROWS

    @cached_property
    def rows(self) -> list[Standing]:
        """A row for each property, in order. In a large suite, parametrised items share a row."""
        return standings(self.grid, fold(self.grid, MOST_ROWS))

    @cached_property
    def ranking(self) -> list[Standing]:
        return ranked(self.rows)

    @cached_property
    def idle(self) -> list[Standing]:
        """The rows that killed nothing, with those marked `weak` last."""
        idle = (row for row in self.ranking if row.verdict not in ("can_fail", None))
        return sorted(idle, key=lambda row: row.weak)

    @property
    def ranking_key(self) -> str:
        """What the words in the table of ranked properties mean."""
        return _RANKING_KEY + f" {wording.WEAK_MEANS}" * any(row.weak for row in self.rows)

    @cached_property
    def function_names(self) -> dict[Function, str]:
        return wording.function_names(self.grid.functions)

    @cached_property
    def generated(self) -> dict[Function, int]:
        """The generated mutants of each function that has some."""
        named = bitset(self.named)
        return {
            function: generated
            for function, mutants in self.grid.functions.items()
            if (generated := mutants & ~named)
        }

    @cached_property
    def _test_names(self) -> dict[str, str]:
        return wording.short_names(map(without_parameters, self.names))

    def label(self, row: Standing) -> str:
        return self.label_of(row.properties)

    def label_of(self, items: Sequence[Property]) -> str:
        """The name of a property, or of several parametrised items of one test."""
        if len(items) == 1:
            return self.names[items[0].id]
        return f"{self._test_names[without_parameters(items[0].id)]}[{len(items)} items]"

    def rows_for(self, mutants: int, most: int = MOST_ROWS) -> list[Standing]:
        """The `most` rows that kill, catch or reach most of these mutants, in suite order."""
        best = sorted(
            range(len(self.rows)),
            key=lambda index: [
                -(bits & mutants).bit_count()
                for row in [self.rows[index]]
                for bits in (row.killed, row.caught, row.reached)
            ],
        )
        return [self.rows[index] for index in sorted(best[:most])]

    def outcome(self, row: Standing, mutant: int) -> str:
        """The strongest outcome among the row's properties; empty if none reached the mutant."""
        outcomes = {"killed": row.killed, "crashed": row.crashed, "timeout": row.timed_out}
        for word, mutants in {**outcomes, PASSED: row.passed}.items():
            if mutants >> mutant & 1:
                return word
        cells = (
            self.grid.cells[mutant].get(self.grid.property_index[p.id]) for p in row.properties
        )
        return next((cell.outcome for cell in cells if cell), "")

    def ranking_row(self, row: Standing) -> list[str]:
        return [
            self.label(row),
            wording.VERDICT[row.verdict] + " (weak)" * row.weak,
            f"{row.killed.bit_count()}/{row.reached.bit_count()}",
            *(str(bits.bit_count()) for bits in (row.crashed, row.timed_out, row.unique)),
            wording.duration(row.seconds),
        ]

    def function_rows(self) -> list[list[str]]:
        """Each scored function's name and counts of caught and surviving mutants, worst first."""
        tallies = functions_by_survivors(m for m in self.matrix.mutants if not m.named)
        return [
            [self.function_names[Function(file, name)], str(caught), str(len(alive))]
            for file, name, caught, alive in tallies
        ]

    def real_bugs(self) -> list[Cell]:
        """One cell for each property and example that fails on the original."""
        cells = (cell for cell in self.matrix.cells if cell.real_bug is not None)
        return list({(cell.property, str(cell.real_bug)): cell for cell in cells}.values())

    def findings(self, most: int | None = None) -> list[Finding]:
        """What comparing the properties shows. With `most`, long lists are cut to about that."""
        suite = analyse_suite(self.grid)
        bodies = [
            f"{mutant.function} ({wording.place(mutant)})"
            for mutant in unnoticed_bodies(self.matrix)
        ]
        found = [
            *(self._suite_findings(suite) if suite and suite.smallest_set else ()),
            *_listing("Functions that run, and whose whole body can go unnoticed:", bodies),
        ]
        return [Finding(sentence, _capped(items, most)) for sentence, items in found]

    def _suite_findings(self, suite: Suite) -> Iterator[Finding]:
        smallest = [self.names[prop] for prop in suite.smallest_set]
        sentence = wording.smallest_set_sentence(self.matrix, suite)
        yield Finding(f"Smallest set: {sentence}:", smallest)
        yield from _listing(
            "Outside the smallest set, with the members of the set that cover each:",
            [
                f"{self.names[each.property]} {covered_sentence(each, self.names)}"
                for each in outside_smallest_set(self.grid, suite)
            ],
        )
        yield from _listing(
            "Equal on these mutants, as a conjecture:",
            [self._some_properties(group, _MOST_NAMES) for group in suite.equal_properties],
        )
        yield from _listing(
            f"{IMPLIED_MEANS} On these mutants, as a conjecture:",
            [
                f"{self.names[weaker]} is implied by {self._some_properties(stronger, 2)}"
                for weaker, stronger in suite.implications
            ],
        )
        yield from _listing(
            "Mutants that no property tells apart, since the same ones catch them:",
            [f"{count(len(group), 'mutant')}: {some(group, 2)}" for group in suite.alike_mutants],
        )
        yield from _listing(
            f"{DOMINATOR_MEANS} They are:",
            [
                group[0] + f" (and {len(group) - 1:,} alike)" * (len(group) > 1)
                for group in suite.dominators
            ],
        )
        yield Finding(wording.dominator_sentence(suite))

    def _some_properties(self, ids: Sequence[str], most: int) -> str:
        return some([self.names[prop] for prop in ids], most)


def _listing(sentence: str, items: Sequence[str]) -> list[Finding]:
    return [Finding(sentence, items)] if items else []


def _capped(items: Sequence[str], most: int | None) -> Sequence[str]:
    if most is None or len(items) <= most + 1:
        return items
    return [*items[:most], f"... and {len(items) - most:,} more in the text and html reports"]
