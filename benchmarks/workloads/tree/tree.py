"""A persistent map, as an unbalanced binary search tree. The empty map is None."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Node:
    left: "Tree"
    key: int
    value: int
    right: "Tree"


Tree = Node | None
Pairs = list[tuple[int, int]]


def find(tree: Tree, key: int) -> int | None:
    while tree is not None:
        if key == tree.key:
            return tree.value
        tree = tree.left if key < tree.key else tree.right
    return None


def insert(tree: Tree, key: int, value: int) -> Tree:
    if tree is None:
        return Node(None, key, value, None)
    if key < tree.key:
        return Node(insert(tree.left, key, value), tree.key, tree.value, tree.right)
    if key > tree.key:
        return Node(tree.left, tree.key, tree.value, insert(tree.right, key, value))
    return Node(tree.left, key, value, tree.right)


def delete(tree: Tree, key: int) -> Tree:
    if tree is None:
        return None
    if key < tree.key:
        return Node(delete(tree.left, key), tree.key, tree.value, tree.right)
    if key > tree.key:
        return Node(tree.left, tree.key, tree.value, delete(tree.right, key))
    if tree.right is None:
        return tree.left
    heir = tree.right
    while heir.left is not None:
        heir = heir.left
    return Node(tree.left, heir.key, heir.value, delete(tree.right, heir.key))


def split(tree: Tree, key: int) -> tuple[Tree, Tree]:
    """The entries below the key, and those above it."""
    if tree is None:
        return None, None
    if key < tree.key:
        below, above = split(tree.left, key)
        return below, Node(above, tree.key, tree.value, tree.right)
    if key > tree.key:
        below, above = split(tree.right, key)
        return Node(tree.left, tree.key, tree.value, below), above
    return tree.left, tree.right


def union(first: Tree, second: Tree) -> Tree:
    """Where both have a key, the first one's value wins."""
    if first is None:
        return second
    below, above = split(second, first.key)
    return Node(union(first.left, below), first.key, first.value, union(first.right, above))


def size(tree: Tree) -> int:
    return 0 if tree is None else size(tree.left) + 1 + size(tree.right)


def items(tree: Tree) -> Pairs:
    if tree is None:
        return []
    return [*items(tree.left), (tree.key, tree.value), *items(tree.right)]


def from_items(pairs: Pairs) -> Tree:
    tree = None
    for key, value in pairs:
        tree = insert(tree, key, value)
    return tree
