"""Works out each mutant's status and each property's verdict from the cells."""

from collections.abc import Set

from msgspec.structs import replace

from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT
from mutator.matrix import Matrix, Mutant, Outcome, Property, Status, Verdict

# Only the trial can know these; no cell overrules them.
_SET_BY_TRIAL: tuple[Status, ...] = ("pending", "broke_import", "error")


def conclude(matrix: Matrix) -> Matrix:
    """The matrix with every `status`, `verdict` and `guards` worked out from its cells."""
    grid = Grid(matrix)
    mutants = tuple(_conclude_mutant(grid, index) for index in range(len(matrix.mutants)))
    whole = is_whole(matrix)
    properties = tuple(
        _conclude_property(grid, index, whole=whole) for index in range(len(matrix.properties))
    )
    wrongly_accepted = (
        f"{before.id!r} is accepted as equivalent, but a property catches it. "
        "Remove it from the accepted mutants."
        for before, after in zip(matrix.mutants, mutants, strict=True)
        if before.status == "accepted" != after.status
    )
    warnings = tuple(dict.fromkeys((*matrix.warnings, *wrongly_accepted)))
    return replace(matrix, mutants=mutants, properties=properties, warnings=warnings)


def is_whole(matrix: Matrix) -> bool:
    """Whether every property was tried on every mutant, so that a missing kill means something."""
    return (
        matrix.complete
        and not matrix.first_kill
        and not matrix.request.since
        and not matrix.sampled_from
        and not matrix.partly_retested
        and not is_lone_shard(matrix)
        and all(mutant.status != "pending" for mutant in matrix.mutants)
    )


def idle(matrix: Matrix, *, weak: bool) -> list[str]:
    """The usable properties that are not known to be able to fail; with `weak`, those too."""
    killers = {cell.property for cell in matrix.cells if cell.outcome == "killed"}
    return [
        prop.id
        for prop in matrix.properties
        if not (prop.unusable or prop.id in killers) and (weak or not prop.weak)
        if not (prop.challenge and prop.challenge.answer == "can_fail")
    ]


def is_lone_shard(matrix: Matrix) -> bool:
    return matrix.shard is not None and matrix.shard.count > 1


def _conclude_mutant(grid: Grid, index: int) -> Mutant:
    mutant = grid.matrix.mutants[index]
    if mutant.status in _SET_BY_TRIAL:
        return mutant
    outcomes = {cell.outcome for cell in grid.cells[index].values()}
    status = status_of(mutant, outcomes, bool(grid.passers(index)))
    if mutant.status == "accepted":
        if status not in CAUGHT:
            return mutant
        mutant = replace(mutant, note="")
    if status == "survived":
        return replace(mutant, status=status)
    if status == "not_reached":
        # More examples, or new inputs, may have reached what the usual ones did not.
        why = mutant.why if mutant.why in ("unlucky", "untried") else "not_reached"
        return replace(mutant, status=status, why=why)
    return replace(mutant, status=status, why=None, explanation=None)


def status_of(mutant: Mutant, outcomes: Set[Outcome], has_passers: bool) -> Status:
    """The status that follows from the outcomes of a mutant's cells."""
    if "killed" in outcomes or "crashed" in outcomes or mutant.caught_by:
        return "killed"
    if "timeout" in outcomes:
        return "timeout"
    if has_passers or outcomes == {"skipped"}:  # pytest stays green when tests skip or vanish
        return "survived"
    return "error" if outcomes else "not_reached"


def _conclude_property(grid: Grid, index: int, *, whole: bool) -> Property:
    prop = grid.matrix.properties[index]
    if prop.unusable:
        return replace(prop, verdict="unusable", guards=())
    if grid.matrix.first_kill:
        return replace(prop, verdict=None, guards=())
    killed = grid.killed[index]
    guards = tuple(sorted({function.name for function in grid.functions_of(killed)}))
    verdict = verdict_of(killed, grid.caught[index], grid.reached[index], whole=whole)
    return replace(prop, verdict=verdict, guards=guards)


def verdict_of(killed: int, caught: int, reached: int, *, whole: bool) -> Verdict | None:
    """A property's verdict, from the sets of mutants that it killed, caught and reached.

    One kill shows that it can fail. Any other verdict needs the whole matrix, or else is None.
    """
    if killed:
        return "can_fail"
    if not whole:
        return None
    if caught:
        return "only_crashes"
    return "never_failed" if reached else "reaches_nothing"
