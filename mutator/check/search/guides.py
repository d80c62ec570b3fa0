"""Steers the random draws of one run towards values that chance alone would not give.

A guide only proposes. What is recorded is the draw of the value itself, so a stored example means
the same whatever the constants are by then. Each method returns None to leave a choice to chance.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from mutator.check.constants import Constants
from mutator.check.draws import Source

T = TypeVar("T")

# Text that parsers, templates, shells and databases treat specially. The likeliest come first.
AWKWARD_STRINGS = (
    *("null", "nan", "true", "\r\n", "None", "false", " ", "inf", "-1", "NaN", "True", "False"),
    *("NULL", "undefined", "1e999", "-0", "007", "1.0", "1_000", "0x1f", "Infinity", "..", "../"),
    *("//", "\\n", "%s", "{}", "{0}", "[]", "''", '""', "--", "<a>", "&amp;", "%20", "a,b", "a b"),
    *("\n\n", "  ", "__class__", "\xb2", "\u0661", "e\u0301", "\ufb01", "\x1b[0m", "\ufeffa"),
)
_AWKWARD_BYTES = (
    *(b"\r\n", b"\0\0", b"\xff\xff", b"\xef\xbb\xbf", b"\xff\xfe", b"\xc0\x80", b"\xed\xa0\x80"),
    *(b"null", b"nan", b"true", b"-1", b"\n\n", b"\x80\0\0\0", b"\x7f\xff\xff\xff"),
)
RANGE = "range"  # the target of a generator whose parts are the bounds of its integers
_MOST_SUMMANDS = 100
_SPREAD = 1 << 12
_MOST_ALONE = 24  # after this many, constants share their runs with random values


@dataclass(slots=True)
class Piece:
    """Items for a collection to hold in a row, and how many random ones go around them."""

    items: Sequence[Any]
    before: int = 0
    after: int = 0


class Guide:
    """A guide that leaves everything to chance.

    `turn` counts the runs with this kind of guide. Unless it `may_exceed` the run's size, a guide
    proposes no number or length beyond it.
    """

    is_used = False
    steers_numbers = False  # or else `integer` and `real` need not be asked

    def __init__(self, constants: Constants, turn: int, may_exceed: bool) -> None:
        self.constants, self.turn, self.may_exceed = constants, turn, may_exceed

    def roll(self, source: Source) -> int:
        """Random bits for a decision. From here on, the run depends on its guide."""
        self.is_used = True
        return source.bits()

    def could_use_constants(self, source: Source) -> bool:
        """Whether the run that has ended might have gone otherwise with other constants."""
        return self.is_used or bool(source.numbers or source.magnitudes)

    def integer(self, source: Source, low: int, high: int) -> int | None:
        return None

    def real(self, source: Source, low: float, high: float) -> float | None:
        return None

    def character(self, source: Source) -> str | None:
        return None

    def length(self, source: Source, least: int, most: int) -> int | None:
        return None

    def piece(self, source: Source, kind: str, elements: Any) -> Piece | None:
        """`kind` is the name of the collection's generator, and `elements` makes its items."""
        return None

    def note(self, items: list[Any]) -> None:
        """Be told of a collection that has been made."""


