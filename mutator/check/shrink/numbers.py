"""Shrinking passes that lower numbers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import log10

from .shrinker import Shrinker, Step

FEW = 12  # up to this many alternatives may be in no useful order, so each one is tried
_LARGE = 100  # numbers; one replay for each would take much of the limit
_NEIGHBOURS = 12  # how many neighbours of a discarded number are tried in its place
_STRIDES = (*range(2, 14), 16, 25, 64, 100, 256, 1000)

Attempt = Callable[[int], Step]


def each_number(shrinker: Shrinker) -> Iterator[int]:
    """Yield the index of each number above zero in the best example, which may change meanwhile."""
    position = 0
    while position < len(shrinker.numbers):
        if shrinker.draws[shrinker.numbers[position]]:
            yield shrinker.numbers[position]
        position += 1


def _first_valid(attempt: Attempt, numbers: range) -> tuple[Step, int]:
    """Try the numbers until one is not discarded or rejected, and return its result and itself.

    A discarded number says nothing about the failure, so a neighbour is tried in its place.
    """
    for number in numbers[:_NEIGHBOURS]:
        step = attempt(number)
        if step not in (Step.DISCARDED, Step.UNMADE):
            break
    return step, number


def bisect_down(distance: int, attempt: Attempt) -> None:
    """Search for the least number below `distance` that `attempt` keeps.

    This assumes that if a number is kept, all larger ones would be too.
    """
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


def shift(shrinker: Shrinker, offsets: dict[int, int]) -> Step:
    """Try moving the draws at these indices to these offsets. An offset out of range is refused."""
    changes = {}
    for index, offset in offsets.items():
        draw = shrinker.choices[index].draw_at(offset) if index < len(shrinker.choices) else None
        if draw is None:
            return Step.REFUSED
        changes[index] = draw
    return shrinker.change(changes)


def _move(shrinker: Shrinker, indices: Sequence[int], distance: int) -> Step:
    """Try these draws at another distance from their simplest value, on the same side of it."""
    sign = -1 if shrinker.offset(indices[0]) < 0 else 1
    return shift(shrinker, dict.fromkeys(indices, sign * distance))


def _lower(shrinker: Shrinker, indices: Sequence[int]) -> None:
    """Lower draws that have the same offset, keeping them equal."""
    first, choice = indices[0], shrinker.choices[indices[0]]
    move = partial(_move, shrinker, indices)

    def set_to(draw: int) -> Step:
        is_lower = draw < shrinker.draws[first]
        return (
            shift(shrinker, dict.fromkeys(indices, choice.offset(draw)))
            if is_lower
            else Step.REFUSED
        )

    if choice.count <= FEW:
        any(map(set_to, range(shrinker.draws[first])))
        return
    if set_to(0) or set_to(1):
        return
    # Where values must differ, the simplest that no other has taken will do.
    taken = {shrinker.draws[other] for other in shrinker.numbers}
    if {0, 1} <= taken and set_to(min(set(range(len(taken) + 1)) - taken)):
        return
    any(map(set_to, choice.simple_draws))
    if shrinker.offset(first) < 0:
        move(shrinker.offset(first))  # the positive one is simpler
    # Search only if one step down works. Otherwise leave the number to `lower_in_strides`.
    step, _ = _first_valid(move, range(abs(shrinker.offset(first)) - 1, -1, -1))
    if step in (Step.KEPT, Step.UNCHANGED):
        bisect_down(abs(shrinker.offset(first)), move)
        shrinker.settle(first)
    if shrinker.draws[first]:
        set_to(shrinker.draws[first] - 1)  # the next simpler value may be on the other side of zero


def zero_all(shrinker: Shrinker) -> None:
    """Zero all the numbers of a large example at once, in case only its size matters."""
    if len(shrinker.numbers) > _LARGE:
        shrinker.change(dict.fromkeys(shrinker.numbers, 0))


def lower_draws(shrinker: Shrinker) -> None:
    for index in each_number(shrinker):
        _lower(shrinker, [index])


def _equal_draws(shrinker: Shrinker) -> Iterator[list[int]]:
    for index in each_number(shrinker):
        offset, is_few = shrinker.offset(index), shrinker.choices[index].count <= FEW
        equal = [
            other
            for other in shrinker.numbers
            if shrinker.offset(other) == offset and (shrinker.choices[other].count <= FEW) == is_few
        ]
        if len(equal) > 1 and equal[0] == index:
            yield equal


def lower_equal_draws(shrinker: Shrinker) -> None:
    """Lower equal numbers together, for failures that need them to stay equal."""
    for equal in _equal_draws(shrinker):
        _lower(shrinker, equal)


def lower_in_strides(shrinker: Shrinker) -> None:
    """Lower numbers in larger steps, for failures that need odd numbers or multiples of ten."""
    before = shrinker.shrinks
    for indices in [*_equal_draws(shrinker), *([index] for index in each_number(shrinker))]:
        first, move = indices[0], partial(_move, shrinker, indices)
        distance = abs(shrinker.offset(first))
        if shrinker.choices[first].count <= FEW:
            continue
        if not shrinker.is_settled(first):
            _stride(distance, move)
        if shrinker.shrinks == before and distance > FEW:
            _drop_digits(distance, move)
        if shrinker.shrinks > before:
            return


def _stride(distance: int, move: Attempt) -> None:
    stride = next((one for one in _STRIDES if one <= distance and move(distance - one)), None)
    if stride is not None:
        strides, rest = divmod(distance - stride, stride)
        bisect_down(strides, lambda count: move(count * stride + rest))


def _drop_digits(distance: int, move: Attempt) -> None:
    """Drop a number's first or last bit or digit, for failures that depend on a pattern in them."""
    without_top_bit = distance - (1 << distance.bit_length() >> 1)
    without_top_digit = distance % 10 ** int(log10(distance))
    shorter = {without_top_bit, without_top_digit, distance // 10, distance // 2}
    any(move(number) for number in sorted(shorter) if number < distance)
