import pytest
from msgspec.structs import replace

from mutator.analysis.score import score, survivors
from mutator.analysis.verdicts import conclude
from mutator.matrix import Explanation, Request, Shard
from tests.analysis.matrices import drawn, random_rows

EVERY_VERDICT = {"kills": "k.c", "crashes": "ct.", "passes": "..s", "absent": "---", "bad": "kkk"}
BAD = {"bad": {"unusable": "flaky"}}


def verdicts(matrix):
    return [prop.verdict for prop in matrix.properties]


@pytest.mark.parametrize(
    ("column", "status"),
    [
        ("kt", "killed"),
        ("tc", "killed"),
        ("t.", "timeout"),
        ("s.", "survived"),
        ("--", "not_reached"),
        ("sx", "error"),
        ("f-", "error"),
    ],
)
def test_the_strongest_outcome_gives_the_status(column, status):
    assert drawn(dict(zip("ab", column, strict=True))).mutants[0].status == status


def test_only_a_failed_check_shows_that_a_property_can_fail():
    assert verdicts(drawn(EVERY_VERDICT, properties=BAD)) == [
        "can_fail",
        "only_crashes",
        "never_failed",
        "reaches_nothing",
        "unusable",
    ]


@pytest.mark.parametrize(
    "part",
    [
        {"complete": False},
        {"shard": Shard(1, 2, "")},
        {"request": Request(since="main")},
        {"mutants": {1: {"status": "pending"}}},
    ],
)
def test_part_of_a_run_can_only_show_that_a_property_can_fail(part):
    matrix = drawn(EVERY_VERDICT, properties=BAD, **part)
    assert verdicts(matrix) == ["can_fail", None, None, None, "unusable"]


def test_the_only_shard_of_a_run_is_the_whole_run():
    assert verdicts(drawn({"a": "."}, shard=Shard(1, 1, ""))) == ["never_failed"]


def test_first_kill_says_nothing_of_single_properties():
    matrix = drawn(EVERY_VERDICT, properties=BAD, first_kill=True)
    assert verdicts(matrix) == [None, None, None, None, "unusable"]
    assert not any(prop.guards for prop in matrix.properties)


def test_an_unusable_property_neither_kills_nor_reaches():
    matrix = drawn({"bad": "k.k", "good": "--."}, properties=BAD)
    assert [(mutant.status, mutant.why) for mutant in matrix.mutants] == [
        ("not_reached", "not_reached"),
        ("not_reached", "not_reached"),
        ("survived", None),
    ]


def test_a_crash_guards_nothing():
    functions = {index: {"function": name} for index, name in enumerate("zaaymxbc")}
    assert drawn({"p": "kkkkkkc."}, mutants=functions).properties[0].guards == tuple("amxyz")


@pytest.mark.parametrize("status", ["pending", "broke_import", "error", "accepted"])
def test_a_status_that_cells_cannot_show_is_kept_and_not_scored(status):
    matrix = drawn({"p": ".k"}, mutants={0: {"status": status}})
    assert matrix.mutants[0].status == status
    assert score(matrix.mutants) == (1, 1)


@pytest.mark.parametrize(("letter", "status"), [("k", "killed"), ("t", "timeout")])
def test_an_accepted_mutant_that_is_caught_is_reported_once(letter, status):
    matrix = conclude(drawn({"p": letter}, mutants={0: {"status": "accepted", "note": "same"}}))
    assert (matrix.mutants[0].status, matrix.mutants[0].note) == (status, "")
    [warning] = matrix.warnings
    assert "'m0' is accepted" in warning


def test_only_survivors_keep_their_reason():
    reasons = {0: {"why": "unnoticed"}, 1: {"why": "unnoticed"}, 2: {"why": "unlucky"}}
    matrix = drawn({"p": ".k-"}, mutants=reasons)
    assert [mutant.why for mutant in matrix.mutants] == ["unnoticed", None, "unlucky"]


def test_a_caught_mutant_loses_its_explanation():
    explained = {"explanation": Explanation(calls=3)}
    matrix = drawn({"p": ".k"}, mutants={0: explained, 1: explained})
    assert [mutant.explanation for mutant in matrix.mutants] == [Explanation(calls=3), None]


@pytest.mark.parametrize("first_kill", [False, True])
def test_earlier_conclusions_leave_no_trace(first_kill):
    matrix = drawn({"good": "k.", "bad": "kk"}, properties=BAD, first_kill=first_kill)
    stale = replace(
        matrix,
        mutants=tuple(replace(mutant, status="timeout") for mutant in matrix.mutants),
        properties=tuple(replace(p, verdict="can_fail", guards=("f",)) for p in matrix.properties),
    )
    assert conclude(stale) == matrix


def test_named_survivors_come_first_and_those_that_nothing_reached_last():
    matrix = drawn({"p": "-.k-"}, mutants={3: {"operator": "named"}})
    assert [mutant.id for mutant in survivors(matrix)] == ["m3", "m1", "m0"]


def test_concluding_twice_changes_nothing():
    matrix = drawn(random_rows(0, 3, 200, "kctsfx...----"))
    assert conclude(matrix) == matrix


def test_the_score_counts_timeouts_as_caught_and_unreached_mutants_as_missed():
    assert score(drawn({"p": "kct.-s"}).mutants).percent == 60
    assert score([]).percent is None
