"""The commands that run no test: `list`, `show` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING

from mutator.cli.formats import load_formats
from mutator.cli.lookup import the_one
from mutator.cli.terminal import emit, look, say
from mutator.matrix import load
from mutator.output import MATRIX_FILE

if TYPE_CHECKING:
    from mutator.rewrite.catalogue import Only


def list_mutants(
    root: Path, source: tuple[str, ...], only: "Only", mutant_globs: tuple[str, ...]
) -> None:
    from mutator.config import load_config
    from mutator.reports.text import listing
    from mutator.rewrite.catalogue import load_catalogue, matching

    root = root.resolve()
    catalogue = load_catalogue(root, load_config(root), source=source, only=only)
    if catalogue.guessed:
        say(catalogue.announcement)
    emit(listing.list_mutants(matching(catalogue.mutations, mutant_globs), width=look()["width"]))


def show(name: str, out: Path, matrix_file: Path | None) -> None:
    from mutator.reports.text.show import show_mutant, show_property

    matrix = load(matrix_file or out / MATRIX_FILE)
    mutants = [mutant.id for mutant in matrix.mutants]
    found = the_one(
        name, [*mutants, *(prop.id for prop in matrix.properties)], "mutant or property"
    )
    emit((show_mutant if found in mutants else show_property)(matrix, found, **look()))


def report(name: str, out: Path, matrix_file: Path | None) -> None:
    from mutator.reports import text

    render = load_formats(name)[name].render
    matrix = load(matrix_file or out / MATRIX_FILE)
    emit(text.render(matrix, **look()) if name == "text" else render(matrix))
