"""The loop that runs a property many times, on examples that it has not had yet."""

from collections.abc import Callable
from zlib import crc32

from .constants import NO_CONSTANTS, Constants
from .draws import Discarded, Endless, Replay, Skipped, Source
from .results import Exhausted, GaveUp
from .search.enumeration import LIMIT, Enumeration, TooManyExamples, smallest_first
from .search.schedule import Schedule
from .search.seeds import example_of
from .settings import DEFAULT_RUNS, DISCARDS_PER_RUN, settings

__tracebackhide__ = True

_STREAK = 3  # this many repeats in a row suggest that few examples are left
_STALL = 12  # and this many that the size has none left, so it moves on


def seed_for(run_seed: int, name: str) -> int:
    """Derive a property's seed from its name, so that no other test can change its examples."""
    return crc32(f"{run_seed} {name}".encode(errors="backslashreplace"))


class Runs:
    """Calls `attempt` with one source after another, and counts how the calls end.

    `attempt` builds a value, calls `source.finish()` and runs the property. It discards the run by
    returning False or raising `Discarded`. Any error of its own ends the loop.
    """

    def __init__(self, attempt: Callable[[Source], bool], chosen: settings) -> None:
        self._attempt, self._settings = attempt, chosen
        self.wanted = chosen.runs or DEFAULT_RUNS
        self.passed = self.discards = 0
        self.is_exhaustive = False
        self.seen: dict[tuple[int, ...], bool] = {}  # whether each example passed, by its draws
        self._repeats = self._passing_repeats = 0

    def explore(
        self, seed: int, constants: Constants = NO_CONSTANTS, size: int | None = None
    ) -> None:
        """Go on until enough runs have passed or no example is left, or raise `GaveUp`."""
        schedule = Schedule(seed, self.wanted, constants, size, self._settings.max_size)
        if size is not None and (example := example_of(seed, size)):
            self._try(Replay(example))
        if self._settings.exhaustive:
            self._try_all(schedule.max_size)
        else:
            self._try_some(schedule)
        # If only a few examples meet an assumption, the runs that repeated them were not in vain.
        is_enough = self.is_exhaustive or self.passed + self._passing_repeats >= self.wanted
        if not (self.passed and is_enough):
            raise GaveUp(Exhausted(self.passed, self.discards), self.wanted)

    def _try_all(self, size: int) -> None:
        limit = max(LIMIT, self.wanted)
        try:
            for source in smallest_first(self._attempt, size, limit):
                self._try(source)
        except Endless:
            raise TooManyExamples(limit) from None
        self.is_exhaustive = True

    def _try_some(self, schedule: Schedule) -> None:
        """Try random examples. When they keep repeating, count through to one that is new."""
        enumeration, steps_left = Enumeration(schedule.max_size), 20 * self.wanted + 1000
        streak, stalls, most_repeats = 0, 0, 3 * self.wanted + 100
        while self.passed < self.wanted and self.discards <= DISCARDS_PER_RUN * self.wanted:
            is_stuck = self._repeats > most_repeats
            if steps_left and (streak >= _STREAK or is_stuck):
                if (source := enumeration.next_source()) is None:
                    self.is_exhaustive = True
                    return
                try:
                    streak = 0 if self._try(source) else streak
                    steps_left -= 1
                except Endless:
                    steps_left = 0
            elif self._try(
                schedule.source(self.passed + self.discards + stalls), may_repeat=is_stuck
            ):
                streak = 0
            else:
                streak, self._repeats = streak + 1, self._repeats + 1
                stalls += streak % _STALL == 0
        # The last run may have had the last example. With no repeat at all, that is most unlikely.
        if steps_left and (self._repeats or self.wanted < 20):
            try:
                rest = enumeration.built(self._attempt, steps_left)
                self.is_exhaustive = all(tuple(one.draws) in self.seen for one in rest)
            except Endless:
                pass

    def _try(self, source: Source, *, may_repeat: bool = False) -> bool:
        """Run one example, unless it has been run before. Returns whether it was run."""
        source.seen = () if may_repeat else self.seen
        try:
            passed = self._attempt(source)
        except Discarded:
            passed = False
        except Endless:
            raise
        except Skipped:
            if not source.is_enumerating:
                self._passing_repeats += self.seen[tuple(source.draws)]
            return False
        if source.is_built and not source.logs:
            self.seen[tuple(source.draws)] = passed
        self.passed += passed
        self.discards += not passed
        return True
