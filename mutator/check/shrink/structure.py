"""Shrinking passes that follow the generators' structure: items, subtrees and their order."""

import itertools
from collections import deque
from collections.abc import Iterator

from .shrinker import Shrinker, Step
from .spans import FLAG, FORCED, SEALED, Span

_SHORT = 5
_MOST_DETOURS = 100  # suggestions for refused suggestions, in one step
_COUNTS_TRIED = 3  # how many earlier draws are suspected of being a collection's length


def each_span(shrinker: Shrinker) -> Iterator[Span]:
    """Yield each span of the best example, which may be replaced between two yields."""
    number = 0
    while number < len(shrinker.spans):
        yield shrinker.spans[number]
        number += 1


def items_of(shrinker: Shrinker, number: int) -> list[Span]:
    if number >= len(shrinker.spans):
        return []
    return [child for child in shrinker.children.get(shrinker.spans[number], ()) if child.is_item]


def body(shrinker: Shrinker, span: Span) -> list[int]:
    """A span's draws, without an item's flag."""
    return shrinker.draws[span.start + span.is_item : span.end]


def _chunks(shrinker: Shrinker, number: int, *, items_only: bool) -> Iterator[list[Span]]:
    """Yield groups of a span's adjacent children to delete.

    First come all of them, then halves, quarters and so on, each time starting from the end.
    """

    def children() -> list[Span]:
        if items_only or number >= len(shrinker.spans):
            return items_of(shrinker, number)
        return [
            one for one in shrinker.children.get(shrinker.spans[number], ()) if one.end > one.start
        ]

    width = len(children())
    while width:
        end = len(children())
        while end > 0:
            if chunk := children()[max(end - width, 0) : end]:
                yield chunk
            end -= width
        left = len(children())
        # Most items of a short collection are needed, so try those one at a time.
        width = 0 if width == 1 else 1 if left <= _SHORT else (min(width, left) + 1) // 2


def delete_items(shrinker: Shrinker) -> None:
    for span in each_span(shrinker):
        for chunk in _chunks(shrinker, span.number, items_only=True):
            last = items_of(shrinker, span.number)[-len(chunk)]
            if shrinker.choices[last.start] is not FORCED:  # or it would fall below its min_size
                shrinker.splice(chunk[0].start, chunk[-1].end, (), chunk[0].parent)


def delete_counted(shrinker: Shrinker) -> None:
    """Delete parts of a value whose count an earlier draw gives, and lower that draw to match."""
    for span in each_span(shrinker):
        children = shrinker.children.get(span, [])
        if not children:
            continue
        if children[0].is_item:
            if shrinker.choices[children[0].start] is not FORCED:
                continue
            before = [index for index in shrinker.numbers if index < span.start]
        elif len(children) > 2 and children[-1].name == children[-2].name and span.name != "tuples":
            before = [index for index in shrinker.numbers if span.start <= index < children[1].end]
        else:
            continue
        for count in reversed(before[-_COUNTS_TRIED:]):
            if _is_a_count(shrinker, count):
                _delete_with_count(shrinker, span.number, count)


def _is_a_count(shrinker: Shrinker, index: int) -> bool:
    return index in shrinker.numbers and shrinker.offset(index) > 0 and shrinker.shortens(index)


def _delete_with_count(shrinker: Shrinker, number: int, count: int) -> None:
    for chunk in _chunks(shrinker, number, items_only=False):
        start, end = chunk[0].start, chunk[-1].end
        if start <= count or shrinker.offset(count) < len(chunk):
            continue
        draws = shrinker.draws[:start] + shrinker.draws[end:]
        draws[count] = shrinker.nearer(count, len(chunk))
        shrinker.attempt(draws, shrinker.around(count, end))


def hoist_descendants(shrinker: Shrinker) -> None:
    """Replace a tree by one of its subtrees."""
    for span in each_span(shrinker):
        while any(
            shrinker.splice(span.start + span.is_item, span.end, body(shrinker, inner), span)
            for inner in _nearest_alike(shrinker, span, span)
        ):
            span = shrinker.spans[span.number]


