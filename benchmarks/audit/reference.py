"""Compares a matrix, cell for cell, with a run that takes no shortcut."""

from collections.abc import Iterator, Sequence

from mutator.matrix import Matrix, Mutant

from .findings import Finding
from .project import Project, selecting

_LONGEST = 120


def compare_with_reference(project: Project, sample: Sequence[Mutant]) -> Iterator[Finding]:
    matrix = project.matrix
    with project.copy() as copy:
        reference = project.run_mutator(copy, ["--reference", *selecting(sample)])
    by_id = {mutant.id: mutant for mutant in reference.mutants}
    for mutant in sample:
        ours, theirs = _column(matrix, mutant), _column(reference, by_id[mutant.id])
        # A first-kill run stops early and does not shrink, so only its status is comparable.
        if matrix.first_kill:
            ours, theirs = ({"": c[""].replace("timeout", "killed")} for c in (ours, theirs))
        for test in ours | theirs:
            one, other = ours.get(test, "not reached"), theirs.get(test, "not reached")
            if one == other:
                yield Finding("agrees", mutant.id, test, "cell" if test else "status")
            else:
                detail = f"matrix: {one[:_LONGEST]}; reference: {other[:_LONGEST]}"
                yield Finding("differs", mutant.id, test, detail)


def _column(matrix: Matrix, mutant: Mutant) -> dict[str, str]:
    """What the matrix says by property, and under the empty name the mutant's status."""
    column: dict[str, str] = {"": mutant.status}
    column |= {matrix.properties[index].id: "passed" for index in mutant.passed}
    for cell in matrix.cells:
        if cell.mutant == mutant.id:
            column[cell.property] = f"{cell.outcome} {cell.counterexample or ''}".strip()
    return column