class ConstantsGuide(Guide):
    """Features each constant in turn, so that none is missed by bad luck.

    The first time, the constant is alone: it fills every place that can hold it, and collections
    have one item. Later it is mixed with other constants and with random values.
    """

    _mood = -1  # random bits that hold for the whole run
    _strings = 0  # that it has been asked for
    _alone_for = 16  # more decisions, since a filter or a loop may be waiting for another value

    def __init__(self, constants: Constants, turn: int, may_exceed: bool) -> None:
        self.constants, self.turn, self.may_exceed = constants, turn, may_exceed
        self.steers_numbers = constants.has_numbers

    def _roll(self, source: Source, count: int) -> tuple[int, bool]:
        """Random bits, and whether the featured one of `count` constants is to be alone."""
        if self._mood < 0:
            self._mood, self.is_used = source.bits(), True
        self._alone_for -= 1
        is_alone = (self.turn < count and self.turn < _MOST_ALONE) or not self._mood & 7
        return source.bits(), is_alone and self._alone_for > 0

    def _passes(self, bits: int) -> bool:
        """In some runs most values are left to chance, and in the others few."""
        return bits >> 28 < (11 if self._mood & 24 == 24 else 3)

    def integer(self, source: Source, low: int, high: int) -> int | None:
        if not (near := self.constants.integers(low, high)):
            # Where it must be multiplied or added to give a constant, 0 and 1 keep it as it is.
            is_neutral = self.roll(source) & 3 == 0
            return min(max(low, source.bits() & 1), high) if is_neutral else None
        bits, is_alone = self._roll(source, len(near))
        featured, way = near[self.turn % len(near)], bits & 15
        if is_alone:
            return featured
        if self._passes(bits):
            return None
        exact = self.constants.integers(low, high, neighbours=False) or near
        other, earlier = _pick(exact, bits >> 4), source.numbers
        if way < 4:
            return featured
        if way < 10:
            return other
        if way == 10:
            return _pick(near, bits >> 4)
        if way < 13 and earlier:  # so that a total or a difference is the constant
            return featured - sum(earlier) if way == 11 else earlier[-1] + featured * _sign(bits)
        if way == 13:
            return -featured
        if way == 14:  # for code that takes a remainder
            return other * (source.bits() % 16) + featured * (bits >> 21 & 1)
        quotient = featured // (other or 1)
        return _pick(
            (featured + other, featured - other, featured * other, quotient), source.bits()
        )

    def real(self, source: Source, low: float, high: float) -> float | None:
        near = self.constants.floats(low, high)
        bits, is_alone = self._roll(source, len(near))
        if not near or (not is_alone and self._passes(bits)):
            return None
        featured, way = near[self.turn % len(near)], bits & 7
        if is_alone or way < 3:
            return featured
        if way == 3:
            return -featured
        if way == 4:  # between it and the next round number
            return featured + _sign(bits) * source.bits() / 2**32
        return _pick(self.constants.floats(low, high, neighbours=False) or near, bits >> 4)

    def character(self, source: Source) -> str | None:
        letters = self.constants.characters
        bits, is_alone = self._roll(source, len(letters))
        if not letters or (not is_alone and self._passes(bits)):
            return None
        return letters[self.turn % len(letters)] if is_alone else _pick(letters, bits)

    def length(self, source: Source, least: int, most: int) -> int | None:
        count = self.constants.count
        return min(max(least, 1), most) if count and self._roll(source, count)[1] else None

    def piece(self, source: Source, kind: str, elements: Any) -> Piece | None:
        constants = self.constants
        if kind == "text":
            return self._string(source, constants.strings, AWKWARD_STRINGS, constants.numerals)
        if kind == "binary":
            return self._string(source, constants.binaries, _AWKWARD_BYTES, constants.packed)
        self.is_used = True
        may_sum = constants.has_numbers and self.turn % 2 and elements.target is RANGE
        if may_sum and (parts := self._summands(source, *elements.parts)):
            return Piece(parts)
        if not constants.sequences:
            return None
        bits, is_alone = self._roll(source, len(constants.sequences))
        if bits & 1 and not is_alone:
            return None
        featured = constants.sequences[self.turn % len(constants.sequences)]
        return Piece(featured) if is_alone else _embedded(featured, bits >> 1)

    def _summands(self, source: Source, low: int | None, high: int | None) -> list[int] | None:
        """Items in a range that add up to a constant which is too large for any one of them."""
        if type(low) is not int or type(high) is not int or not self.may_exceed or high <= 0:
            return None
        totals = self.constants.integers(high + 1, high * _MOST_SUMMANDS)
        turn, bits = self.turn // 2, source.bits()
        if not totals or (turn >= len(totals) and bits & 3):
            return None
        left, parts = totals[turn % len(totals)], []
        count = -(-left // high) + (bits >> 2) % 3
        for later in reversed(range(count)):
            least, most = max(low, left - later * high), min(high, left - later * low)
            if least > most:
                return None
            parts.append(least + source.random_below(most - least + 1))
            left -= parts[-1]
        return parts

    def _string(
        self, source: Source, own: Sequence[Any], awkward: Sequence[Any], numbers: Sequence[Any]
    ) -> Piece | None:
        bits, is_alone = self._roll(source, len(own))
        turn, self._strings = self.turn - len(own), self._strings + 1
        if turn < 0 and is_alone:
            return Piece(own[self.turn])
        groups = (
            [group for group in (awkward, own, numbers) if group] if own or numbers else [awkward]
        )
        turn, which = divmod(turn, len(groups))
        group, way = groups[which], bits & 15
        featured = group[turn % len(group)]
        is_first_time = group is not own and 0 <= turn < len(group)
        if is_alone or (is_first_time and (way < 8 or self._strings == 1)):
            return Piece(featured)
        if self._passes(bits):
            return None
        other = _pick(own or awkward, source.bits())
        if way < 6:
            return Piece(featured if way < 2 else other)
        if way < 11:
            return _embedded(featured if way < 9 else other, bits >> 4)
        if way < 14:
            first = _pick(own or awkward, source.bits())
            return Piece(first + other) if way < 13 else _embedded(other + featured, bits >> 4)
        space = " " if isinstance(other, str) else b" "
        spellings = (other.upper(), other.title(), other.lower(), other[:-1], other + space)
        return Piece(_pick((*spellings, space + other, other * 2), bits >> 4))


class LengthGuide(Guide):
    """Makes a collection as long as one of the constants, or now and then very long."""

    _LONG_EVERY, _LONG_AT = 12, 7  # in turns
    _chosen: int | None = None
    _left = 3  # collections that may still get the length
    _waits = False  # for the next collection, which may be one inside this

    def length(self, source: Source, least: int, most: int) -> int | None:
        if source.budget:
            return None
        if self._chosen is None:
            self._chosen = self._choose(source)
            self.steers_numbers = self._chosen >= 30 and self.may_exceed
            if self._waits:
                return None
        is_inner = source.room < source.size
        if not self._chosen or not self._left or (is_inner and not self._waits):
            return None
        self._left = 0 if self._waits else self._left - 1
        most = most if self.may_exceed else min(most, least + source.size)
        return max(least, min(self._chosen, most))

    def _choose(self, source: Source) -> int:
        """The first turns stay quick, since most properties have no more than a hundred runs."""
        bits, (cycle, place) = self.roll(source), divmod(self.turn, self._LONG_EVERY)
        if place == self._LONG_AT:
            self._waits = cycle % 3 == 2
            return 130 + bits % (470 if cycle else 100)
        turn = self.turn - cycle - (place > self._LONG_AT)
        # A short list makes a better start for shrinking, so mere guesses come later.
        measured, short, long = self.constants.lengths
        for start, lengths in ((0, measured), (self._LONG_AT - 2, short), (self._LONG_EVERY, long)):
            if 0 <= turn - start < len(lengths):
                return lengths[turn - start]
            turn -= min(len(lengths), max(turn - start, 0))
        # Each has had its turn. The longer it is, the less often it gets another.
        again = [*measured, *short] if cycle else measured
        self._waits, length = bits % 3 == 0, _pick(again, bits >> 2) if again else 0
        return length if source.bits() % (length + 100) < 100 else 0

    def integer(self, source: Source, low: int, high: int) -> int | None:
        """Spread the items of a long collection out, or a set would never get that long."""
        bits = source.bits()
        start = low if low > -_SPREAD else high - 2 * _SPREAD if high < _SPREAD else -_SPREAD
        value = start + (bits >> 3) % (2 * _SPREAD)
        return value if bits & 7 and low <= value <= high else None


class ReuseGuide(Guide):
    """Puts an earlier string or list, or a part of it, into a later one.

    In some runs it also has each integer go on from the one before, as in a sorted list.
    """

    _earlier: tuple[list[Any], ...] = ()

    def __init__(self, constants: Constants, turn: int, may_exceed: bool) -> None:
        self.constants, self.turn, self.may_exceed = constants, turn, may_exceed
        self.steers_numbers = turn % 5 == 3

    def integer(self, source: Source, low: int, high: int) -> int | None:
        bits = source.bits()
        if not source.numbers or not bits & 15:
            return None
        step = 1 if self.turn % 3 == 0 else (bits >> 4) % 4
        return source.numbers[-1] + (-step if self.turn % 4 == 1 else step)

    def note(self, items: list[Any]) -> None:
        if items:
            self._earlier = (*self._earlier[-7:], items.copy())

    def piece(self, source: Source, kind: str, elements: Any) -> Piece | None:
        if not self._earlier or (bits := self.roll(source)) & 1:
            return None
        items, way = _pick(self._earlier, bits >> 8), bits >> 1 & 7
        cut = source.bits() % len(items)
        if way < 2:
            return _embedded(items, bits >> 4)
        return Piece((items[: cut + 1], items[cut:], items[::-1], items)[min(way - 2, 3)])


def _pick(values: Sequence[T], bits: int) -> T:
    return values[bits % len(values)]


def _sign(bits: int) -> int:
    return 1 if bits & 1 << 20 else -1


def _embedded(items: Sequence[Any], bits: int) -> Piece:
    """The items at the start, at the end or in the middle of a few random ones."""
    place, before, after = bits % 3, 1 + (bits >> 4) % 4, 1 + (bits >> 8) % 4
    return Piece(items, before * (place != 0), after * (place != 1))
