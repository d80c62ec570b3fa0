"""The mutation score, counted as Stryker counts it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from mutator.matrix import Matrix, Mutant, Status

CAUGHT: tuple[Status, ...] = ("killed", "timeout")
SURVIVING: tuple[Status, ...] = ("survived", "not_reached")

_Z_FOR_95_PERCENT = 1.959964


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


def interval(result: Score) -> tuple[float, float]:
    """Where the score of all mutants lies with 95% confidence, if these were picked at random.

    It is Wilson's interval, in shares from 0 to 1. `result` must count at least one mutant.
    """
    z, n, share = _Z_FOR_95_PERCENT, result.total, result.caught / result.total
    middle = share + z * z / (2 * n)
    spread = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    scale = 1 + z * z / n
    return max((middle - spread) / scale, 0), min((middle + spread) / scale, 1)
