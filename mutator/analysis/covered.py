"""Says, for each property outside the smallest set, which members of that set cover it."""

from functools import cache
from typing import NamedTuple

from mutator.analysis.bitsets import union
from mutator.analysis.index import Grid
from mutator.analysis.set_cover import greedily
from mutator.analysis.suite import Ids, Suite


class Covered(NamedTuple):
    """A usable property that the smallest set leaves out."""

    property: str
    caught: int  # how many mutants it catches
    by: Ids  # members of the set that together catch all of those; empty if it catches none
    crash_only: Ids  # those of `by` that kill nothing, and so are no stronger than it
    kills_lost: int  # how many mutants it kills that the set catches only by a crash or timeout


def outside_smallest_set(grid: Grid, suite: Suite) -> list[Covered]:
    """Every usable property that is not in the set, those that catch the most first."""
    ids = [prop.id for prop in grid.matrix.properties]
    chosen = [grid.property_index[prop] for prop in suite.smallest_set]
    meets = [grid.caught[member] for member in chosen]
    caught_by_set = union(meets)
    killed_by_set = union(grid.killed[member] for member in chosen)

    @cache
    def cover(caught: int, killed: int) -> tuple[int, ...]:
        found = greedily(meets, caught, lambda n, met: _rank(grid, chosen[n], met, killed))
        return tuple(chosen[n] for n in found)

    def covered(prop: int) -> Covered:
        by = cover(grid.caught[prop] & caught_by_set, grid.killed[prop])
        return Covered(
            property=ids[prop],
            caught=grid.caught[prop].bit_count(),
            by=tuple(ids[member] for member in by),
            crash_only=tuple(ids[member] for member in by if not grid.killed[member]),
            kills_lost=(grid.killed[prop] & ~killed_by_set).bit_count(),
        )

    others = sorted(set(grid.usable).difference(chosen))
    return sorted(map(covered, others), key=lambda each: -each.caught)


def _rank(grid: Grid, member: int, caught: int, killed: int) -> tuple[bool, int, int]:
    """A member that kills anything comes first, then the one that covers most, by most kills."""
    return (
        not grid.killed[member],
        -caught.bit_count(),
        -(grid.killed[member] & killed).bit_count(),
    )
