"""`Gen`, the class of all generators. A generator turns draws into a value."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from .draws import Discarded, Source
from .search.schedule import sample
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
    """A generator. Build one with the functions of `gen`.

    `make` turns draws into a value. `spell` turns a value back into draws, or into None if it
    cannot. `parts` are the arguments that describe it, and `target` is any more that it depends on.
    """

    __slots__ = ("make", "name", "parts", "spell", "target")

    def __init__(
        self,
        make: Callable[[Source], T_co],
        name: str,
        *parts: object,
        spell: Callable[[Any], list[int] | None] = lambda value: None,
        target: object = None,
    ) -> None:
        self.make, self.spell = make, spell
        self.name, self.parts, self.target = name, parts, target

    def __repr__(self) -> str:
        """Describe the generator alike in every process: stored examples are matched by this."""
        return f"{self.name}({', '.join(map(_describe, self.parts))})"

    def __or__(self, other: Gen[U]) -> Gen[T_co | U]:
        """A value of either. In `a | b | c`, all three are equally likely."""
        from .gen.combinators import either

        return either(self, other)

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
            mark, room, largest = len(source.draws), source.room, source.largest
            try:
                for tries in range(TRIES):
                    value = source.draw(self)
                    if condition(value):
                        return value
                    source.reject(mark)
                    source.room += 1  # perhaps only longer values will do
                    if source.largest and tries > 10:
                        source.largest *= 2  # or only larger ones
            finally:
                source.room, source.largest = room, largest
            raise Discarded(f"filter: none of {TRIES} values of {self!r} met the condition.")

        def spell(value: Any) -> list[int] | None:
            draws = self.spell(value)
            return draws if draws is not None and condition(value) else None

        return Gen(make, "filter", self, condition, spell=spell)

    def with_shrinker(self, shrinker: Callable[[T_co], Iterable[T_co]]) -> Gen[T_co]:
        """The same values, shrunk only by `shrinker`.

        `shrinker` takes a value and lists simpler ones, the best first.
        """
        from .gen.own_shrinker import with_shrinker

        return with_shrinker(self, shrinker)

    def shrinks(self, value: object) -> list[T_co]:
        """The simpler values that shrinking tries in place of `value`, in that order."""
        from .shrink.teaching import candidates

        return candidates(self, value)

    def sample(self, n: int = 10, *, seed: int = 0, size: int | None = None) -> list[T_co]:
        """Return `n` values to look at. Without a `size`, they grow as a property's examples do."""
        require_int("sample", "n", n, least=0)
        require_int("sample", "seed", seed)
        if size is not None:
            require_int("sample", "size", size, least=0)
        return sample(self, n, seed, size)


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
