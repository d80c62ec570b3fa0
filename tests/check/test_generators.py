import math
from collections import Counter

import pytest

from mutator.check import Exhausted, Passed, check, for_all, gen
from mutator.check.draws import Example, Source


def leaves(tree):
    return sum(map(leaves, tree)) if isinstance(tree, list | tuple) else 1


@for_all(a=gen.integers(), b=gen.integers(), seed=gen.below(2**32))
def test_integers_stay_within_their_bounds(a, b, seed):
    low, high = sorted([a, b])
    assert all(low <= n <= high for n in gen.integers(low, high).sample(20, seed=seed))
    assert all(n >= a for n in gen.integers(min_value=a).sample(20, seed=seed))
    assert all(n <= a for n in gen.integers(max_value=a).sample(20, seed=seed))


@for_all(a=gen.floats(allow_nan=False), b=gen.floats(allow_nan=False), seed=gen.below(2**32))
def test_floats_stay_within_their_bounds(a, b, seed):
    low, high = sorted([a, b])
    assert all(low <= x <= high for x in gen.floats(low, high).sample(20, seed=seed))


@pytest.mark.parametrize("low, high", [(-3, 9), (-9, 3), (2, 8), (-8, -2), (4, 4)])
def test_every_integer_of_a_small_range_turns_up(low, high):
    assert set(gen.integers(low, high).sample(500)) == set(range(low, high + 1))


def test_booleans_are_both_true_and_false():
    assert set(gen.booleans().sample(20)) == {False, True}


@pytest.mark.parametrize("end", [-(10**50), 10**50])
def test_integers_with_one_bound_reach_it_and_stay_near_it_or_zero(end):
    for numbers in (gen.integers(min_value=end), gen.integers(max_value=end)):
        sample = numbers.sample(500)
        assert end in sample
        assert all(min(abs(n), abs(n - end)) < 2**100 for n in sample)


def test_integers_far_from_zero_repeat_too():
    pairs = gen.tuples(*[gen.integers(10**9, 2 * 10**9)] * 2).sample(300)
    assert any(a == b and 10**9 + 1000 < a < 2 * 10**9 - 1000 for a, b in pairs)


def test_unbounded_integers_include_the_edges_of_machine_words():
    assert {255, 256, -(2**31), 2**63 - 1} <= set(gen.integers().sample(3000, size=100))


def test_integers_favour_edges_and_values_already_drawn():
    pairs = gen.tuples(*[gen.integers(-(10**9), 10**9)] * 2).sample(300)
    assert {-(10**9), 0, 10**9} <= {a for a, _ in pairs}
    assert any(a == b and 1000 < abs(a) < 10**8 for a, b in pairs)


def test_floats_include_the_special_values():
    assert {"nan", "inf", "-inf", "-0.0", "0.0"} <= set(map(repr, gen.floats().sample(300)))


def test_floats_can_leave_the_special_values_out():
    assert all(map(math.isfinite, gen.floats(allow_nan=False, allow_infinity=False).sample(500)))


def test_floats_in_a_narrow_range_are_spread_over_it():
    assert {int(x * 10) for x in gen.floats(0, 1).sample(300)} == set(range(11))


def test_floats_are_spread_over_a_range_far_from_zero():
    assert {int(x) for x in gen.floats(100, 105).sample(300)} == set(range(100, 106))


def test_unbounded_floats_may_be_asked_for_nan():
    assert any(map(math.isnan, gen.floats(allow_nan=True).sample(100)))


def test_characters_step_over_the_surrogates():
    draws = (0xD7FF, 0xD800, 2**32)
    found = [Source.replay(Example((draw,), 1)).draw(gen.characters()) for draw in draws]
    assert found == ["\ud7ff", "\ue000", "\U0010ffff"]


def test_text_includes_non_ascii_and_always_encodes():
    joined = "".join(gen.text().sample(300))
    assert max(joined) > "\uffff"
    assert joined.encode().decode() == joined


@pytest.mark.parametrize("alphabet", ["ab", {"a", "b"}, gen.sampled_from("ab")])
def test_text_keeps_to_its_alphabet(alphabet):
    assert set("".join(gen.text(alphabet).sample(50))) == {"a", "b"}


