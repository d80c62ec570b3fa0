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

    def spell(other: object) -> list[int] | None:
        return [] if _is_same(value, other) else None

    return Gen(lambda source: value, "just", value, spell=spell)


def _is_same(first: object, second: object) -> bool:
    """Unlike `==`, it tells 1 from True, and is safe with an array."""
    return first is second or (type(first) is type(second) and (first == second) is True)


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

    def spell(value: Any) -> list[int] | None:
        if isinstance(values, range):
            return [values.index(value)] if type(value) is int and value in values else None
        return next(([index] for index, one in enumerate(values) if _is_same(one, value)), None)

    return Gen(lambda source: values[source.below(count)], "sampled_from", values, spell=spell)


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
    either = _weighted("one_of", [(1, gen) for gen in alternatives])
    either.target = one_of
    return either


def either(first: Gen[T], second: Gen[U]) -> Gen[T | U]:
    """`first | second`. A `one_of` among them gives its alternatives, so that none is favoured."""
    gens = (require_gen("|", first), require_gen("|", second))
    return one_of(part for gen in gens for part in (gen.parts if gen.target is one_of else [gen]))  # type: ignore[misc]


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

    def spell(value: object) -> list[int] | None:
        spelled = ((index, gen.spell(value)) for index, gen in enumerate(gens))
        return next(([index, *draws] for index, draws in spelled if draws is not None), None)

    return Gen(make, name, *gens, spell=spell)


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

    def spell(value: object) -> list[int] | None:
        fits = type(value) is tuple and len(value) == len(gens)
        return spell_each(gens, value) if fits else None  # type: ignore[arg-type]

    return Gen(make, "tuples", *gens, spell=spell)


def spell_each(gens: Iterable[Gen[Any]], values: Iterable[object]) -> list[int] | None:
    """The draws with which each generator makes its value, or None if one of them cannot."""
    draws: list[int] = []
    for gen, value in zip(gens, values, strict=True):
        if (own := gen.spell(value)) is None:
            return None
        draws += own
    return draws


def permutations(values: Iterable[T]) -> Gen[list[T]]:
    """Lists of the values in any order. They shrink towards the order given."""
    if isinstance(values, set | frozenset):
        raise TypeError("permutations: a set has no order that could be replayed. Sort it first.")
    given = tuple(values)

    def make(source: Source) -> list[T]:
        left = list(given)
        return [left.pop(source.below(count)) for count in range(len(left), 1, -1)] + left

    return Gen(make, "permutations", given)


def composite(function: Callable[Concatenate[Draw, P], T]) -> Callable[P, Gen[T]]:
    """Turn `def f(draw, ...)` into a function `f(...)` that returns a generator."""
    require_callable("composite", function)

    @wraps(function)
    def generator(*args: P.args, **kwargs: P.kwargs) -> Gen[T]:
        def make(source: Source) -> T:
            def draw(gen: Gen[U], /) -> U:
                return source.draw(require_gen("draw", gen))

            return function(draw, *args, **kwargs)

        return Gen(make, generator.__name__, *args, *kwargs.items(), target=function)

    return generator
