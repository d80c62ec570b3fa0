"""Finds the redundant properties and mutants of a test suite.

The findings hold only for these mutants and examples, and they need a whole matrix: one in which
every property was tried on every mutant.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mutator.analysis.bitsets import bitset, lowest, members
from mutator.analysis.index import Grid
from mutator.analysis.score import CAUGHT, Score, survivors
from mutator.analysis.set_cover import smallest_cover
from mutator.analysis.verdicts import is_whole
from mutator.matrix import Matrix, Mutant

Ids = tuple[str, ...]


class Implication(NamedTuple):
    """Each of `stronger` catches all that `weaker` catches, and more, and kills all that it kills.

    A property that kills nothing is never among the stronger.
    """

    weaker: str
    stronger: Ids  # the closest first; one from each group of equal properties


@dataclass(frozen=True)
class Suite:
    smallest_set: Ids  # properties that together catch all that the suite catches
    exact: bool  # no smaller set exists; otherwise it is the best of a greedy search
    equal_properties: tuple[Ids, ...]  # groups that catch the same mutants
    implications: tuple[Implication, ...]
    alike_mutants: tuple[Ids, ...]  # groups that the same properties catch, the largest first
    dominators: tuple[Ids, ...]  # groups of alike mutants: catching one of each catches all
    dominator_score: Score  # the dominator groups, out of those groups plus the survivors


def analyse_suite(grid: Grid) -> Suite | None:
    """Compare the properties, and the mutants, with each other. None if the matrix is not whole."""
    matrix = grid.matrix
    if not is_whole(matrix):
        return None
    alike = _group(
        (index, grid.catchers[index])
        for index, mutant in enumerate(matrix.mutants)
        if mutant.status in CAUGHT
    )
    equal = _group(enumerate(grid.caught))
    hardest = _dominating(grid, alike)
    representatives = bitset(_best_checker(grid, group) for group in equal.values())
    cover = smallest_cover([catchers & representatives for catchers in hardest])
    largest_first = sorted(alike.values(), key=int.bit_count, reverse=True)
    return Suite(
        smallest_set=grid.property_ids(_with_best_checkers(grid, cover.chosen, hardest)),
        exact=cover.exact,
        equal_properties=tuple(
            grid.property_ids(group) for group in equal.values() if group.bit_count() > 1
        ),
        implications=_implications(grid, equal, representatives),
        alike_mutants=tuple(
            grid.mutant_ids(group) for group in largest_first if group.bit_count() > 1
        ),
        dominators=tuple(grid.mutant_ids(alike[catchers]) for catchers in hardest),
        dominator_score=Score(len(hardest), len(hardest) + len(survivors(matrix))),
    )


def unnoticed_bodies(matrix: Matrix) -> list[Mutant]:
    """For each function that ran, a surviving mutant that replaces its whole body, if any does."""
    return list(
        {
            (mutant.file, mutant.function): mutant
            for mutant in matrix.mutants
            if mutant.operator == "body" and mutant.status == "survived"
        }.values()
    )


def _group(keyed: Iterable[tuple[int, int]]) -> dict[int, int]:
    """Group (index, key) pairs into a bitset of indices for each key. Keys of 0 are left out."""
    groups: dict[int, int] = {}
    for index, key in keyed:
        if key:
            groups[key] = groups.get(key, 0) | 1 << index
    return groups


def _best_checker(grid: Grid, group: int) -> int:
    """Of these properties, the one that kills the most by a failed check."""
    return max(members(group), key=lambda prop: grid.killed[prop].bit_count())


def _with_best_checkers(grid: Grid, chosen: int, needs: list[int]) -> int:
    """Swap each chosen property for the one that kills the most, of those that can stand in."""
    for member in members(chosen):
        others = chosen & ~(1 << member)
        stand_ins = bitset(grid.usable)
        for need in needs:
            if not need & others:
                stand_ins &= need
        best = _best_checker(grid, stand_ins)
        if grid.killed[best].bit_count() > grid.killed[member].bit_count():
            chosen = others | 1 << best
    return chosen


def _dominating(grid: Grid, alike: dict[int, int]) -> list[int]:
    """The hardest mutants' sets of catchers: those that contain no other mutant's set."""
    found, subsumed = [], 0
    for catchers in sorted(alike, key=int.bit_count):
        if not alike[catchers] & subsumed:
            found.append(catchers)
            subsumed |= _common(grid.caught, catchers, least=alike[catchers])
    return found


def _implications(
    grid: Grid, equal: dict[int, int], representatives: int
) -> tuple[Implication, ...]:
    ids = [prop.id for prop in grid.matrix.properties]
    sizes = [caught.bit_count() for caught in grid.caught]
    found = {}
    for caught, group in equal.items():
        wider = _common(grid.catchers, caught, least=group) & representatives & ~group
        closest = sorted(filter(grid.killed.__getitem__, members(wider)), key=sizes.__getitem__)
        stronger = {
            killed: tuple(ids[prop] for prop in closest if not killed & ~grid.killed[prop])
            for killed in {grid.killed[prop] for prop in members(group)}
        }
        for prop in members(group):
            if stronger[grid.killed[prop]]:
                found[prop] = Implication(ids[prop], stronger[grid.killed[prop]])
    return tuple(found[prop] for prop in sorted(found))


def _common(sets: list[int], chosen: int, *, least: int) -> int:
    """The intersection of the chosen sets, each of which is known to hold `least`."""
    common = sets[lowest(chosen)]
    for index in members(chosen):
        common &= sets[index]
        if common == least:
            break
    return common
