"""Shrinks a failing example to a simpler one that still fails.

It edits the draws and not the value, so every result is one that the generator could have made. A
pass is a function that tries one kind of edit throughout the example.
"""

from collections.abc import Callable
from itertools import cycle
from time import monotonic
from typing import NamedTuple

from mutator.check.draws import Discarded, Example, Source

from . import numbers, paired_edits, structure
from .shrinker import OutOfBudget, Shrinker
from .spans import Trace

DEFAULT_LIMIT = 2000

# These do nearly all the work, and run until none of them finds a simpler example.
_MAIN_PASSES = (
    numbers.zero_all,
    structure.delete_items,
    structure.hoist_descendants,
    structure.delete_counted,
    structure.zero_spans,
    structure.join_collections,
    numbers.lower_equal_draws,
    numbers.lower_draws,
    structure.sort_siblings,
    structure.follow_value_shrinkers,
)
# These cost more, and run only when the others are stuck.
_COSTLY_PASSES = (
    paired_edits.merge_into_neighbour,
    paired_edits.swap_numbers,
    paired_edits.relabel_numbers,
    paired_edits.lower_pairs,
    paired_edits.move_value,
    paired_edits.move_items,
    paired_edits.delete_and_renumber,
    paired_edits.delete_in_parallel,
    paired_edits.delete_blocks,
    numbers.lower_in_strides,
    paired_edits.lower_and_raise,
    paired_edits.lower_and_vary,
    paired_edits.delete_and_vary,
)


class Shrunk(NamedTuple):
    example: Example
    shrinks: int
    evaluations: int  # replays that got as far as the body
    stopped_early: bool


def shrink(
    example: Example,
    still_fails: Callable[[Source], bool],
    *,
    limit: int = DEFAULT_LIMIT,
    seconds: float | None = None,
    on_step: Callable[[Example], None] | None = None,
) -> Shrunk:
    """Find the simplest example that `still_fails`, in at most `limit` calls of it.

    The first call replays `example` itself. If that does not fail, it is returned unchanged.

    `still_fails` builds a value from the source and runs the property on it. Between the two it may
    call `source.finish()`, which raises if the property need not run. It should not catch
    `Discarded`, which tells the shrinker to try values nearby.
    """
    deadline = None if seconds is None else monotonic() + seconds
    first = Trace(example)
    try:
        reproduced = still_fails(first)
    except Discarded:
        reproduced = False
    if not reproduced:
        return Shrunk(example, 0, 1, False)
    shrinker = Shrinker(first, still_fails, limit, deadline, on_step)
    stopped_early = False
    try:
        _run_main_passes(shrinker)
        costly_passes, fruitless = cycle(_COSTLY_PASSES), 0
        while fruitless < len(_COSTLY_PASSES):
            fruitless += 1
            if _improves(shrinker, next(costly_passes)):
                _run_main_passes(shrinker)
                fruitless = 0
    except OutOfBudget:
        stopped_early = True
    return Shrunk(shrinker.best.example(), shrinker.shrinks, shrinker.evaluations, stopped_early)


def _run_main_passes(shrinker: Shrinker) -> None:
    rounds = 0
    while _improves(shrinker, *_MAIN_PASSES):
        rounds += 1
        if rounds > 2:  # numbers that depend on each other would fall only a little in each round
            _improves(
                shrinker,
                paired_edits.relabel_numbers,
                paired_edits.lower_pairs,
                paired_edits.move_value,
            )


def _improves(shrinker: Shrinker, *passes: Callable[[Shrinker], None]) -> bool:
    """Run the passes, and return whether any of them found a simpler example."""
    before = shrinker.shrinks
    for shrink_pass in passes:
        shrink_pass(shrinker)
    return shrinker.shrinks > before
