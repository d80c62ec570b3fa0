"""`mutator list`: prints the mutants, and runs no test."""

from pathlib import Path

from mutator.cli.terminal import emit, look, say
from mutator.config import load_config
from mutator.errors import UntrustedError
from mutator.reports.text import listing
from mutator.rewrite.catalogue import Only, load_catalogue, matching


def list_mutants(
    root: Path, source: tuple[str, ...], only: Only, mutant_globs: tuple[str, ...]
) -> int:
    root = root.resolve()
    catalogue = load_catalogue(root, load_config(root), source=source, only=only)
    if catalogue.guessed:
        say(catalogue.announcement)
    for warning in catalogue.config_warnings:
        say(warning)
    for left_out in catalogue.left_out:
        say(f"Left out {left_out}")
    emit(listing.list_mutants(matching(catalogue.mutations, mutant_globs), width=look()["width"]))
    return UntrustedError.exit_status if catalogue.left_out else 0
