"""Writes what a property did on a mutant as a cell of the matrix."""

import json

from mutator.digests import digest
from mutator.matrix import Cell, Frame, Odds, Picture
from mutator.wire.messages import Counterexample, Frames, Repeat

from .confirm import Findings
from .properties import RecordedProperty


def cell_of(
    prop: RecordedProperty, mutant: str, findings: Findings, drawings: dict[str, str]
) -> Cell:
    """The cell of a property that did not pass. Its pictures' text is added to `drawings`."""
    result, original = findings.results[prop], findings.originals.get(prop)
    assert result.outcome != "passed"
    example = result.counterexample or Counterexample(-1, (), {})
    picture = None
    if seen := original and original.counterexample:
        if not example.arguments:  # the mutant's process did not get to write them down
            example = example._replace(arguments=seen.arguments, draws=seen.draws)
        elif example.frames + seen.frames:
            picture = Picture(*(_frames(each.frames, drawings) for each in (seen, example)))
    odds = findings.odds.get(prop)
    return Cell(
        property=prop.item.id,
        mutant=mutant,
        outcome=result.outcome,
        counterexample=example.arguments,
        original=example.original,
        shrinks=example.shrinks,
        stopped_early=example.stopped_early,
        failure=result.failure,
        location="{}:{}".format(*result.location) if result.location else "",
        real_bug=findings.real_bugs.get(prop),
        draws=_written(example),
        picture=picture,
        odds=odds and Odds(*odds),
    )


def repeat_of(cell: Cell) -> Repeat | None:
    """The job that runs a cell's counterexample again."""
    if not cell.draws:
        return None
    search, draws = json.loads(cell.draws)
    return Repeat(search, tuple(draws) if isinstance(draws, list) else draws)


def _frames(frames: Frames, drawings: dict[str, str]) -> tuple[Frame, ...]:
    drawings.update((digest(text)[:12], text) for _, text in frames)
    return tuple(Frame(caption, digest(text)[:12]) for caption, text in frames)


def _written(example: Counterexample) -> str:
    if example.search < 0:
        return ""
    return json.dumps([example.search, example.draws], separators=(",", ":"))
