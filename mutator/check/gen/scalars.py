"""Generators of numbers, truth values and characters."""

import math
import struct
import sys

from mutator.check.draws import Choice, Source
from mutator.check.generator import Gen
from mutator.check.search.guides import RANGE
from mutator.check.validation import require_int, require_order

_UNBOUNDED = 1 << 128
_WORD_EDGES = (7, 8, 15, 16, 31, 32, 63, 64)


def below(n: int) -> Gen[int]:
    """0 to n - 1, uniformly, from exactly one draw."""
    require_int("below", "n", n, least=1)

    def spell(value: object) -> list[int] | None:
        return [value] if type(value) is int and 0 <= value < n else None

    return Gen(lambda source: source.below(n), "below", n, spell=spell)


def booleans() -> Gen[bool]:
    """False or True."""
    return Gen(lambda source: source.below(2) == 1, "booleans", spell=_spell_boolean)


def _spell_boolean(value: object) -> list[int] | None:
    return [int(value)] if type(value) is bool else None


class _Integers(Choice):
    """Orders the integers of a range by their distance from the one nearest zero.

    The order is 0, 1, -1, 2, -2 and so on. When one side ends, it goes on along the other.
    """

    def __init__(self, low: int | None, high: int | None) -> None:
        self.bounded = low is not None and high is not None
        self.ends = [end for end in (low, high) if end is not None]
        low = min(high or 0, 0) - _UNBOUNDED if low is None else low
        high = max(low, 0) + _UNBOUNDED if high is None else high
        super().__init__(high - low + 1)
        self.origin = min(max(0, low), high)
        self.down, self.up = self.origin - low, high - self.origin
        self.both = min(self.down, self.up)

    def offset(self, draw: int) -> int:
        if draw <= 2 * self.both:
            return (draw + 1) >> 1 if draw & 1 else -(draw >> 1)
        return draw - self.both if self.up > self.down else self.both - draw

    def draw_at(self, offset: int) -> int | None:
        if not -self.down <= offset <= self.up:
            return None
        distance = abs(offset)
        return 2 * distance - (offset > 0) if distance <= self.both else distance + self.both

    def propose(self, source: Source) -> int:
        guide, largest = source.guide, None if self.bounded else source.largest
        if guide is not None and guide.steers_numbers:
            down, up = self.down, self.up
            if largest is not None and not guide.may_exceed:
                down, up = min(down, largest), min(up, largest)
            value = guide.integer(source, self.origin - down, self.origin + up)
            if value is not None and -down <= value - self.origin <= up:
                return self.draw_at(value - self.origin) or 0
        bits = source.bits()
        way, bits = bits & 15, bits >> 4
        if way < 3 or bits >> 23 > source.size + 6:  # the first runs get the simplest values most
            return bits % 5 % self.count
        if way < 5:
            return bits % (2 * source.size + 1) % self.count
        if largest is not None:
            largest += len(source.numbers) >> 3  # a loop may be waiting for one that is new
        if way < 7:
            edge = self._edge(bits, source.size)
            draw = self.draw_at(edge - self.origin)
            if draw is not None and self._fits(edge, largest):
                return draw
        elif way < 10 and source.numbers:
            # Many bugs need equal or adjacent numbers, which independent draws rarely give.
            earlier = source.numbers[(bits >> 3) % len(source.numbers)]
            draw = self.draw_at(earlier + (0, 0, 0, 0, 0, 0, 1, -1)[bits & 7] - self.origin)
            if draw is not None and (self._fits(earlier, largest) or (guide and guide.may_exceed)):
                return draw
        if self.bounded:
            return bits % self.count if self.count < 1 << 16 else source.random_below(self.count)
        width = 4 + (bits & 255) % (4 + source.size * 2 // 3)
        draw = (bits >> 8) % (1 << width) if width <= 20 else source.random_below(1 << width)
        return draw if largest is None else draw % (largest + min(largest, self.both) + 1)

    def _fits(self, value: int, largest: int | None) -> bool:
        """Whether it is small enough for the run, or near the one bound that there is."""
        if largest is None or abs(value - self.origin) <= largest:
            return True
        return any(abs(value - end) <= 2 for end in self.ends)

    def _edge(self, bits: int, size: int) -> int:
        """Pick a number at or near a bound of the range, or a limit of a machine integer."""
        if self.bounded or (self.ends and bits & 64):
            return self.ends[(bits >> 3) % len(self.ends)] + (0, 0, 0, 0, 0, 1, -1, 2)[bits & 7]
        power = 1 << _WORD_EDGES[(bits >> 7) % min(1 + size // 8, len(_WORD_EDGES))]
        return (power - (bits & 1)) * (-1 if bits & 2 else 1)


def integers(min_value: int | None = None, max_value: int | None = None) -> Gen[int]:
    """Integers between the bounds, both included. They shrink towards zero."""
    for name, bound in (("min_value", min_value), ("max_value", max_value)):
        if bound is not None:
            require_int("integers", name, bound)
    if min_value is not None and max_value is not None:
        require_order("integers", "value", min_value, max_value)
    choice = _Integers(min_value, max_value)
    origin, offset, two_sided = choice.origin, choice.offset, 2 * choice.both

    def make(source: Source) -> int:
        draw = source.choose(choice)
        # The usual case of `offset` is written out, to spare a call.
        value = origin + (
            offset(draw) if draw > two_sided else draw + 1 >> 1 if draw & 1 else -draw >> 1
        )
        source.numbers.append(value)
        return value

    def spell(value: object) -> list[int] | None:
        draw = choice.draw_at(value - origin) if type(value) is int else None
        return None if draw is None else [draw]

    return Gen(make, "integers", min_value, max_value, spell=spell, target=RANGE)


_FLOAT, _WORD = struct.Struct(">d"), struct.Struct(">Q")


def _bits_of(magnitude: float) -> int:
    """A float's bits as an integer. For non-negative floats, this keeps their order."""
    bits: int = _WORD.unpack(_FLOAT.pack(magnitude))[0]
    return bits


def _float_of(bits: int) -> float:
    magnitude: float = _FLOAT.unpack(_WORD.pack(bits))[0]
    return magnitude


# A float's first draw is its form: how many decimal places it is rounded to, or one of these.
_EXACT, _INFINITE, _NAN = 7, 8, 9
_LARGEST = sys.float_info.max
_LARGEST_BITS = _bits_of(_LARGEST)
_MAGNITUDES = Choice(_LARGEST_BITS + 1, simple_draws=(_bits_of(0.5), _bits_of(1.0)))
_SIGNS = Choice(2)
_FLOAT_EDGES = (0.0, 1.0, 0.5, 0.1, 2.0**53, sys.float_info.epsilon, 5e-324, _LARGEST)


def _propose_float(source: Source, low: float, high: float) -> tuple[int, float]:
    """Pick a random form and value for a float. The value may lie outside the bounds."""
    guide = source.guide
    if guide and guide.steers_numbers and (value := guide.real(source, low, high)) is not None:
        return _EXACT, value
    bits = source.bits()
    way, sign, bits = bits & 15, -1.0 if bits & 16 else 1.0, bits >> 5
    if way < 2:
        return (_NAN, _INFINITE)[way], sign * math.inf
    if way < 5:
        if way == 3:
            return _EXACT, low if sign < 0 else high
        return _EXACT, sign * (0.0 if way == 2 else _FLOAT_EDGES[bits % 8])
    if way == 5 and source.magnitudes:
        return _EXACT, sign * source.magnitudes[bits % len(source.magnitudes)]
    share = (source.bits() + (bits >> 6) / 2**21) / 2**32
    form = (0, 1, 2, _EXACT)[bits & 3]
    if low > -_LARGEST and high < _LARGEST:
        return form if high - low > 10 else _EXACT, low * (1 - share) + high * share
    if way < 8:
        return _EXACT, sign * math.ldexp(share, (bits >> 4) % 2098 - 1074)
    scale = source.size * (1, 1, 1, 10**4)[bits >> 2 & 3]
    return form, (low if low > 0 else high if high < 0 else 0.0) + sign * share * scale


def floats(
    min_value: float | None = None,
    max_value: float | None = None,
    *,
    allow_nan: bool | None = None,
    allow_infinity: bool | None = None,
) -> Gen[float]:
    """Floats between the bounds, with nan, the infinities and -0.0 where those fit."""
    for name, bound in (("min_value", min_value), ("max_value", max_value)):
        if bound is not None and (not isinstance(bound, int | float) or math.isnan(bound)):
            raise ValueError(f"floats: {name}={bound!r} must be a number other than nan.")
    low = -math.inf if min_value is None else float(min_value)
    high = math.inf if max_value is None else float(max_value)
    unbounded = min_value is None and max_value is None
    if allow_nan and not unbounded:
        raise ValueError("floats: allow_nan=True cannot go with bounds, since nan is within none.")
    if allow_infinity and math.isfinite(low) and math.isfinite(high):
        raise ValueError("floats: allow_infinity=True cannot go with two finite bounds.")
    with_nan = unbounded and allow_nan is not False
    if allow_infinity is False:
        low, high = max(low, -_LARGEST), min(high, _LARGEST)
    require_order("floats", "value", low, high)
    forms = Choice(_NAN + with_nan)
    signs = (math.copysign(1, high), math.copysign(1, low))

    def make(source: Source) -> float:
        form, proposal = _propose_float(source, low, high)
        if form == _EXACT and source.is_new and not source.is_enumerating and low < proposal < high:
            source.draws += (form, _bits_of(abs(proposal)), int(math.copysign(1, proposal) < 0))
            source.magnitudes.append(abs(proposal))
            return proposal  # the rest would only come to the same, and slowly
        form = source.decide(forms, form if with_nan or form != _NAN else _INFINITE)
        if form >= _INFINITE:
            source.fixed(_LARGEST_BITS)  # so that a simpler form gives the nearest finite float
            magnitude = math.inf
        else:
            magnitude = abs(proposal) if -_LARGEST <= proposal <= _LARGEST else _LARGEST
            proposed = _bits_of(magnitude)
            if (bits := source.decide(_MAGNITUDES, proposed)) != proposed:
                magnitude = _float_of(bits)
            if form != _EXACT:
                magnitude = round(magnitude, form)
                source.draws[-1] = _bits_of(magnitude)  # so that equal values have equal draws
        if form == _NAN:
            source.fixed(0)
            return math.nan
        value = magnitude * signs[source.decide(_SIGNS, int(math.copysign(1, proposal) < 0))]
        source.magnitudes.append(abs(value))
        return low if value < low else high if value > high else value

    def spell(value: object) -> list[int] | None:
        if type(value) is not float or not (low <= value <= high or (with_nan and value != value)):
            return None
        if value != value:
            return [_NAN, _LARGEST_BITS, 0]
        form = _INFINITE if math.isinf(value) else _EXACT
        return [form, _bits_of(min(abs(value), _LARGEST)), int(math.copysign(1, value) < 0)]

    return Gen(make, "floats", min_value, max_value, allow_nan, allow_infinity, spell=spell)


_SURROGATES = 0x800
# Digits and letters come first, the control characters last.
_ASCII = "".join(map(chr, [*range(48, 127), *range(47, 31, -1), 127, *range(31, -1, -1)]))
_AWKWARD = " \n\t\r\0\"'\\/%{&<.,-_\xa0\xe9\xdf\u0130\u0301\u2028\u4e2d\ufeff\U0001f40d"


def _spell_character(char: object) -> list[int] | None:
    if type(char) is not str or len(char) != 1 or "\ud800" <= char <= "\udfff":
        return None
    return [_ASCII.index(char) if char.isascii() else ord(char) - _SURROGATES * (char > "\ud7ff")]


class _Characters(Choice):
    def __init__(self) -> None:
        simple_draws = (*sorted(map(_ASCII.index, "Aa \n\0")), 128)
        super().__init__(sys.maxunicode + 1 - _SURROGATES, simple_draws)
        awkward = [draw for char in _AWKWARD for draw in _spell_character(char) or ()]
        # Printable ASCII, the rest of ASCII, three digits to cause repeats, and `_AWKWARD`.
        self.likely: list[int] = [*range(95)] * 4 + [*range(95, 128)] + [0, 1, 2] * 30 + awkward * 4

    def propose(self, source: Source) -> int:
        bits = source.bits()
        return self.likely[(bits >> 3) % len(self.likely)] if bits & 7 else self.unlikely(bits)

    def unlikely(self, bits: int) -> int:
        return (bits >> 4) % (self.count if bits & 8 else 0x500)  # 0x500 ends Cyrillic


_CHARACTERS = _Characters()


def _beyond_ascii(draw: int) -> str:
    return chr(draw if draw < 0xD800 else draw + _SURROGATES)


def _random_character(source: Source) -> str:
    draw = source.choose(_CHARACTERS)
    return _ASCII[draw] if draw < 128 else _beyond_ascii(draw)


def random_characters(source: Source, count: int) -> list[str]:
    """What `source.repeat` gives for characters, in one loop, since text has so many of them."""
    bits_of, likely, draws, chars = source.bits, _CHARACTERS.likely, source.draws, []
    kinds = len(likely)
    for _ in range(count):
        bits = bits_of()
        draw = likely[(bits >> 3) % kinds] if bits & 7 else _CHARACTERS.unlikely(bits)
        draws += (1, draw)
        chars.append(_ASCII[draw] if draw < 128 else _beyond_ascii(draw))
    draws.append(0)
    return chars


def _character(source: Source) -> str:
    if source.guide is not None:
        char = source.guide.character(source)
        if char is not None and (draws := _spell_character(char)):
            source.draws += draws
            return char
    return _random_character(source)


# For `text`, whose guide proposes whole strings.
TEXT_CHARACTERS = Gen(_random_character, "characters", spell=_spell_character)


def characters() -> Gen[str]:
    """Any character that UTF-8 can encode, mostly ASCII. They shrink towards "0"."""
    return Gen(_character, "characters", spell=_spell_character)
