"""Generators of lists, and of all that is made from a list: sets, dictionaries, text, bytes."""

from collections.abc import Callable, Hashable, Iterable
from itertools import pairwise
from math import isqrt
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from mutator.check.draws import Discarded, Endless, Source
from mutator.check.generator import TRIES, Gen, TooDeep, require_gen
from mutator.check.search.copying import NEVER_COPIED
from mutator.check.search.guides import Piece
from mutator.check.validation import require_callable, require_int, require_order

from .combinators import sampled_from, spell_each
from .scalars import TEXT_CHARACTERS, integers, random_characters

T = TypeVar("T")
K = TypeVar("K")

_NO_LIMIT = 1 << 62
_SCALARS = {int, float, str, bytes}
_STRINGS_KEPT = 1000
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
    items = _items("lists", elements, min_size, max_size, length, key)
    parts, spell = (elements, min_size, max_size), items.spell_as(list)
    return Gen(items.make, "lists", *parts, spell=spell, target=(length, key))


def sets(elements: Gen[T], *, min_size: int = 0, max_size: int | None = None) -> Gen[set[T]]:
    """Sets of the elements."""
    items = _items("sets", elements, min_size, max_size, key=_itself)
    make, spell = items.make, items.spell_as(set)
    return Gen(lambda source: set(make(source)), "sets", elements, min_size, max_size, spell=spell)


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
    entries = Gen(
        lambda source: (source.draw(keys), source.draw(values)),
        "entries",
        spell=lambda pair: spell_each((keys, values), pair),
        target=object(),  # never copied whole, since its key would be a duplicate
    )
    items = _items("dictionaries", entries, min_size, max_size, key=itemgetter(0))
    make, spell = items.make, items.spell_as(dict, dict.items)
    parts = keys, values, min_size, max_size
    return Gen(lambda source: dict(make(source)), "dictionaries", *parts, spell=spell)


def text(
    alphabet: Iterable[str] | Gen[str] | None = None,
    *,
    min_size: int = 0,
    max_size: int | None = None,
) -> Gen[str]:
    """Strings over the alphabet, or over all of Unicode."""
    if alphabet is None:
        alphabet = TEXT_CHARACTERS
    elif not isinstance(alphabet, Gen):
        letters = sorted(alphabet) if isinstance(alphabet, set | frozenset) else list(alphabet)
        if not letters or any(not isinstance(one, str) or len(one) != 1 for one in letters):
            raise ValueError(f"text: alphabet={alphabet!r} must hold single characters.")
        alphabet = sampled_from(letters)
    items = _items("text", alphabet, min_size, max_size)
    make, parts = items.make, (alphabet, min_size, max_size)
    return Gen(lambda source: "".join(make(source)), "text", *parts, spell=items.spell_as(str))


def binary(*, min_size: int = 0, max_size: int | None = None) -> Gen[bytes]:
    """Byte strings."""
    items = _items("binary", integers(0, 255), min_size, max_size)
    make, spell = items.make, items.spell_as(bytes)
    return Gen(lambda source: bytes(make(source)), "binary", min_size, max_size, spell=spell)


def _itself(value: object) -> object:
    return value


class _Items(NamedTuple):
    make: Callable[[Source], list[Any]]
    spell: Callable[[list[Any]], list[int] | None]

    def spell_as(
        self, kind: type, items_of: Callable[[Any], Iterable[Any]] = iter
    ) -> Callable[[object], list[int] | None]:
        return lambda value: self.spell([*items_of(value)]) if type(value) is kind else None


