import pytest

from mutator.analysis.grid import Grid
from mutator.analysis.odds import sureness
from mutator.analysis.ranking import fold, guarded_and_only_run, ranked, standings
from mutator.matrix import Odds
from tests.analysis.matrices import drawn


def test_kills_crashes_and_timeouts_are_counted_apart():
    [standing] = standings(Grid(drawn({"p": "kkct.s-"})))
    sets = (standing.killed, standing.crashed, standing.timed_out, standing.reached)
    assert [bits.bit_count() for bits in sets] == [2, 1, 1, 6]


def test_unique_kills_are_those_that_deleting_the_property_would_lose():
    grid = Grid(drawn({"a": "kkc.", "b": ".c.t"}))
    assert [grid.mutant_ids(each.unique) for each in standings(grid)] == [("m0", "m2"), ("m3",)]


def test_one_failed_check_outranks_any_number_of_crashes():
    grid = Grid(drawn({"absent": "---", "idle": "...", "crashes": "ccc", "checks": "k.."}))
    order = [each.properties[0].id for each in ranked(standings(grid))]
    assert order == ["checks", "crashes", "idle", "absent"]


def test_functions_of_one_name_in_two_files_are_told_apart():
    grid = Grid(drawn({"p": "k."}, mutants={1: {"file": "other.py"}}))
    assert guarded_and_only_run(grid, standings(grid)[0]) == (
        [("calc.py", "add")],
        [("other.py", "add")],
    )


def test_the_largest_tests_are_folded_first_and_only_as_far_as_needed():
    ids = ["t.py::few[a]", "t.py::few[b]", *(f"t.py::many[{n}::[]]" for n in range(5))]
    grid = Grid(drawn(dict.fromkeys(ids, "k")))
    assert len(fold(grid, 7)) == 7
    assert fold(grid, 3) == [[0], [1], [2, 3, 4, 5, 6]]
    assert fold(grid, 1) == [[0, 1], [2, 3, 4, 5, 6]]


def test_a_folded_row_counts_each_mutant_once_under_its_strongest_outcome():
    grid = Grid(drawn({"t[a]": "kct", "t[b]": "ct.", "other": "..k"}))
    folded, _ = standings(grid, [[0, 1], [2]])
    assert (folded.killed, folded.crashed, folded.timed_out) == (0b001, 0b010, 0b100)
    assert grid.mutant_ids(folded.unique) == ("m0", "m1")


def test_discards_are_a_share_of_all_generated_inputs():
    inputs = {"p": {"discards": 300, "statistics": {"rare": 1, "common": 99}}}
    [standing] = standings(Grid(drawn({"p": "."}, properties=inputs)))
    assert standing.discard_share == 0.75
    assert standing.statistics == [("common", 99), ("rare", 1)]


def test_a_one_in_a_hundred_kill_is_missed_by_a_third_of_runs():
    assert sureness(Odds(1000, 10), 100) == pytest.approx((0.01, 100, 0.366032, 459), abs=1e-6)


@pytest.mark.parametrize(("caught", "runs"), [(100, 1), (99, 2), (90, 3), (50, 7)])
def test_the_runs_needed_bring_a_miss_strictly_under_one_percent(caught, runs):
    assert sureness(Odds(100, caught), 10).runs_needed == runs


def test_no_fresh_kill_gives_no_rate():
    assert sureness(Odds(1000, 0), 100) is None
