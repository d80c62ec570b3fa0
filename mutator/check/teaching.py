"""A minimal shrinker for teaching. It removes elements from a list, and uses no draws."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def removals(xs: Sequence[T]) -> list[list[T]]:
    """Every copy of the list that lacks one element, starting with the one that lacks the first."""
    return list(_each_removal(xs))


def minimize(xs: Sequence[T], fails: Callable[[list[T]], object]) -> list[T]:
    """Remove one element at a time for as long as the shorter list still `fails`."""
    smallest = list(xs)
    while (smaller := next(filter(fails, _each_removal(smallest)), None)) is not None:
        smallest = smaller
    return smallest


def _each_removal(xs: Sequence[T]) -> Iterator[list[T]]:
    return ([*xs[:index], *xs[index + 1 :]] for index in range(len(xs)))
