"""Indexes a matrix, to look up which properties reach and catch which mutants."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from mutator.analysis.bitsets import bitset, members, transpose
from mutator.matrix import CATCHES, Cell, Matrix, Outcome


class Function(NamedTuple):
    file: str
    name: str


class Grid:
    """Lookup tables for a matrix, each computed on first use.

    Mutants and properties are identified by their index in the matrix, and a set of them is a
    bitset. Unusable properties reach and catch nothing here, whatever their cells say.
    """

    def __init__(self, matrix: Matrix) -> None:
        self.matrix = matrix
        self.property_index = {prop.id: index for index, prop in enumerate(matrix.properties)}
        self.mutant_index = {mutant.id: index for index, mutant in enumerate(matrix.mutants)}
        self.usable = [index for index, prop in enumerate(matrix.properties) if not prop.unusable]
        self._usable = frozenset(self.usable)

    @cached_property
    def cells(self) -> list[dict[int, Cell]]:
        """For each mutant, its cells by property."""
        cells: list[dict[int, Cell]] = [{} for _ in self.matrix.mutants]
        for cell in self.matrix.cells:
            prop = self.property_index[cell.property]
            if prop in self._usable:
                cells[self.mutant_index[cell.mutant]][prop] = cell
        return cells

    @cached_property
    def catchers(self) -> list[int]:
        """For each mutant, the set of properties that catch it."""
        return [bitset(row) for row in self._with_outcome(CATCHES)]

    def passers(self, mutant: int) -> list[int]:
        """The properties that reached the mutant and passed."""
        return [prop for prop in self.matrix.mutants[mutant].passed if prop in self._usable]

    def catches(self, mutant: int) -> list[Cell]:
        """The cells that catch the mutant, with failed checks first."""
        caught = (cell for cell in self.cells[mutant].values() if cell.outcome in CATCHES)
        return sorted(caught, key=lambda cell: CATCHES.index(cell.outcome))

    def caught_how(self, mutant: int) -> Outcome | None:
        """The strongest outcome among the cells that catch the mutant, if any does."""
        outcomes = {cell.outcome for cell in self.cells[mutant].values()}
        return next((outcome for outcome in CATCHES if outcome in outcomes), None)

    # Each of the next seven has a set of mutants for each property.

    @cached_property
    def killed(self) -> list[int]:
        return self._by_property("killed")

    @cached_property
    def crashed(self) -> list[int]:
        return self._by_property("crashed")

    @cached_property
    def timed_out(self) -> list[int]:
        return self._by_property("timeout")

    @cached_property
    def caught(self) -> list[int]:
        columns = zip(self.killed, self.crashed, self.timed_out, strict=True)
        return [killed | crashed | timed_out for killed, crashed, timed_out in columns]

    @cached_property
    def passed(self) -> list[int]:
        rows = [mutant.passed for mutant in self.matrix.mutants]
        columns = transpose(rows, len(self.matrix.properties))
        return [bits if prop in self._usable else 0 for prop, bits in enumerate(columns)]

    @cached_property
    def reached(self) -> list[int]:
        with_cell = transpose(self.cells, len(self.matrix.properties))
        return [cells | passed for cells, passed in zip(with_cell, self.passed, strict=True)]

    @cached_property
    def ran(self) -> list[int]:
        """Those reached mutants whose code the property itself runs, and not only an import."""
        mutants = self.matrix.mutants
        imported = bitset(index for index, mutant in enumerate(mutants) if mutant.ran_at_import)
        own = transpose([mutant.run_by for mutant in mutants], len(self.matrix.properties))
        return [bits & (also | ~imported) for bits, also in zip(self.reached, own, strict=True)]

    @cached_property
    def functions(self) -> dict[Function, int]:
        """For each function, the set of its mutants."""
        functions: dict[Function, int] = {}
        for index, mutant in enumerate(self.matrix.mutants):
            function = Function(mutant.file, mutant.function)
            functions[function] = functions.get(function, 0) | 1 << index
        return functions

    def functions_of(self, mutants: int) -> list[Function]:
        """The functions that hold these mutants."""
        found = []
        while mutants:
            mutant = self.matrix.mutants[mutants.bit_length() - 1]
            found.append(Function(mutant.file, mutant.function))
            mutants &= ~self.functions[found[-1]]
        return sorted(found)

    def mutant_ids(self, mutants: int) -> tuple[str, ...]:
        return tuple(self.matrix.mutants[index].id for index in members(mutants))

    def property_ids(self, properties: int) -> tuple[str, ...]:
        return tuple(self.matrix.properties[index].id for index in members(properties))

    def _with_outcome(self, outcomes: Collection[Outcome]) -> list[list[int]]:
        return [
            [prop for prop, cell in cells.items() if cell.outcome in outcomes]
            for cells in self.cells
        ]

    def _by_property(self, outcome: Outcome) -> list[int]:
        return transpose(self._with_outcome([outcome]), len(self.matrix.properties))
