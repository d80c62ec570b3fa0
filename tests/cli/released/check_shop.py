import pytest
import shop

from mutator.check import for_all, gen


@for_all(price=gen.integers(1, 9), count=gen.integers(0, 9))
def test_total(price, count):
    assert shop.total(price, count) == price * count


def test_negative():
    with pytest.raises(ValueError):
        shop.total(1, -1)


def test_larger():
    assert shop.larger(1, 2) == 2 == shop.larger(2, 1)
