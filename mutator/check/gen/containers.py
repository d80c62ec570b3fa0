"""Generators of lists, and of all that is made from a list: sets, dictionaries, text, bytes."""

from collections.abc import Callable, Hashable, Iterable
from math import isqrt
from operator import itemgetter
from typing import TypeVar

from mutator.check.draws import Discarded, Source
from mutator.check.generator import TRIES, Gen, TooDeep, require_gen
from mutator.check.validation import require_callable, require_int, require_order

from .combinators import sampled_from
from .scalars import characters, integers

T = TypeVar("T")
K = TypeVar("K")

_NO_LIMIT = 1 << 62
_REPEATS = 10  # after this many duplicates in a row, a collection that has its min_size ends


def lists(
    elements: Gen[T],
    *,
    min_size: int = 0,
    max_size: int | None = None,
    length: int | Gen[int] | None = None,
    unique: bool = False,
    unique_by: Callable[[T], Hashable] | None = None,
) -> Gen[list[T]]:
    """Lists that get longer as the run's size grows.

    With `length`, they are generated at that length, but shrinking may still shorten them.
    """
    if unique_by is not None:
        require_callable("lists", unique_by)
    key = unique_by or (_itself if unique else None)
    make = _items("lists", elements, min_size, max_size, length, key)
    return Gen(make, "lists", elements, min_size, max_size)


def sets(elements: Gen[T], *, min_size: int = 0, max_size: int | None = None) -> Gen[set[T]]:
    """Sets of the elements."""
    items = _items("sets", elements, min_size, max_size, key=_itself)
    return Gen(lambda source: set(items(source)), "sets", elements, min_size, max_size)


def frozensets(
    elements: Gen[T], *, min_size: int = 0, max_size: int | None = None
) -> Gen[frozenset[T]]:
    """Frozen sets of the elements."""
    return sets(elements, min_size=min_size, max_size=max_size).map(frozenset)


def dictionaries(
    keys: Gen[K], values: Gen[T], *, min_size: int = 0, max_size: int | None = None
) -> Gen[dict[K, T]]:
    """Dictionaries from the keys to the values."""
    require_gen("dictionaries", keys)
    require_gen("dictionaries", values)
    entries = Gen(lambda source: (source.draw(keys), source.draw(values)), "entries")
    items = _items("dictionaries", entries, min_size, max_size, key=itemgetter(0))
    return Gen(lambda source: dict(items(source)), "dictionaries", keys, values, min_size, max_size)


def text(
    alphabet: Iterable[str] | Gen[str] | None = None,
    *,
    min_size: int = 0,
    max_size: int | None = None,
) -> Gen[str]:
    """Strings over the alphabet, or over all of Unicode."""
    if alphabet is None:
        alphabet = characters()
    elif not isinstance(alphabet, Gen):
        letters = sorted(alphabet) if isinstance(alphabet, set | frozenset) else list(alphabet)
        if not letters or any(not isinstance(one, str) or len(one) != 1 for one in letters):
            raise ValueError(f"text: alphabet={alphabet!r} must hold single characters.")
        alphabet = sampled_from(letters)
    items = _items("text", alphabet, min_size, max_size)
    return Gen(lambda source: "".join(items(source)), "text", alphabet, min_size, max_size)


def binary(*, min_size: int = 0, max_size: int | None = None) -> Gen[bytes]:
    """Byte strings."""
    items = _items("binary", integers(0, 255), min_size, max_size)
    return Gen(lambda source: bytes(items(source)), "binary", min_size, max_size)


def _itself(value: object) -> object:
    return value


def _items(
    name: str,
    elements: Gen[T],
    min_size: int,
    max_size: int | None,
    length: int | Gen[int] | None = None,
    key: Callable[[T], object] | None = None,
) -> Callable[[Source], list[T]]:
    """Check a collection's arguments, and return the function that draws its items.

    With a `key`, no two items have the same key.
    """
    require_gen(name, elements)
    require_int(name, "min_size", min_size, least=0)
    most = _NO_LIMIT if max_size is None else max_size
    require_int(name, "max_size", most, least=0)
    require_order(name, "size", min_size, most)

    def checked(given: int) -> int:
        require_int(name, "length", given, least=min_size)
        if given > most:
            raise ValueError(f"{name}: length={given} is above max_size={most}.")
        return given

    if length is not None and not isinstance(length, Gen):
        checked(length)

    def propose_length(source: Source) -> int:
        if length is None:
            # Mostly short, since those are quick and find most bugs; one in six may be long.
            bits, room = source.random(), source.room
            spare = room // 16 + 3 if bits % 6 else room
            return min_size + bits // 6 % (min(spare, room, most - min_size) + 1)
        if not isinstance(length, Gen):
            return length
        # The items' flags already record the length, so leave its draws out of the example.
        unrecorded = Source(source.state, source.size)
        try:
            return checked(unrecorded.draw(length))
        finally:
            source.state = unrecorded.state

    def make(source: Source) -> list[T]:
        wanted, room = propose_length(source), source.room
        if wanted > 1:  # or else lists of lists of lists would be huge
            source.room = min(room, max(room // wanted, isqrt(room) + 1))
        try:
            # The fast path is safe when no item can be refused as a duplicate or as too deep.
            items = source.repeat(elements, wanted) if key is None and not source.budget else None
            return one_by_one(source, wanted) if items is None else items
        finally:
            source.room = room

    def one_by_one(source: Source, wanted: int) -> list[T]:
        more, draw, draws = source.more, source.draw, source.draws
        items: list[T] = []
        keys: set[object] = set()
        count = repeats = 0
        while more(count < wanted, count < min_size or count == most):
            mark = len(draws) - 1
            try:
                item = draw(elements)
            except TooDeep:
                if count < min_size:
                    raise
                source.reject(mark)
                wanted = count
                continue
            if key is not None:
                keys.add(key(item))
                if len(keys) == count:
                    source.reject(mark)
                    source.room += 1  # the short items may all be taken
                    repeats += 1
                    if repeats >= _REPEATS and count >= min_size and length is None:
                        wanted = count
                    elif repeats > TRIES + 50 * count:
                        raise Discarded(f"{name}: found only {count} distinct items.")
                    continue
                repeats = 0
            items.append(item)
            count += 1
        return items

    return make
