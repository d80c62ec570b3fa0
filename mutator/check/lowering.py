"""Shrinking passes that lower numbers."""

from collections.abc import Callable, Iterator, Sequence

from .search import Search, Step

FEW = 12  # a choice among this few alternatives has no order to rely on, so each is tried
_DETOUR = 12  # how many neighbours of a discarded number are tried in its place
_STRIDES = (2, 3, 4, 5, 7, 10)


def each_number(search: Search) -> Iterator[int]:
    """The index of every draw that could be lower, always of the best draws."""
    position = 0
    while position < len(search.numbers):
        if search.draws[search.numbers[position]]:
            yield search.numbers[position]
        position += 1


def bisect_down(distance: int, attempt: Callable[[int], Step]) -> None:
    """Find the least number below `distance` that `attempt` keeps, if all above it would be."""
    refused = -1
    while refused + 1 < distance:
        if refused < 1:
            middle = refused + 1
        elif distance > 4 * refused:
            # Halve the number of digits first, from below: most thresholds are small.
            digits = refused.bit_length()
            middle = 1 << min(2 * digits, (digits + distance.bit_length() - 1) // 2)
        else:
            middle = (refused + distance) // 2
        step, landed = attempt(middle), middle
        while step in (Step.DISCARDED, Step.UNMADE) and landed + 1 < min(
            distance, middle + _DETOUR
        ):
            landed += 1
            step = attempt(landed)
        if step:
            distance = landed
        else:
            refused = landed


def shift(search: Search, offsets: dict[int, int]) -> Step:
    """Try other offsets for some draws, where they have them."""
    changes = {}
    for index, offset in offsets.items():
        draw = search.choices[index].draw_at(offset) if index < len(search.choices) else None
        if draw is None:
            return Step.REFUSED
        changes[index] = draw
    return search.change(changes)


def _lower(search: Search, indices: Sequence[int]) -> None:
    """Lower draws that have one offset, all together."""
    first = indices[0]

    def move_to(offset: int) -> Step:
        return shift(search, dict.fromkeys(indices, offset))

    def set_to(draw: int) -> Step:
        return move_to(search.choices[first].offset(draw))

    if search.choices[first].count <= FEW:
        any(set_to(draw) for draw in range(search.draws[first]))
        return
    if set_to(0):
        return
    if search.offset(first) < 0:
        move_to(-search.offset(first))
    sign = -1 if search.offset(first) < 0 else 1
    bisect_down(abs(search.offset(first)), lambda distance: move_to(sign * distance))
    # The next simpler value lies on the other side of zero.
    if search.draws[first]:
        set_to(search.draws[first] - 1)


def lower_draws(search: Search) -> None:
    for index in each_number(search):
        _lower(search, [index])


def lower_equal_draws(search: Search) -> None:
    """Often a failure needs two values to be equal, and lowering either alone loses it."""
    for index in each_number(search):
        offset, is_few = search.offset(index), search.choices[index].count <= FEW
        equal = [
            other
            for other in search.numbers
            if search.offset(other) == offset and (search.choices[other].count <= FEW) == is_few
        ]
        if len(equal) > 1 and equal[0] == index:
            _lower(search, equal)


def lower_in_strides(search: Search) -> None:
    """For failures that only some numbers show, such as the odd ones or multiples of ten."""
    for index in each_number(search):
        sign, distance = -1 if search.offset(index) < 0 else 1, abs(search.offset(index))
        for stride in _STRIDES:
            if distance >= stride and shift(search, {index: sign * (distance - stride)}):
                _lower_by(search, index, stride)
                return


def _lower_by(search: Search, index: int, stride: int) -> None:
    sign = -1 if search.offset(index) < 0 else 1
    strides, rest = divmod(abs(search.offset(index)), stride)
    bisect_down(strides, lambda count: shift(search, {index: sign * (count * stride + rest)}))
