"""The terminal's matrices: property by named mutant, and who guards each function."""

import re
from collections.abc import Iterator, Sequence

from mutator.analysis.bitsets import bitset
from mutator.analysis.index import Function
from mutator.analysis.ranking import Standing
from mutator.analysis.score import CAUGHT
from mutator.analysis.tallies import Tally
from mutator.matrix import Odds

from .. import wording
from ..escaping import excerpt
from ..summary import PASSED, Overview
from .page import GAP, Page, column_width

EVERYTHING = "see the html or csv report"

_HEAD_WIDTH = 7  # short words share a line up to this
_HEAD_WORD = re.compile(r"_*[^-_.:/ ]+_*[-.:/ ]*|.", re.DOTALL)
_HEAD_LINES = 4
_LABEL_SHARE = 0.35  # of the page, which long names of properties get at least
_SIGNS = {"killed": "x", "crashed": "!", "timeout": "t", "caught": "x", "": "", PASSED: PASSED}
_MEANINGS = {"killed": "its check failed", "crashed": "another exception"}


class NamedColumns:
    """Some named mutants as the columns of one table.

    If their names do not fit above them, they are numbered, and the cells shrink to signs.
    """

    def __init__(self, view: Overview, mutants: Sequence[int], width: int) -> None:
        self._view, self.mutants, self._is_numbered = view, list(mutants), False
        self.has_odds = any(
            view.matrix.mutants[index].passed_odds
            or any(cell.odds for cell in view.grid.cells[index].values())
            for index in mutants
        )
        labels = min(column_width(map(view.label, view.rows)), round(width * _LABEL_SHARE))
        room = width - max(labels, 26)
        is_tall = any(len(self._title(index)) > _HEAD_LINES for index in mutants)
        self._is_numbered = is_tall or sum(map(self._width, mutants)) > room
        while len(self.mutants) > 1 and sum(map(self._width, self.mutants)) > room:
            self.mutants.pop()

    def numbered(self, index: int) -> str:
        """The mutant's id, after the number of its column if it has one."""
        name = self._view.matrix.mutants[index].id
        is_numbered = self._is_numbered and index in self.mutants
        return f"{self.mutants.index(index) + 1:2} {name}" if is_numbered else name

    def write(self, page: Page, rows: Sequence[Standing], more: Sequence[list[str]] = ()) -> None:
        """Write these rows, then `more` as they are, and then what all the properties do."""
        titles = [["property"], *map(self._title, self.mutants)]
        height = max(map(len, titles))
        head = list(zip(*([""] * (height - len(lines)) + lines for lines in titles), strict=True))
        body = [
            [self._view.label(row), *(self._cell(row, m) for m in self.mutants)] for row in rows
        ]
        total = ["(all together)", *map(self._total, self.mutants)]
        page.table(head, [*body, *more, total], left=len(titles))

    def write_numbers(self, page: Page) -> None:
        """Say which mutant each number stands for, if the columns are numbered."""
        for index in self.mutants * self._is_numbered:
            page.say(self.numbered(index), most=3)

    def key(self, rows: Sequence[Standing]) -> str:
        """What the cells of these rows mean."""
        used = {self._view.outcome(row, index) for row in rows for index in self.mutants}
        if self._is_numbered:
            words = {
                "killed": "killed, by a failed check",
                "crashed": "crashed",
                "timeout": "timeout",
            }
            parts = [f"{_SIGNS[word]}: {words[word]}." for word in words if word in used]
            parts += ["?: not judged."] * bool(used - _SIGNS.keys())
        else:
            parts = [f"{word}: {meaning}." for word, meaning in _MEANINGS.items() if word in used]
        parts += [f"'{PASSED}': passed.", f"Blank: {wording.absent_cell(self._view.matrix)}."]
        parts += ["%: the share of fresh examples that catch it."] * self.has_odds
        return " ".join(parts)

    def _title(self, index: int) -> list[str]:
        if self._is_numbered:
            return [str(self.mutants.index(index) + 1)]
        return _head(self._view.matrix.mutants[index].id)

    def _width(self, index: int) -> int:
        cells = {self._cell(row, index) for row in self._view.rows}
        return GAP + column_width([*self._title(index), *cells, self._total(index)])

    def _cell(self, row: Standing, index: int) -> str:
        outcome, odds = self._view.outcome(row, index), self._odds(row, index)
        shown = _SIGNS.get(outcome, "?") if self._is_numbered else outcome
        if not (odds and odds.tried):
            return shown
        share = odds.caught / odds.tried
        return f"{shown} {f'{share:.0%}' if share in (0, 1) else wording.percent(share)}"

    def _odds(self, row: Standing, index: int) -> Odds | None:
        if not self.has_odds or row.properties[1:]:
            return None
        prop = self._view.grid.property_index[row.properties[0].id]
        cell = self._view.grid.cells[index].get(prop)
        return cell.odds if cell else self._view.matrix.mutants[index].passed_odds.get(prop)

    def _total(self, index: int) -> str:
        status = self._view.matrix.mutants[index].status
        if self._is_numbered:
            how = self._view.grid.caught_how(index) or "caught"
            others = {"survived": PASSED, "accepted": PASSED, "not_reached": ""}
            return _SIGNS[how] if status in CAUGHT else others.get(status, "?")
        words = {"not_reached": "unreached", "broke_import": "broken"}
        return "caught" if status in CAUGHT else words.get(status, status)


def named_matrix(page: Page, view: Overview) -> None:
    """Every named mutant, in as many tables as it takes."""
    left = view.named
    while left:
        columns = NamedColumns(view, left[: page.width // 4], page.width)
        left, mutants = left[len(columns.mutants) :], bitset(columns.mutants)
        rows = view.rows
        if view.is_large:
            rows = [row for row in rows if row.caught & mutants]
        columns.write(page, rows)
        page.more(len(view.rows), len(rows), "row", "they catch none of these")
        columns.write_numbers(page)
        page.say(columns.key(rows), style="dim")
        page.gap()


def function_table(page: Page, view: Overview, tallies: Sequence[Tally]) -> None:
    """Each function's figures, and below the table the properties that guard it best."""
    names = [view.function_names[Function(tally.file, tally.function)] for tally in tallies]
    page.table(
        [["function", "caught", "survived", "of those, not reached"]],
        [
            [name, *map(str, (tally.caught, len(tally.survivors), tally.not_reached))]
            for name, tally in zip(names, tallies, strict=True)
        ],
    )
    if view.matrix.first_kill or not view.rows:
        return
    page.gap()
    page.say(
        "Who guards each function. 3/8: its check failed on 3 of the 8 mutants that it reached."
    )
    for name, tally in zip(names, tallies, strict=True):
        guards = list(_guards(view, view.generated[Function(tally.file, tally.function)]))
        page.listing(f"  {excerpt(name, 200)}:", guards or ["nothing"], most=8)


def _guards(view: Overview, mutants: int) -> Iterator[str]:
    rows = [row for row in view.rows if row.killed & mutants]
    for row in sorted(rows, key=lambda row: -(row.killed & mutants).bit_count()):
        killed, reached = ((bits & mutants).bit_count() for bits in (row.killed, row.reached))
        yield f"{view.label(row)} {killed}/{reached}"


def _head(title: str) -> list[str]:
    """Break a column's title into short lines, only after its punctuation."""
    lines = [""]
    for word in _HEAD_WORD.findall(excerpt(title, 200)):
        if lines[-1] and len(lines[-1] + word) > _HEAD_WIDTH:
            lines.append("")
        lines[-1] += word
    return lines
