"""Generators that depend on the run's size, and recursive generators.

The limits that end a recursion only reject draws, and never change what a draw means. So a
subtree's draws build the same subtree wherever the shrinker moves them.
"""

from collections.abc import Callable
from functools import cache
from math import isqrt
from typing import TypeVar

from mutator.check.draws import NODES, Choice, Discarded, Endless, Source
from mutator.check.generator import TRIES, Gen, TooDeep, require_gen
from mutator.check.validation import require_callable, require_int

T = TypeVar("T")
U = TypeVar("U")

_LEAF_OR_BRANCH = Choice(2)
_MOST_NODES, _DEEPEST = 40, 60  # each level takes several frames of Python's stack
# Keys into `Source.budget` that all deferred generators share, since they may refer to each other.
_DEPTH, _ENDING = "depth", "ending"


class _TooManyLeaves(Discarded):
    pass


def sized(function: Callable[[int], Gen[T]]) -> Gen[T]:
    """Values of the generator that `function` returns for the run's size, 1 to 100."""
    require_callable("sized", function)

    def make(source: Source) -> T:
        # The size is recorded as a draw, so it shrinks like any other.
        least = min(source.size, 1)
        size = least + source.decide(Choice(source.size - least + 1), source.size - least)
        return source.draw(require_gen("sized's function", function(size)))

    return Gen(make, "sized", function)


def recursive(
    base: Gen[T], extend: Callable[[Gen[T | U]], Gen[U]], *, max_leaves: int = 100
) -> Gen[T | U]:
    """Trees whose leaves come from `base`, and whose branches come from `extend(subtrees)`.

    A tree has no more leaves than the run's size, or than `max_leaves`.
    """
    require_gen("recursive", base)
    require_callable("recursive", extend)
    require_int("recursive", "max_leaves", max_leaves, least=1)

    def make_node(source: Source) -> T | U:
        if source.is_enumerating:
            return enumerate_node(source)
        room, budget = source.room, source.budget
        leaves = budget.get(node, max_leaves)
        # A random part of the room for each child gives trees of every shape.
        share = source.bits() % (room + 1) if room > 1 and leaves > 1 else 0
        try:
            if source.decide(_LEAF_OR_BRANCH, 1 if share > 1 else 0):
                source.room = share - 1 if share else 0
                return source.draw(branch)
            if leaves == 0:
                raise _TooManyLeaves(f"recursive: more than {max_leaves} leaves.")
            budget[node] = leaves - 1
            source.room = isqrt(source.size) + 1
            return source.draw(base)
        finally:
            source.room = room

    def enumerate_node(source: Source) -> T | U:
        """A tree that is deeper than it has leaves shows that there is no end of deeper ones."""
        budget, level, too_deep = source.budget, (node, "level"), (node, "too deep")
        depth = budget.get(level, 0)
        budget[level] = depth + 1
        if depth > min(source.size, max_leaves):
            budget[too_deep] = True
        elif source.decide(_LEAF_OR_BRANCH, 0):
            value: T | U = source.draw(branch)
            if not depth and too_deep in budget:
                raise Endless
            budget[level] = depth
            return value
        if not budget[node]:
            raise _TooManyLeaves(f"recursive: more than {max_leaves} leaves.")
        budget[level], budget[node] = depth, budget[node] - 1
        return source.draw(base)

    def make_tree(source: Source) -> T | U:
        mark, room, outer = len(source.draws), source.room, source.budget.get(node)
        leaves = min(source.size, max_leaves) or 1
        # Mostly small, as with lists.
        source.room = min(room, leaves, room // 8 + 4 if source.bits() % 5 else room)
        try:
            while True:
                source.budget[node] = leaves
                try:
                    return make_node(source)
                except _TooManyLeaves:
                    source.reject(mark)
                    source.room //= 2
        finally:
            source.room = room
            del source.budget[node]
            source.budget.pop((node, "level"), None)
            if outer is not None:
                source.budget[node] = outer

    def spell(value: object) -> list[int] | None:
        if (draws := base.spell(value)) is not None:
            return [0, *draws]
        return None if (draws := branch.spell(value)) is None else [1, *draws]

    node: Gen[T | U] = Gen(make_node, "recursive", spell=spell, target=make_tree)
    branch = require_gen("recursive's function", extend(node))
    return Gen(make_tree, "recursive", base, branch, max_leaves, spell=spell)


def deferred(definition: Callable[[], Gen[T]]) -> Gen[T]:
    """A generator that may refer to itself, because `definition` is called only on first use."""
    require_callable("deferred", definition)

    @cache
    def defined() -> Gen[T]:
        return require_gen("deferred's function", definition())

    def make(source: Source) -> T:
        budget = source.budget
        if _DEPTH not in budget:
            budget[_DEPTH], budget[NODES] = 0, min(source.size, _MOST_NODES)
        budget[_DEPTH] += 1
        try:
            if source.is_enumerating and budget[NODES] <= 0:
                raise Endless
            if budget[_DEPTH] > _DEEPEST:
                raise TooDeep(f"deferred: the value nests more than {_DEEPEST} deep.")
            if budget[NODES] > 0 or not source.next_is_random():
                budget[NODES] -= 1
                return source.draw(defined())
            if _ENDING in budget:
                raise TooDeep("deferred: the value would grow past the size.")
            return end_recursion(source)
        finally:
            budget[_DEPTH] -= 1
            if not budget[_DEPTH]:
                del budget[_DEPTH], budget[NODES]

    def end_recursion(source: Source) -> T:
        """Make a value with as few deferred values inside it as possible: the budget is spent."""
        mark, budget = len(source.draws), source.budget
        budget[_ENDING] = True
        try:
            for attempt in range(TRIES):
                budget[NODES] = attempt // 2
                try:
                    return source.draw(defined())
                except TooDeep:
                    source.reject(mark)
        finally:
            budget[NODES] = 0
            del budget[_ENDING]
        raise TooDeep("deferred: found no value that ends. Give the definition a base case.")

    return Gen(make, "deferred", definition, spell=lambda value: defined().spell(value))
