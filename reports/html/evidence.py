"""Builds the JSON for what the page shows as evidence: cells, witnesses and challenges."""

from collections.abc import Callable, Sequence
from functools import cache

from mutator.matrix import Arguments, Break, Cell, Challenge, Frame, Odds, Witness

from .. import wording
from ..escaping import clip, printable
from ..values import compact, compared_values, where_they_differ, without_enum_classes
from .text import block, hunks

Json = dict[str, object]

_VALUE_ROOM = 200  # characters of a value that show before the rest is folded away


def without_empty(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value}


class CellTable:
    """The evidence of all cells. Cells with the same evidence share one entry."""

    def __init__(self) -> None:
        self.entries: list[Json] = []
        self._index: dict[str, int] = {}
        self._shorten = cache(_shortened)

    def add(self, cell: Cell, examples: int) -> int:
        """The index of the cell's entry. `examples` is how many its property has."""
        entry = cell_json(cell, examples, self._shorten)
        index = self._index.setdefault(repr(entry), len(self.entries))
        if index == len(self.entries):
            self.entries.append(entry)
        return index


def _shortened(value: str) -> str:
    return block(compact(value, bare=True))


def cell_json(cell: Cell, examples: int, shorten: Callable[[str], str] = _shortened) -> Json:
    picture = cell.picture
    return without_empty(
        {
            "outcome": cell.outcome,
            "counterexample": _arguments(cell.counterexample, shorten),
            "original": _arguments(cell.original, shorten),
            "realBug": _arguments(cell.real_bug, shorten),
            "shrinks": cell.shrinks,
            "stoppedEarly": cell.stopped_early,
            "failure": cell.failure and block(cell.failure),
            "compared": _compared(cell.failure),
            "location": printable(cell.location),
            "odds": cell.odds and odds_json(cell.odds, wording.odds_sentence(cell.odds, examples)),
            "picture": picture
            and {"original": _frames(picture.original), "mutant": _frames(picture.mutant)},
        }
    )


def odds_json(odds: Odds, sentence: str) -> Json:
    return {"tried": odds.tried, "caught": odds.caught, "sentence": sentence}


def witness_json(witness: Witness) -> Json:
    """The call and its two results, also cut down to where they differ if they are long."""
    whole = [witness.call, witness.original, witness.mutant]
    short = [clip(witness.call, 2 * _VALUE_ROOM), *wording.witness_results(witness, _VALUE_ROOM)]
    return {
        "short": [block(value) for value in short],
        "whole": [block(value) for value in whole] if whole != short else None,
        "test": block(witness.test) if witness.test else None,
    }


def challenge_json(challenge: Challenge) -> Json:
    indifferent = () if challenge.answer == "cannot_fail" else challenge.indifferent
    return {
        "sentence": block(wording.challenge_sentence(challenge)),
        "indifferent": [printable(name) for name in indifferent],
        "breaks": [_break(found) for found in challenge.breaks],
    }


def _break(found: Break) -> Json:
    return {"function": printable(found.function), "hunks": hunks(found.diff)} | without_empty(
        {
            "counterexample": _arguments(found.counterexample, _shortened),
            "failure": found.failure and block(found.failure),
            "compared": _compared(found.failure),
            "toml": found.toml and block(found.toml),
        }
    )


def _compared(failure: str) -> list[str] | None:
    """The two sides of a failed `==`, where they differ, if the failure is too long to take in."""
    if len(failure) <= _VALUE_ROOM or not (parts := compared_values(failure)):
        return None
    left, right = map(without_enum_classes, parts[1:])
    return [block(side) for side in where_they_differ(left, right, _VALUE_ROOM)]


def _arguments(arguments: Arguments | None, shorten: Callable[[str], str]) -> list[tuple[str, str]]:
    return [(printable(name), shorten(value)) for name, value in (arguments or {}).items()]


def _frames(frames: Sequence[Frame]) -> list[tuple[str, str]]:
    return [(printable(frame.caption), frame.drawing) for frame in frames]
