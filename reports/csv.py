"""The whole matrix for a spreadsheet: a row for each mutant and a column for each property."""

import csv
import io
import re

from mutator.analysis.index import Grid
from mutator.matrix import Matrix

from . import wording
from .escaping import excerpt, log_safe

FILENAME = "matrix.csv"

_HEAD = "mutant file line function operator status why removed added caught_by counterexample"
_LONGEST_TEXT = 2000

# Matches where a spreadsheet would start a formula. In many locales ";" also starts a new cell.
_FORMULA = re.compile(r'(^|;)(?=[ "]*[-+=@\uff0d\uff0b\uff1d\uff20])')


def render(matrix: Matrix) -> str:
    grid = Grid(matrix)
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow([*_HEAD.split(), *(spreadsheet_text(prop.id) for prop in matrix.properties)])
    for index in range(len(matrix.mutants)):
        writer.writerow([*map(spreadsheet_text, _facts(grid, index)), *_outcomes(grid, index)])
    return log_safe(output.getvalue())


def _facts(grid: Grid, index: int) -> list[str]:
    mutant = grid.matrix.mutants[index]
    changed = wording.changed_lines(mutant)
    first = next(iter(grid.catches(index)), None)
    return [
        mutant.id,
        mutant.file,
        str(mutant.line),
        mutant.function,
        mutant.operator,
        mutant.status,
        mutant.why or "",
        *("\n".join(line[2:] for line in changed if line[0] == sign) for sign in "-+"),
        first.property if first else "",
        wording.arguments(first.counterexample) if first else "",
    ]


def _outcomes(grid: Grid, index: int) -> list[str]:
    outcomes = [""] * len(grid.matrix.properties)
    for prop in grid.passers(index):
        outcomes[prop] = "passed"
    for prop, cell in grid.cells[index].items():
        outcomes[prop] = cell.outcome
    return outcomes


def spreadsheet_text(text: str) -> str:
    return _FORMULA.sub(r"\1'", excerpt(text, _LONGEST_TEXT))
