"""Matrices for tests, drawn as text."""

import random

from msgspec.structs import replace

from mutator.analysis.verdicts import conclude
from mutator.matrix import Cell, Matrix, Mutant, Property

OUTCOMES = {
    "k": "killed",
    "c": "crashed",
    "t": "timeout",
    "s": "starved",
    "f": "flaky",
    "x": "skipped",
}


def drawn(rows, *, mutants=None, properties=None, **fields):
    """A concluded matrix. Each row has a letter for each mutant: m0, m1 and so on.

    A letter is a key of OUTCOMES, "." for a pass or "-" for not reached. `mutants` (by index)
    and `properties` (by id) override fields. Mutant N changes line N + 1 of calc.py.
    """
    mutants, properties = mutants or {}, properties or {}
    columns = list(zip(*rows.values(), strict=True))
    listed = [
        replace(_mutant(index, column), **mutants.get(index, {}))
        for index, column in enumerate(columns)
    ]
    cells = [
        Cell(property=prop, mutant=mutant.id, outcome=OUTCOMES[letter], counterexample={"x": "0"})
        for mutant, column in zip(listed, columns, strict=True)
        for prop, letter in zip(rows, column, strict=True)
        if letter in OUTCOMES
    ]
    usual = Property(id="", kind="for_all", examples=100)
    return conclude(
        Matrix(
            properties=tuple(replace(usual, id=prop, **properties.get(prop, {})) for prop in rows),
            mutants=tuple(listed),
            cells=tuple(cells),
            **{"sources": {"calc.py": "y = a + b\n" * len(columns)}, **fields},
        )
    )


def random_rows(seed, properties, mutants, letters="kc..--"):
    rng = random.Random(seed)
    return {f"p{row}": "".join(rng.choices(letters, k=mutants)) for row in range(properties)}


def with_cells(matrix, **fields):
    return replace(matrix, cells=tuple(replace(cell, **fields) for cell in matrix.cells))


def _mutant(index, column):
    line = index + 1
    return Mutant(
        id=f"m{index}",
        file="calc.py",
        function="add",
        operator="arithmetic",
        line=line,
        column=4,
        end_line=line,
        end_column=9,
        replacement="a - b",
        diff=f"--- a/calc.py\n+++ b/calc.py\n@@ -{line} +{line} @@\n-y = a + b\n+y = a - b\n",
        status="survived",
        passed=tuple(row for row, letter in enumerate(column) if letter == "."),
    )
