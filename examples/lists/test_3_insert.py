from sequences import insert

from mutator.check import assume, classify, for_all, gen

numbers = gen.integers(0, 99)
lists = gen.lists(numbers, max_size=16)
ordered_lists = lists.map(sorted)


def note_length(xs):
    classify(len(xs) <= 2, "0 to 2 elements")
    classify(2 < len(xs) < 8, "3 to 7 elements")
    classify(len(xs) >= 8, "8 or more elements")


@for_all(x=numbers, xs=lists)
def test_insert_if_ordered(x, xs):
    """Invariant, behind a precondition. A long random list is hardly ever ordered."""
    assume(xs == sorted(xs))
    note_length(xs)
    result = insert(x, xs)
    assert result == sorted(result)


@for_all(x=numbers, xs=ordered_lists)
def test_insert_into_ordered(x, xs):
    """The same invariant, on lists that are ordered because they were built so."""
    note_length(xs)
    result = insert(x, xs)
    assert result == sorted(result)


@for_all(x=numbers, y=numbers, xs=ordered_lists)
def test_inserts_commute(x, y, xs):
    """Commuting operations: their order does not matter."""
    assert insert(x, insert(y, xs)) == insert(y, insert(x, xs))
