"""Picks the commands that are most worth running after a run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mutator.analysis.score import SURVIVING, survivors
from mutator.matrix import Mutant, Property

from ...escaping import shell_word
from ...phrases import command
from ...summary import Overview

Command = tuple[str, str]  # and what it is for

_LONGEST_NAME = 70


class Hints(NamedTuple):
    """What the suggested commands need to know, and a matrix does not hold."""

    out: str = ""  # the output folder, unless it is the default
    folder: str = ""  # the project's, unless it is the current one
    more: tuple[Command, ...] = ()


def next_commands(
    view: Overview, hints: Hints, mutant: Mutant | None, idle: Property | None
) -> list[Command]:
    """The most useful first. `mutant` and `idle` are the first of those that the report lists."""
    folder = "./" * hints.folder.startswith("-") + hints.folder
    change_folder = [(f"cd {shell_word(folder)}", "")] if folder else []
    out = f" -o {shell_word(hints.out)}" if hints.out else ""
    own = [
        (command(name + out, *arguments), purpose)
        for name, arguments, purpose in _suggestions(view, mutant, idle)
    ]
    last = hints.more or [(command("report" + out), "everything, as with -v")]
    return [*change_folder, *own[:3], *last]


def _suggestions(
    view: Overview, mutant: Mutant | None, idle: Property | None
) -> Iterator[tuple[str, list[str], str]]:
    matrix, alive = view.matrix, survivors(view.matrix)
    ids = [*view.grid.mutant_index, *view.grid.property_index]
    for prop in [p for p in matrix.properties if p.unusable not in (None, "skipped")][:1]:
        yield "show", _typed(view.names[prop.id], ids), "what pytest says of it"
    if alive and alive[0].named:
        mutant = alive[0]
    if mutant and mutant.status not in SURVIVING:
        yield "show", _typed(mutant.id, ids), "the bug, and what became of it"
    elif mutant and mutant.explanation:
        yield "show", _typed(mutant.id, ids), "the evidence"
    elif mutant:
        yield "explain", _typed(mutant.id, ids), "why it survived"
    if any(not each.named and each.why != "no_difference" for each in alive):
        yield "suggest", [], "tests that kill survivors"
    if idle:
        yield "challenge", _typed(view.names[idle.id], ids), "can it fail at all?"


def _typed(name: str, ids: Sequence[str]) -> list[str]:
    """The name, or if it is very long, an end of it that no other id has. Commands take either."""
    if len(name) <= _LONGEST_NAME:
        return [name]
    ends = (name[-_LONGEST_NAME:], name[:_LONGEST_NAME])
    unique = [end for end in ends if sum(end in other for other in ids) == 1]
    return unique[:1] or [name if len(name) < 3 * _LONGEST_NAME else "NAME"]
