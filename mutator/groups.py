"""Groups things, and takes from the groups in turn."""

import itertools
from collections.abc import Hashable, Iterable, Iterator
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


def grouped(pairs: Iterable[tuple[K, T]]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for key, member in pairs:
        groups.setdefault(key, []).append(member)
    return groups


def in_turn(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each group, then the second of each, and so on. None is left out."""
    return (each for row in itertools.zip_longest(*groups) for each in row if each is not None)
