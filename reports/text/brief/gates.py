"""Shortens the messages of failed gates, so that they fit below the brief report."""

from collections.abc import Sequence

from ...escaping import clip, printable_lines
from ..page import lines_needed

_MOST_LINES = 16
_MOST_ITEMS = 10


def shortened(messages: Sequence[str], width: int) -> tuple[list[str], int]:
    """Every message with as much of its list as fits, and how many lines they take together."""
    for items in range(_MOST_ITEMS, -1, -1):
        short = [_with_items(message, items, 3 * width) for message in messages]
        lines = sum(lines_needed(message, width) for message in short)
        if lines <= _MOST_LINES:
            break
    return short, lines


def _with_items(message: str, most: int, longest: int) -> str:
    """A message is a heading that ends in its count, as in "Lost kills (3):", above its items."""
    heading, *items = (clip(line, longest) for line in printable_lines(message))
    if len(items) <= most:
        return "\n".join([heading, *items])
    if not most:
        return f"{heading} see `mutator report`."
    return "\n".join([heading, *items[:most], "  and more: see `mutator report`."])
