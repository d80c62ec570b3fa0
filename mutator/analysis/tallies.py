"""Ranks files and functions by their survivors, to show where tests are most needed."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mutator.analysis.score import CAUGHT, SURVIVING, Score
from mutator.groups import grouped
from mutator.matrix import Mutant


class Tally(NamedTuple):
    """The scored mutants of one file, or of one function."""

    file: str
    function: str  # empty for a whole file
    caught: int
    survivors: tuple[Mutant, ...]  # in the order of the source

    @property
    def score(self) -> Score:
        return Score(self.caught, self.caught + len(self.survivors))

    @property
    def not_reached(self) -> int:
        """How many of the survivors no test runs."""
        return sum(mutant.status == "not_reached" for mutant in self.survivors)


def files_by_survivors(mutants: Iterable[Mutant]) -> list[Tally]:
    """A tally for each file with a scored mutant: most survivors first, then the lowest score."""
    return _tallies(mutants, lambda mutant: (mutant.file, ""))


def functions_by_survivors(mutants: Iterable[Mutant]) -> list[Tally]:
    """The same for each function."""
    return _tallies(mutants, lambda mutant: (mutant.file, mutant.function))


def _tallies(mutants: Iterable[Mutant], key: Callable[[Mutant], tuple[str, str]]) -> list[Tally]:
    ordered = sorted(mutants, key=lambda mutant: (mutant.file, mutant.line, mutant.column))
    groups = grouped((key(m), m) for m in ordered if m.status in CAUGHT + SURVIVING)
    tallies = []
    for (file, function), group in groups.items():
        alive = tuple(mutant for mutant in group if mutant.status in SURVIVING)
        tallies.append(Tally(file, function, len(group) - len(alive), alive))
    return sorted(tallies, key=lambda tally: (-len(tally.survivors), tally.caught))
