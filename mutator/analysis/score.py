"""The mutation score, counted as Stryker counts it."""

from collections.abc import Iterable
from typing import NamedTuple

from mutator.matrix import Matrix, Mutant, Status

CAUGHT: tuple[Status, ...] = ("killed", "timeout")
SURVIVING: tuple[Status, ...] = ("survived", "not_reached")


class Score(NamedTuple):
    caught: int
    total: int

    @property
    def percent(self) -> float | None:
        return 100 * self.caught / self.total if self.total else None


def score(mutants: Iterable[Mutant]) -> Score:
    counted = [mutant.status for mutant in mutants if mutant.status in CAUGHT + SURVIVING]
    return Score(sum(status in CAUGHT for status in counted), len(counted))


def survivors(matrix: Matrix) -> list[Mutant]:
    """The surviving mutants: named ones first, then those that ran, then those never reached."""
    return sorted(
        (mutant for mutant in matrix.mutants if mutant.status in SURVIVING),
        key=lambda mutant: (not mutant.named, mutant.status == "not_reached"),
    )
