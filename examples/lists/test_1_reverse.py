from sequences import reverse

from mutator.check import for_all


@for_all
def test_reverse_twice(xs: list[int]):
    """Involution: doing it twice undoes it. So does doing nothing twice."""
    assert reverse(reverse(xs)) == xs


@for_all
def test_reverse_append_law(xs: list[int], ys: list[int]):
    """Two ways to one result: append and then reverse, or reverse and then append."""
    assert reverse(xs + ys) == reverse(ys) + reverse(xs)
