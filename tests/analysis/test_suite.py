import random
from collections import Counter
from itertools import combinations, pairwise, product

import pytest

from mutator.analysis.bitsets import bitset, members
from mutator.analysis.covered import outside_smallest_set
from mutator.analysis.index import Grid
from mutator.analysis.set_cover import smallest_cover
from mutator.analysis.suite import analyse_suite, unnoticed_bodies
from tests.analysis.matrices import drawn, random_rows

BROKEN_SORTS = {
    "emptied": lambda xs: [],
    "descending": lambda xs: sorted(xs, reverse=True),
    "without-repeats": lambda xs: sorted(set(xs)),
    "all-the-least": lambda xs: [min(xs)] * len(xs),
}
SORT_PROPERTIES = {
    "ordered": lambda xs, result: all(a <= b for a, b in pairwise(result)),
    "same multiset": lambda xs, result: Counter(xs) == Counter(result),
    "same length": lambda xs, result: len(xs) == len(result),
}


def sort_matrix(*properties):
    examples = list(product(range(3), repeat=3))
    rows = {
        name: "".join(
            "." if all(SORT_PROPERTIES[name](xs, sort(xs)) for xs in examples) else "k"
            for sort in BROKEN_SORTS.values()
        )
        for name in properties
    }
    return drawn(rows, mutants={index: {"id": name} for index, name in enumerate(BROKEN_SORTS)})


def suite_of(rows, **fields):
    return analyse_suite(Grid(drawn(rows, **fields)))


def caught_sets(rows):
    return {
        prop: frozenset(f"m{index}" for index, letter in enumerate(row) if letter in "kct")
        for prop, row in rows.items()
    }


def test_ordered_alone_lets_an_emptied_result_through():
    assert sort_matrix("ordered").mutants[0].status == "survived"


def test_same_length_is_implied_by_same_multiset_and_left_out():
    suite = analyse_suite(Grid(sort_matrix(*SORT_PROPERTIES)))
    assert suite.implications == (("same length", ("same multiset",)),)
    assert (suite.smallest_set, suite.exact) == (("ordered", "same multiset"), True)


@pytest.mark.parametrize("seed", range(60))
def test_the_smallest_set_is_as_small_as_brute_force_finds(seed):
    rows = random_rows(seed, 10, 30, "kc....")
    caught = caught_sets(rows)
    everything = frozenset().union(*caught.values())
    least = next(
        size
        for size in range(11)
        for chosen in combinations(caught.values(), size)
        if frozenset().union(*chosen) == everything
    )
    suite = suite_of(rows)
    assert frozenset().union(*(caught[prop] for prop in suite.smallest_set)) == everything
    assert (len(suite.smallest_set), suite.exact) == (least, True)


def test_a_search_that_runs_out_of_steps_says_so_and_still_covers():
    pairs = [bitset(pair) for pair in combinations(range(12), 2)]
    cover = smallest_cover(pairs, steps=5)
    assert not cover.exact
    assert all(pair & cover.chosen for pair in pairs)


def random_needs(seed, choices, count):
    rng = random.Random(seed)
    return [bitset(rng.sample(range(choices), rng.randint(2, 4))) for _ in range(count)]


def covers(chosen, needs):
    return all(need & chosen for need in needs)


def test_the_search_finds_the_smallest_cover_where_the_greedy_choice_does_not():
    improved = 0
    for seed in range(100):
        needs = random_needs(seed, 9, 20)
        least = min(chosen.bit_count() for chosen in range(2**9) if covers(chosen, needs))
        cover = smallest_cover(needs)
        assert covers(cover.chosen, needs)
        assert (cover.chosen.bit_count(), cover.exact) == (least, True)
        improved += smallest_cover(needs, steps=0).chosen.bit_count() > least
    assert improved


def test_a_cover_found_without_search_has_no_member_to_spare():
    for seed in range(30):
        needs = random_needs(seed, 30, 60)
        chosen = smallest_cover(needs, steps=0).chosen
        assert covers(chosen, needs)
        assert not any(covers(chosen ^ 1 << member, needs) for member in members(chosen))


def test_without_search_the_choice_that_meets_most_needs_comes_first():
    star = [bitset([leaf, 3]) for leaf in (0, 1, 2, 4, 5, 6)]
    assert smallest_cover(star, steps=0).chosen == bitset([3])


def test_needs_that_share_no_choice_are_settled_without_trying_every_combination():
    cover = smallest_cover([bitset([2 * n, 2 * n + 1]) for n in range(40)], steps=1000)
    assert (cover.chosen.bit_count(), cover.exact) == (40, True)


