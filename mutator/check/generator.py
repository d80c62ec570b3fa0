"""`Gen`, the class of all generators. A generator turns draws into a value."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Generic, TypeVar

from .draws import Discarded, Source
from .runs import explore
from .validation import require_callable, require_int

T = TypeVar("T")
U = TypeVar("U")
T_co = TypeVar("T_co", covariant=True)

TRIES = 100  # attempts at a value that a filter, a set or a recursion limit will accept


class TooDeep(Discarded):
    """Raised when a recursive value may not grow any more.

    The nearest enclosing `one_of` then tries another alternative, or the nearest collection ends.
    """


class Gen(Generic[T_co]):
    """A generator. Build one with the functions of `gen`."""

    __slots__ = ("make", "name", "parts")

    def __init__(self, make: Callable[[Source], T_co], name: str, *parts: object) -> None:
        self.make = make
        self.name = name
        self.parts = parts

    def __repr__(self) -> str:
        """Describe the generator alike in every process: stored examples are matched by this."""
        return f"{self.name}({', '.join(map(_describe, self.parts))})"

    def map(self, function: Callable[[T_co], U]) -> Gen[U]:
        """The results of `function` on this generator's values."""
        require_callable("map", function)
        return Gen(lambda source: function(source.draw(self)), "map", self, function)

    def flatmap(self, function: Callable[[T_co], Gen[U]]) -> Gen[U]:
        """Values of the generator that `function` returns for a value of this one."""
        require_callable("flatmap", function)

        def make(source: Source) -> U:
            return source.draw(require_gen("flatmap's function", function(source.draw(self))))

        return Gen(make, "flatmap", self, function)

    def filter(self, condition: Callable[[T_co], object]) -> Gen[T_co]:
        """The values that meet `condition`. If none turns up, the run is discarded."""
        require_callable("filter", condition)

        def make(source: Source) -> T_co:
            mark, room = len(source.draws), source.room
            try:
                for _ in range(TRIES):
                    value = source.draw(self)
                    if condition(value):
                        return value
                    source.reject(mark)
                    source.room += 1  # perhaps only longer values will do
            finally:
                source.room = room
            raise Discarded(f"filter: none of {TRIES} values of {self!r} met the condition.")

        return Gen(make, "filter", self, condition)

    def with_shrinker(self, shrinker: Callable[[T_co], Iterable[T_co]]) -> Gen[T_co]:
        """The same values, shrunk only by `shrinker`.

        `shrinker` takes a value and lists simpler ones, the best first.
        """
        require_callable("with_shrinker", shrinker)

        # The draws are a seed for the value, the position of each shrink taken (from 1), and 0.
        def make(source: Source) -> T_co:
            if source.budget and not source.size:
                raise TooDeep("with_shrinker: the value would grow past the size.")
            # The new source has no recursion budget, so halve the size to make a recursion end.
            size = source.size // 2 if source.budget else source.size
            own = Source(source.sealed(source.state), size)
            try:
                value = own.draw(self)
            finally:
                source.state = own.state
            while position := min(source.sealed(0), sys.maxsize):
                chosen = list(islice(shrinker(value), position - 1, position))
                if not chosen:
                    source.reject(len(source.draws) - 1)
                    continue
                value = chosen[0]
            return value

        return Gen(make, "with_shrinker", self, shrinker)

    def sample(self, n: int = 10, *, seed: int = 0, size: int | None = None) -> list[T_co]:
        """Return `n` values to look at. Without a `size`, they grow as a property's examples do."""
        require_int("sample", "n", n, least=0)
        require_int("sample", "seed", seed)
        if size is not None:
            require_int("sample", "size", size, least=0)
        values: list[T_co] = []

        def attempt(source: Source) -> bool:
            values.append(source.draw(self))
            return True

        explore(attempt, runs=n, seed=seed, size=size)
        return values


def require_gen(function: str, value: Gen[T]) -> Gen[T]:
    if isinstance(value, Gen):
        return value
    raise TypeError(
        f"{function}: expected a generator, got {value!r}. Use gen.just(value) for a constant"
        " or gen.from_type(type) for a type, and call a function that returns a generator."
    )


def _describe(part: object) -> str:
    if part is None or isinstance(part, Gen | int | float | str | bytes):
        return repr(part)
    if isinstance(part, tuple | list):
        return f"[{', '.join(map(_describe, part))}]"
    # Other reprs may hold addresses, or depend on the hash seed.
    return str(getattr(part, "__name__", type(part).__name__))
