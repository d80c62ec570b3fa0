"""Shrinking passes that make two edits at once, for examples that no single edit improves."""

import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, product

from .numbers import FEW, bisect_down, each_number, shift
from .shrinker import Shrinker, Step
from .spans import FLAG, Span
from .structure import body

_NEARBY = 2  # how many of the nearest numbers are tried as a partner
_REACH = 12  # how many numbers away the second edit of a pair may be
_BLOCK = 4  # the most adjacent draws, or parts, that one edit deletes
_REPLAYS = 250  # per pass, so that a long example that is already minimal does not use up the limit

_Edit = tuple[Sequence[int], Span | None]


def _try_until_kept(shrinker: Shrinker, edits: Iterable[_Edit]) -> None:
    last = shrinker.replays + _REPLAYS
    for draws, within in islice(edits, 20 * _REPLAYS):
        if shrinker.attempt(draws, within) or shrinker.replays >= last:
            return


def _items(shrinker: Shrinker) -> list[Span]:
    return [span for span in shrinker.spans if span.is_item]


def _alike(shrinker: Shrinker, index: int, others: Iterable[int]) -> list[int]:
    """Those of `others` that could be the same kind of number as `index`, the nearest first."""
    count = shrinker.choices[index].count

    def is_alike(other: int) -> bool:
        others_count = shrinker.choices[other].count
        return others_count == count or min(count, others_count) > FEW

    return sorted(filter(is_alike, others), key=lambda other: abs(other - index))


def _pairs(shrinker: Shrinker) -> Iterator[tuple[int, int]]:
    """Yield the indices of a number above zero and a later one, in the current best example."""
    for first in each_number(shrinker):
        later = shrinker.numbers[shrinker.numbers.index(first) + 1 :][:_REACH]
        alike = _alike(shrinker, first, later)
        for second in dict.fromkeys(alike[:_NEARBY] + alike[-1:]):
            if shrinker.draws[first] and second in shrinker.numbers:
                yield first, second


def _wrapped(shrinker: Shrinker, index: int, offset: int) -> int | None:
    """The draw at an offset, which wraps around if the range is that of a machine integer."""
    choice = shrinker.choices[index]
    turns = (0, -1, 1) if choice.count in (2**8, 2**16, 2**32, 2**64) else (0,)
    draws = (choice.draw_at(offset + turn * choice.count) for turn in turns)
    return next((draw for draw in draws if draw is not None), None)


def merge_into_neighbour(shrinker: Shrinker) -> None:
    """Delete an item and add its number to a nearby one, which keeps their sum."""

    def edits() -> Iterator[_Edit]:
        for item in _items(shrinker):
            inside = [index for index in shrinker.numbers if item.start <= index < item.end]
            outside = [index for index in shrinker.numbers if not item.start <= index < item.end]
            for index in filter(shrinker.draws.__getitem__, inside[-_BLOCK:]):
                for other in _alike(shrinker, index, outside)[:_NEARBY]:
                    merged = _wrapped(
                        shrinker, other, shrinker.offset(other) + shrinker.offset(index)
                    )
                    if merged is not None:
                        yield _without(shrinker, item.start, item.end, {other: merged})

    _try_until_kept(shrinker, edits())


def _without(shrinker: Shrinker, start: int, end: int, changes: dict[int, int]) -> _Edit:
    """The edit that applies `changes` and deletes the draws from `start` to `end`."""
    draws = shrinker.draws.copy()
    for index, draw in changes.items():
        draws[index] = draw
    del draws[start:end]
    # An edit cannot be `within` a span that it deletes whole, so go out to one that remains.
    within = shrinker.around(min([start, *changes]), max([end - 1, *changes]) + 1)
    while within is not None and within.start >= start and within.end <= end:
        within = within.parent
    return draws, within


def swap_numbers(shrinker: Shrinker) -> None:
    """Swap two numbers that are out of order, wherever in the value they are."""
    for first, second in _pairs(shrinker):
        offsets = {first: shrinker.offset(second), second: shrinker.offset(first)}
        if shrinker.draws[second] < shrinker.draws[first] and shift(shrinker, offsets):
            return


