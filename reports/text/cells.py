"""Writes a cell, or the reason for a mutant's status, on a terminal page."""

from mutator.matrix import Cell, Challenge, Mutant

from .. import wording
from ..summary import Overview
from ..values import compact, compared_values, short_failure
from .page import Page


def cell_title(name: str, cell: Cell) -> str:
    return f"{name}: {cell.outcome}" + (f" at {cell.location}" if cell.location else "")


def write_cell(page: Page, view: Overview, cell: Cell, *, indent: int, most: int) -> None:
    """Write a cell's counterexample and its failure, each in at most `most` lines."""
    for name, value in cell.counterexample.items():
        page.say(f"{name} = {compact(value)}", indent=indent, most=most)
    if cell.failure:
        _write_failure(page, cell.failure.rstrip(), indent=indent, most=max(most // 4, 3))
    if cell.stopped_early:
        page.say("Shrinking ran out of replays: a smaller one may exist.", indent=indent)
    if cell.odds:
        prop = view.matrix.properties[view.grid.property_index[cell.property]]
        page.say(wording.odds_sentence(cell.odds, prop.examples), indent=indent)


def _write_failure(page: Page, failure: str, *, indent: int, most: int) -> None:
    """A comparison of two long values is cut down to where they differ."""
    first, _, rest = failure.partition("\n")
    room = page.width - indent
    if len(first) > room and compared_values(first):
        failure = f"{short_failure(first, 2 * room - 20)}\n{rest}".rstrip()
    page.block(failure, indent=indent, most=most)


def short_note(mutant: Mutant) -> str:
    """Why a mutant is left out of the score, on one line."""
    if mutant.status == "broke_import":
        error = mutant.note.strip().rpartition("\n")[2]  # a traceback's last line
        return error.removeprefix("E ").strip()
    return " ".join(mutant.note.split()) or wording.status_reason(mutant)


def write_challenge(page: Page, name: str, challenge: Challenge, *, breaks: int) -> None:
    """Write the answer, and that many of the bugs that make the property fail."""
    page.say(f"{name} {wording.challenge_sentence(challenge)}", most=6)
    if challenge.answer != "cannot_fail" and (held := wording.indifference(challenge, 30)):
        page.say(held, indent=2, most=6)
    for found in challenge.breaks[:breaks]:
        page.gap()
        page.say(f"A bug in {found.function}:", style="bold")
        page.diff(wording.changed_lines(found), indent=2, most=12)
        for argument, value in found.counterexample.items():
            page.say(f"{argument} = {compact(value)}", indent=2, most=12)
        page.say(short_failure(found.failure, 2 * page.width - 30), indent=2, most=2)


def write_reason(page: Page, view: Overview, mutant: Mutant, *, indent: int, most: int) -> None:
    """Write why a mutant has its status, and any evidence that `explain` found for a survivor."""
    page.block(wording.status_reason(mutant, view.names), indent=indent, most=most)
    if mutant.explanation is None:
        return
    kill, witness, line = (
        mutant.explanation.kill,
        mutant.explanation.witness,
        mutant.explanation.nearest_line,
    )
    indent += 2
    if line:
        for code in view.matrix.sources.get(mutant.file, "").split("\n")[line - 1 : line]:
            page.say(f"{line}: {code.strip()}", indent=indent, most=2)
    if kill:
        write_cell(page, view, kill, indent=indent, most=most)
    if witness:
        page.say(witness.call, indent=indent, most=most)
        original, changed = wording.witness_results(
            witness, max(2 * (page.width - indent) - 30, 40)
        )
        page.say(f"original: {original}", indent=indent, most=most)
        page.say(f"mutant:   {changed}", indent=indent, most=most)