@pytest.mark.parametrize(
    "make",
    [
        lambda **sizes: gen.lists(gen.integers(), **sizes),
        lambda **sizes: gen.sets(gen.integers(), **sizes),
        lambda **sizes: gen.frozensets(gen.integers(), **sizes),
        lambda **sizes: gen.dictionaries(gen.text(), gen.none(), **sizes),
        gen.text,
        gen.binary,
    ],
)
def test_collections_take_every_size_within_their_bounds(make):
    assert set(map(len, make(min_size=2, max_size=5).sample(200))) == {2, 3, 4, 5}


def test_lists_grow_with_the_size():
    numbers = gen.lists(gen.integers())
    assert max(map(len, numbers.sample(100, size=2))) == 2
    assert max(map(len, numbers.sample(100, size=100))) > 50


def test_nested_lists_share_the_size_and_do_not_multiply_it():
    inner = gen.lists(gen.none())
    rows = gen.lists(inner, length=50).sample(5, size=100)
    assert max(len(row) for table in rows for row in table) < 50


def test_a_set_that_has_every_value_stops_there_and_discards_no_run():
    assert check(gen.sets(gen.booleans(), min_size=2), bool) == Passed(1, 0, {}, exhaustive=True)


@pytest.mark.parametrize(
    "only", [gen.one_of(gen.just(1)), gen.one_of([gen.just(1)]), gen.frequency([(2, gen.just(1))])]
)
def test_alternatives_may_be_one_alone_or_come_in_a_list(only):
    assert only.sample(2) == [1, 1]


def test_a_list_of_a_given_length_draws_only_its_elements():
    assert gen.lists(gen.below(7), length=40).sample(1)[0] == gen.below(7).sample(40)


def test_the_length_may_be_generated():
    lists = gen.lists(gen.booleans(), length=gen.sampled_from([3, 30])).sample(30)
    assert set(map(len, lists)) == {3, 30}


def test_a_set_may_need_every_value_there_is():
    assert gen.sets(gen.below(20), min_size=20).sample(5) == [set(range(20))] * 5


def test_a_set_larger_than_its_elements_allow_gives_up():
    assert isinstance(check(gen.sets(gen.booleans(), min_size=3), bool, runs=2), Exhausted)


def test_frequency_follows_its_weights():
    weighted = gen.frequency((9, gen.just("often")), (1, gen.just("seldom")), (0, gen.none()))
    counts = Counter(weighted.sample(1000))
    assert set(counts) == {"often", "seldom"}
    assert 860 < counts["often"] < 940


def test_sized_is_told_the_size():
    assert gen.sized(gen.just).sample(2, size=17) == [17, 17]
    assert Source.replay(Example((999,), 17)).draw(gen.sized(gen.just)) == 17


@pytest.mark.parametrize("size", [1, 5, 100])
@pytest.mark.parametrize("extend", [gen.lists, lambda tree: gen.tuples(*[tree] * 4)])
def test_recursive_has_no_more_leaves_than_the_size_or_the_limit(extend, size):
    trees = gen.recursive(gen.none(), extend, max_leaves=30).sample(200, size=size)
    assert min(size, 30) // 3 <= max(map(leaves, trees)) <= min(size, 30)


def test_deferred_ends_even_when_nearly_every_choice_recurses():
    tree = gen.deferred(lambda: gen.frequency((50, gen.tuples(tree, tree, tree)), (1, gen.none())))
    assert check(tree, lambda value: leaves(value) < 100) == Passed(100, 0, {})


def test_deferred_ends_through_a_composite_and_through_a_value_shrinker():
    @gen.composite
    def trees(draw):
        return (draw(tree), draw(tree), draw(tree)) if draw(gen.booleans()) else 0

    tree = gen.deferred(trees)
    own = gen.deferred(lambda: gen.one_of(gen.none(), gen.tuples(own, own)).with_shrinker(list))
    assert isinstance(check(gen.tuples(tree, own), lambda value: leaves(value) < 1000), Passed)


def test_deferred_calls_its_definition_once():
    calls = []
    gen.deferred(lambda: calls.append(1) or gen.none()).sample(5)
    assert calls == [1]


