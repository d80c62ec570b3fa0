"""The loop that runs a property many times, on new random draws and at growing sizes."""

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
    """Derive a property's seed from its name, so that no other test can change its examples."""
    return crc32(f"{run_seed} {name}".encode(errors="backslashreplace"))


def explore(
    attempt: Callable[[Source], bool], *, runs: int, seed: int, size: int | None = None
) -> None:
    """Call `attempt` with new sources until `runs` of the calls were not discarded.

    `attempt` discards a run by returning False or raising `Discarded`. Too many discards raise
    `GaveUp`. Each run is seeded with the random state that the run before it left.
    """
    passed = discards = 0
    last = max(runs - 1, 1)
    while passed < runs:
        # Discards also raise the size, which wraps around, since a condition may need any size.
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
