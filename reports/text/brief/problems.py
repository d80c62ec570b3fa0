"""What went wrong in a run, in brief. Each kind of trouble gets at least a line."""

from collections.abc import Sequence

from ... import wording
from ...summary import Overview
from ...values import compact_arguments
from ..cells import short_note
from ..page import Page, Style
from .fitting import Section

_MOST_ERROR_LINES = 2


def problems(view: Overview) -> list[Section]:
    """A section for each kind of trouble that the run had."""
    matrix, names = view.matrix, view.names
    kinds: dict[str, list[list[str]]] = {
        "Unusable properties": [
            [f"{names[prop.id]} {wording.unusable_reason(prop)}", *_error_lines(prop.output)]
            for prop in matrix.properties
            if prop.unusable not in (None, "skipped")
        ],
        "Real bugs": [
            [
                f"{names[cell.property]} fails without any mutant on "
                + compact_arguments(cell.real_bug or {})
            ]
            for cell in view.real_bugs()
        ],
        **{
            title: [[f"{m.id}: {short_note(m)}"] for m in matrix.mutants if m.status == status]
            for title, status in (("Not judged", "error"), ("Broke the import", "broke_import"))
        },
        "Flaky failures": [
            [f"{names[cell.property]} on {cell.mutant}"]
            for cell in matrix.cells
            if cell.outcome == "flaky"
        ],
        "Warnings": [[" ".join(warning[:2000].split())] for warning in matrix.warnings],
    }
    found = [(title, items) for title, items in kinds.items() if items]
    sections = [_section(*each, is_first=each is found[0]) for each in found]
    skipped = [names[prop.id] for prop in matrix.properties if prop.unusable == "skipped"]

    def skips(page: Page, most: int) -> None:
        if not found:
            page.gap()
        page.listing(f"Skipped or expected to fail ({len(skipped):,}):", skipped, most=1)

    return sections + [skips] * bool(skipped)


def _section(title: str, items: Sequence[Sequence[str]], *, is_first: bool) -> Section:
    style: Style = "red" if title in ("Unusable properties", "Real bugs") else "yellow"

    def write(page: Page, most: int) -> None:
        if is_first:
            page.gap()
        if not most or title == "Broke the import":  # which is to be expected of some mutants
            page.line(f"{title} ({len(items):,}): {items[0][0]}", style=style)
            return
        of = f"the first {most:,} of " * (most < len(items))
        page.say(f"{title} ({of}{len(items):,})", style=style)
        for item, *details in items[:most]:
            page.brief(item, indent=2, most=3)
            for detail in details:
                page.line(f"    {detail}")

    return write


def _error_lines(output: str) -> list[str]:
    """The lines of pytest's output that say what the error was."""
    lines = [line for line in output.split("\n") if line.strip()]
    marked = [line for line in lines if line.startswith("E ") and line[1:].strip()]
    errors = [line for line in marked if "Error" in line or "assert" in line] or marked
    return errors[:_MOST_ERROR_LINES] or lines[-_MOST_ERROR_LINES:]