def _nearest_alike(shrinker: Shrinker, span: Span, model: Span) -> Iterator[Span]:
    """Yield the outermost spans inside `span` that are shorter than `model` and of its kind."""
    is_collection = bool(items_of(shrinker, model.number))
    for child in shrinker.children.get(span, ()):
        # Lists of lists and lists of numbers share a name and nothing else.
        is_alike = child.gen is model.gen or (child.name == model.name and not is_collection)
        if is_alike and len(body(shrinker, child)) < len(body(shrinker, model)):
            yield child
        else:
            yield from _nearest_alike(shrinker, child, model)


def zero_spans(shrinker: Shrinker) -> None:
    """Replace each compound value by the simplest one of its generator."""
    for span in each_span(shrinker):
        draws = body(shrinker, span)
        if len(draws) > 1 and any(draws):
            shrinker.splice(span.start + span.is_item, span.end, (), span)


def join_collections(shrinker: Shrinker) -> None:
    """Join two adjacent inner collections into one, by deleting the flags between them."""
    index = len(shrinker.draws)
    while (index := min(index, len(shrinker.draws) - 1) - 1) > 0:
        if shrinker.draws[index : index + 2] == [0, 1] and (
            shrinker.choices[index] is FLAG and shrinker.choices[index + 1] in (FLAG, FORCED)
        ):
            shrinker.splice(index, index + 2, (), None)


def sort_siblings(shrinker: Shrinker) -> None:
    """Sort a value's parts of one kind: all at once, or else by swapping neighbours."""
    for span in each_span(shrinker):
        for name in dict.fromkeys(child.name for child in shrinker.children.get(span, ())):
            _sort_children(shrinker, span.number, name)


def _sort_children(shrinker: Shrinker, number: int, name: str) -> None:
    def siblings() -> list[Span]:
        parent = shrinker.spans[number]
        return [child for child in shrinker.children.get(parent, ()) if child.name == name]

    def sort(spans: list[Span]) -> Step:
        draws = shrinker.draws.copy()
        bodies = [body(shrinker, span) for span in spans]
        for span, new in reversed(list(zip(spans, sorted(bodies), strict=True))):
            draws[span.start + span.is_item : span.end] = new
        return shrinker.attempt(draws, spans[0].parent) if draws < shrinker.draws else Step.REFUSED

    if len(siblings()) > 1 and not sort(siblings()):
        for position in range(len(siblings()) - 1):
            while position >= 0 and sort(siblings()[position : position + 2]):
                position -= 1


def follow_value_shrinkers(shrinker: Shrinker) -> None:
    """Shrink each `with_shrinker` value, by repeatedly taking its first suggestion that fails."""
    for span in each_span(shrinker):
        if span.name == "with_shrinker" and shrinker.choices[span.end - 1] is SEALED:
            while _take_suggestion(shrinker, shrinker.spans[span.number]):
                pass


def _take_suggestion(shrinker: Shrinker, span: Span) -> bool:
    """Try each suggestion. Then try those for the ones that a filter or an assumption refused."""
    before, after = shrinker.draws[: span.end - 1], shrinker.draws[span.end - 1 :]
    paths: deque[tuple[int, ...]] = deque([()])
    detours = 0
    while paths and detours < _MOST_DETOURS:
        path = paths.popleft()
        for position in itertools.count(1):
            draws = (*before, *path, position, *after)
            if step := shrinker.attempt(draws, span, trusted=True):
                return True
            detours += bool(path)
            # A filter rejects all of the value's draws, and the end of the list only the position.
            if shrinker.rejected_from.get(draws, -1) > span.start or detours >= _MOST_DETOURS:
                break
            if step in (Step.UNMADE, Step.DISCARDED):
                paths.append((*path, position))
    return False
