"""The matrix as one table that is small enough for a slide. `latex` and `svg` draw it."""

from collections.abc import Sequence
from typing import NamedTuple

from mutator.analysis.bitsets import members, union
from mutator.analysis.index import Function
from mutator.analysis.ranking import Standing
from mutator.analysis.score import CAUGHT, score
from mutator.analysis.tallies import functions_by_survivors
from mutator.matrix import CATCHES, Matrix

from . import wording
from .escaping import excerpt
from .phrases import count, elide_apart
from .summary import PASSED, Overview

MOST_COLUMNS = 30
MEANINGS = {
    "killed": "killed: its check failed",
    "crashed": "crashed",
    "timeout": "timed out",
    "passed": "passed",
    "undecided": "not judged",
}

_LONGEST_NAME = 60


class Mark(NamedTuple):
    """What a cell shows: the symbol of an outcome, or a figure in that outcome's colour."""

    outcome: str  # a key of MEANINGS, or empty
    figure: str = ""


class Slide(NamedTuple):
    """All its text is printable."""

    columns: list[str]
    rows: list[tuple[str, list[Mark]]]
    totals: list[Mark]  # what all the properties together do to each column
    notes: list[str]

    @property
    def key(self) -> list[str]:
        """The outcomes whose symbols are used."""
        marks = [*self.totals, *(mark for _, row in self.rows for mark in row)]
        used = {mark.outcome for mark in marks if not mark.figure}
        return [outcome for outcome in MEANINGS if outcome in used]


class _Column(NamedTuple):
    title: str
    mutants: int
    is_function: bool = False


def slide(matrix: Matrix) -> Slide:
    """A column for each mutant. If there are too many, the generated ones share one a function."""
    view = Overview(matrix)
    wanted = _columns(view)
    columns = wanted[:MOST_COLUMNS]
    rows = [] if matrix.first_kill else view.rows_for(union(c.mutants for c in columns))
    notes = [f"Blank: {wording.absent_cell(matrix)}. Score: {wording.score_line(matrix)}."]
    if any(column.is_function for column in columns):
        notes.append("3/8: it caught 3 of the 8 mutants that it reached in that function.")
    cut = {"row": (len(view.rows) - len(rows)) * bool(rows), "column": len(wanted) - len(columns)}
    if left_out := [count(number, noun) for noun, number in cut.items() if number]:
        notes.append(f"Left out: {' and '.join(left_out)}. The html and csv reports have all.")
    marks = ([_mark(view, row, column) for column in columns] for row in rows)
    return Slide(
        columns=_names([column.title for column in columns]),
        rows=list(zip(_names([view.label(row) for row in rows]), marks, strict=True)),
        totals=[_total(view, column) for column in columns],
        notes=[*notes, *wording.caveats(matrix)],
    )


def _columns(view: Overview) -> list[_Column]:
    mutants = view.matrix.mutants
    if len(mutants) <= MOST_COLUMNS:
        return [_Column(mutant.id, 1 << index) for index, mutant in enumerate(mutants)]
    tallies = functions_by_survivors(mutant for mutant in mutants if not mutant.named)
    functions = [Function(tally.file, tally.function) for tally in tallies]
    return [
        *(_Column(mutants[index].id, 1 << index) for index in view.named),
        *(_Column(view.function_names[f], view.generated[f], is_function=True) for f in functions),
    ]


def _mark(view: Overview, row: Standing, column: _Column) -> Mark:
    if not column.is_function:
        outcome = view.outcome(row, column.mutants.bit_length() - 1)
        if outcome in ("", *CATCHES):
            return Mark(outcome)
        return Mark("passed" if outcome == PASSED else "undecided")
    killed, caught, reached = (
        (bits & column.mutants).bit_count() for bits in (row.killed, row.caught, row.reached)
    )
    if not reached:
        return Mark("")
    return Mark("killed" if killed else "crashed" if caught else "passed", f"{caught}/{reached}")


def _total(view: Overview, column: _Column) -> Mark:
    if column.is_function:
        caught, total = score(view.matrix.mutants[index] for index in members(column.mutants))
        return Mark("killed" if caught == total else "passed", f"{caught}/{total}")
    index = column.mutants.bit_length() - 1
    status = view.matrix.mutants[index].status
    if status in CAUGHT:
        return Mark(view.grid.caught_how(index) or "killed")
    return Mark(
        {"survived": "passed", "accepted": "passed", "not_reached": ""}.get(status, "undecided")
    )


def _names(names: Sequence[str]) -> list[str]:
    return elide_apart([excerpt(name, 2000) for name in names], _LONGEST_NAME)
