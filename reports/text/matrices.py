"""The terminal's two matrices: property by named mutant, and property by function."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from mutator.analysis.bitsets import members, union
from mutator.analysis.ranking import Standing
from mutator.analysis.score import score

from .. import wording
from ..summary import MOST_ROWS, PASSED, Overview
from .page import GAP, NARROWEST, Page, column_width

EVERYTHING = "see the html or csv report"

_MOST_BLOCKS = 4  # tables, one under another, when the columns do not fit in one
_HEAD_WIDTH = 7  # short words share a line up to this
_HEAD_WORD = re.compile(r"(?:\.py\b|[^-_.:/ ]){1,10}[-_.:/ ]{0,2}|.", re.DOTALL)
_HEAD_LINES = 4
_LABEL_SHARES = (0.35, 0.4)  # the least and the most of the page that long names get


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
    shown = _blocks(page, view, columns, "caught by any", left=False)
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
    """Write the columns as a few tables, one under another. Return how many columns were shown."""
    many_rows = len(view.rows) > MOST_ROWS
    blocks = _split(page, view, columns)[: _MOST_BLOCKS // 2 if many_rows else _MOST_BLOCKS]
    for block in blocks:
        mutants = union(column.mutants for column in block)
        rows = view.rows_for(mutants)
        if len(view.grid.usable) > MOST_ROWS:  # in a large suite, most rows catch nothing here
            rows = [row for row in rows if row.caught & mutants]
        elif len(blocks) > 1:
            rows = [row for row in rows if row.reached & mutants]
        _block(page, view, block, rows, total, left=left)
        reaching = sum(bool(row.reached & mutants) for row in view.rows)
        page.more(reaching, len(rows), "row", EVERYTHING)
        page.gap()
    return sum(map(len, blocks))


def _split(page: Page, view: Overview, columns: Sequence[_Column]) -> list[list[_Column]]:
    """Split the columns into tables that fit the page, or keep one if shorter names make it fit."""
    widths = [
        GAP + column_width([*_head(column.title), *map(column.cell, view.rows), column.total])
        for column in columns[: page.width * _MOST_BLOCKS // GAP]  # no more could ever fit
    ]
    least, most = (round(page.width * share) for share in _LABEL_SHARES)
    if sum(widths) + least <= page.width:
        return [list(columns)]
    room = page.width - min(max(column_width(map(view.label, view.rows)), NARROWEST), most)
    blocks: list[list[_Column]] = []
    used = room
    for column, width in zip(columns, widths, strict=False):
        if used + width > room:
            blocks.append([])
            used = 0
        blocks[-1].append(column)
        used += width
    return blocks


def _block(
    page: Page,
    view: Overview,
    columns: Sequence[_Column],
    rows: Sequence[Standing],
    total: str,
    *,
    left: bool,
) -> None:
    titles = [["property"], *(_head(column.title) for column in columns)]
    height = max(map(len, titles))
    head = list(zip(*([""] * (height - len(lines)) + lines for lines in titles), strict=True))
    body = [[view.label(row), *(column.cell(row) for column in columns)] for row in rows]
    body.append([f"({total})", *(column.total for column in columns)])
    page.table(head, body, left=len(titles) if left else 1)


def _head(title: str) -> list[str]:
    """Break a column's title into short lines, after its punctuation."""
    lines = [""]
    for word in _HEAD_WORD.findall(title):
        if lines[-1].strip("_") and len(lines[-1] + word) > _HEAD_WIDTH:
            lines.append("")
        lines[-1] += word
    if len(lines) > _HEAD_LINES:
        lines[1 : 2 - _HEAD_LINES] = [".."]
    return lines
