"""A set of integers, as a binary search tree."""

from typing import NamedTuple


class Node(NamedTuple):
    left: "Tree"
    key: int
    right: "Tree"


Tree = Node | None


def add(key: int, tree: Tree) -> Tree:
    if tree is None:
        return Node(None, key, None)
    if key < tree.key:
        return tree._replace(left=add(key, tree.left))
    if key > tree.key:
        return tree._replace(right=add(key, tree.right))
    return tree


def remove(key: int, tree: Tree) -> Tree:
    if tree is None:
        return None
    if key < tree.key:
        return tree._replace(left=remove(key, tree.left))
    if key > tree.key:
        return tree._replace(right=remove(key, tree.right))
    if tree.right is None:
        return tree.left
    successor = keys(tree.right)[0]
    return Node(tree.left, successor, remove(successor, tree.right))


def from_keys(xs: list[int]) -> Tree:
    tree: Tree = None
    for x in xs:
        tree = add(x, tree)
    return tree


def keys(tree: Tree) -> list[int]:
    """From left to right."""
    return [] if tree is None else [*keys(tree.left), tree.key, *keys(tree.right)]