def test_deferred_ends_where_even_the_base_case_is_deferred():
    leaf = gen.deferred(gen.none)
    tree = gen.deferred(lambda: gen.one_of(gen.tuples(tree, tree), leaf))
    assert check(tree, lambda value: True) == Passed(100, 0, {})


def test_a_list_in_a_recursion_keeps_its_least_size_and_otherwise_ends_early():
    tree = gen.deferred(lambda: gen.one_of(gen.lists(tree, min_size=2), gen.none()))
    rose = gen.deferred(lambda: gen.lists(rose))

    def full(value):
        return value is None or (len(value) >= 2 and all(map(full, value)))

    assert check(tree, full) == check(rose, lambda value: True) == Passed(100, 0, {})


def test_deferred_without_a_base_case_gives_up():
    endless = gen.deferred(lambda: gen.tuples(endless))
    assert isinstance(check(endless, bool, runs=1), Exhausted)


def test_a_filter_records_only_the_value_that_it_keeps():
    source = Source(0, 1)
    assert source.draw(gen.below(10).filter(lambda n: n == 6)) == 6
    assert source.example().draws == (6,)


def test_a_set_records_only_the_items_that_it_keeps():
    source = Source(0, 100)
    source.draw(gen.tuples(gen.below(9), gen.sets(gen.below(5), min_size=5)))
    first, *rest = source.example().draws
    assert first == gen.below(9).sample(1)[0]
    assert (rest[::2], sorted(rest[1::2])) == ([1, 1, 1, 1, 1, 0], [0, 1, 2, 3, 4])


def test_a_list_that_ends_a_recursion_records_only_the_items_that_it_keeps():
    def lists_in(value):
        return 1 + sum(map(lists_in, value))

    rose = gen.deferred(lambda: gen.lists(rose, length=3))
    source = Source(0, 5)
    value = source.draw(rose)
    assert Counter(source.example().draws) == {0: lists_in(value), 1: lists_in(value) - 1}


def test_a_filter_finds_long_values_at_small_sizes():
    assert check(gen.text().filter(lambda s: len(s) > 3), bool) == Passed(100, 0, {})


def test_a_generators_repr_holds_no_address():
    numbers = gen.lists(gen.sampled_from([object()]).map(str), max_size=3)
    assert repr(numbers) == "lists(map(sampled_from([object]), str), 0, 3)"


def test_generators_that_build_different_things_have_different_reprs():
    assert repr(gen.builds(abs, gen.below(2))) != repr(gen.builds(hex, gen.below(2)))


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: gen.integers(3, 1), "min_value=3 is above max_value=1"),
        (lambda: gen.integers(0.5), "min_value=0.5 must be an integer"),
        (lambda: gen.below(0), "n=0 must be at least 1"),
        (lambda: gen.floats(0, 1, allow_nan=True), "cannot go with bounds"),
        (lambda: gen.floats(math.nan), "other than nan"),
        (lambda: gen.lists(gen.integers), "expected a generator"),
        (lambda: gen.lists(gen.none(), min_size=2, max_size=1), "min_size=2 is above"),
        (lambda: gen.lists(gen.none(), max_size=1, length=2), "length=2 is above"),
        (lambda: gen.lists(gen.none(), min_size=-1), "min_size=-1 must be at least 0"),
        (lambda: gen.lists(gen.none(), min_size=2, length=1), "length=1 must be at least 2"),
        (lambda: gen.text([1]), "single characters"),
        (lambda: gen.text(["ab"]), "single characters"),
        (lambda: gen.sampled_from([]), "no elements"),
        (lambda: gen.sampled_from({1}), "no order"),
        (lambda: gen.one_of(), "no generator"),
        (lambda: gen.frequency((-1, gen.none())), "weight=-1"),
        (lambda: gen.frequency(gen.none(), gen.none()), "expected a .weight, generator. pair"),
        (lambda: gen.frequency((1, gen.none()), (1,)), "expected a .weight, generator. pair"),
        (lambda: gen.builds(abs, 1), "builds: expected a generator"),
        (lambda: gen.none().map(1), "map: expected a function"),
        (lambda: gen.none().sample(-1), "n=-1 must be at least 0"),
        (lambda: gen.none().flatmap(str).sample(1), "flatmap's function: expected a generator"),
    ],
)
def test_a_bad_argument_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
