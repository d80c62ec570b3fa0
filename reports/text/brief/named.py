"""The named mutants in brief: their matrix, and a table of who catches each and on what."""

from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size

from mutator.analysis.bitsets import bitset
from mutator.analysis.ranking import Standing, without_parameters
from mutator.analysis.score import CAUGHT, SURVIVING
from mutator.matrix import Cell, Mutant

from ... import wording
from ...escaping import excerpt
from ...phrases import elide_apart
from ...summary import PASSED, Overview
from ...values import compact_arguments, short_failure
from ..matrices import NamedColumns
from ..page import GAP, Page, Style, column_width

_AXES = "A row is a property: a test of one claim. A column is a mutant: the code with one bug."
_MOST_UNFOLDED = 3  # rows that catch nothing


class Named:
    """Sections about the first few named mutants. Those that nothing catches are picked first."""

    most_listed = 16

    def __init__(self, view: Overview, width: int) -> None:
        self._view = view
        mutants = view.matrix.mutants
        self._by_need = sorted(view.named, key=lambda index: mutants[index].status in CAUGHT)
        self._by_need.sort(key=lambda index: mutants[index].status not in SURVIVING)
        self._columns = NamedColumns(view, sorted(self._by_need[: self.most_listed]), width)
        self.uncaught = sum(mutants[index].status not in CAUGHT for index in view.named)
        self.first: Mutant | None = mutants[self._by_need[0]] if view.named else None

    def matrix(self, page: Page, most: int) -> None:
        """The rows that catch the most. Those that catch nothing are folded into one."""
        view, columns = self._view, self._columns
        if not (most and view.named and view.rows) or view.matrix.first_kill:
            return
        mutants = bitset(columns.mutants)
        catching = sum(bool(row.caught & mutants) for row in view.rows)
        shows_idle = columns.has_odds or len(view.rows) - catching <= _MOST_UNFOLDED
        rows = view.rows_for(mutants, most if shows_idle else min(most, catching))
        shown = set(map(id, rows))
        others = [row for row in view.rows if id(row) not in shown]
        page.gap()
        page.say(
            _AXES,
            style="dim",
        )
        columns.write(page, rows, self._folded(others, mutants))
        page.say(columns.key(rows), style="dim", most=4)

    def _folded(self, rows: list[Standing], mutants: int) -> list[list[str]]:
        catching = sum(len(row.properties) for row in rows if row.caught & mutants)
        idle = [row for row in rows if not row.caught & mutants]
        number = sum(len(row.properties) for row in idle)
        passes = [
            PASSED * any(row.passed >> index & 1 for row in idle) for index in self._columns.mutants
        ]
        return [
            *[[f"({catching:,} more that catch some)", *[""] * len(passes)]] * bool(catching),
            *[[f"({number:,} that catch{'es' * (number == 1)} nothing)", *passes]] * bool(idle),
        ]

    def table(self, page: Page, size: int) -> None:
        """One line a mutant. Any `size` beyond that gives long counterexamples their own lines."""
        view = self._view
        if not view.named:
            return
        page.gap()
        shown = sorted(self._by_need[: min(size, self.most_listed)])
        if not shown:
            caught = len(view.named) - self.uncaught
            page.say(f"Named mutants: {caught:,} of {len(view.named):,} are caught.")
            return
        catches = [self._telling_catch(index) for index in shown]
        names = _column(["mutant", *_short(map(self._columns.numbered, shown), page.width // 3)])
        who, how = zip(*map(self._catcher, shown, catches), strict=True)
        longest = (
            min(page.width - cell_len(names[0]) - 12, page.width // 2) - column_width(how) - GAP
        )
        catchers = _column(["caught by", *map(str.__add__, _short(who, longest), how)])
        room = max(page.width - cell_len(names[0] + catchers[0]), 8)
        title = "shrunk counterexample" if room > 20 else "fails on"
        title = title if any(catches) else "the bug"
        page.line(names[0] + catchers[0] + title, style="bold")
        in_full = size - len(shown)
        for index, cell, name, catcher in zip(shown, catches, names[1:], catchers[1:], strict=True):
            evidence = excerpt(self._evidence(index, cell, room), 2000)
            style: Style = "plain" if view.matrix.mutants[index].status in CAUGHT else "red"
            if cell_len(evidence) > room and in_full > 0:
                in_full -= 1
                page.line(name + catcher, style=style)
                page.brief(evidence, indent=4, most=2 if page.width >= 100 else 3)
            else:
                page.line(name + catcher + evidence, style=style)
        page.more(len(view.named), len(shown), "named mutant", "see `mutator report`")

    def _telling_catch(self, index: int) -> Cell | None:
        """Of the first test with the strongest outcome, the item with the shortest example."""
        cells = self._view.grid.catches(index)
        cells = [cell for cell in cells if cell.outcome == cells[0].outcome]
        cells = [cell for cell in cells if cell.counterexample] or cells
        tests = [without_parameters(cell.property) for cell in cells]
        items = [cell for cell, test in zip(cells, tests, strict=True) if test == tests[0]]
        return min(items, key=lambda cell: len(str(cell.counterexample)), default=None)

    def _catcher(self, index: int, cell: Cell | None) -> tuple[str, str]:
        """Who catches the mutant, and what to add to that name: how, and how many others do."""
        view = self._view
        mutant = view.matrix.mutants[index]
        if cell is None:
            return next(iter(mutant.caught_by), f"({wording.STATUS[mutant.status]})"), ""
        others = view.grid.catchers[index].bit_count() - 1
        how = f" ({wording.CAUGHT_HOW[cell.outcome]})" * (cell.outcome != "killed")
        return view.names[cell.property], how + f" +{others:,}" * bool(others)

    def _evidence(self, index: int, cell: Cell | None, room: int) -> str:
        mutant = self._view.matrix.mutants[index]
        if cell:
            example = compact_arguments(cell.counterexample, bare=True)
            return example or short_failure(cell.failure, 2 * room)
        if mutant.status in SURVIVING and not mutant.explanation:
            return f"{wording.place(mutant)}: {' '.join(wording.description(mutant).split())}"
        reason = wording.status_reason(mutant, self._view.names)
        return f"{wording.place(mutant)}: {' '.join(reason.split())}"


def _short(names: Iterable[str], most: int) -> list[str]:
    return elide_apart([excerpt(name, 2000) for name in names], max(most, 12))


def _column(cells: list[str]) -> list[str]:
    """The cells, padded to one width."""
    return [set_cell_size(cell, column_width(cells) + GAP) for cell in cells]
