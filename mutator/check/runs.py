"""The one run loop: fresh draws for each run, at sizes that grow."""

from collections.abc import Callable
from zlib import crc32

from .draws import MAX_SIZE, Discarded, Source

__tracebackhide__ = True

DEFAULT_RUNS = 100
DISCARDS_PER_RUN = 10


class GaveUp(Exception):
    """So many runs were discarded that the property was hardly tested."""

    def __init__(self, passed: int, runs: int, discards: int) -> None:
        super().__init__(passed, runs, discards)
        self.passed, self.runs, self.discards = passed, runs, discards

    def __str__(self) -> str:
        return (
            f"Gave up: only {self.passed} of {self.runs} runs passed and {self.discards} were"
            " discarded, so the property was hardly tested. Generate values that meet the"
            " condition instead of assuming or filtering for it."
        )


def seed_for(run_seed: int, name: str) -> int:
    """A property's own seed, which no other test can influence."""
    return crc32(f"{run_seed} {name}".encode(errors="backslashreplace"))


def explore(
    attempt: Callable[[Source], bool], *, runs: int, seed: int, size: int | None = None
) -> None:
    """Call `attempt` until `runs` calls have counted.

    It discards a run by returning False or raising `Discarded`. Each run goes on from the seed
    that the one before left.
    """
    passed = discards = 0
    last = max(runs - 1, 1)
    while passed < runs:
        # Discards move the size on too, and round again: a condition may need any size.
        grown = 1 + (MAX_SIZE - 1) * ((passed + discards) % (last + 1)) // last
        source = Source(seed, grown if size is None else size)
        try:
            counted = attempt(source)
        except Discarded:
            counted = False
        seed = source.state
        if counted:
            passed += 1
        else:
            discards += 1
            if discards > DISCARDS_PER_RUN * runs:
                raise GaveUp(passed, runs, discards)
