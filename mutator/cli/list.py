"""`mutator list`: prints the mutants, and runs no test."""

from pathlib import Path

from mutator.cli.terminal import emit, look, say
from mutator.config import load_config
from mutator.reports.text import listing
from mutator.rewrite.catalogue import Only, load_catalogue, matching


def list_mutants(
    root: Path, source: tuple[str, ...], only: Only, mutant_globs: tuple[str, ...]
) -> None:
    root = root.resolve()
    catalogue = load_catalogue(root, load_config(root), source=source, only=only)
    if catalogue.guessed:
        say(catalogue.announcement)
    emit(listing.list_mutants(matching(catalogue.mutations, mutant_globs), width=look()["width"]))
