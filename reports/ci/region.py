"""A mutant's place as CI tools expect it: lines and columns from 1, and an exclusive end."""

import hashlib
from typing import NamedTuple

from mutator.matrix import Matrix, Mutant


class Region(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int


def region(mutant: Mutant) -> Region:
    start = (max(mutant.line, 1), mutant.column + 1)
    return Region(*start, *max(start, (mutant.end_line, mutant.end_column + 1)))


def repository_path(matrix: Matrix, mutant: Mutant) -> str:
    return f"{matrix.folder}/{mutant.file}" if matrix.folder else mutant.file


def fingerprint(mutant: Mutant) -> str:
    """It stays the same as long as the id does, and differs among one line's mutants."""
    return hashlib.sha256(ascii(mutant.id).encode()).hexdigest()[:32]
