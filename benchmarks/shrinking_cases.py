"""Shrinking problems, each written once for both engines: `g` is `gen` or Hypothesis's `st`."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Case(NamedTuple):
    name: str
    values: Callable[[Any], Any]
    fails: Callable[[Any], bool]
    is_smallest: Callable[[Any], bool]
    valid: Callable[[Any], bool] = lambda value: True  # assumed


def equals(*smallest: object) -> Callable[[Any], bool]:
    return lambda value: repr(value) in map(repr, smallest)


def wrap16(number: int) -> int:
    return (number + 32768) % 65536 - 32768


def bound5(g: Any) -> Any:
    short = g.lists(g.integers(-32768, 32767)).filter(lambda xs: wrap16(sum(xs)) < 256)
    return g.tuples(*[short] * 5)


def expressions(g: Any) -> Any:
    expression = g.deferred(
        lambda: g.one_of(
            g.integers(),
            g.tuples(g.just("+"), expression, expression),
            g.tuples(g.just("//"), expression, expression),
        )
    )
    return expression


def subterms(term: Any) -> list[Any]:
    return [term] if isinstance(term, int) else [term, *subterms(term[1]), *subterms(term[2])]


def has_no_literal_zero_divisor(term: Any) -> bool:
    return not any(isinstance(one, tuple) and one[::2] == ("//", 0) for one in subterms(term))


def evaluate(term: Any) -> int:
    if isinstance(term, int):
        return term
    left, right = evaluate(term[1]), evaluate(term[2])
    return left + right if term[0] == "+" else left // right


def divides_by_zero(term: Any) -> bool:
    try:
        evaluate(term)
    except ZeroDivisionError:
        return True
    return False


def positive_pairs(g: Any) -> Any:
    return g.tuples(g.integers(min_value=1), g.integers(min_value=1))


CHALLENGE = [
    Case("reverse", lambda g: g.lists(g.integers()), lambda xs: xs != xs[::-1], equals([0, 1])),
    Case(
        "length list",
        lambda g: g.integers(1, 100).flatmap(
            lambda n: g.lists(g.integers(0, 1000), min_size=n, max_size=n)
        ),
        lambda xs: max(xs) >= 900,
        equals([900]),
    ),
    Case(
        "large union",
        lambda g: g.lists(g.lists(g.integers())),
        lambda lists: len(set().union(*lists)) >= 5,
        equals([[0, 1, -1, 2, -2]]),
    ),
    Case(
        "bound5",
        bound5,
        lambda lists: wrap16(sum(map(sum, lists))) >= 1280,
        lambda lists: sorted(lists) == [[], [], [], [-32768], [-1]],
    ),
    Case(
        "calculator",
        expressions,
        divides_by_zero,
        lambda term: len(subterms(term)) == 5,
        has_no_literal_zero_divisor,
    ),
    Case("equal pair", positive_pairs, lambda p: p[0] >= 10 and p[0] == p[1], equals((10, 10))),
]


def counted_by_a_loop(g: Any) -> Any:
    @g.composite
    def numbers(draw: Any) -> list[int]:
        return [draw(g.integers(0, 1000)) for _ in range(draw(g.integers(1, 30)))]

    return numbers()


def list_and_member(g: Any) -> Any:
    return g.lists(g.integers(), min_size=1).flatmap(
        lambda xs: g.tuples(g.just(xs), g.sampled_from(xs))
    )


def depth(tree: Any) -> int:
    return 1 + max(map(depth, tree), default=0) if isinstance(tree, list) else 0


# Other shapes of problem, which keep the passes from fitting the six above alone.
OTHERS = [
    Case(
        "difference of one",
        positive_pairs,
        lambda p: p[0] >= 10 and abs(p[0] - p[1]) == 1,
        equals((10, 9)),
    ),
    Case(
        "small difference",
        positive_pairs,
        lambda p: p[0] >= 10 and 1 <= abs(p[0] - p[1]) <= 4,
        equals((10, 6)),
    ),
    Case(
        "coupling",
        lambda g: g.lists(g.integers(0, 10)),
        lambda xs: any(i != j and xs[j] == i for i, j in enumerate(xs)),
        equals([1, 0]),
        lambda xs: all(x < len(xs) for x in xs),
    ),
    Case("deletion", list_and_member, lambda p: p[0].count(p[1]) > 1, equals(([0, 0], 0))),
    Case(
        "distinct",
        lambda g: g.lists(g.integers()),
        lambda xs: len(set(xs)) >= 3,
        equals([0, 1, -1]),
    ),
    Case(
        "nested lists",
        lambda g: g.lists(g.lists(g.just(0))),
        lambda lists: sum(map(len, lists)) > 10,
        equals([[0] * 11]),
    ),
    Case("counted loop", counted_by_a_loop, lambda xs: max(xs) >= 900, equals([900])),
    Case(
        "sum",
        lambda g: g.lists(g.integers(0, 100)),
        lambda xs: sum(xs) >= 250,
        equals([50, 100, 100]),
    ),
    Case("remainder", lambda g: g.integers(), lambda n: n > 100 and n % 7 == 3, equals(101)),
    Case(
        "filtered",
        lambda g: g.integers(0, 10**6).filter(lambda n: n % 3 == 0),
        lambda n: n > 1000,
        equals(1002),
    ),
    Case("big set", lambda g: g.sets(g.integers(0, 99)), lambda s: len(s) > 5, equals({*range(6)})),
    Case(
        "dictionary",
        lambda g: g.dictionaries(g.text(), g.integers()),
        lambda d: len(d) > 1 and max(d.values()) > 9,
        equals({"": 0, "0": 10}),
    ),
    Case("float", lambda g: g.floats(), lambda x: x > 1000.5, equals(1001.0)),
    Case("text", lambda g: g.text(), lambda s: s != s.lower(), equals("A")),
    Case(
        "deep tree",
        lambda g: g.recursive(g.integers(), g.lists),
        lambda tree: depth(tree) >= 3,
        equals([[[]]], [[[0]]]),
    ),
    Case(
        "list and index",
        lambda g: g.tuples(g.lists(g.integers()), g.integers(0, 20)),
        lambda p: p[0][p[1]] > 50,
        equals(([51], 0)),
        lambda p: p[1] < len(p[0]),
    ),
    Case(
        "product",
        lambda g: g.tuples(g.integers(0, 1000), g.integers(0, 1000)),
        lambda p: p[0] * p[1] >= 5000,
        equals((5, 1000)),
    ),
]
