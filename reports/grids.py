"""The terminal's two matrices: property by named mutant, and property by function."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mutator.analysis.bitsets import members, union
from mutator.analysis.ranking import Standing
from mutator.analysis.score import score

from . import wording
from .overview import MOST_ROWS, PASSED, Overview
from .page import GAP, Page, column_width

EVERYTHING = "see the html or csv report"

_MOST_BLOCKS = 4  # tables, one under another, when the columns do not fit in one
_HEAD_WIDTH = 10
_HEAD_LINES = 4
_LABEL_SHARE = 0.4  # of the page


class _Column(NamedTuple):
    title: str
    mutants: int
    cell: Callable[[Standing], str]
    total: str


def named_matrix(page: Page, view: Overview) -> None:
    def column(index: int) -> _Column:
        mutant = view.matrix.mutants[index]
        status = {"not_reached": "unreached", "broke_import": "broken"}.get(
            mutant.status, mutant.status
        )
        return _Column(mutant.id, 1 << index, lambda row: view.outcome(row, index), status)

    shown = _blocks(page, view, [column(index) for index in view.named], "all together", left=True)
    page.say(
        f"killed: a check failed. crashed: another exception. '{PASSED}': passed. "
        f"Blank: {wording.absent_cell(view.matrix)}.",
        style="dim",
    )
    page.more(len(view.named), shown, "named mutant", EVERYTHING)


def function_matrix(page: Page, view: Overview) -> None:
    def column(title: str, mutants: int) -> _Column:
        def cell(row: Standing) -> str:
            reached = (row.reached & mutants).bit_count()
            return f"{(row.killed & mutants).bit_count()}/{reached}" if reached else ""

        caught, total = score(view.matrix.mutants[index] for index in members(mutants))
        return _Column(title, mutants, cell, f"{caught}/{total}")

    # The functions with most survivors come first, so that they are not the ones that get cut.
    by_name = {view.function_names[function]: bits for function, bits in view.generated.items()}
    columns = [column(name, by_name[name]) for name, *_ in view.function_rows()]
    shown = _blocks(page, view, columns, "caught in any way, of all", left=False)
    page.say(
        "3/8: its check failed on 3 of the 8 mutants that it reached there. "
        f"Blank: {wording.absent_cell(view.matrix)}.",
        style="dim",
    )
    if shown < len(columns):
        page.gap()
        function_table(page, view, skip=shown)


def function_table(page: Page, view: Overview, *, skip: int = 0) -> None:
    rows = view.function_rows()[skip:]
    page.table(
        [["other functions" if skip else "function", "caught", "survived"]], rows[:MOST_ROWS]
    )
    page.more(len(rows), MOST_ROWS, "function", EVERYTHING)


def _blocks(
    page: Page, view: Overview, columns: Sequence[_Column], total: str, *, left: bool
) -> int:
    """Writes as many columns as the blocks hold, and returns how many that was."""
    rows = view.rows_for(union(column.mutants for column in columns))
    labels = [total, *map(view.label, rows)]
    room = page.width - min(column_width(labels), int(page.width * _LABEL_SHARE))
    blocks: list[list[_Column]] = [[]]
    used = 0
    for column in columns:
        width = GAP + column_width([*_head(column.title), *map(column.cell, rows), column.total])
        if blocks[-1] and used + width > room:
            if len(blocks) == (_MOST_BLOCKS if len(view.rows) <= MOST_ROWS else _MOST_BLOCKS // 2):
                break
            blocks.append([])
            used = 0
        blocks[-1].append(column)
        used += width
    for block in blocks:
        _block(page, view, block, total, left=left, only_reaching=len(blocks) > 1)
    return sum(map(len, blocks))


def _block(
    page: Page,
    view: Overview,
    columns: Sequence[_Column],
    total: str,
    *,
    left: bool,
    only_reaching: bool,
) -> None:
    mutants = union(column.mutants for column in columns)
    rows = view.rows_for(mutants)
    if len(view.rows) > MOST_ROWS:
        rows = [row for row in rows if row.caught & mutants]
    elif only_reaching:
        rows = [row for row in rows if row.reached & mutants]
    titles = [["property"], *(_head(column.title) for column in columns)]
    height = max(map(len, titles))
    head = list(zip(*([""] * (height - len(lines)) + lines for lines in titles), strict=True))
    body = [[view.label(row), *(column.cell(row) for column in columns)] for row in rows]
    body.append([f"({total})", *(column.total for column in columns)])
    page.table(head, body, left=len(titles) if left else 1)
    reaching = sum(bool(row.reached & mutants) for row in view.rows)
    page.more(reaching, len(rows), "row", EVERYTHING)
    page.gap()


def _head(title: str) -> list[str]:
    """A name over several short lines, broken after its punctuation."""
    lines = [""]
    for word in re.findall(rf"[^-_.:/ ]{{1,{_HEAD_WIDTH}}}[-_.:/ ]{{0,2}}|.", title, re.DOTALL):
        if lines[-1].strip("_") and len(lines[-1] + word) > _HEAD_WIDTH - 2:
            lines.append("")
        lines[-1] += word
    if len(lines) > _HEAD_LINES:
        lines[1 : 2 - _HEAD_LINES] = [".."]
    return lines
