from collections import Counter
from itertools import pairwise

import pytest
from sequences import sort

from mutator.check import for_all, gen

# Few values, so that duplicates are common.
lists = gen.lists(gen.integers(0, 9))


@for_all(xs=lists)
def test_sort_is_ordered(xs):
    """Invariant: something that is true of every result."""
    assert all(a <= b for a, b in pairwise(sort(xs)))


@for_all(xs=lists)
def test_sort_same_length(xs):
    """Invariant: something that does not change."""
    assert len(sort(xs)) == len(xs)


@for_all(xs=lists)
def test_sort_same_multiset(xs):
    """Invariant: with `test_sort_is_ordered`, this says all that there is to say about a sort."""
    assert Counter(sort(xs)) == Counter(xs)


@pytest.mark.weak
@for_all(xs=lists)
def test_sort_twice(xs):
    """Idempotence: doing it again changes nothing. That is true of many a wrong sort too."""
    assert sort(sort(xs)) == sort(xs)


@for_all(xs=lists)
def test_sort_matches_builtin(xs):
    """Oracle: another implementation, which we trust."""
    assert sort(xs) == sorted(xs)
