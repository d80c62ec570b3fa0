import random

import pytest
from msgspec.structs import replace
from mutator.reports import wording
from mutator.reports.phrases import elide_apart
from mutator.reports.values import compact, short_failure, where_they_differ

from tests.reports.samples import SAMPLES


@pytest.mark.parametrize(
    ("value", "short"),
    [
        (str([7] * 10), "[7] * 10"),
        (str([1, 2, *[0] * 9, 3]), "[1, 2] + [0] * 9 + [3]"),
        (str({"k": (None,) * 5}), "{'k': (None,) * 5}"),
        (str([[0] * 6] * 6), "[[0] * 6] * 6"),
        (repr("a" * 50 + "b"), "'a' * 50 + 'b'"),
        ("[0, 0, 0]", "[0, 0, 0]"),
        ("[1, 1.0, True, 1, 1, 1]", "[1, 1.0, True, 1, 1, 1]"),
    ],
)
def test_repeats_are_counted_and_the_value_stays_the_same(value, short):
    assert compact(value) == short
    assert repr(eval(short)) == value


@pytest.mark.parametrize("text", ["<object at 0x1>", "", "a\0b", "[" * 500, "'\ud800'", "x; y"])
def test_text_that_is_not_a_value_is_left_alone(text):
    assert compact(text) == text


def test_an_enum_member_loses_its_class_unless_that_tells_it_from_another():
    value = "[Go.UP, Go.LEFT, Side.LEFT, 'Go.UP', re.I]"
    assert compact(value, bare=True) == "[UP, Go.LEFT, Side.LEFT, 'Go.UP', re.I]"


def test_long_texts_keep_every_place_where_they_differ():
    one, other = (f"S(a={list(range(40))}, b={b}, c={'z' * 80!r}, d={d})" for b, d in ("12", "34"))
    left, right = where_they_differ(one, other, 50)
    assert ("b=1" in left, "d=2" in left, "b=3" in right, "d=4" in right) == (True,) * 4


@pytest.mark.parametrize("room", [8, 20, 60])
def test_texts_that_differ_still_differ_when_cut(room):
    rng = random.Random(room)
    for _ in range(60):
        one = "".join(rng.choices("aaaaaaaaaab, ", k=rng.choice([10, 200, 5000])))
        at = rng.randrange(len(one) + 1)
        left, right = where_they_differ(one, f"{one[:at]}a{one[at:]}", room)
        assert left != right
        assert max(len(left), len(right)) <= room


def test_a_failed_comparison_shows_where_its_sides_differ():
    left, right = ([*range(50), last, " == "] for last in ("old", "new"))
    short = short_failure(f"AssertionError: assert {left} == {right}\nmore", 100)
    assert (len(short) <= 100, "'old'" in short, "'new'" in short) == (True, True, True)


def test_a_description_whose_two_sides_read_the_same_is_made_anew_from_the_diff():
    code = "return state._replace(dir=state.next_dir, snake=snake, apple=apple, status={})"
    mutant = replace(
        SAMPLES["everything"].mutants[0],
        about="`state._replace(dir=state.next_dir, st...` became "
        "`state._replace(dir=state.next_dir, st...`",
        diff=f"--- a\n+++ b\n@@ -1 +1 @@\n-{code.format('OVER')}\n+{code.format('PAUSED')}\n",
    )
    old, new = wording.description(mutant).split(" became ")
    assert ("status=OVER" in old, "status=PAUSED" in new) == (True, True)


def test_names_that_differ_still_differ_when_shortened():
    names = [f"{'a' * 40}{middle}{'z' * 40}" for middle in ("one", "two", "x" * 30, "x" * 31)]
    short = elide_apart(names, 24)
    assert len(set(short)) == 4
    assert max(map(len, short)) <= 24
