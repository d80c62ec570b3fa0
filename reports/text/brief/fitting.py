"""Shares a limited number of lines among the sections of a report."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, zip_longest

from ..page import Page

# Writes a section with at most that many items. With 0 it writes only what must never be left out.
Section = Callable[[Page, int], None]
Step = tuple[Section, int]


def up_to(section: Section, most: int, *, start: int = 1) -> list[Step]:
    return [(section, size) for size in range(start, most + 1)]


def in_turn(*steps: Iterable[Step]) -> list[Step]:
    """One step of each, then the next of each, so that the sections grow together."""
    return [step for step in chain.from_iterable(zip_longest(*steps)) if step]


def fit(blank: Page, sections: Sequence[Section], steps: Iterable[Step], lines: int) -> str:
    """The sections, each grown by those of its steps that leave the whole within `lines`."""

    def written(section: Section, size: int) -> Page:
        page = blank.empty_copy()
        section(page, size)
        return page

    def joined(parts: Iterable[Page]) -> Page:
        page = blank.empty_copy()
        for part in parts:
            page.append(part)
        return page

    parts = {section: written(section, 0) for section in sections}
    for section, size in steps:
        grown = parts | {section: written(section, size)}
        if joined(grown.values()).height <= lines:
            parts = grown
    return joined(parts.values()).text()
