"""Shrinking at its plainest: on a list itself, with no draws."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def removals(xs: Sequence[T]) -> list[list[T]]:
    """The list with each single element left out, the first one first."""
    return list(_each_removal(xs))


def minimize(xs: Sequence[T], fails: Callable[[list[T]], object]) -> list[T]:
    """Go on from the first removal that still fails, until none does."""
    smallest = list(xs)
    while (smaller := next(filter(fails, _each_removal(smallest)), None)) is not None:
        smallest = smaller
    return smallest


def _each_removal(xs: Sequence[T]) -> Iterator[list[T]]:
    return ([*xs[:index], *xs[index + 1 :]] for index in range(len(xs)))
