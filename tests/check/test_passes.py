"""Each shrinking pass alone. Together they stand in for each other, which hides a broken one."""

import pytest

from mutator.check import gen
from mutator.check.draws import Example, Source
from mutator.check.shrink import numbers, paired_edits, structure
from mutator.check.shrink.shrinker import Shrinker
from mutator.check.shrink.spans import Trace

number = gen.below(256)
number_lists = gen.lists(number)
pair = gen.tuples(number, number)
tree = gen.deferred(lambda: gen.one_of(number, gen.tuples(tree, tree)))


def items(*bodies):
    """The draws of a list, from those of its items."""
    return [*(draw for body in bodies for draw in [1, *body]), 0]


def flat(*values):
    return items(*([value] for value in values))


def after(shrink_pass, values, draws, fails):
    """The value that one pass leaves of these failing draws."""

    def still_fails(source):
        return fails(source.draw(values))

    first = Trace(Example(tuple(draws), 100))
    assert still_fails(first)
    shrinker = Shrinker(first, still_fails, 1000, None, None)
    shrink_pass(shrinker)
    return Source.replay(shrinker.best.example()).draw(values)


def test_items_that_the_failure_does_not_need_are_deleted():
    assert after(structure.delete_items, number_lists, flat(*range(9)), lambda xs: 5 in xs) == [5]


def test_a_subtree_takes_the_place_of_its_tree():
    draws = [1, 0, 3, 1, 0, 7, 0, 4]  # (3, (7, 4))
    assert after(structure.hoist_descendants, tree, draws, lambda value: "7" in repr(value)) == 7


def test_a_compound_value_becomes_the_simplest_of_its_generator():
    values = gen.tuples(pair, number)
    assert after(structure.zero_spans, values, [3, 4, 5], lambda value: value[1]) == ((0, 0), 5)


def test_neighbouring_collections_are_joined():
    draws, rows = items(flat(1, 2), flat(3)), gen.lists(number_lists)
    joined = after(structure.join_collections, rows, draws, lambda xss: sum(map(len, xss)) == 3)
    assert joined == [[1, 2, 3]]


def test_siblings_are_sorted_as_far_as_the_failure_allows():
    assert after(structure.sort_siblings, pair, [2, 1], any) == (1, 2)
    found = after(structure.sort_siblings, number_lists, flat(3, 2, 1, 0), lambda xs: xs[-1] == 0)
    assert found == [1, 2, 3, 0]


def test_a_value_shrinker_starts_again_from_its_first_suggestion_after_each_step():
    values = gen.just(40).with_shrinker(lambda n: [n - 10, n - 1] if n >= 10 else [])
    assert after(structure.follow_value_shrinkers, values, [0, 0], lambda n: n % 10 == 0) == 0


@pytest.mark.parametrize("threshold", [2, 3, 50, 199])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_number_is_lowered_to_its_threshold(sign, threshold):
    values = gen.integers(0, 255) if sign > 0 else gen.integers(-255, 0)
    found = after(numbers.lower_draws, values, [200], lambda n: abs(n) >= threshold)
    assert found == sign * threshold


def test_each_of_a_few_alternatives_is_tried():
    assert after(numbers.lower_draws, gen.below(10), [9], lambda n: n in (4, 9)) == 4


def test_a_part_that_now_wants_fewer_draws_leaves_the_later_parts_theirs():
    values = gen.tuples(gen.one_of(gen.none(), pair), number)
    assert after(numbers.lower_draws, values, [1, 3, 4, 7], lambda ns: ns[1] == 7) == (None, 7)


def test_equal_numbers_are_lowered_together():
    found = after(numbers.lower_equal_draws, pair, [90, 90], lambda ns: ns[0] == ns[1] >= 20)
    assert found == (20, 20)


def test_a_deleted_item_leaves_its_number_to_a_neighbour():
    assert after(
        paired_edits.merge_into_neighbour, number_lists, flat(3, 4), lambda xs: sum(xs) == 7
    ) == [7]


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
def test_a_merged_number_goes_round_the_ends_of_a_machine_integer(bits):
    words, draws = gen.lists(gen.below(2**bits)), flat(2**bits - 1, 4)
    found = after(
        paired_edits.merge_into_neighbour, words, draws, lambda xs: sum(xs) % 2**bits == 3
    )
    assert found == [3]


def test_numbers_in_different_parts_are_swapped():
    values = gen.tuples(gen.tuples(number), number)
    assert after(paired_edits.swap_numbers, values, [9, 2], any) == ((2,), 9)


def test_numbers_are_closed_up_in_their_order():
    def fails(xs):
        return xs[0] < xs[2] < xs[1]

    assert after(paired_edits.relabel_numbers, number_lists, flat(10, 90, 40), fails) == [0, 2, 1]


def test_two_numbers_are_lowered_with_their_difference_kept():
    assert after(paired_edits.lower_pairs, pair, [50, 57], lambda ns: ns[1] - ns[0] == 7) == (0, 7)
    assert after(paired_edits.lower_pairs, pair, [57, 50], lambda ns: ns[0] - ns[1] == 7) == (7, 0)


def test_value_moves_to_a_later_number_as_far_as_it_has_room():
    assert after(paired_edits.move_value, pair, [200, 100], lambda ns: sum(ns) == 300) == (45, 255)


def test_a_last_item_moves_to_the_next_collection():
    values, draws = gen.tuples(number_lists, number_lists), flat(1) + flat(2)
    found = after(paired_edits.move_items, values, draws, lambda xss: xss[0] + xss[1] == [1, 2])
    assert found == ([], [1, 2])


def test_positions_are_renumbered_when_an_item_before_them_goes():
    def has_a_swap(xs):
        return any(at != x < len(xs) and xs[x] == at for at, x in enumerate(xs))

    assert after(paired_edits.delete_and_renumber, number_lists, flat(0, 2, 1), has_a_swap) == [
        1,
        0,
    ]


def test_one_position_goes_from_all_collections_of_one_length():
    def fails(xss):
        return len(xss[0]) == len(xss[1]) and 2 in xss[0]

    values, draws = gen.tuples(number_lists, number_lists), flat(1, 2) + flat(3, 4)
    assert after(paired_edits.delete_in_parallel, values, draws, fails) == ([2], [4])


def test_a_factor_is_lowered_and_the_other_raised():
    first, second = after(
        paired_edits.lower_and_raise, pair, [5, 4], lambda ns: ns[0] * ns[1] >= 20
    )
    assert first < 5
    assert second > 4


def test_a_simpler_alternative_is_made_up_for_in_the_next_draw():
    values = gen.tuples(gen.below(3), gen.below(9))
    assert after(paired_edits.lower_and_vary, values, [2, 0], {(2, 0), (0, 6)}.__contains__) == (
        0,
        6,
    )
