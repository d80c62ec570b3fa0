"""`mutator show`: prints what a run found about one mutant or one property."""

from pathlib import Path

from mutator.cli.lookup import the_one
from mutator.cli.terminal import emit, look
from mutator.matrix import load
from mutator.output import MATRIX_FILE
from mutator.reports.text.show import show_mutant, show_property


def show(name: str, out: Path, matrix_file: Path | None) -> None:
    matrix = load(matrix_file or out / MATRIX_FILE)
    mutants = [mutant.id for mutant in matrix.mutants]
    found = the_one(
        name, [*mutants, *(prop.id for prop in matrix.properties)], "mutant or property"
    )
    emit((show_mutant if found in mutants else show_property)(matrix, found, **look()))