def relabel_numbers(shrinker: Shrinker) -> None:
    """Change all numbers but keep their order: close the gaps, or shift them all towards zero."""
    offsets = {i: shrinker.offset(i) for i in shrinker.numbers if shrinker.choices[i].count > FEW}
    if len(offsets) < 3:  # the passes on pairs already cover two numbers
        return
    first, rank = next(iter(offsets.values())), sorted(set(offsets.values())).index
    sign = -1 if first < 0 else 1

    def slide_to(distance: int) -> Step:
        return shift(shrinker, {i: at + sign * distance - first for i, at in offsets.items()})

    for origin in dict.fromkeys([rank(first), 0]):
        if shift(shrinker, {i: rank(at) - origin for i, at in offsets.items()}):
            return
    if first and not slide_to(0) and slide_to(abs(first) - 1):
        bisect_down(abs(first) - 1, slide_to)


def lower_pairs(shrinker: Shrinker) -> None:
    """Lower two numbers by the same amount, which keeps their difference."""
    for first, second in _pairs(shrinker):
        _slide(shrinker, first, second, 1)


def move_value(shrinker: Shrinker) -> None:
    """Lower a number and raise a later one as much, which keeps their sum."""
    for first in each_number(shrinker):
        while shrinker.draws[first] and any(
            _slide(shrinker, first, second, -1) for second in _takers(shrinker, first)
        ):
            pass


def _takers(shrinker: Shrinker, giver: int) -> list[int]:
    """The later numbers that could take on some of this one's value.

    The farthest comes first, so that no amount has to be moved twice.
    """
    step = -1 if shrinker.offset(giver) < 0 else 1
    later = shrinker.numbers[shrinker.numbers.index(giver) + 1 :]
    roomy = [
        index
        for index in _alike(shrinker, giver, later)
        if shrinker.choices[index].draw_at(shrinker.offset(index) + step) is not None
    ]
    return list(dict.fromkeys(roomy[-1:] + roomy[:_NEARBY]))


def _slide(shrinker: Shrinker, first: int, second: int, direction: int) -> bool:
    """Lower `first` as far as possible, moving `second` the same way (1) or the other way (-1)."""
    start, partner = shrinker.offset(first), shrinker.offset(second)
    sign, choice = -1 if start < 0 else 1, shrinker.choices[second]

    def partner_at(distance: int) -> int:
        return partner + direction * (sign * distance - start)

    def move_to(distance: int) -> Step:
        return shift(shrinker, {first: sign * distance, second: partner_at(distance)})

    # The furthest that the partner's range lets them go.
    least = bisect_left(
        range(min(abs(start), sys.maxsize)),
        True,
        key=lambda at: choice.draw_at(partner_at(at)) is not None,
    )
    # If one step does not work, more are not worth their replays.
    if least >= abs(start) or not move_to(abs(start) - 1):
        return False
    if not move_to(least):
        bisect_down(abs(start) - 1 - least, lambda above: move_to(least + above))
    if second < len(shrinker.draws) and abs(shrinker.offset(second)) > abs(partner):
        shrinker.settle(second)
    return True


def lower_and_raise(shrinker: Shrinker) -> None:
    """Lower a number and make a later one far larger, as a product may need."""

    def edits() -> Iterator[_Edit]:
        for first, second in _pairs(shrinker):
            offset, choice = shrinker.offset(first), shrinker.choices[second]
            if abs(offset) > 2 and choice.count > FEW and shrinker.draws[second]:
                draws = shrinker.draws.copy()
                draws[first] = shrinker.nearer(first)
                draws[second] = (
                    choice.draw_at(shrinker.offset(second) * offset**2) or choice.count - 1
                )
                yield draws, shrinker.around(first, second + 1)

    _try_until_kept(shrinker, edits())


def move_items(shrinker: Shrinker) -> None:
    """Move a collection's last item to the front of the next collection."""

    def edits() -> Iterator[_Edit]:
        ends = [
            index
            for index, choice in enumerate(shrinker.choices)
            if choice is FLAG and shrinker.draws[index] == 0
        ]
        owners = [(shrinker.around(end, end + 1), end) for end in ends]
        for (giver, _), (taker, _) in pairwise(owners):
            if giver and taker and giver.end <= taker.start and giver in shrinker.children:
                item, draws = shrinker.children[giver][-1], shrinker.draws
                front = taker.start + taker.is_item
                moved = [*draws[item.end : front], 1, *body(shrinker, item)]
                yield [*draws[: item.start], *moved, *draws[front:]], None

    _try_until_kept(shrinker, edits())


