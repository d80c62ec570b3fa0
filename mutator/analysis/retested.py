"""Puts the new results of some mutants into the matrix of an earlier run."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT
from mutator.matrix import Matrix, Mutant

_PLACE = ("line", "column", "end_line", "end_column", "replacement", "diff", "about")


def undermined(matrix: Matrix, usable: Mapping[str, str]) -> set[str]:
    """The caught mutants whose catchers are all gone or edited. `usable` has today's sources."""
    grid = Grid(matrix)
    same = {prop.id for prop in matrix.properties if usable.get(prop.id) == prop.source}
    return {
        mutant.id
        for index, mutant in enumerate(matrix.mutants)
        if mutant.status in CAUGHT and same.isdisjoint(c.property for c in grid.catches(index))
    }


def with_retested(before: Matrix, now: Matrix, judged: Matrix) -> Matrix:
    """`now` has the earlier mutants that still exist, and `judged` those that were tried again."""
    index = {(p.id, p.source): n for n, p in enumerate(judged.properties) if not p.unusable}
    moved = [index.get((prop.id, prop.source)) for prop in before.properties]
    same = {
        prop.id: prop for prop, n in zip(before.properties, moved, strict=True) if n is not None
    }
    new, old = ({mutant.id: mutant for mutant in each.mutants} for each in (judged, before))

    def renumbered(indices: Iterable[int]) -> dict[int, int]:
        """By each new index, in order, the old one."""
        return dict(sorted((n, then) for then in indices if (n := moved[then]) is not None))

    def updated(mutant: Mutant) -> Mutant:
        kept = old[mutant.id]
        return replace(
            kept,
            passed=tuple(renumbered(kept.passed)),
            run_by=tuple(renumbered(kept.run_by)),
            passed_odds={
                n: kept.passed_odds[then] for n, then in renumbered(kept.passed_odds).items()
            },
            **{field: getattr(mutant, field) for field in _PLACE},
        )

    mutants = tuple(new.get(mutant.id) or updated(mutant) for mutant in now.mutants)
    rank = {mutant.id: number for number, mutant in enumerate(mutants)}
    others = rank.keys() - new.keys()
    kept = [c for c in before.cells if c.mutant in others and c.property in same]
    is_changed = len(same) < len(index) or now.sources != before.sources
    return replace(
        before,
        properties=tuple(
            replace(p, challenge=same[p.id].challenge) if p.id in same else p
            for p in judged.properties
        ),
        mutants=mutants,
        cells=tuple(sorted([*kept, *judged.cells], key=lambda cell: rank[cell.mutant])),
        sources=now.sources,
        drawings=before.drawings | judged.drawings,
        failed_gates=(),
        partly_retested=len(new) < len(mutants) and (before.partly_retested or is_changed),
    )
