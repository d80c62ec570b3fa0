import pytest
from msgspec.structs import replace

from mutator.analysis.gates import distrust, failed_gates
from mutator.matrix import Request, Shard
from tests.analysis.matrices import drawn

NAMED = {0: {"operator": "named"}}


def gates(matrix, fail_under=None, baseline=None, strict=False):
    return failed_gates(matrix, fail_under=fail_under, baseline=baseline, strict_properties=strict)


@pytest.mark.parametrize("letter", ".-s")
def test_a_named_mutant_that_nothing_catches_always_fails(letter):
    [message] = gates(drawn({"p": letter + "."}, mutants=NAMED))
    assert "'m0' at calc.py:1" in message
    assert "m1" not in message


@pytest.mark.parametrize("status", ["accepted", "pending"])
def test_an_accepted_or_pending_named_mutant_fails_no_gate(status):
    assert gates(drawn({"p": "."}, mutants={0: {"operator": "named", "status": status}})) == []


def test_a_score_equal_to_the_threshold_passes():
    matrix = drawn({"p": "k" * 29 + "." * 71})
    assert gates(matrix, fail_under=29) == []
    assert "29% (29 of 100 mutants)" in gates(matrix, fail_under=29.1)[0]


def test_a_run_with_nothing_to_score_passes_any_threshold():
    assert gates(drawn({"p": ""}), fail_under=100) == []


def test_a_near_miss_is_not_rounded_up_to_the_threshold():
    assert "66.66%" in gates(drawn({"p": "kk."}), fail_under=66.67)[0]


def test_every_usable_property_must_kill_unless_it_is_weak():
    rows = {"kills": "k", "crashes": "c", "absent": "-", "weak": ".", "skipped": "-"}
    matrix = drawn(rows, properties={"weak": {"weak": True}, "skipped": {"unusable": "skipped"}})
    [message] = gates(matrix, strict=True)
    assert message.splitlines()[1:] == ["  'crashes'", "  'absent'"]
    assert gates(matrix) == []


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"first_kill": True}, "--first-kill"),
        ({"request": Request(since="main")}, "--since"),
        ({"shard": Shard(1, 2, "")}, "shards"),
    ],
)
def test_the_property_gate_blames_nobody_without_the_full_matrix(part, cause):
    [message] = gates(drawn({"first": "k", "second": "-"}, **part), strict=True)
    assert "needs the full matrix" in message
    assert cause in message
    assert "second" not in message
    assert gates(drawn({"first": "k-", "second": "-k"}, **part), strict=True) == []


def test_the_property_gate_leaves_a_run_that_was_cut_short_to_distrust():
    assert gates(drawn({"first": "k", "second": "-"}, complete=False), strict=True) == []


def test_a_baseline_fails_on_new_survivors_and_lost_kills_only():
    new, lost = gates(drawn({"p": "-.k.k"}), baseline=drawn({"p": ".k."}))
    assert new == "New survivors since the baseline (1):\n  'm3' at calc.py:4"
    assert lost == "Lost kills since the baseline (1):\n  'm1' at calc.py:2, which 'p' caught"


def test_a_mutant_that_cannot_be_judged_is_a_lost_kill_but_never_a_new_survivor():
    [lost] = gates(drawn({"p": "ff"}), baseline=drawn({"p": "k"}))
    assert lost.startswith("Lost kills since the baseline (1)")
    assert "'m0'" in lost


def test_a_lost_kill_names_the_one_property_that_caught_it_best():
    baseline = drawn({"starved": "s", "slow": "t", "checks": "k", "crashes": "c"})
    [lost] = gates(drawn({"p": "."}), baseline=baseline)
    assert [prop.id for prop in baseline.properties if repr(prop.id) in lost] == ["checks"]


def test_a_baseline_excuses_a_named_mutant_that_already_survived():
    matrix = drawn({"p": "."}, mutants=NAMED)
    assert gates(matrix, baseline=matrix) == []
    assert "Named mutants" in gates(matrix, baseline=drawn({"p": "k"}, mutants=NAMED))[0]


def test_renamed_properties_and_absent_mutants_lose_nothing():
    assert gates(drawn({"renamed": "k"}), baseline=drawn({"p": "kkk."})) == []


def test_deleting_a_property_loses_its_kills_but_leaving_it_out_does_not():
    baseline, without = drawn({"a": "k", "b": "."}), drawn({"b": "."})
    assert "Lost kills" in gates(without, baseline=baseline)[0]
    assert gates(replace(without, request=Request(property_globs=("b",))), baseline=baseline) == []


@pytest.mark.parametrize(
    ("rows", "globs", "baseline_globs"),
    [
        pytest.param({"a": "."}, ("a",), (), id="its catcher is selected"),
        pytest.param({"b": "."}, ("?",), ("?",), id="the selection is the same"),
        pytest.param({"b": "."}, (), ("a",), id="nothing is left out"),
    ],
)
def test_a_selection_excuses_no_other_lost_kill(rows, globs, baseline_globs):
    baseline = drawn({"a": "k"}, request=Request(property_globs=baseline_globs))
    [lost] = gates(drawn(rows, request=Request(property_globs=globs)), baseline=baseline)
    assert "Lost kills" in lost


def test_a_long_list_is_cut_and_control_characters_are_escaped():
    named = {index: {"operator": "named", "id": f"\x1b[2J{index}"} for index in range(25)}
    [message] = gates(drawn({"p": "." * 25}, mutants=named))
    _, *listed, rest = message.splitlines()
    assert rest == f"  and {25 - len(listed)} more"
    assert "\x1b" not in message


@pytest.mark.parametrize(
    ("rows", "fields", "reason"),
    [
        ({"p": "k", "q": "-"}, {"properties": {"q": {"unusable": "fails"}}}, "fail without"),
        ({"p": "k", "q": "-"}, {"properties": {"q": {"unusable": "flaky"}}}, "flaky without"),
        ({"p": "k", "q": "-"}, {"properties": {"q": {"unusable": "gives_up"}}}, "give up"),
        ({"q": "-"}, {"properties": {"q": {"unusable": "skipped"}}}, "no usable properties"),
        ({"p": ""}, {}, "no mutants"),
        ({"p": "k-"}, {"mutants": {1: {"status": "pending"}}}, "1 of 2 mutants pending"),
        ({"p": "k"}, {"complete": False}, "incomplete"),
        ({"p": "f"}, {}, "could not be judged"),
        ({"p": "-"}, {"mutants": {0: {"status": "error"}}}, "could not be judged"),
    ],
)
def test_each_reason_for_distrust_is_given(rows, fields, reason):
    [message] = distrust(drawn(rows, **fields))
    assert reason in message


def test_skips_starved_mutants_and_empty_shards_are_no_reason_for_distrust():
    assert distrust(drawn({"p": "sx", "q": "--"}, properties={"q": {"unusable": "skipped"}})) == []
    assert distrust(drawn({"p": ""}, shard=Shard(3, 3, ""))) == []


def test_a_change_that_touches_no_mutant_is_no_reason_for_distrust():
    assert distrust(drawn({"p": ""}, request=Request(since="main"))) == []


def test_a_mutant_that_one_property_skips_and_another_starves_on_is_no_reason_for_distrust():
    assert distrust(drawn({"p": "s", "q": "x"})) == []


def test_an_error_that_the_trial_reported_is_not_excused_by_a_starved_property():
    [message] = distrust(drawn({"p": "s", "q": "."}, mutants={0: {"status": "error"}}))
    assert "'m0'" in message
