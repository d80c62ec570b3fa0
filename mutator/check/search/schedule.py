"""Gives each random run its seed, its size and its guide."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from random import Random
from typing import TypeVar

from mutator.check.constants import NO_CONSTANTS, Constants
from mutator.check.draws import MAX_SIZE, Discarded, Drawable, Source
from mutator.check.results import Exhausted, GaveUp
from mutator.check.settings import DISCARDS_PER_RUN

from .copying import Copier
from .guides import ConstantsGuide, LengthGuide, ReuseGuide
from .seeds import example_of, spelled

T = TypeVar("T")

_SMALL = 8  # until the size is past this, not even a constant may exceed it
# The size reaches its maximum in this many runs, or in a tenth of them all, and then starts again.
_CYCLE = 100


class Schedule:
    """With a `size`, every run has that one. With a `max_size`, no guide goes beyond the size."""

    def __init__(
        self, seed: int, runs: int, constants: Constants, size: int | None, max_size: int | None
    ) -> None:
        self._state, self._constants, self._size = seed & 0xFFFFFFFF, constants, size
        self._last = max(min(runs, _CYCLE) - 1, runs // 10 - 1, 1)
        self._will_exceed = size is None and max_size is None
        self.max_size = size if size is not None else max_size or MAX_SIZE
        self._turn, self._may_exceed = 0, False
        self._latest: Source | None = None
        # Python's own generator is written in C, and is several times as fast as mulberry32 here.
        self._bits = partial(Random(self._state).getrandbits, 32)

    def source(self, progress: int) -> Source:
        """The next run's source. It goes on from the random state that the one before it left."""
        if self._latest is not None:
            self._state = self._latest.state
        size = self._size
        if size is None:
            size = 1 + (self.max_size - 1) * (progress % (self._last + 1)) // self._last
        if self._will_exceed and size > _SMALL:
            # Start the turns again, since the large constants were passed over.
            self._turn, self._may_exceed, self._will_exceed = 1, True, False
        turn, may_exceed = self._turn, self._may_exceed
        self._turn += 1
        # Of eight runs, four draw on constants, two reuse values, one tries lengths, one is plain.
        source = self._latest = Source(self._state, size, self._bits)
        if turn % 2:
            source.guide = ConstantsGuide(self._constants, turn // 2, may_exceed)
        elif turn % 4:
            source.guide = ReuseGuide(self._constants, turn // 4, may_exceed)
            source.copier = Copier()
        elif turn % 8:
            source.guide = LengthGuide(self._constants, turn // 8, may_exceed)
        # Slowly at first, so that a bug shows before a number is too large to compute with.
        source.largest = 2 * size + 1 if size <= 16 else 1 << size - 11 if size < 140 else 1 << 128
        return source


def seed_of(source: Source, build: Callable[[Source], object]) -> int:
    """The seed with which a first run of the same size has the draws that this source had."""
    again = Schedule(source.seed, 1, NO_CONSTANTS, source.size, None).source(0)
    with suppress(Exception, Discarded):
        build(again)
        if again.draws == source.draws and not again.logs:
            return source.seed
    return spelled(source.example())


def sample(gen: Drawable[T], count: int, seed: int, size: int | None) -> list[T]:
    """Values as a property without constants would get them, but with the repeats left in."""
    schedule = Schedule(seed, count, NO_CONSTANTS, size, None)
    values: list[T] = []
    discards = 0
    if count and size is not None and (example := example_of(seed, size)):
        values.append(Source.replay(example).draw(gen))
    while len(values) < count:
        try:
            values.append(schedule.source(len(values) + discards).draw(gen))
        except Discarded:
            discards += 1
            if discards > DISCARDS_PER_RUN * count:
                raise GaveUp(Exhausted(len(values), discards), count) from None
    return values
