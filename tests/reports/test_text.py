import re

import pytest
from msgspec.structs import replace
from mutator.reports.text import render
from mutator.reports.text.listing import list_mutants
from mutator.reports.text.show import show_mutant, show_property
from rich.cells import cell_len

from mutator.analysis.score import SURVIVING
from mutator.errors import UsageError
from mutator.matrix import Frame, Odds, Picture
from mutator.mutation import Edit, Mutation, Position
from tests.analysis.matrices import drawn, with_cells
from tests.reports.samples import BROKEN, CHECKS, OFFERED_TEST, SAMPLES, awkward

EVERYTHING = SAMPLES["everything"]
NAMED = {0: {"operator": "named"}}


def flowed(report):
    return " ".join(report.split())


def pictured(original, mutant):
    drawings = {drawing: drawing for drawing in (*original, *mutant)}
    picture = Picture(*(tuple(Frame("tick", key) for key in side) for side in (original, mutant)))
    return with_cells(drawn({"p": "k"}, mutants=NAMED, drawings=drawings), picture=picture)


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("width", [80, 100])
def test_the_report_fits_its_width_and_ends_with_the_score(sample, width):
    lines = render(SAMPLES[sample], width=width).splitlines()
    assert max(map(cell_len, lines)) <= width
    assert lines[-1].startswith("Score: ")


@pytest.mark.parametrize(
    "fact",
    [
        "test_checks killed test_calls . test_law . . (all together) caught survived",
        "actions = [Tick()] * 10 assert in_bounds(head)",
        "calc.py 3 5 function caught survived of those, not reached",
        "add: test_checks 1/9",
        "4 caught (2 killed, 1 crashed, 1 timed out), 5 survived",
        "A dominator is one of the hardest mutants to catch",
        "A weak property is one",
        "that cover each: test_law catches nothing.",
        "test_checks can fail 2/10 0 1 2",
        "test_law never failed on the 9 mutants that it reached (100 examples, seed 0).",
        "discarded 50.0% of 200 inputs; 25.0% empty",
        "(exact: no smaller set does): test_checks test_calls",
        "whole body can go unnoticed: add (calc.py:6)",
        "calc.py:5 lucky - y = a + b + y = a - b Unlucky: more examples of test_checks",
        "misses it is 36.6%; it takes 459 examples",
        "add(1, 1) original: returned 2 mutant: returned 0",
        "No difference seen in 40 test calls",
        "The nearest line that ran is 8.",
        "calc.py:12 m11 b is always 0",
        "calc.py:10 m9 NameError: b",
        "fails without any mutant, so it was left out. E assert 1 == 2",
        f"{CHECKS} actions=[]",
        "'old' no longer exists",
        "Score: 40.0% (4 of 10)",
    ],
)
def test_the_report_tells(fact):
    assert fact in flowed(render(EVERYTHING))


def test_colour_changes_nothing_but_colour():
    coloured = render(EVERYTHING, color=True)
    assert "\x1b[32mkilled" in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == render(EVERYTHING)


@pytest.mark.parametrize(("items", "row"), [(8, "test_invariant[7]"), (80, "[80 items]")])
def test_parametrised_items_are_folded_only_when_there_are_many(items, row):
    matrix = drawn({f"t.py::test_invariant[{n}]": "k" for n in range(items)}, mutants=NAMED)
    assert re.search(rf"{re.escape(row)} +killed\n", render(matrix))


def test_six_long_mutant_names_share_one_table_with_long_property_names():
    names = ["wrong-turn-check", "no-walls", "forgotten-queue", "queue-accepts-reversal"]
    names += ["tempting-frame-rule", "old-snake-collision"]
    mutants = {index: {"id": name, "operator": "named"} for index, name in enumerate(names)}
    rows = {"test_invariant[queued-not-reversed]": "ccckkk", "test_" + "long" * 20: "......"}
    report = flowed(render(drawn(rows, mutants=mutants)))
    assert (
        "test_invariant[queued-not-reversed] crashed crashed crashed killed killed killed" in report
    )


def test_a_large_report_leaves_out_no_survivor_named_mutant_function_or_warning():
    matrix = replace(SAMPLES["large"], warnings=tuple(f"warning-{n}" for n in range(100)))
    listed = [m for m in matrix.mutants if m.named or m.status in SURVIVING]
    functions = [mutant.function for mutant in matrix.mutants if not mutant.named]
    assert {*(m.id for m in listed), *functions, *matrix.warnings} <= set(render(matrix).split())


def test_a_heading_is_broken_only_between_words():
    named = {0: {"operator": "named", "id": "__getitem__-misunderstands-slices"}}
    assert "__getitem__- misunderstands- property slices" in flowed(
        render(drawn({"p": "k"}, mutants=named))
    )