def _items(
    name: str,
    elements: Gen[T],
    min_size: int,
    max_size: int | None,
    length: int | Gen[int] | None = None,
    key: Callable[[T], object] | None = None,
) -> _Items:
    """Check a collection's arguments, and return the functions between its items and their draws.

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
            bits, room = source.bits(), source.room
            spare = room // 16 + 3 if bits % 6 else room
            spare = room if spare > room else spare
            return min_size + bits // 6 % ((spare if spare < widest else widest) + 1)
        if not isinstance(length, Gen):
            return length
        # The items' flags already record the length, so leave its draws out of the example.
        own, mark = (
            source if source.is_new else Source(source.state, source.size),
            len(source.draws),
        )
        try:
            return checked(own.draw(length))
        finally:
            source.state = own.state
            del source.draws[mark:]

    def make(source: Source) -> list[T]:
        guide, wanted = source.guide if length is None else None, None
        if guide is not None:
            piece = guide.piece(source, name, elements) if key is None else None
            if piece and (items := around(source, piece)) is not None:
                guide.note(items)
                return items
            wanted = guide.length(source, min_size, most)
        if wanted is None:
            wanted = propose_length(source)
        if elements is TEXT_CHARACTERS and source.is_new and not source.is_enumerating:
            chars: list[Any] = random_characters(source, wanted)
            if guide is not None:
                guide.note(chars)
            return chars
        room = source.room
        if wanted > 1:  # or else lists of lists of lists would be huge
            source.room = min(room, max(room // wanted, isqrt(room) + 1))
        try:
            # The fast path is safe when no item can be refused as a duplicate or as too deep.
            is_simple = key is None and not source.budget and not (source.copier and is_copied)
            items = source.repeat(elements, wanted) if is_simple else None
            if items is None:
                items = one_by_one(source, wanted)
        finally:
            source.room = room
        if guide is not None:
            guide.note(items)
        return items

    def around(source: Source, piece: Piece) -> list[T] | None:
        """The piece with random items around it, or None if this collection cannot hold it."""
        given, spare = piece.items, most - len(piece.items)
        if spare < 0 or (source.budget and nests):
            return None
        if type(given) is str or type(given) is bytes:
            draws = spell_string(given)
        else:  # only what cannot change is shared between two values
            draws = spell_items(given) if _SCALARS.issuperset(map(type, given)) else None
        if draws is None:
            return None
        if len(given) >= min_size and not (piece.before or piece.after):
            source.draws += draws
            source.draws.append(0)
            return [*given]
        before = min(piece.before, spare)
        after = min(max(piece.after, min_size - len(given) - before), spare - before)
        items = [random_item(source) for _ in range(before)]
        source.draws += draws
        items += [*given, *(random_item(source) for _ in range(after))]
        source.draws.append(0)
        return items

    def random_item(source: Source) -> T:
        source.draws.append(1)
        return elements.make(source)

    def spell_items(items: Iterable[object]) -> list[int] | None:
        draws: list[int] = []
        for item in items:
            if (own := elements.spell(item)) is None:
                return None
            draws += (1, *own)
        return draws

    def spell_string(string: str | bytes) -> list[int] | None:
        if string not in strings:
            if len(strings) > _STRINGS_KEPT:
                strings.clear()
            strings[string] = spell_items(string)
        return strings[string]

    def spell(items: list[Any]) -> list[int] | None:
        draws = spell_items(items) if min_size <= len(items) <= most else None
        return None if draws is None else [*draws, 0]

    def one_by_one(source: Source, wanted: int) -> list[T]:
        more, draw, draws = source.more, source.draw, source.draws
        items: list[T] = []
        starts: list[int] = []
        keys: set[object] = set()
        count = repeats = 0
        least, greatest = min_size, most
        if source.is_enumerating:
            if length is not None:
                least = greatest = wanted
            elif max_size is None and key is None:
                raise Endless
        while more(count < wanted, count < least or count == greatest):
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
                if (
                    is_set
                    and source.is_enumerating
                    and count
                    and draws[starts[-1] : mark] > draws[mark:]
                ):
                    source.reject(mark)
                starts.append(mark)
            items.append(item)
            count += 1
        return _in_order(items, starts, draws) if is_set and source.is_new and items else items

    strings: dict[str | bytes, list[int] | None] = {}
    is_copied = elements.name not in NEVER_COPIED and name != "text"
    widest = most - min_size
    is_set, nests = name == "sets", name not in ("text", "binary")
    return _Items(make, spell)


def _in_order(items: list[T], starts: list[int], draws: list[int]) -> list[T]:
    """Sort a set's items by their draws, and the draws with them, so equal sets are one example."""
    blocks = [draws[start:end] for start, end in pairwise([*starts, len(draws) - 1])]
    order = sorted(range(len(items)), key=blocks.__getitem__)
    draws[starts[0] : -1] = [draw for index in order for draw in blocks[index]]
    return [items[index] for index in order]
