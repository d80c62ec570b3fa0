"""The matrix as a picture for a slide: one SVG file, with no script and no link."""

import math
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from rich.cells import cell_len

from mutator.matrix import Matrix

from . import wording
from .slide import MEANINGS, Mark, slide

FILENAME = "matrix.svg"

_FONT_SIZE = 14
_LETTER = 0.61 * _FONT_SIZE  # the width of a character, in the common monospaced fonts
_ROW = 26
_MARGIN = 16
_SLANT = math.sqrt(0.5)  # the sine and cosine of the headings' angle
_INK, _FAINT = "#1f2328", "#59636e"

_YELLOW_FIGURES = "A figure is yellow if it counts only crashes and timeouts."

# Each outcome's symbol, background and ink. The symbols tell them apart without colour.
_LOOKS = {
    "killed": ("\N{MULTIPLICATION SIGN}", "#1a7f37", "#ffffff"),
    "crashed": ("!", "#f5c451", _INK),
    "timeout": ("\N{INFINITY}", "#f5c451", _INK),
    "passed": ("\N{MIDDLE DOT}", "#e4e8ec", _INK),
    "undecided": ("?", "#e4e8ec", _INK),
    "": ("", "#fafbfc", _INK),
}


def render(matrix: Matrix) -> str:
    table = slide(matrix)
    rows = [*table.rows, ("all together", table.totals)]
    figures = (mark.figure for _, marks in rows for mark in marks)
    column = max(_width(max(figures, key=len, default="")) + 10, _ROW + 6)
    left = _MARGIN + max(_width(name) for name, _ in rows) + 10
    top = _MARGIN + _ROW + _SLANT * max(map(_width, table.columns), default=0)

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    _set(svg, font_family="DejaVu Sans Mono, Menlo, Consolas, monospace", font_size=_FONT_SIZE)
    SubElement(
        svg, "title"
    ).text = f"Which property catches which mutant. {wording.run_summary(matrix)}"
    _set(SubElement(svg, "rect"), width="100%", height="100%", fill="#ffffff")
    right = _text(
        svg,
        "property \N{DOWNWARDS ARROW}  mutant \N{RIGHTWARDS ARROW}",
        _MARGIN,
        top - 8,
        fill=_FAINT,
    )
    left = max(left, right + 10)
    for index, title in enumerate(table.columns):
        x = left + (index + 0.5) * column
        _text(svg, title, x, top - 6, transform=f"rotate(-45 {x:.1f} {top - 6:.1f})")
        right = max(right, x + column / 2 + _SLANT * _width(title))
    y = top
    for row in rows:
        is_total = row is rows[-1]
        y += 6 * is_total
        _text(svg, row[0], _MARGIN, y + 17, font_weight="bold" if is_total else "normal")
        for index, mark in enumerate(row[1]):
            _cell(svg, mark, left + index * column, y, column)
        y += _ROW
    x, y = _MARGIN, y + 12
    for outcome in table.key:
        _cell(svg, Mark(outcome), x, y, _ROW)
        x = _text(svg, MEANINGS[outcome], x + _ROW + 4, y + 17, fill=_FAINT) + 16
    y += _ROW * bool(table.key)
    is_yellow = any(mark.figure and mark.outcome == "crashed" for _, row in rows for mark in row)
    for note in [*table.notes, *[_YELLOW_FIGURES] * is_yellow]:
        y += 20
        right = max(right, _text(svg, note.replace("`", ""), _MARGIN, y, fill=_FAINT))
    width, height = math.ceil(max(right, left, x) + _MARGIN), math.ceil(y + _MARGIN)
    _set(svg, width=width, height=height, viewBox=f"0 0 {width} {height}")
    ElementTree.indent(svg)
    return ElementTree.tostring(svg, encoding="unicode") + "\n"


def _cell(svg: Element, mark: Mark, x: float, y: float, width: float) -> None:
    symbol, background, ink = _LOOKS[mark.outcome]
    _set(SubElement(svg, "rect"), x=x, y=y, width=width - 2, height=_ROW - 2, rx=3, fill=background)
    if shown := mark.figure or symbol:
        weight = "normal" if mark.figure else "bold"
        _text(
            svg,
            shown,
            x + width / 2 - 1,
            y + 17,
            fill=ink,
            text_anchor="middle",
            font_weight=weight,
        )


def _text(svg: Element, text: str, x: float, y: float, fill: str = _INK, **more: str) -> float:
    """Add the text, and return where it ends."""
    element = SubElement(svg, "text")
    element.text = text
    _set(element, x=x, y=y, fill=fill, **more)
    return x + _width(text)


def _set(element: Element, **attributes: str | float) -> None:
    for name, value in attributes.items():
        element.set(
            name.replace("_", "-"), value if isinstance(value, str) else f"{round(value, 1):g}"
        )


def _width(text: str) -> float:
    return _LETTER * cell_len(text)
