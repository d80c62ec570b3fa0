"""Set cover: the fewest properties that still catch every mutant."""

from collections.abc import Callable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

from mutator.analysis.bitsets import bitset, lowest, members, transpose, union

# Counted in steps and not by the clock, so that one matrix always gets one answer.
SEARCH_STEPS = 300_000


class Cover(NamedTuple):
    chosen: int
    exact: bool  # no smaller one exists


def smallest_cover(needs: Sequence[int], *, steps: int = SEARCH_STEPS) -> Cover:
    """Find the smallest set that shares a member with each of the non-empty bitsets in `needs`.

    A need is the set of properties that catch one mutant, and a choice is one property. If the
    search runs out of `steps`, the result is the best one so far and is not `exact`.
    """
    forced = union(need for need in needs if need.bit_count() == 1)
    rest = sorted((need for need in needs if not need & forced), key=int.bit_count)
    meets = transpose([list(members(need)) for need in rest], union(rest).bit_length())
    best, exact = _search(rest, meets, _greedy(meets), steps)
    return Cover(forced | _without_spares(best, rest), exact)


def greedily(meets: Sequence[int], unmet: int, rank: Callable[[int, int], Any]) -> Iterator[int]:
    """Keep taking the choice with the lowest rank, until the needs are met.

    `meets` has each choice's needs. `rank` gets a choice and those of them that are still unmet.
    """
    queue = [(rank(choice, met & unmet), choice) for choice, met in enumerate(meets)]
    heapify(queue)
    while unmet:
        queued, choice = heappop(queue)
        if not (met := meets[choice] & unmet):
            continue
        # Ranks only get worse, so one that is unchanged since it was queued is the best.
        if (now := rank(choice, met)) == queued:
            yield choice
            unmet &= ~met
        else:
            heappush(queue, (now, choice))


def _greedy(meets: Sequence[int]) -> int:
    chosen = greedily(meets, union(meets), lambda choice, met: -met.bit_count())
    return sum(1 << choice for choice in chosen)


def _without_spares(chosen: int, needs: Sequence[int]) -> int:
    """Drop each choice whose needs are all met by the other choices."""
    for choice in members(chosen):
        others = chosen & ~(1 << choice)
        if all(need & others for need in needs):
            chosen = others
    return chosen


def _search(needs: Sequence[int], meets: Sequence[int], best: int, steps: int) -> Cover:
    """Look for a cover smaller than `best`, by branch and bound.

    It branches on the unmet need with the fewest choices. Needs that share no choice take one
    choice each, which gives the lower bound.
    """
    overlapping: dict[int, int] = {}  # for each need, the needs that share a choice with it
    stack = [(0, 0, bitset(range(len(needs))))]
    while stack and steps > 0:
        chosen, ruled_out, unmet = stack.pop()
        at_least, apart = chosen.bit_count(), unmet
        while apart and at_least < best.bit_count():
            need = lowest(apart)
            if need not in overlapping:
                overlapping[need] = union(meets[choice] for choice in members(needs[need]))
            apart &= ~overlapping[need]
            at_least += 1
            steps -= 1
        if at_least >= best.bit_count():
            continue
        if not unmet:
            best = chosen
            continue
        choices = needs[lowest(unmet)] & ~ruled_out
        steps -= choices.bit_count()
        gains = {choice: (meets[choice] & unmet).bit_count() for choice in members(choices)}
        # The best choice is pushed last and tried first; each branch skips those tried before it.
        for choice in sorted(gains, key=lambda choice: (gains[choice], -choice)):
            choices &= ~(1 << choice)
            stack.append((chosen | 1 << choice, ruled_out | choices, unmet & ~meets[choice]))
    return Cover(best, exact=not stack)
