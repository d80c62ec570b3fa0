"""Draws a counterexample in the terminal, at the first step where original and mutant differ."""

from collections.abc import Mapping
from itertools import groupby, zip_longest

from rich.cells import set_cell_size

from mutator.matrix import Picture

from ..escaping import printable_lines
from .page import Page, column_width

_GUTTER = 4


def draw(
    page: Page, picture: Picture, drawings: Mapping[str, str], *, indent: int, most: int
) -> None:
    """Draw at most `most` rows of the picture, side by side if the page is wide enough."""
    if not picture.original and not picture.mutant:
        return
    differs_at = _first_difference(picture, drawings)
    step = len(picture.original) - 1 if differs_at is None else differs_at
    sides = {"original": picture.original, "mutant": picture.mutant}
    caption = next(frames[step].caption for frames in sides.values() if step < len(frames))
    moment = "Both look the same to the end" if differs_at is None else f"They part at step {step}"
    page.say(f"{moment}: {caption}" if caption else f"{moment}:", indent=indent, most=2)
    original, mutant = (
        printable_lines(drawings.get(frames[step].drawing, ""))
        if step < len(frames)
        else ["(it did not get this far)"]
        for frames in sides.values()
    )
    rows = [
        ("original", "mutant"),
        *_condense(list(zip_longest(original, mutant, fillvalue="")), most),
    ]
    left, right = zip(*rows, strict=True)
    indent += 2
    left_width = column_width(left) + _GUTTER
    if indent + left_width + column_width(right) <= page.width:
        lines = [set_cell_size(one, left_width) + other for one, other in rows]
    else:
        lines = [set_cell_size(line, max(page.width - indent, 1)) for line in (*left, "", *right)]
    page.verbatim("\n".join(line.rstrip() for line in lines), indent=indent)


def _first_difference(picture: Picture, drawings: Mapping[str, str]) -> int | None:
    for step, (one, other) in enumerate(zip_longest(picture.original, picture.mutant)):
        if not one or not other or drawings.get(one.drawing) != drawings.get(other.drawing):
            return step
    return None


def _condense(rows: list[tuple[str, str]], most: int) -> list[tuple[str, str]]:
    """Shorten a tall drawing: drop repeated rows, and then those far from the first difference."""
    if len(rows) <= most:
        return rows
    kept: list[tuple[str, str]] = []
    for row, run in groupby(rows):
        repeats = len(list(run))
        note = f"({repeats - 1} more such rows)"
        kept += (
            [row] * repeats if repeats < 3 else [row, (note * bool(row[0]), note * bool(row[1]))]
        )
    differs = next((index for index, (one, other) in enumerate(kept) if one != other), 0)
    start = max(min(differs - most // 2, len(kept) - most), 0)
    cut = [("...", "...")]
    return cut * (start > 0) + kept[start : start + most] + cut * (start + most < len(kept))
