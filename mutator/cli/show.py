"""`mutator show`: prints what a run found about one mutant or one property."""

from pathlib import Path

from mutator.cli.last_run import Runs
from mutator.cli.terminal import emit, look
from mutator.matrix import Mutant
from mutator.reports.text.show import show_mutant, show_property


def show(name: str, out: Path, matrix_file: Path | None) -> None:
    run, found = Runs(out, matrix_file).either(name)
    write = show_mutant if isinstance(found, Mutant) else show_property
    emit(write(run.matrix, found.id, **look()))
