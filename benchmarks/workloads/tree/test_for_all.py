"""The tree's properties on for_all, 100 examples each. The same as in test_hypothesis.py."""

from math import inf

from tree import Pairs, Tree, delete, find, from_items, insert, items, size, union

from mutator.check import assume, for_all, gen

keys = gen.integers(-20, 20)
values = gen.integers()
entries = gen.tuples(keys, values)
pair_lists = gen.lists(entries)
trees = pair_lists.map(from_items)


def valid(tree: Tree, low: float = -inf, high: float = inf) -> bool:
    return tree is None or (
        low < tree.key < high
        and valid(tree.left, low, tree.key)
        and valid(tree.right, tree.key, high)
    )


# Validity


@for_all(tree=trees, key=keys, value=values)
def test_insert_is_valid(tree: Tree, key: int, value: int) -> None:
    assert valid(insert(tree, key, value))


@for_all(tree=trees, key=keys)
def test_delete_is_valid(tree: Tree, key: int) -> None:
    assert valid(delete(tree, key))


@for_all(first=trees, second=trees)
def test_union_is_valid(first: Tree, second: Tree) -> None:
    assert valid(union(first, second))


# Postconditions


@for_all(tree=trees, key=keys, value=values, other=keys)
def test_find_after_insert(tree: Tree, key: int, value: int, other: int) -> None:
    expected = value if other == key else find(tree, other)
    assert find(insert(tree, key, value), other) == expected


@for_all(tree=trees, key=keys, other=keys)
def test_find_after_delete(tree: Tree, key: int, other: int) -> None:
    expected = None if other == key else find(tree, other)
    assert find(delete(tree, key), other) == expected


@for_all(first=trees, second=trees, key=keys)
def test_find_after_union(first: Tree, second: Tree, key: int) -> None:
    found = find(first, key)
    assert find(union(first, second), key) == (find(second, key) if found is None else found)


@for_all(tree=trees)
def test_size_counts_items(tree: Tree) -> None:
    assert size(tree) == len(items(tree))


# Metamorphic


@for_all(tree=trees, a=entries, b=entries)
def test_inserts_commute(tree: Tree, a: tuple[int, int], b: tuple[int, int]) -> None:
    assume(a[0] != b[0])
    assert items(insert(insert(tree, *a), *b)) == items(insert(insert(tree, *b), *a))


@for_all(tree=trees, key=keys, value=values)
def test_delete_undoes_insert(tree: Tree, key: int, value: int) -> None:
    assert items(delete(insert(tree, key, value), key)) == items(delete(tree, key))


@for_all(tree=trees, a=keys, b=keys)
def test_deletes_commute(tree: Tree, a: int, b: int) -> None:
    assert items(delete(delete(tree, a), b)) == items(delete(delete(tree, b), a))


@for_all(a=trees, b=trees, c=trees)
def test_union_is_associative(a: Tree, b: Tree, c: Tree) -> None:
    assert items(union(union(a, b), c)) == items(union(a, union(b, c)))


# Against a model: the dict


@for_all(pairs=pair_lists, key=keys)
def test_find_matches_dict(pairs: Pairs, key: int) -> None:
    assert find(from_items(pairs), key) == dict(pairs).get(key)


@for_all(tree=trees, key=keys, value=values)
def test_insert_matches_dict(tree: Tree, key: int, value: int) -> None:
    model = dict(items(tree)) | {key: value}
    assert items(insert(tree, key, value)) == sorted(model.items())


@for_all(tree=trees, key=keys)
def test_delete_matches_dict(tree: Tree, key: int) -> None:
    model = dict(items(tree))
    model.pop(key, None)
    assert items(delete(tree, key)) == sorted(model.items())


@for_all(first=trees, second=trees)
def test_union_matches_dict(first: Tree, second: Tree) -> None:
    model = dict(items(second)) | dict(items(first))
    assert items(union(first, second)) == sorted(model.items())