def test_code_that_ran_only_at_import_is_not_said_to_be_run_by_the_properties():
    mutants = {0: {"function": "setup", "at_import": True, "run_by": (1,)}}
    matrix = drawn({"p": "..", "q": ".."}, mutants=mutants)
    assert "this code ran at import, and then 2 properties passed" in render(matrix)
    assert "Only runs (1): add\n" in show_property(matrix, "p")
    assert "Only runs (2): add, setup\n" in show_property(matrix, "q")


def test_in_format_1_the_top_level_of_a_module_ran_at_import():
    assert "ran at import" in render(drawn({"p": "."}, mutants={0: {"function": "<module>"}}))


def test_the_odds_of_a_pass_and_an_exhaustive_property_are_shown():
    odds = {0: Odds(1000, 3), 1: Odds(1000, 0)}
    matrix = drawn(
        {"p": ".", "q": ".", "r": "."},
        mutants={0: {"operator": "named", "passed_odds": odds}},
        properties={"r": {"exhaustive": True}},
    )
    assert "p . 0.3% q . 0% r . (all" in flowed(render(matrix))
    assert "p: It passed by luck: 3 of 1,000 fresh examples" in show_mutant(matrix, "m0")
    assert "m0: It passed, and 0 of 1,000 fresh examples caught it." in show_property(matrix, "q")
    for report in (render(matrix), show_property(matrix, "r")):
        assert "a pass is a proof for those inputs" in flowed(report)


def test_a_long_counterexample_is_wrapped_and_a_huge_one_is_cut():
    def report(ticks):
        actions = {"actions": ", ".join(["Tick()", "Turn()"] * (ticks // 2))}
        return render(with_cells(drawn({"p": "k"}, mutants=NAMED), counterexample=actions))

    assert report(40).count("Tick()") == 20
    assert "(cut: 800,008 characters in all)" in report(100_000)


def test_huge_text_anywhere_gives_a_report_of_bounded_size():
    assert len(render(awkward("x" * 100_000))) < 100_000


def test_the_picture_is_the_first_step_that_differs():
    report = render(pictured(["a", "b", "c", "d"], ["a", "b", "X", "Y"]))
    assert "They part at step 2: tick\n    original    mutant\n    c           X\n" in report


def test_the_picture_of_a_crash_shows_what_the_original_did():
    assert "b (it did not get this far)" in flowed(render(pictured(["a", "b"], ["a"])))


def test_a_tall_picture_loses_its_repeated_rows():
    board = "....\n" * 30
    report = flowed(render(pictured([board + "o..."], [board + ".o.."])))
    assert "(29 more such rows) (29 more such rows) o... .o.." in report


def test_a_mutant_is_shown_with_diff_counterexamples_and_replay_command():
    shown = show_mutant(EVERYTHING, "no-walls", width=40, color=False)
    assert EVERYTHING.mutants[0].diff in shown
    assert f"  mutator replay no-walls {CHECKS}\n" in shown
    for fact in (
        "[Tick()] * 10",
        "4 steps from: actions=[Up()]",
        "passed (2): test_calls, test_law",
    ):
        assert fact in flowed(shown)


def test_the_offered_test_is_shown_ready_to_paste():
    assert show_mutant(EVERYTHING, "unseen", width=20, color=False).endswith("\n" + OFFERED_TEST)


def test_a_property_is_shown_with_what_it_guards_and_only_runs():
    matrix = drawn({"p": "kct.", "q": ".c.."}, mutants={0: {"function": "guarded"}})
    shown = show_property(matrix, "p", width=100, color=False).splitlines()
    assert {
        "Of 4 mutants reached: 1 killed, 1 crashed, 1 timed out",
        "Guards (1): guarded",
        "Only runs (1): add",
        "Caught by it alone (2): m0, m2",
        "Implies, on these mutants (1): q",
    } <= set(shown)


def test_an_unusable_property_is_shown_with_the_output_of_pytest():
    assert "E   assert 1 == 2" in show_property(EVERYTHING, BROKEN, width=100, color=False)


@pytest.mark.parametrize("show", [show_mutant, show_property])
def test_an_unknown_name_is_a_usage_error(show):
    with pytest.raises(UsageError, match="'absent'"):
        show(EVERYTHING, "absent", width=100, color=False)


def test_the_listing_has_one_line_for_each_mutant_and_never_cuts_an_id():
    edit = Edit("calc.py", 0, 1, "", Position(7, 0), Position(7, 1))
    mutations = [
        Mutation("short", "named", "two\nlines " + "long " * 50, "add", (edit,)),
        Mutation("x" * 200, "body", "", "add", (edit,)),
    ]
    first, second = list_mutants(mutations, width=100).splitlines()
    assert first.split()[:4] == ["short", "calc.py:7", "two", "lines"]
    assert len(first) == 100
    assert second.split() == ["x" * 200, "calc.py:7", "body"]
    assert list_mutants([], width=100) == ""
