"""Works out what each property catches, and ranks the properties by it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from mutator.analysis.bitsets import union
from mutator.analysis.index import Function, Grid
from mutator.analysis.verdicts import is_whole, verdict_of
from mutator.matrix import Property, Verdict


@dataclass(frozen=True)
class Standing:
    """The results of one property, or of a test's parametrised items taken together.

    `killed`, `crashed`, `timed_out`, `passed`, `reached` and `unique` are bitsets of mutants. The
    first four never overlap: a mutant counts under the strongest outcome of any item.
    """

    properties: tuple[Property, ...]
    verdict: Verdict | None
    killed: int
    crashed: int
    timed_out: int
    passed: int
    reached: int
    unique: int  # the mutants that would survive if it were deleted

    @property
    def caught(self) -> int:
        return self.killed | self.crashed | self.timed_out

    @property
    def weak(self) -> bool:
        return all(prop.weak for prop in self.properties)

    @property
    def examples(self) -> int:
        return sum(prop.examples for prop in self.properties)

    @property
    def seconds(self) -> float:
        return sum(prop.seconds for prop in self.properties)

    @property
    def discards(self) -> int:
        return sum(prop.discards for prop in self.properties)

    @property
    def discard_share(self) -> float:
        """The fraction of all generated inputs that were discarded."""
        return self.discards / (self.discards + self.examples) if self.discards else 0.0

    @property
    def statistics(self) -> list[tuple[str, int]]:
        """The number of examples in each class, the largest class first."""
        counts: Counter[str] = Counter()
        for prop in self.properties:
            counts.update(prop.statistics)
        return counts.most_common()


def standings(grid: Grid, groups: Sequence[Sequence[int]] | None = None) -> list[Standing]:
    """A `Standing` for each group of properties, or by default for each usable property."""
    if groups is None:
        groups = [[prop] for prop in grid.usable]
    once = twice = 0
    for group in groups:
        caught = union(grid.caught[prop] for prop in group)
        twice |= once & caught
        once |= caught
    whole = is_whole(grid.matrix)
    return [_standing(grid, group, once & ~twice, whole=whole) for group in groups]


def ranked(unranked: Sequence[Standing]) -> list[Standing]:
    """Sort the best first: by kills, then by unique catches, then by all catches.

    Kills count most, since even a property that asserts nothing catches crashes.
    """
    return sorted(
        unranked,
        key=lambda standing: (
            -standing.killed.bit_count(),
            -standing.unique.bit_count(),
            -standing.caught.bit_count(),
            not standing.reached,
        ),
    )


def guarded_and_only_run(grid: Grid, standing: Standing) -> tuple[list[Function], list[Function]]:
    """The functions where it killed a mutant, and the others that it ran.

    Code that ran only at import is never among the others.
    """
    guarded = grid.functions_of(standing.killed)
    ran = union(grid.ran[grid.property_index[prop.id]] for prop in standing.properties)
    return guarded, sorted(set(grid.functions_of(ran)).difference(guarded))


def fold(grid: Grid, most: int) -> list[list[int]]:
    """Group the usable properties, to get down to `most` groups if possible.

    A test's parametrised items become one group, starting with the test that has the most. Every
    other property is a group of its own.
    """
    items_by_test: dict[str, list[int]] = {}
    for prop in grid.usable:
        items_by_test.setdefault(without_parameters(grid.matrix.properties[prop].id), []).append(
            prop
        )
    groups: list[list[int]] = []
    excess = len(grid.usable) - most
    for items in sorted(items_by_test.values(), key=len, reverse=True):
        groups += [items] if excess > 0 else [[item] for item in items]
        excess -= len(items) - 1
    return sorted(groups)


def without_parameters(property_id: str) -> str:
    # A folder may have "[" in its name, and a parameter may hold "::".
    file, separator, name = property_id.partition("::")
    return file + separator + name.partition("[")[0]


def _standing(grid: Grid, group: Sequence[int], caught_once: int, *, whole: bool) -> Standing:
    killed, crashed, caught, passed, reached = (
        union(by_property[prop] for prop in group)
        for by_property in (grid.killed, grid.crashed, grid.caught, grid.passed, grid.reached)
    )
    verdict = verdict_of(killed, caught, reached, whole=whole)
    return Standing(
        properties=tuple(grid.matrix.properties[prop] for prop in group),
        verdict=None if grid.matrix.first_kill else verdict,
        killed=killed,
        crashed=crashed & ~killed,
        timed_out=caught & ~killed & ~crashed,
        passed=passed & ~caught,
        reached=reached,
        unique=caught & caught_once,
    )
