"""A mutant's position as CI tools expect it: lines and columns from 1, and an exclusive end."""

from typing import NamedTuple

from mutator.matrix import Mutant


class Region(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int


def region(mutant: Mutant) -> Region:
    start = (max(mutant.line, 1), mutant.column + 1)
    return Region(*start, *max(start, (mutant.end_line, mutant.end_column + 1)))
