"""Stryker's mutation testing report, which `mutation-testing-elements` displays."""

from collections.abc import Mapping, Sequence

from mutator.analysis.bitsets import members
from mutator.analysis.index import Grid
from mutator.matrix import Matrix, Status

from .. import wording
from ..escaping import log_safe_json
from .region import region

FILENAME = "stryker.json"

_STATUS: dict[Status, str] = {
    "killed": "Killed",
    "timeout": "Timeout",
    "survived": "Survived",
    "not_reached": "NoCoverage",
    "broke_import": "CompileError",
    "error": "RuntimeError",
    "accepted": "Ignored",
    "pending": "Pending",
}

_Json = dict[str, object]


def render(matrix: Matrix) -> str:
    grid = Grid(matrix)
    names = wording.short_names(prop.id for prop in matrix.properties)
    # A test's id is its index, since `coveredBy` repeats it for nearly every mutant.
    test_ids = [str(index) for index in range(len(matrix.properties))]
    lines = {file: source.split("\n") for file, source in matrix.sources.items()}
    mutants: dict[str, list[_Json]] = {}
    for index, mutant in enumerate(matrix.mutants):
        mutants.setdefault(mutant.file, []).append(
            _mutant(grid, index, lines.get(mutant.file, [])) | _trial(grid, index, names, test_ids)
        )
    tests: dict[str, list[_Json]] = {}
    for index in grid.usable:
        prop = matrix.properties[index]
        file, _, name = prop.id.partition("::")
        tests.setdefault(file, []).append({"id": test_ids[index], "name": name or prop.id})
    return log_safe_json(
        {
            "schemaVersion": "2",
            "thresholds": {"high": 80, "low": 60},
            "framework": {"name": "Mutator"},
            "files": {
                file: {"language": "python", "source": matrix.sources.get(file, ""), "mutants": own}
                for file, own in mutants.items()
            },
            "testFiles": {file: {"tests": own} for file, own in tests.items()},
        }
    )


def _mutant(grid: Grid, index: int, lines: Sequence[str]) -> _Json:
    mutant = grid.matrix.mutants[index]
    place = region(mutant)
    return {
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "description": wording.description(mutant) or mutant.id,
        "replacement": mutant.replacement,
        "status": _STATUS[mutant.status],
        "location": {
            "start": _position(lines, place.line, place.column),
            "end": _position(lines, place.end_line, place.end_column),
        },
    }


def _trial(grid: Grid, index: int, names: Mapping[str, str], test_ids: Sequence[str]) -> _Json:
    mutant, catches = grid.matrix.mutants[index], grid.catches(index)
    covered_by = [test_ids[prop] for prop in sorted({*grid.passers(index), *grid.cells[index]})]
    return {
        "statusReason": wording.catch_summary(catches[0], names)
        if catches
        else wording.status_summary(mutant, names),
        "killedBy": [test_ids[prop] for prop in members(grid.catchers[index])],
        "coveredBy": covered_by,
        "testsCompleted": len(covered_by),
    }


def _position(lines: Sequence[str], line: int, column: int) -> dict[str, int]:
    """A position in UTF-16 columns, as the viewer counts: a character past U+FFFF takes two."""
    before = lines[line - 1][: column - 1] if line <= len(lines) else ""
    return {"line": line, "column": column + sum(char > "\uffff" for char in before)}
