"""A page of terminal text, which escapes and wraps whatever is written on it."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal

import rich.style
from rich.cells import cell_len, chop_cells
from tabulate import tabulate

from ..escaping import excerpt, log_safe, printable, printable_lines
from ..phrases import count, elide_apart, some

Style = Literal["plain", "bold", "dim", "red", "green", "yellow"]

GAP = 2  # between the columns of a table
NARROWEST = 20  # text is never squeezed into fewer columns

_COLOR = re.compile(r"\x1b\[\d+m")
_DIFF_STYLES: dict[str, Style] = {"-": "red", "+": "green", "@": "dim"}
_WORD_STYLES: dict[str, Style] = {
    "killed": "green",
    "caught": "green",
    "x": "green",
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
        return log_safe("\n".join(self._lines).strip("\n") + "\n")

    @property
    def height(self) -> int:
        """The lines that it takes on the terminal, which wraps those that are too long."""
        plain = _COLOR.sub("", self.text())
        return lines_needed(plain.removesuffix("\n"), self.width)

    def empty_copy(self) -> "Page":
        return Page(width=self.width, color=self._color)

    def append(self, other: "Page") -> None:
        for line in other._lines:
            if line:
                self._lines.append(line)
            else:
                self.gap()

    def gap(self) -> None:
        if not self._lines or self._lines[-1]:
            self._lines.append("")

    def open_section(self) -> None:
        """Begin with a gap, unless something is written already."""
        if not self._lines:
            self.gap()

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

    def line(self, text: str, *, style: Style = "plain") -> None:
        """Write one line, cut to the page's width."""
        text = log_safe(excerpt(text.rstrip(), self.width + 1))
        self._lines.append(self._paint(_cut(text, self.width), style))

    def brief(self, text: str, *, indent: int, most: int) -> None:
        """Write a paragraph in at most `most` lines, and end it with "..." if it is longer."""
        room = max(self.width - indent, NARROWEST)
        lines = _wrap(excerpt(text, room * (most + 1)), room, 2)
        if len(lines) > most:
            lines[most - 1 :] = [" ".join([lines[most - 1], *map(str.strip, lines[most:])])]
        for line in lines:
            self.line(" " * indent + line)

    def listing(self, title: str, names: Sequence[str], *, most: int) -> None:
        """Write a title and as many of the names as fit in `most` lines, and count the others."""
        longest = max(self.width * most - cell_len(title) - 30, NARROWEST)
        short = elide_apart(
            [excerpt(name, 2000) for name in names[:100]], min(longest, self.width - 20)
        )
        short += names[100:]
        shown = min(len(names), 100)

        def text() -> str:
            return f"{title} {some(short, shown)}"

        # Wrapping is slow, so it is not tried on a text that is wider than all the lines together.
        while shown > 1 and cell_len(text()) > (self.width + 1) * most:
            shown -= 1
        while shown > 1 and len(_wrap(text(), self.width, 4)) > most:
            shown -= 1
        for line in _wrap(text(), max(self.width, NARROWEST), 4)[: most + 1]:
            self.line(line)

    def commands(self, title: str, commands: Sequence[tuple[str, str]]) -> None:
        """Write commands that can be pasted, each with its purpose as a comment if that fits."""
        self.say(title, style="bold")
        fitting = [text for text, why in commands if cell_len(text + why) + 6 <= self.width]
        longest = max(map(cell_len, fitting), default=0)
        for text, purpose in commands:
            start = f"  {text}" + " " * max(
                min(longest, self.width - 6 - len(purpose)) - cell_len(text), 0
            )
            comment = self._paint(f"  # {purpose}", "dim")
            self._lines.append(start + comment if purpose and text in fitting else f"  {text}")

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


def lines_needed(text: str, width: int) -> int:
    """How many lines the text takes on a terminal of this width."""
    return sum(math.ceil(cell_len(line) / max(width, 1)) or 1 for line in text.split("\n"))


def _cut(text: str, room: int) -> str:
    return text if cell_len(text) <= room else chop_cells(text, max(room - 3, 2))[0] + "..."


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
