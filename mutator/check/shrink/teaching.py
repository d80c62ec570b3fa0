"""Shrinking for a lesson: a minimal shrinker for lists, and a look at what the real one tries."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from mutator.check.constants.reach import constants_of
from mutator.check.draws import MAX_SIZE, Discarded, Example, Replay, Source
from mutator.check.gen.own_shrinker import with_shrinker
from mutator.check.generator import Gen
from mutator.check.results import GaveUp
from mutator.check.runs import Runs
from mutator.check.settings import settings

from . import shrink

T = TypeVar("T")

_SEARCHED = 5000  # examples, for a value whose generator cannot say how it would make it


def removals(xs: Sequence[T]) -> list[list[T]]:
    """Every copy of the list that lacks one element, starting with the one that lacks the first."""
    return list(_each_removal(xs))


def minimize(xs: Sequence[T], fails: Callable[[list[T]], object]) -> list[T]:
    """Remove one element at a time for as long as the shorter list still `fails`."""
    smallest = list(xs)
    while (smaller := next(filter(fails, _each_removal(smallest)), None)) is not None:
        smallest = smaller
    return smallest


def _each_removal(xs: Sequence[T]) -> Iterator[list[T]]:
    return ([*xs[:index], *xs[index + 1 :]] for index in range(len(xs)))


def candidates(gen: Gen[T], value: object) -> list[T]:
    """What the shrinker tries in place of `value` if none of it fails, each once."""
    if gen.target is with_shrinker:
        shrinker: Any = gen.parts[1]
        return list(shrinker(value))
    example = _example_of(gen, value)
    tried: list[T] = []

    def fails(source: Source) -> bool:
        candidate = source.draw(gen)
        source.finish()
        if candidate not in tried:
            tried.append(candidate)
        return tuple(source.draws) == example.draws

    shrink(example, fails)
    return tried[1:]


class _Found(Exception):
    pass


def _example_of(gen: Gen[T], value: object) -> Example:
    if (draws := gen.spell(value)) is not None:
        replay = Replay(Example(tuple(draws), MAX_SIZE))
        with suppress(Discarded):
            if repr(replay.draw(gen)) == repr(value) or Replay(replay.example()).draw(gen) == value:
                return replay.example()

    def attempt(source: Source) -> bool:
        made = source.draw(gen)
        source.finish()
        if made == value:
            raise _Found(source.example())
        return True

    try:
        with suppress(GaveUp):
            Runs(attempt, settings(runs=_SEARCHED)).explore(0, constants_of([value]))
    except _Found as found:
        example: Example = found.args[0]
        return example
    raise ValueError(
        f"shrinks: found no way for {gen!r} to make {value!r}. A value of `map`, `flatmap` or"
        f" `composite` must be among the first {_SEARCHED:,} examples, as those of `sample` are."
    )
