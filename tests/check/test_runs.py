import math
import pickle
from itertools import permutations, product

import pytest

from mutator.check import Exhausted, Passed, assume, check, gen
from mutator.check.results import GaveUp
from mutator.check.runs import Runs, seed_for
from mutator.check.settings import settings


def sources(runs, seed=0):
    seen = []
    Runs(lambda source: seen.append(source) or source.below(2) >= 0, settings(runs=runs)).explore(
        seed
    )
    return seen


def tried(values, **options):
    seen = []
    return check(values, seen.append, **options), seen


def test_each_run_goes_on_from_the_seed_that_the_one_before_left():
    first, second, *_ = sources(2, seed=7)
    assert (first.seed, second.seed) == (7, first.state)


@pytest.mark.parametrize("runs", [20, 100])
def test_size_grows_from_1_to_100(runs):
    sizes = [source.size for source in sources(runs)]
    assert (sizes[0], sizes[-1]) == (1, 100)
    assert sizes == sorted(sizes)


def test_more_runs_begin_with_the_same_hundred():
    assert tried(list[int], runs=300)[1][:100] == tried(list[int])[1]


def test_exploring_gives_up_just_past_ten_discards_a_run():
    with pytest.raises(GaveUp, match="0 of 7 runs passed and 71 were discarded") as raised:
        Runs(lambda source: False, settings(runs=7)).explore(0)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_propertys_seed_depends_on_the_runs_seed_and_its_name():
    assert len({seed_for(seed, name) for seed in (0, 1) for name in "a\udc80"}) == 4


def test_a_bug_in_small_numbers_shows_before_a_number_is_too_large_to_compute_with():
    def factorial(n):
        return 1 if n < 2 else n * factorial(n - 1) & 4095

    for seed in range(30):
        found = check(
            gen.integers(min_value=0), lambda n: factorial(n) == math.factorial(n), seed=seed
        )
        assert found.shrunk == 7


def test_max_size_holds_against_constants_too():
    def prop(pair):
        n, xs = pair
        return abs(n) < 5000 and len(xs) < 200 and len(xs) <= 10 and abs(n) < 30

    values = gen.tuples(gen.integers(), gen.lists(gen.none()))
    assert check(values, prop, max_size=10, runs=500)
    tree = gen.deferred(lambda: gen.none() | gen.tuples(tree, tree))
    assert check(tree, lambda value: repr(value).count("None") < 12, max_size=3)


@pytest.mark.parametrize("values", [int, float, str, list[int], tuple[bool, int]])
def test_no_example_is_tried_twice(values):
    assert len(set(map(repr, tried(values)[1]))) >= 100 - 3 * (values is float)


@gen.composite
def ordered_pairs(draw):
    high = draw(gen.integers(0, 5))
    return draw(gen.integers(0, high)), high


@gen.composite
def until_true(draw):
    return 0 if draw(gen.booleans()) else 1 + draw(until_true())


bits = gen.below(2)
SPACES = [
    (gen.below(100), range(100)),
    (gen.integers(-50, 49), range(-50, 50)),
    (gen.none() | gen.booleans() | gen.text("a", max_size=1), [None, False, True, "", "a"]),
    (gen.lists(bits, length=3).map(tuple), product((0, 1), repeat=3)),
    (gen.lists(gen.just(0), length=gen.sampled_from([1, 4])), [[0], [0] * 4]),
    (gen.sets(gen.below(6)).map(lambda s: sum(1 << n for n in s)), range(64)),
    (gen.below(1000).filter(lambda n: n % 100 == 0), range(0, 1000, 100)),
    (gen.permutations("abcd").map(tuple), permutations("abcd")),
    (gen.below(9).with_shrinker(range), range(9)),
    (
        gen.recursive(gen.just(0), lambda tree: gen.tuples(tree, tree), max_leaves=3),
        [0, (0, 0), (0, (0, 0)), ((0, 0), 0)],
    ),
    (ordered_pairs(), [(low, high) for high in range(6) for low in range(high + 1)]),
]


@pytest.mark.parametrize("values, expected", [(values, [*every]) for values, every in SPACES])
@pytest.mark.parametrize("options", [{}, {"exhaustive": True, "runs": 1}])
def test_a_space_that_fits_the_runs_is_tried_whole_and_once(values, expected, options):
    result, seen = tried(values, **options)
    assert sorted(map(repr, seen)) == sorted(map(repr, expected))
    assert (result.runs, result.exhaustive) == (len(expected), True)
    assert "exhaustive" in str(result)


def test_a_space_is_not_called_exhausted_while_an_example_is_left():
    chain = gen.deferred(lambda: gen.none() | gen.tuples(chain))
    unary = gen.recursive(gen.none(), gen.tuples, max_leaves=1)
    binary = gen.recursive(gen.none(), lambda tree: gen.tuples(tree, tree))
    endless = chain, unary, binary, until_true(), gen.lists(gen.none()), gen.none() | gen.floats()
    for values in (gen.below(101), *endless):
        assert not tried(values)[0].exhaustive
    assert all(check(gen.booleans(), lambda b: None, runs=2, seed=n).exhaustive for n in range(9))


def test_a_whole_space_passes_with_few_runs_but_not_with_none():
    assert check(gen.below(50), lambda n: assume(n == 3)) == Passed(1, 49, {}, exhaustive=True)
    assert check(gen.below(50), lambda n: assume(n < 0)) == Exhausted(0, 50)


def test_an_assumption_that_a_few_common_values_meet_is_not_given_up_on():
    assert check(int, lambda n: assume(n == 0))


def test_exhaustive_goes_past_the_runs_smallest_first():
    result, seen = tried(gen.lists(gen.below(3), max_size=6), exhaustive=True)
    assert (result.runs, seen) == (1093, sorted(seen, key=lambda xs: (len(xs), xs)))


def test_exhaustive_covers_what_the_body_draws():
    seen = []

    def prop(data):
        count = data.draw(gen.integers(1, 3))
        seen.append((count, data.draw(gen.below(count))))

    assert check(gen.data(), prop, exhaustive=True).exhaustive
    assert seen == [(1, 0), (2, 0), (2, 1), (3, 0), (3, 1), (3, 2)]


@pytest.mark.parametrize(
    "values", [int, float, list[bool], gen.text(max_size=1), gen.below(100_001)]
)
def test_exhaustive_refuses_too_many_before_it_runs_any(values):
    with pytest.raises(ValueError, match="more than 100,000 examples"):
        check(values, lambda value: False, exhaustive=True)


@pytest.mark.parametrize(
    "values, prop",
    [
        (gen.below(10**6), lambda n: n % 7 > 0),
        (gen.below(100), lambda n: n != 99),
        (gen.integers(), lambda n: n != 4242),
        (gen.lists(gen.integers()), lambda xs: len(xs) < 900),
        (gen.data(), lambda data: data.draw(gen.text()) != "admin"),
    ],
)
def test_the_seed_and_size_of_a_failure_repeat_it_on_the_first_run(values, prop):
    for seed in range(3):
        found = check(values, prop, seed=seed, shrink_limit=0)
        again = check(values, prop, seed=eval(repr(found.seed)), size=found.size, shrink_limit=0)
        assert (again.run, repr(again.original)) == (0, repr(found.original))
