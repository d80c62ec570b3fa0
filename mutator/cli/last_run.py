"""Finds a mutant or a property in the last run, or in a wider run before it."""

from collections.abc import Iterable
from pathlib import Path

from mutator.atomic import write_whole
from mutator.cli.formats import formats_in
from mutator.cli.lookup import candidates, the_one, the_ones
from mutator.cli.publish import save
from mutator.cli.wider_runs import wider_runs
from mutator.groups import grouped
from mutator.matrix import Matrix, Mutant, Property, load, to_json
from mutator.output import MATRIX_FILE
from mutator.rewrite.renamed import migrated


class Run:
    """A saved matrix, with today's ids."""

    def __init__(self, out: Path, file: Path) -> None:
        self.out, self._file, self.matrix = out, file, migrated(load(file))

    def save(self, matrix: Matrix) -> None:
        if self._file == self.out / MATRIX_FILE:
            save(matrix, self.out, formats_in(self.out))
        else:
            write_whole(self._file, to_json(matrix))


class Runs:
    """The last run, and the wider ones before it. A name means what the latest that has it does."""

    def __init__(self, out: Path, only: Path | None = None) -> None:
        files = [only] if only else [out / MATRIX_FILE, *wider_runs(out)]
        self.all = [Run(out, file) for file in files]
        self.last = self.all[0]

    @classmethod
    def matrices_in(cls, out: Path) -> list[Matrix]:
        """Empty if nothing has been run yet."""
        return [run.matrix for run in cls(out).all] if (out / MATRIX_FILE).exists() else []

    def mutant(self, name: str, prop: str | None = None) -> tuple[Run, Mutant]:
        """With `prop`, from a run that has such a property too, if there is one."""
        id_ = the_one(self._renamed(name), self._mutant_ids(), "mutant")
        found = [(run, m) for run in self.all for m in run.matrix.mutants if m.id == id_]
        return max(found, key=lambda each: bool(prop and candidates(prop, _property_ids(each[0]))))

    def mutants(self, names: Iterable[str]) -> dict[Run, list[Mutant]]:
        """Names may be globs."""
        ids = (
            i for name in names for i in the_ones(self._renamed(name), self._mutant_ids(), "mutant")
        )
        return grouped(map(self.mutant, dict.fromkeys(ids)))

    def property(self, name: str) -> tuple[Run, Property]:
        id_ = the_one(name, self._property_ids(), "property")
        return next((run, p) for run in self.all for p in run.matrix.properties if p.id == id_)

    def either(self, name: str) -> tuple[Run, Mutant | Property]:
        mutants = self._mutant_ids()
        id_ = the_one(self._renamed(name), mutants + self._property_ids(), "mutant or property")
        return self.mutant(id_) if id_ in mutants else self.property(id_)

    def _mutant_ids(self) -> list[str]:
        return list({mutant.id: None for run in self.all for mutant in run.matrix.mutants})

    def _property_ids(self) -> list[str]:
        return list({id_: None for run in self.all for id_ in _property_ids(run)})

    def _renamed(self, name: str) -> str:
        mutants = (mutant for run in self.all for mutant in run.matrix.mutants)
        return next((mutant.id for mutant in mutants if mutant.former_id == name), name)


def _property_ids(run: Run) -> list[str]:
    return [prop.id for prop in run.matrix.properties]
