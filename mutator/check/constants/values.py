"""Turns literals into the values to try for each type, the most promising first."""

import math
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, TypeVar

from .literals import Role

T = TypeVar("T")

_MOST = 200  # literals of each type, since a large table would crowd the others out
_LONGEST_TEXT = 100
_LARGEST_BITS = 128
_SHORT_LENGTH, _LONGEST_LENGTH = 300, 10_000
_TRIVIAL = 2  # numbers up to this size turn up all the time anyway


class Constants:
    """`ranks` has each literal's role and distance from the property, by its type and value."""

    def __init__(self, ranks: Mapping[tuple[type, Any], tuple[Role, int]]) -> None:
        self._roles: dict[type, dict[Any, Role]] = {}
        useful = [(rank, repr(key), key) for key, rank in ranks.items() if _is_useful(key[1])]
        for (role, _), _, (kind, value) in sorted(useful):
            if len(roles := self._roles.setdefault(kind, {})) < _MOST:
                roles[value] = role
        self._within: dict[tuple[object, ...], list[Any]] = {}
        self.has_numbers = int in self._roles or float in self._roles
        # How many turns it takes to feature all the values of any one type.
        per_literal = {int: 3, float: 3, str: 1, bytes: 1, tuple: 0}
        self.count = max((per_literal[k] * len(of) for k, of in self._roles.items()), default=0)

    def __repr__(self) -> str:
        """Equal for two sets of constants only if they lead to the same examples."""
        return f"Constants({self._roles!r})"

    def _of(self, *kinds: type) -> list[tuple[Any, Role]]:
        pairs = (pair for kind in kinds for pair in self._roles.get(kind, {}).items())
        return sorted(pairs, key=lambda pair: pair[1])

    def integers(self, low: int, high: int, *, neighbours: bool = True) -> list[int]:
        """Each number that lies in the range, followed by those next to it."""

        def around(number: float) -> Iterable[int]:
            if number != int(number):
                return math.ceil(number), math.floor(number)
            return int(number), int(number) + 1, int(number) - 1

        return self._numbers(around, (int, low, high, neighbours))

    def floats(self, low: float, high: float, *, neighbours: bool = True) -> list[float]:
        def around(number: float) -> Iterable[float]:
            above, below = (math.nextafter(number, end) for end in (math.inf, -math.inf))
            return float(number), above, below

        return self._numbers(around, (float, low, high, neighbours))

    def _numbers(
        self, around: Callable[[float], Iterable[T]], key: tuple[type, Any, Any, bool]
    ) -> list[T]:
        if key not in self._within:
            kind, low, high, neighbours = key
            numbers = (n for n, _ in self._of(kind, int if kind is float else float))
            near = (x for n in numbers for x in [*around(n)][: None if neighbours else 1])
            self._within[key] = [x for x in dict.fromkeys(near) if low <= x <= high]
        return self._within[key]

    @cached_property
    def strings(self) -> list[str]:
        texts = (s if type(s) is str else s.decode("latin-1") for s, _ in self._of(str, bytes))
        return list(dict.fromkeys(texts))

    @cached_property
    def binaries(self) -> list[bytes]:
        return [
            s if type(s) is bytes else s.encode(errors="replace") for s, _ in self._of(bytes, str)
        ]

    @cached_property
    def sequences(self) -> list[tuple[object, ...]]:
        return [sequence for sequence, _ in self._of(tuple)]

    @cached_property
    def numerals(self) -> list[str]:
        """The numbers as text, for code that parses them."""
        whole = self.integers(-(1 << 64), 1 << 64)
        return [str(number) for number in (*whole, *self._roles.get(float, ()))]

    @cached_property
    def packed(self) -> list[bytes]:
        """The numbers that take several bytes, in both byte orders."""
        wide = self.integers(256, 1 << 64, neighbours=False)
        orders: tuple[Literal["big", "little"], ...] = ("big", "little")
        return [n.to_bytes((n.bit_length() + 7) // 8, order) for n in wide for order in orders]

    @cached_property
    def characters(self) -> list[str]:
        """Those that stand alone or as a code point, with their neighbours, and then the others."""
        codes = [ord(s) + step for s in self.strings if len(s) == 1 for step in (0, 1, -1)]
        codes += self.integers(0, sys.maxunicode) + [ord(c) for s in self.strings for c in s]
        return [chr(code) for code in dict.fromkeys(codes) if 0 <= code <= sys.maxunicode]

    @cached_property
    def lengths(self) -> tuple[list[int], list[int], list[int]]:
        """Lengths near the numbers that are compared with one, near other small ones, and large."""
        measured, short, long = list[int](), list[int](), list[int]()
        for number, role in self._of(int):
            if role is Role.LENGTH and 0 < number <= _LONGEST_LENGTH:
                measured += (number + 1, number, number - 1)
            elif 0 < number <= _SHORT_LENGTH:
                short += (number + 1, number, number - 1)
            elif 0 < number <= _LONGEST_LENGTH // 2:
                long += (number + 1, number)
        return list(dict.fromkeys(measured)), list(dict.fromkeys(short)), long


def _is_useful(value: Any) -> bool:
    if type(value) is int:
        return abs(value) > _TRIVIAL and value.bit_length() <= _LARGEST_BITS
    if type(value) is float:
        return math.isfinite(value) and value != 0
    return 0 < len(value) <= _LONGEST_TEXT


NO_CONSTANTS = Constants({})
