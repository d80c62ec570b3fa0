"""The quality of the search: known bugs must be found, and end at their smallest form."""

import math

import pytest

from benchmarks.shrinking_cases import CHALLENGE, OTHERS
from mutator.check import Exhausted, assume, check, gen, label, minimize, removals
from mutator.check.draws import Source

SEEDS = range(20)


def shrunk(values, prop, runs=100):
    """Every form that the counterexample ends at, over the seeds."""
    return {repr(check(values, prop, runs=runs, seed=seed).shrunk) for seed in SEEDS}


@pytest.mark.parametrize("case", CHALLENGE + OTHERS, ids=lambda case: case.name)
def test_a_benchmark_case_ends_at_its_smallest_form(case):
    def prop(value):
        assume(case.valid(value))
        return not case.fails(value)

    for seed in SEEDS:
        found = check(case.values(gen), prop, runs=5000, seed=seed)
        assert case.is_smallest(found.shrunk), found
        assert not found.stopped_early


def test_reversing_a_concatenation_in_the_wrong_order():
    def prop(pair):
        xs, ys = pair
        return (xs + ys)[::-1] == xs[::-1] + ys[::-1]

    assert shrunk(tuple[list[int], list[int]], prop) <= {"([0], [1])", "([1], [0])"}


def test_a_list_of_floats_is_not_equal_to_itself():
    def prop(xs):
        return all(a == b for a, b in zip(xs, xs[::-1][::-1], strict=True))

    assert shrunk(list[float], prop) == {"[nan]"}


def test_a_factorial_that_is_wrong_from_seven_on():
    def factorial(n):
        return math.factorial(n) + (n >= 7)

    def prop(n):
        return factorial(n + 1) == (n + 1) * factorial(n)

    assert shrunk(gen.integers(0, 20), prop, runs=500) == {"6"}


def test_a_tree_removal_that_drops_the_right_subtree():
    def build(xs):
        smaller, larger = [x for x in xs if x < xs[0]], [x for x in xs if x > xs[0]]
        return (build(smaller), xs[0], build(larger)) if xs else None

    def left_after_removing(x, tree):
        if tree is None:
            return set()
        left = left_after_removing(x, tree[0])
        return left if x == tree[1] else left | {tree[1]} | left_after_removing(x, tree[2])

    def prop(pair):
        x, xs = pair
        return left_after_removing(x, build(xs)) == set(xs) - {x}

    assert shrunk(tuple[int, list[int]], prop) == {"(0, [0, 1])"}
    assert shrunk(tuple[list[int], int], lambda pair: prop(pair[::-1])) == {"([0, 1], 0)"}


def test_a_precondition_that_almost_never_holds_gives_up():
    def prop(xs):
        assume(len(xs) > 10 and xs == sorted(xs))

    assert all(isinstance(check(list[int], prop, runs=30, seed=seed), Exhausted) for seed in SEEDS)


@pytest.mark.parametrize("numbers", [gen.integers(0, 1000), gen.integers(2, 100)])
def test_not_every_prime_is_odd(numbers):
    def prop(n):
        assume(n > 1 and all(n % divisor for divisor in range(2, n)))
        return n % 2 == 1

    assert shrunk(numbers, prop) == {"2"}


@pytest.mark.parametrize(
    "values, prop, smallest",
    [
        (gen.integers(), lambda n: n > -50, -50),
        (gen.integers(-90, -7), lambda n: n > -20, -20),
        (gen.integers().map(lambda n: 2 * n), lambda n: n < 15, 16),
        (gen.integers(0, 500), lambda n: n % 10 != 7, 7),
        (gen.floats(), lambda x: not 0 < x < 1, 0.1),
        (gen.integers(0, 2**32), lambda n: not n & 512, 512),
        (gen.floats(), lambda x: not x > 0, 1.0),
        (gen.floats(), math.isfinite, math.inf),
        (gen.text(), str.isascii, "\x80"),
        (gen.binary(), lambda data: len(data) < 3, bytes(3)),
        (gen.lists(gen.below(9), length=40), lambda xs: 5 not in xs, [5]),
        (gen.lists(gen.below(9), min_size=3), lambda xs: 5 not in xs, [0, 0, 5]),
        (gen.lists(gen.integers()), lambda xs: xs == sorted(xs), [0, -1]),
        (gen.sized(lambda n: gen.just("x" * n)), lambda text: len(text) < 33, "x" * 33),
        (gen.one_of(gen.integers(), gen.tuples(gen.text(), gen.text())), lambda _: False, 0),
    ],
)
def test_a_value_shrinks_within_its_generator(values, prop, smallest):
    assert shrunk(values, prop, runs=500) == {repr(smallest)}


