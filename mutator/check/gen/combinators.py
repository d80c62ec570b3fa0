"""Generators made from values, functions and other generators."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from enum import Enum
from functools import wraps
from itertools import accumulate
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

from mutator.check.draws import Choice, Source
from mutator.check.generator import Gen, TooDeep, require_gen
from mutator.check.validation import require_callable, require_int

T = TypeVar("T")
U = TypeVar("U")
V = TypeVar("V")
E = TypeVar("E", bound=Enum)
P = ParamSpec("P")


class Draw(Protocol):
    """The first argument of a `composite` function."""

    def __call__(self, gen: Gen[T], /) -> T: ...


def just(value: T) -> Gen[T]:
    """Always this very object. It takes no draw."""
    return Gen(lambda source: value, "just", value)


def none() -> Gen[None]:
    """Always None."""
    return just(None)


@overload
def sampled_from(elements: type[E]) -> Gen[E]: ...
@overload
def sampled_from(elements: Iterable[T]) -> Gen[T]: ...
def sampled_from(elements: Iterable[Any]) -> Gen[Any]:
    """One of the elements, from exactly one draw. It shrinks towards the first."""
    if isinstance(elements, set | frozenset):
        raise TypeError("sampled_from: a set has no order that could be replayed. Sort it first.")
    values = elements if isinstance(elements, range) else tuple(elements)
    count = len(values)
    if not count:
        raise ValueError("sampled_from: there are no elements to choose from.")
    return Gen(lambda source: values[source.below(count)], "sampled_from", values)


@overload
def one_of(alternatives: Iterable[Gen[T]], /) -> Gen[T]: ...
@overload
def one_of(first: Gen[T], second: Gen[U], /) -> Gen[T | U]: ...
@overload
def one_of(first: Gen[T], second: Gen[U], third: Gen[V], /) -> Gen[T | U | V]: ...
@overload
def one_of(*alternatives: Gen[T]) -> Gen[T]: ...
def one_of(*alternatives: Any) -> Gen[Any]:
    """A value of one of the generators. It shrinks towards the first."""
    if len(alternatives) == 1 and isinstance(alternatives[0], Iterable):
        alternatives = tuple(alternatives[0])
    return _weighted("one_of", [(1, gen) for gen in alternatives])


@overload
def frequency(alternatives: Iterable[tuple[int, Gen[T]]], /) -> Gen[T]: ...
@overload
def frequency(*alternatives: tuple[int, Gen[T]]) -> Gen[T]: ...
def frequency(*alternatives: Any) -> Gen[Any]:
    """Like `one_of`, from (weight, generator) pairs. A weight of 0 is never chosen."""
    if len(alternatives) == 1 and not _is_weighted(alternatives[0]):
        alternatives = tuple(alternatives[0])
    for pair in alternatives:
        if not _is_weighted(pair):
            raise TypeError(f"frequency: expected a (weight, generator) pair, got {pair!r}.")
        require_int("frequency", "weight", pair[0], least=0)
    return _weighted("frequency", [pair for pair in alternatives if pair[0]])


def _is_weighted(pair: object) -> bool:
    return isinstance(pair, Sequence) and len(pair) == 2 and not isinstance(pair[0], Sequence)


def _weighted(name: str, pairs: Sequence[tuple[int, Gen[T]]]) -> Gen[T]:
    if not pairs:
        raise ValueError(f"{name}: there is no generator to choose from.")
    gens = [require_gen(name, gen) for _, gen in pairs]
    limits = list(accumulate(weight for weight, _ in pairs))
    count, which = len(gens), Choice(len(gens))

    def make(source: Source) -> T:
        mark = len(source.draws)
        first = bisect_right(limits, source.random_below(limits[-1]))
        for index in range(first, first + count):
            try:
                return source.draw(gens[source.decide(which, index % count)])
            except TooDeep:
                source.reject(mark)
        raise TooDeep(f"{name}: every alternative would grow past the size.")

    return Gen(make, name, *gens)


@overload
def tuples(first: Gen[T], /) -> Gen[tuple[T]]: ...
@overload
def tuples(first: Gen[T], second: Gen[U], /) -> Gen[tuple[T, U]]: ...
@overload
def tuples(first: Gen[T], second: Gen[U], third: Gen[V], /) -> Gen[tuple[T, U, V]]: ...
@overload
def tuples(*gens: Gen[Any]) -> Gen[tuple[Any, ...]]: ...
def tuples(*gens: Gen[Any]) -> Gen[tuple[Any, ...]]:
    """A tuple with one value of each generator."""
    for gen in gens:
        require_gen("tuples", gen)

    def make(source: Source) -> tuple[Any, ...]:
        values = []
        for gen in gens:  # a comprehension would cost a call of its own
            values.append(source.draw(gen))
        return tuple(values)

    return Gen(make, "tuples", *gens)


def composite(function: Callable[Concatenate[Draw, P], T]) -> Callable[P, Gen[T]]:
    """Turn `def f(draw, ...)` into a function `f(...)` that returns a generator."""
    require_callable("composite", function)

    @wraps(function)
    def generator(*args: P.args, **kwargs: P.kwargs) -> Gen[T]:
        def make(source: Source) -> T:
            def draw(gen: Gen[U], /) -> U:
                return source.draw(require_gen("draw", gen))

            return function(draw, *args, **kwargs)

        return Gen(make, generator.__name__, *args, *kwargs.items())

    return generator
