"""Shrinking passes that follow the generators' structure: items, subtrees and their order."""

from collections.abc import Iterator

from .shrinker import Search, Step
from .spans import FLAG, FORCED, SEALED, Span

_SHORT = 5
_COUNTS_TRIED = 3  # how many earlier draws are suspected of being a collection's length


def each_span(search: Search) -> Iterator[Span]:
    """Every span in turn, always of the best draws, which may change on the way."""
    number = 0
    while number < len(search.spans):
        yield search.spans[number]
        number += 1


def items_of(search: Search, number: int) -> list[Span]:
    if number >= len(search.spans):
        return []
    return [child for child in search.children.get(search.spans[number], ()) if child.is_item]


def body(search: Search, span: Span) -> list[int]:
    """A span's draws, without an item's flag."""
    return search.draws[span.start + span.is_item : span.end]


def _chunks(search: Search, number: int, *, items_only: bool) -> Iterator[list[Span]]:
    """Runs of a span's children to delete: all, then halves, quarters and so on, from the back."""

    def children() -> list[Span]:
        if items_only or number >= len(search.spans):
            return items_of(search, number)
        return [one for one in search.children.get(search.spans[number], ()) if one.end > one.start]

    width = len(children())
    while width:
        end = len(children())
        while end > 0:
            if chunk := children()[max(end - width, 0) : end]:
                yield chunk
            end -= width
        left = len(children())
        # Of a short collection most parts are needed, and chunks would only waste replays.
        width = 0 if width == 1 else 1 if left <= _SHORT else (min(width, left) + 1) // 2


def delete_items(search: Search) -> None:
    for span in each_span(search):
        for chunk in _chunks(search, span.number, items_only=True):
            last = items_of(search, span.number)[-len(chunk)]
            if search.choices[last.start] is not FORCED:  # or it would fall below its min_size
                search.splice(chunk[0].start, chunk[-1].end, (), chunk[0].parent)


def delete_counted(search: Search) -> None:
    """Delete parts whose number an earlier draw gives, and lower that draw to match."""
    for span in each_span(search):
        children = search.children.get(span, [])
        if not children:
            continue
        if children[0].is_item:
            if search.choices[children[0].start] is not FORCED:
                continue
            before = [index for index in search.numbers if index < span.start]
        elif len(children) > 2 and children[-1].name == children[-2].name and span.name != "tuples":
            before = [index for index in search.numbers if span.start <= index < children[1].end]
        else:
            continue
        for count in reversed(before[-_COUNTS_TRIED:]):
            if _is_a_count(search, count):
                _delete_with_count(search, span.number, count)


def _is_a_count(search: Search, index: int) -> bool:
    return index in search.numbers and search.offset(index) > 0 and search.shortens(index)


def _delete_with_count(search: Search, number: int, count: int) -> None:
    for chunk in _chunks(search, number, items_only=False):
        start, end = chunk[0].start, chunk[-1].end
        if start <= count or search.offset(count) < len(chunk):
            continue
        draws = search.draws[:start] + search.draws[end:]
        draws[count] = search.nearer(count, len(chunk))
        search.attempt(draws, search.around(count, end))


def hoist_descendants(search: Search) -> None:
    """Put a subtree in the place of a tree that holds it."""
    for span in each_span(search):
        while any(
            search.splice(span.start + span.is_item, span.end, body(search, inner), span)
            for inner in _nearest_alike(search, span, span)
        ):
            span = search.spans[span.number]


def _nearest_alike(search: Search, span: Span, model: Span) -> Iterator[Span]:
    is_collection = bool(items_of(search, model.number))
    for child in search.children.get(span, ()):
        # Lists of lists and lists of numbers share a name and nothing else.
        is_alike = child.gen is model.gen or (child.name == model.name and not is_collection)
        if is_alike and len(body(search, child)) < len(body(search, model)):
            yield child
        else:
            yield from _nearest_alike(search, child, model)


def zero_spans(search: Search) -> None:
    """Replace each compound value by the simplest one of its generator."""
    for span in each_span(search):
        draws = body(search, span)
        if len(draws) > 1 and any(draws):
            search.splice(span.start + span.is_item, span.end, (), span)


def join_collections(search: Search) -> None:
    """Make one inner collection of two neighbours, by deleting the flags between them."""
    index = len(search.draws)
    while (index := min(index, len(search.draws) - 1) - 1) > 0:
        if search.draws[index : index + 2] == [0, 1] and (
            search.choices[index] is FLAG and search.choices[index + 1] in (FLAG, FORCED)
        ):
            search.splice(index, index + 2, (), None)


def sort_siblings(search: Search) -> None:
    """Put like parts of one value in order: all at once, or else by swapping neighbours."""
    for span in each_span(search):
        for name in dict.fromkeys(child.name for child in search.children.get(span, ())):
            _sort_children(search, span.number, name)


def _sort_children(search: Search, number: int, name: str) -> None:
    def siblings() -> list[Span]:
        parent = search.spans[number]
        return [child for child in search.children.get(parent, ()) if child.name == name]

    def sort(spans: list[Span]) -> Step:
        draws = search.draws.copy()
        bodies = [body(search, span) for span in spans]
        for span, new in reversed(list(zip(spans, sorted(bodies), strict=True))):
            draws[span.start + span.is_item : span.end] = new
        return search.attempt(draws, spans[0].parent) if draws < search.draws else Step.REFUSED

    if len(siblings()) > 1 and not sort(siblings()):
        for position in range(len(siblings()) - 1):
            while position >= 0 and sort(siblings()[position : position + 2]):
                position -= 1


def follow_value_shrinkers(search: Search) -> None:
    """Take the first suggestion of a `with_shrinker` that still fails, and go on from it."""
    for span in each_span(search):
        if span.name != "with_shrinker" or search.choices[span.end - 1] is not SEALED:
            continue
        position, step = 1, Step.REFUSED
        while step is not Step.UNMADE:
            draws = [*search.draws[: span.end - 1], position, *search.draws[span.end - 1 :]]
            step = search.attempt(draws, span, trusted=True)
            span, position = search.spans[span.number], 1 if step else position + 1