@pytest.mark.parametrize("seed", range(30))
def test_implications_and_dominators_meet_their_definitions(seed):
    rows = random_rows(seed, 7, 7, "kc...")
    caught, suite = caught_sets(rows), suite_of(rows)
    killed = caught_sets({prop: row.replace("c", ".") for prop, row in rows.items()})
    best_of_equals = {
        max((prop for prop in rows if caught[prop] == own), key=lambda prop: len(killed[prop]))
        for own in caught.values()
    }
    assert {(weaker, prop) for weaker, stronger in suite.implications for prop in stronger} == {
        (weaker, prop)
        for weaker, own in caught.items()
        for prop in best_of_equals
        if own and own < caught[prop] and killed[prop] and killed[weaker] <= killed[prop]
    }
    catchers = {
        mutant: {prop for prop in caught if mutant in caught[prop]}
        for mutant in frozenset().union(*caught.values())
    }
    assert {mutant for group in suite.dominators for mutant in group} == {
        mutant
        for mutant, own in catchers.items()
        if not any(others < own for others in catchers.values())
    }


def test_of_equal_properties_the_one_that_checks_is_kept():
    rows = {"crashes": "cc.", "checks": "kk.", "hangs": "tt.", "idle": "...", "idler": "..."}
    suite = suite_of(rows)
    assert suite.equal_properties == (("crashes", "checks", "hangs"),)
    assert suite.smallest_set == ("checks",)
    assert suite.implications == ()


def test_a_property_that_only_crashes_is_never_the_stronger():
    assert suite_of({"checks": "k..", "calls": "cc.", "calls more": "ccc"}).implications == ()


@pytest.mark.parametrize("rows", [("cc.k", "k.kk"), ("k.kk", "cc.k")])
def test_the_smallest_set_takes_the_property_that_kills_more(rows):
    suite = suite_of({"needed": ".kk.", **{row: row for row in rows}})
    assert suite.smallest_set == ("needed", "k.kk")


@pytest.mark.parametrize("seed", range(20))
def test_every_property_outside_the_smallest_set_is_covered_by_members_of_it(seed):
    rows = random_rows(seed, 12, 9, "kc.....")
    grid, caught = Grid(drawn(rows)), caught_sets(rows)
    suite = analyse_suite(grid)
    outside = outside_smallest_set(grid, suite)
    assert sorted([*suite.smallest_set, *(each.property for each in outside)]) == sorted(rows)
    for each in outside:
        assert set(each.by) <= set(suite.smallest_set)
        assert caught[each.property] <= frozenset().union(*map(caught.get, each.by))


def test_a_cover_by_crashes_alone_is_marked_and_its_lost_kills_are_counted():
    grid = Grid(drawn({"checks": "kk.", "calls": "ccc", "idle": "..."}))
    assert outside_smallest_set(grid, analyse_suite(grid)) == [
        ("checks", 2, ("calls",), ("calls",), 2),
        ("idle", 0, (), (), 0),
    ]


def test_it_takes_two_properties_to_be_equal():
    assert suite_of({"a": "k.", "b": ".k", "c": ".k"}).equal_properties == (("b", "c"),)


def test_implications_are_in_the_order_of_the_properties_with_the_closest_stronger_one_first():
    assert suite_of({"all": "kkk", "one": "k..", "two": "kk.", "same": "k.."}).implications == (
        ("one", ("two", "all")),
        ("two", ("all",)),
        ("same", ("two", "all")),
    )


def test_mutants_with_the_same_catchers_are_alike():
    assert suite_of({"a": "kkk..", "b": "k.c.."}).alike_mutants == (("m0", "m2"),)


def test_the_largest_group_of_alike_mutants_comes_first():
    suite = suite_of({"a": "kkk....kk", "b": "...kkkkkk"})
    assert [len(group) for group in suite.alike_mutants] == [4, 3, 2]


def test_a_mutant_that_is_not_scored_dominates_nothing():
    assert suite_of({"a": "k.", "b": ".k"}, mutants={1: {"status": "error"}}).dominators == (
        ("m0",),
    )


def test_easy_mutants_do_not_raise_the_dominator_score():
    hard = suite_of({"a": "k..", "b": ".k."})
    padded = suite_of({"a": "k..kkkk", "b": ".k.kk.."})
    assert hard.dominator_score == padded.dominator_score == (2, 3)


@pytest.mark.parametrize("part", [{"first_kill": True}, {"complete": False}])
def test_part_of_a_matrix_says_nothing_of_the_suite(part):
    assert suite_of({"a": "k"}, **part) is None


def test_a_body_goes_unnoticed_only_if_it_ran_and_survived():
    bodies = {index: {"operator": "body", "function": name} for index, name in enumerate("abc")}
    matrix = drawn({"p": "k.-."}, mutants=bodies)
    assert [mutant.function for mutant in unnoticed_bodies(matrix)] == ["b"]