def delete_blocks(shrinker: Shrinker) -> None:
    """Delete neighbouring parts of a value, then neighbouring draws whatever they belong to."""

    def edits() -> Iterator[_Edit]:
        has_commands = any(shrinker.choices[index].count <= FEW for index in shrinker.numbers)
        for start, end in _runs(shrinker, _BLOCK if has_commands else 2, items_only=False):
            yield _without(shrinker, start, end, {})
        loose = [index for index in shrinker.numbers if not _in_item(shrinker, index)]
        for width in range(1, _BLOCK + 1):
            for start in loose:
                yield shrinker.draws[:start] + shrinker.draws[start + width :], None

    _try_until_kept(shrinker, edits())


def _in_item(shrinker: Shrinker, index: int) -> bool:
    span = shrinker.around(index, index + 1)
    return span is not None and span.is_item


def _runs(shrinker: Shrinker, longest: int, *, items_only: bool) -> Iterator[tuple[int, int]]:
    """The starts and ends of runs of neighbouring spans, the shortest runs first."""
    for width in range(1, longest + 1):
        for children in shrinker.children.values():
            for first, last in zip(children, children[width - 1 :], strict=False):
                if first.start < last.end and (first.is_item or not items_only):
                    yield first.start, last.end


def delete_and_renumber(shrinker: Shrinker) -> None:
    """Delete an item and lower the other numbers by one, in case they are positions."""

    def edits() -> Iterator[_Edit]:
        for item in _items(shrinker):
            position = shrinker.children[item.parent].index(item)
            changes = {
                index: shrinker.nearer(index)
                for index in shrinker.numbers
                if shrinker.offset(index) > position and not item.start <= index < item.end
            }
            if changes:
                yield _without(shrinker, item.start, item.end, changes)
            if 1 < len(changes) <= _BLOCK:
                for index, draw in changes.items():
                    yield _without(shrinker, item.start, item.end, {index: draw})

    _try_until_kept(shrinker, edits())


def delete_in_parallel(shrinker: Shrinker) -> None:
    """Delete the same position from collections of one length, as for a zip or a matrix."""

    def edits() -> Iterator[_Edit]:
        by_length: dict[int, list[list[Span]]] = {}
        for children in shrinker.children.values():
            if children[0].is_item:
                rows = by_length.setdefault(len(children), [])
                while rows and rows[-1][-1].end > children[0].start:
                    rows.pop()  # that collection contains this one
                rows.append(children)
        for rows in by_length.values():
            before = [index for index in shrinker.numbers if index < rows[0][0].start]
            counts = [index for index in before[-_BLOCK:] if shrinker.offset(index) > 0]
            for column in zip(*rows, strict=True) if len(rows) > 1 else ():
                draws = shrinker.draws.copy()
                for item in reversed(column):
                    del draws[item.start : item.end]
                for index in counts:
                    yield [*draws[:index], shrinker.nearer(index), *draws[index + 1 :]], None
                yield draws, None

    _try_until_kept(shrinker, edits())


def _variations(shrinker: Shrinker, indices: Iterable[int], near: int) -> Iterator[dict[int, int]]:
    """Yield each other value, higher ones too, for the nearest draws that have few alternatives."""
    small = [index for index in indices if shrinker.choices[index].count <= FEW]
    for index in sorted(small, key=lambda index: abs(index - near))[:_REACH]:
        for draw in range(shrinker.choices[index].count):
            if draw != shrinker.draws[index]:
                yield {index: draw}


def lower_and_vary(shrinker: Shrinker) -> None:
    """Pick a simpler alternative for one draw, and try other values for the next to compensate."""

    def edits() -> Iterator[_Edit]:
        for first, second in pairwise(shrinker.numbers):
            if shrinker.choices[first].count > FEW:
                continue
            choice = shrinker.choices[second]
            others = range(choice.count) if choice.count <= FEW else choice.simple_draws
            for lower, other in product(range(shrinker.draws[first]), others):
                draws = shrinker.draws.copy()
                draws[first], draws[second] = lower, other
                yield draws, shrinker.around(first, second + 1)

    _try_until_kept(shrinker, edits())


def delete_and_vary(shrinker: Shrinker) -> None:
    """Delete items, and try other values for a nearby draw to compensate.

    In a list of commands, what one does depends on those before it. After a deletion, a different
    command may bring the failure back.
    """

    def edits() -> Iterator[_Edit]:
        for start, end in _runs(shrinker, 2, items_only=True):
            remaining = [index for index in shrinker.numbers if not start <= index < end]
            for changes in _variations(shrinker, remaining, end):
                yield _without(shrinker, start, end, changes)

    _try_until_kept(shrinker, edits())
