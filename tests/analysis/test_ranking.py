import pytest

from mutator.analysis.index import Grid
from mutator.analysis.odds import sureness
from mutator.analysis.ranking import fold, guarded_and_only_run, ranked, standings
from mutator.matrix import Odds
from tests.analysis.matrices import drawn


def test_kills_crashes_and_timeouts_are_counted_apart():
    [standing] = standings(Grid(drawn({"p": "kkct.s-"})))
    sets = (standing.killed, standing.crashed, standing.timed_out, standing.reached)
    assert [bits.bit_count() for bits in sets] == [2, 1, 1, 6]
    assert standing.caught == 0b1111


@pytest.mark.parametrize("part", [{}, {"complete": False}, {"first_kill": True}])
def test_a_property_alone_stands_with_its_own_verdict(part):
    matrix = drawn({"kills": "k", "crashes": "c", "passes": ".", "absent": "-"}, **part)
    verdicts = [standing.verdict for standing in standings(Grid(matrix))]
    assert verdicts == [prop.verdict for prop in matrix.properties]


def test_a_cell_that_is_no_catch_is_not_among_the_catches():
    grid = Grid(drawn({"starved": "s", "slow": "t", "checks": "k", "crashes": "c"}))
    assert [cell.property for cell in grid.catches(0)] == ["checks", "crashes", "slow"]


def test_an_unusable_property_passes_and_reaches_nothing():
    grid = Grid(drawn({"bad": ".k"}, properties={"bad": {"unusable": "flaky"}}))
    assert grid.passed == grid.reached == [0]


def test_unique_kills_are_those_that_deleting_the_property_would_lose():
    grid = Grid(drawn({"a": "kkc.", "b": ".c.t", "c": "...."}))
    unique = [grid.mutant_ids(each.unique) for each in standings(grid)]
    assert unique == [("m0", "m2"), ("m3",), ()]


def test_one_failed_check_outranks_any_number_of_crashes():
    grid = Grid(drawn({"absent": "---", "idle": "...", "crashes": "ccc", "checks": "k.."}))
    order = [each.properties[0].id for each in ranked(standings(grid))]
    assert order == ["checks", "crashes", "idle", "absent"]


def test_a_tie_goes_to_unique_catches_and_then_to_all_catches():
    grid = Grid(drawn({"few": "kc..", "many": "kcc.", "twin": "kcc.", "unique": "k..c"}))
    order = [each.properties[0].id for each in ranked(standings(grid))]
    assert order == ["unique", "many", "twin", "few"]


def test_guarded_functions_are_listed_by_name():
    functions = {index: {"function": name} for index, name in enumerate("bca")}
    grid = Grid(drawn({"p": "kkk"}, mutants=functions))
    guarded, _ = guarded_and_only_run(grid, standings(grid)[0])
    assert [function.name for function in guarded] == ["a", "b", "c"]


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
    assert fold(grid, 6) == fold(grid, 3) == [[0], [1], [2, 3, 4, 5, 6]]
    assert fold(grid, 1) == [[0, 1], [2, 3, 4, 5, 6]]


def test_the_largest_test_is_folded_first_wherever_it_stands():
    grid = Grid(drawn(dict.fromkeys(["t::a[0]", "t::a[1]", "t::a[2]", "t::b[0]", "t::b[1]"], "k")))
    assert fold(grid, 3) == [[0, 1, 2], [3], [4]]


def test_a_folded_row_counts_each_mutant_once_under_its_strongest_outcome():
    grid = Grid(drawn({"t[a]": "kct", "t[b]": "ct.", "other": "..k"}))
    folded, _ = standings(grid, [[0, 1], [2]])
    assert (folded.killed, folded.crashed, folded.timed_out) == (0b001, 0b010, 0b100)
    assert grid.mutant_ids(folded.unique) == ("m0", "m1")


def test_a_folded_row_passes_only_what_none_of_its_items_catches():
    [folded] = standings(Grid(drawn({"t[a]": "..-", "t[b]": "k.-"})), [[0, 1]])
    assert folded.passed == 0b010


def test_a_folded_row_takes_the_time_of_all_its_items_and_is_weak_only_if_all_are():
    items = {"t[a]": {"seconds": 0.5, "weak": True}, "t[b]": {"seconds": 2.0}}
    grid = Grid(drawn(dict.fromkeys(items, "."), properties=items))
    both, first = standings(grid, [[0, 1], [0]])
    assert (both.seconds, both.weak, first.weak) == (2.5, False, True)


def test_discards_are_a_share_of_all_generated_inputs():
    inputs = {"p": {"discards": 300, "statistics": {"rare": 1, "common": 99}}}
    [standing] = standings(Grid(drawn({"p": "."}, properties=inputs)))
    assert standing.discard_share == 0.75
    assert standing.statistics == [("common", 99), ("rare", 1)]


def test_a_property_that_generated_nothing_discarded_nothing():
    [standing] = standings(Grid(drawn({"p": "-"}, properties={"p": {"examples": 0}})))
    assert standing.discard_share == 0


def test_a_one_in_a_hundred_kill_is_missed_by_a_third_of_runs():
    assert sureness(Odds(1000, 10), 100) == pytest.approx((0.01, 100, 0.366032, 459), abs=1e-6)


@pytest.mark.parametrize(("caught", "runs"), [(100, 1), (99, 2), (90, 3), (50, 7)])
def test_the_runs_needed_bring_a_miss_strictly_under_one_percent(caught, runs):
    assert sureness(Odds(100, caught), 10).runs_needed == runs


def test_no_fresh_kill_gives_no_rate():
    assert sureness(Odds(1000, 0), 100) is None
