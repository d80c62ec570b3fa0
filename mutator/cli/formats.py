"""Finds report formats through the `mutator.reports` entry points, so others can add theirs."""

from importlib.metadata import entry_points
from pathlib import Path
from typing import Protocol

from mutator.errors import UsageError
from mutator.matrix import Matrix


class Format(Protocol):
    FILENAME: str

    def render(self, matrix: Matrix) -> str: ...


def load_formats(*names: str) -> dict[str, Format]:
    known = entry_points(group="mutator.reports")
    for name in names:
        if name not in known.names:
            raise UsageError(
                f"--format {name!r}: no such format. Choose from {', '.join(sorted(known.names))}."
            )
    return {name: known[name].load() for name in names}


def formats_in(out: Path) -> dict[str, Format]:
    """The formats whose report files are already in this output folder."""
    known = load_formats(*entry_points(group="mutator.reports").names)
    return {name: report for name, report in known.items() if (out / report.FILENAME).exists()}
