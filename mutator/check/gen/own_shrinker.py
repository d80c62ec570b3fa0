"""`with_shrinker`: values that only the user's own function shrinks.

The draws are those of the first value, then the position of each suggestion taken (from 1), and 0.
All are sealed against the shrinker's other edits. The first value has one of two forms: `RECORDED`,
a count and that many draws; or a single 32-bit seed, from which an unguided source makes it.
"""

import sys
from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from mutator.check.draws import Example, Replay, Source
from mutator.check.generator import Gen, TooDeep
from mutator.check.validation import require_callable

T = TypeVar("T")

RECORDED = 5_550_001_111  # it is above every seed
_MOST_DRAWS = 1_000_000


def with_shrinker(gen: Gen[T], shrinker: Callable[[T], Iterable[T]]) -> Gen[T]:
    require_callable("with_shrinker", shrinker)

    def make(source: Source) -> T:
        value = _record(source, gen) if source.is_new else _replay(source, gen)
        while position := min(source.sealed(0), sys.maxsize):
            if chosen := list(islice(shrinker(value), position - 1, position)):
                value = chosen[0]
            else:
                source.reject(len(source.draws) - 1)
        return value

    return Gen(make, "with_shrinker", gen, shrinker, target=with_shrinker)


def _record(source: Source, gen: Gen[T]) -> T:
    source.draws += (RECORDED, 0)
    start = len(source.draws)
    value = source.draw(gen)
    source.draws[start - 1] = len(source.draws) - start
    return value


def _replay(source: Source, gen: Gen[T]) -> T:
    first = source.sealed(source.state)
    if first == RECORDED:
        draws = tuple(source.sealed(0) for _ in range(min(source.sealed(0), _MOST_DRAWS)))
        return Replay(Example(draws, source.size)).draw(gen)
    if source.budget and not source.size:
        raise TooDeep("with_shrinker: the value would grow past the size.")
    # The new source has no recursion budget, so halve the size to make a recursion end.
    own = Source(first, source.size // 2 if source.budget else source.size)
    try:
        return own.draw(gen)
    finally:
        source.state = own.state
