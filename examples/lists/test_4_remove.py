from trees import add, from_keys, keys, remove

from mutator.check import for_all, gen

# Few values, so that the key to remove is often in the tree.
numbers = gen.integers(0, 9)
trees = gen.lists(numbers).map(from_keys)


@for_all(key=gen.integers(10, 19), tree=trees)
def test_add_then_remove(key, tree):
    """Round trip: there and back again. A new key is always a leaf, the easy case of `remove`."""
    assert remove(key, add(key, tree)) == tree


@for_all(key=numbers, tree=trees)
def test_remove_keeps_order(key, tree):
    """Invariant: the result is still a search tree."""
    remaining = keys(remove(key, tree))
    assert remaining == sorted(remaining)


@for_all(key=numbers, tree=trees)
def test_remove_matches_set(key, tree):
    """Oracle: a simpler model of the same thing."""
    assert keys(remove(key, tree)) == sorted(set(keys(tree)) - {key})
