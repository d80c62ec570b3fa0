"""A page of terminal text, which escapes and wraps whatever is written on it."""

from collections.abc import Iterable, Sequence
from typing import Literal

import rich.style
from rich.cells import cell_len, chop_cells
from tabulate import tabulate

from ..escaping import excerpt, log_safe, printable, printable_lines
from ..phrases import count, elide_apart

Style = Literal["plain", "bold", "dim", "red", "green", "yellow"]

GAP = 2  # between the columns of a table
NARROWEST = 20  # text is never squeezed into fewer columns

_DIFF_STYLES: dict[str, Style] = {"-": "red", "+": "green", "@": "dim"}
_WORD_STYLES: dict[str, Style] = {
    "killed": "green",
    "can fail": "green",
    "crashed": "yellow",
    "timeout": "yellow",
    "only crashes": "yellow",
    "survived": "red",
    "never failed": "red",
    "reaches nothing": "red",
}


class Page:
    def __init__(self, *, width: int, color: bool) -> None:
        self.width = width
        self._color = color
        self._lines: list[str] = []

    def text(self) -> str:
        return log_safe("\n".join(self._lines).rstrip("\n") + "\n")

    def gap(self) -> None:
        if self._lines and self._lines[-1]:
            self._lines.append("")

    def heading(self, title: str) -> None:
        self.gap()
        self.say(title, style="bold")
        self._lines.append("=" * min(cell_len(printable(title)), self.width))

    def say(self, text: str, *, indent: int = 0, style: Style = "plain", most: int = 40) -> None:
        """Write a paragraph, wrapped and cut to `most` lines. If indented, later lines hang."""
        hang = 2 if indent else 0
        room = max(self.width - indent, NARROWEST)
        visible = text[: room * most + 1]  # it may be megabytes long
        lines = _wrap(printable(visible), room, hang)
        if any(line.lstrip().startswith("::") for line in lines):
            lines = _wrap(printable(visible), room - 3, hang)  # `log_safe` will widen such a line
        if len(lines) > most:
            lines[most:] = [" " * hang + f"... (cut: {len(text):,} characters in all)"]
        self._lines += [" " * indent + self._paint(line, style) for line in lines]

    def block(self, text: str, *, indent: int, most: int) -> None:
        """Write text that has its own line breaks.

        If it is too long the middle is cut, since the last lines of an error matter most.
        """
        lines = printable_lines(text)
        if len(lines) > most + 1:
            head = most // 3
            lines[head : head - most] = [f"... ({count(len(lines) - most, 'line')} cut)"]
        for line in lines:
            self.say(line, indent=indent, most=max(most // 2, 3))

    def diff(self, lines: Sequence[str], *, indent: int, most: int) -> None:
        """Write changed lines. If they are cut, some removed and some added ones both stay."""
        added = sum(line.startswith("+") for line in lines)
        left = {"-": most - min(added, most // 2), "+": most - min(len(lines) - added, most // 2)}
        shown = 0
        for line in lines:
            left[line[0]] -= 1
            if left[line[0]] >= 0:
                self.say(line, indent=indent, style=_DIFF_STYLES[line[0]], most=4)
                shown += 1
        if shown < len(lines):
            self.say(f"... ({count(len(lines) - shown, 'changed line')} cut)", indent=indent)

    def verbatim(self, text: str, *, indent: int = 0, is_diff: bool = False) -> None:
        """Write text without wrapping it, so that it can be pasted."""
        for line in printable_lines(text):
            style = _DIFF_STYLES.get(line[:1], "plain") if is_diff else "plain"
            self._lines.append(" " * indent * bool(line) + self._paint(line, style))

    def more(self, total: int, shown: int, noun: str, where: str, *, indent: int = 0) -> None:
        """Write how many items a section left out and where to find them, if it left out any."""
        if total > shown:
            self.say(f"... and {count(total - shown, f'more {noun}')}: {where}", indent=indent)

    def table(
        self, head: Sequence[Sequence[str]], rows: Sequence[Sequence[str]], *, left: int = 1
    ) -> None:
        """Write a table, shortening the first column if the page is too narrow.

        The first `left` columns align left, and the others right.
        """
        cells = [[excerpt(cell, 500) for cell in row] for row in (*head, *rows)]
        widths = [column_width(column) for column in zip(*cells, strict=True)]
        room = self.width - sum(widths[1:]) - GAP * (len(widths) - 1)
        widths[0] = min(widths[0], max(room, NARROWEST))
        for row, name in zip(cells, elide_apart([row[0] for row in cells], widths[0]), strict=True):
            row[0] = name
        for row in cells[len(head) :]:
            row[1:] = [self._paint(cell, _WORD_STYLES.get(cell, "plain")) for cell in row[1:]]
        # The head goes in as rows, because tabulate would widen each column under a header by two.
        cells.insert(len(head), ["-" * width for width in widths])
        alignment = ["left"] * left + ["right"] * (len(widths) - left)
        table = tabulate(cells, tablefmt="plain", colalign=alignment, disable_numparse=True)
        self._lines += table.split("\n")

    def _paint(self, text: str, style: Style) -> str:
        if not self._color or style == "plain":
            return text
        return rich.style.Style.parse(style).render(text)


def column_width(cells: Iterable[str]) -> int:
    return max((cell_len(printable(cell)) for cell in cells), default=0)


def _wrap(text: str, room: int, hang: int) -> list[str]:
    """Wrap text by its width on a terminal, indenting the lines after the first by `hang`.

    `textwrap` does not know wide characters, and Rich has no hanging indent.
    """
    if cell_len(text) <= room:
        return [text]
    pieces = [piece for word in text.split(" ") for piece in chop_cells(word, room - hang) or [""]]
    lines = pieces[:1]
    for piece in pieces[1:]:
        if cell_len(lines[-1]) + 1 + cell_len(piece) <= room:
            lines[-1] += " " + piece
        else:
            lines.append(" " * hang + piece)
    return lines