def test_lists_of_one_drawn_length_lose_their_items_together():
    def pairs(n):
        return gen.tuples(*[gen.lists(gen.below(99), min_size=n, max_size=n)] * 2)

    def prop(lists):
        return not any(a > 50 and b > 50 for a, b in zip(*lists, strict=True))

    assert shrunk(gen.integers(0, 9).flatmap(pairs), prop) == {"([51], [51])"}


def test_a_sum_spread_over_many_items_is_gathered_within_the_limit():
    spread = gen.lists(gen.below(101), length=60)
    assert shrunk(spread, lambda xs: sum(xs) < 2000) == {repr([100] * 20)}


def test_a_command_is_changed_upwards_when_that_lets_another_go():
    def prop(commands):
        return not ({"a", "b"} <= set(commands) or "z" in commands)

    commands = gen.lists(gen.sampled_from("abcdz"), length=3)
    assert shrunk(commands, prop) == {"['z']"}


def test_shrinking_keeps_to_the_same_exception_type():
    def prop(n):
        raise KeyError(n) if n >= 100 else ValueError(n)

    ends = {(found.original >= 100, found.shrunk) for found in run_all(gen.below(300), prop)}
    assert ends == {(True, 100), (False, 0)}


def test_shrinking_keeps_to_the_same_assert():
    def prop(n):
        assert n < 100
        assert n >= 100

    assert {found.shrunk for found in run_all(gen.below(300), prop)} == {0, 100}


def test_shrinking_keeps_to_the_same_assert_of_a_helper_at_any_depth():
    def helper(n, depth):
        if depth:
            helper(n, depth - 1)
        assert n < 100
        assert n >= 100

    results = run_all(gen.below(300), lambda n: helper(n, n % 7))
    assert {found.shrunk for found in results} == {0, 100}


def test_shrinking_keeps_to_the_same_label():
    def prop(n):
        label("large" if n >= 100 else "small")
        return False

    ends = {(found.labels, found.shrunk) for found in run_all(gen.below(300), prop)}
    assert ends == {(("large",), 100), (("small",), 0)}


def run_all(values, prop):
    return [check(values, prop, seed=seed) for seed in SEEDS]


@pytest.mark.parametrize("limit", [{"shrink_limit": 3}, {"shrink_seconds": 0}])
def test_shrinking_stops_at_a_limit_and_says_so(limit):
    found = check(gen.lists(gen.below(1000), length=50), lambda xs: sum(xs) < 9000, **limit)
    assert found.stopped_early
    assert found.evaluations <= 3


def test_a_value_shrinker_is_the_only_one_used_and_its_path_replays():
    tens = gen.integers(100, 999).with_shrinker(lambda n: [n - 100, n - 10] if n >= 100 else [])
    for found in run_all(gen.tuples(tens, gen.below(50)), lambda pair: pair[0] < 300):
        assert found.shrunk == (300 + found.original[0] % 10, 0)
        assert Source.replay(found.example).draw(tens) == found.shrunk[0]


def test_items_with_a_value_shrinker_can_still_be_deleted():
    words = gen.lists(gen.just(list("shrink")).with_shrinker(removals), length=5)
    assert shrunk(words, lambda lists: not any("i" in word for word in lists)) == {"[['i']]"}


def test_removals_leave_out_each_element_in_turn():
    assert removals([1, 2, 3]) == [[2, 3], [1, 3], [1, 2]]


def test_minimize_goes_on_from_the_first_failing_removal():
    assert minimize([1, 2, 3, 4], lambda xs: len(xs) >= 2) == [3, 4]
