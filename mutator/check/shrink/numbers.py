"""Shrinking passes that lower numbers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import log10

from .shrinker import Search, Step

FEW = 12  # a choice among this few alternatives has no order to rely on, so each is tried
_DETOUR = 12  # how many neighbours of a discarded number are tried in its place
_STRIDES = (*range(2, 14), 16, 25, 64, 100, 256, 1000)

Attempt = Callable[[int], Step]


def each_number(search: Search) -> Iterator[int]:
    """The index of every draw that could be lower, always of the best draws."""
    position = 0
    while position < len(search.numbers):
        if search.draws[search.numbers[position]]:
            yield search.numbers[position]
        position += 1


def _first_valid(attempt: Attempt, numbers: range) -> tuple[Step, int]:
    """A discarded number tells nothing, so its neighbours answer for it."""
    for number in numbers[:_DETOUR]:
        step = attempt(number)
        if step not in (Step.DISCARDED, Step.UNMADE):
            break
    return step, number


def bisect_down(distance: int, attempt: Attempt) -> None:
    """Find the least number below `distance` that `attempt` keeps, if all above it would be."""
    refused = -1
    while refused + 1 < distance:
        if refused < 1:
            middle = refused + 1
        elif distance > 4 * refused:
            # Find the number of digits first, from below: most thresholds are small.
            digits = refused.bit_length()
            middle = 1 << min(4 * digits, (digits + distance.bit_length() - 1) // 2)
        else:
            middle = (refused + distance) // 2
        step, tried = _first_valid(attempt, range(middle, distance))
        if step:
            distance = tried
        else:
            refused = tried


def shift(search: Search, offsets: dict[int, int]) -> Step:
    """Try other offsets for some draws, where they have them."""
    changes = {}
    for index, offset in offsets.items():
        draw = search.choices[index].draw_at(offset) if index < len(search.choices) else None
        if draw is None:
            return Step.REFUSED
        changes[index] = draw
    return search.change(changes)


def _move(search: Search, indices: Sequence[int], distance: int) -> Step:
    """Try these draws at another distance from their simplest value, on the same side of it."""
    sign = -1 if search.offset(indices[0]) < 0 else 1
    return shift(search, dict.fromkeys(indices, sign * distance))


def _lower(search: Search, indices: Sequence[int]) -> None:
    """Lower draws that have one offset, all together."""
    first, choice = indices[0], search.choices[indices[0]]
    move = partial(_move, search, indices)

    def set_to(draw: int) -> Step:
        is_lower = draw < search.draws[first]
        return (
            shift(search, dict.fromkeys(indices, choice.offset(draw))) if is_lower else Step.REFUSED
        )

    if choice.count <= FEW:
        any(map(set_to, range(search.draws[first])))
        return
    if set_to(0) or set_to(1):
        return
    # Where values must differ, the simplest that no other has taken will do.
    taken = {search.draws[other] for other in search.numbers}
    if {0, 1} <= taken and set_to(min(set(range(len(taken) + 1)) - taken)):
        return
    any(map(set_to, choice.landmarks))
    if search.offset(first) < 0:
        move(search.offset(first))  # the positive one is simpler
    # One step tells whether a search would pay. If not, `lower_in_strides` has the last word.
    step, _ = _first_valid(move, range(abs(search.offset(first)) - 1, -1, -1))
    if step in (Step.KEPT, Step.UNCHANGED):
        bisect_down(abs(search.offset(first)), move)
        search.settle(first)
    if search.draws[first]:
        set_to(search.draws[first] - 1)  # the next simpler value may be on the other side of zero


def lower_draws(search: Search) -> None:
    for index in each_number(search):
        _lower(search, [index])


def _equal_draws(search: Search) -> Iterator[list[int]]:
    for index in each_number(search):
        offset, is_few = search.offset(index), search.choices[index].count <= FEW
        equal = [
            other
            for other in search.numbers
            if search.offset(other) == offset and (search.choices[other].count <= FEW) == is_few
        ]
        if len(equal) > 1 and equal[0] == index:
            yield equal


def lower_equal_draws(search: Search) -> None:
    """Often a failure needs two values to be equal, and lowering either alone loses it."""
    for equal in _equal_draws(search):
        _lower(search, equal)


def lower_in_strides(search: Search) -> None:
    """For failures that only some numbers show, such as the odd ones or multiples of ten."""
    before = search.shrinks
    for indices in [*_equal_draws(search), *([index] for index in each_number(search))]:
        first, move = indices[0], partial(_move, search, indices)
        distance = abs(search.offset(first))
        if search.choices[first].count <= FEW:
            continue
        if not search.is_settled(first):
            _stride(distance, move)
        if search.shrinks == before and distance > FEW:
            _leap(distance, move)
        if search.shrinks > before:
            return


def _stride(distance: int, move: Attempt) -> None:
    stride = next((one for one in _STRIDES if one <= distance and move(distance - one)), None)
    if stride is not None:
        strides, rest = divmod(distance - stride, stride)
        bisect_down(strides, lambda count: move(count * stride + rest))


def _leap(distance: int, move: Attempt) -> None:
    """Drop the first bit or digit, or the last, for failures that hang on a pattern in them."""
    without_top_bit = distance - (1 << distance.bit_length() >> 1)
    without_top_digit = distance % 10 ** int(log10(distance))
    leaps = {without_top_bit, without_top_digit, distance // 10, distance // 2}
    any(move(leap) for leap in sorted(leaps) if leap < distance)
