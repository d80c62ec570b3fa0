"""What got worse since an earlier run."""

from typing import NamedTuple

from mutator.analysis.identity import counterparts, gone_from, mutants_of
from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT, SURVIVING
from mutator.matrix import Matrix, Mutant


class LostKill(NamedTuple):
    mutant: Mutant
    caught_by: tuple[str, ...]  # in the baseline


class Regressions(NamedTuple):
    new_survivors: list[Mutant]
    lost_kills: list[LostKill]


def earlier_selves(matrix: Matrix, baseline: Matrix) -> dict[str, int]:
    """For each mutant that the baseline has too, its index there."""
    is_same_scope = matrix.request.source == baseline.request.source
    is_gone = gone_from(matrix.sources, lambda file: not is_same_scope)
    index = {mutant.id: number for number, mutant in enumerate(baseline.mutants)}
    found = counterparts(mutants_of(matrix), mutants_of(baseline), is_gone)
    return {now: index[before] for now, before in found.items()}


def regressions(matrix: Matrix, baseline: Matrix) -> Regressions:
    """Find the mutants that newly survive, and those that are no longer caught.

    It does not matter which property catches a mutant. So renaming a property
    changes nothing, and nor do mutants that are gone or were left out of this run.
    """
    before, selves = Grid(baseline), earlier_selves(matrix, baseline)
    present = {prop.id for prop in matrix.properties}
    found = Regressions([], [])
    for mutant in matrix.mutants:
        if mutant.status not in (*SURVIVING, "error"):
            continue
        index = selves.get(mutant.id)
        earlier = None if index is None else baseline.mutants[index].status
        if index is not None and earlier in CAUGHT:
            caught_by = tuple(cell.property for cell in before.catches(index))
            left_out = _selects_other_properties(matrix, baseline) and present.isdisjoint(caught_by)
            if not left_out:
                found.lost_kills.append(LostKill(mutant, caught_by))
        elif (
            mutant.status in SURVIVING
            and earlier not in SURVIVING
            and not _is_newly_drawn(mutant, matrix, baseline, earlier)
        ):
            found.new_survivors.append(mutant)
    return found


def _is_newly_drawn(mutant: Mutant, matrix: Matrix, baseline: Matrix, earlier: str | None) -> bool:
    """Whether it is in an old row of a large table, which the baseline's sample left out."""
    if earlier or not mutant.drawn_from:
        return False
    line = matrix.sources[mutant.file].split("\n")[mutant.line - 1]
    return "".join(line.split()) in "".join(baseline.sources.get(mutant.file, "").split())


def _selects_other_properties(matrix: Matrix, baseline: Matrix) -> bool:
    globs = matrix.request.property_globs
    return bool(globs) and globs != baseline.request.property_globs
