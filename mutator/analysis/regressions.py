"""What got worse since an earlier run."""

from typing import NamedTuple

from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT, SURVIVING
from mutator.matrix import Matrix, Mutant


class LostKill(NamedTuple):
    mutant: Mutant
    caught_by: tuple[str, ...]  # in the baseline


class Regressions(NamedTuple):
    new_survivors: list[Mutant]
    lost_kills: list[LostKill]


def regressions(matrix: Matrix, baseline: Matrix) -> Regressions:
    """Find the mutants that newly survive, and those that are no longer caught.

    Mutants are matched by id, and it does not matter which property catches one. So renaming a
    property changes nothing, and nor do mutants that are gone or were left out of this run.
    """
    before = Grid(baseline)
    present = {prop.id for prop in matrix.properties}
    found = Regressions([], [])
    for mutant in matrix.mutants:
        if mutant.status not in (*SURVIVING, "error"):
            continue
        index = before.mutant_index.get(mutant.id)
        earlier = None if index is None else baseline.mutants[index].status
        if index is not None and earlier in CAUGHT:
            caught_by = tuple(cell.property for cell in before.catches(index))
            left_out = _selects_other_properties(matrix, baseline) and present.isdisjoint(caught_by)
            if not left_out:
                found.lost_kills.append(LostKill(mutant, caught_by))
        elif mutant.status in SURVIVING and earlier not in SURVIVING:
            found.new_survivors.append(mutant)
    return found


def _selects_other_properties(matrix: Matrix, baseline: Matrix) -> bool:
    globs = matrix.request.property_globs
    return bool(globs) and globs != baseline.request.property_globs
