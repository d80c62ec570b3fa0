"""Set cover: the fewest properties that still catch every mutant."""

from collections.abc import Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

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


def _greedy(meets: Sequence[int]) -> int:
    """Keep taking the choice that meets the most unmet needs. `meets` has each choice's needs."""
    chosen, unmet = 0, union(meets)
    queue = [(-met.bit_count(), choice) for choice, met in enumerate(meets)]
    heapify(queue)
    while unmet:
        queued_gain, choice = heappop(queue)
        # Gains only fall, so if this one's is unchanged since it was queued, it is the best.
        gain = (meets[choice] & unmet).bit_count()
        if gain == -queued_gain:
            chosen |= 1 << choice
            unmet &= ~meets[choice]
        elif gain:
            heappush(queue, (-gain, choice))
    return chosen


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
