"""Each answer of a challenge is checked, and each bug that it finds is run under plain pytest."""

import textwrap

import pytest

LIBRARY = """
    from dataclasses import dataclass

    @dataclass(frozen=True)
    class Box:
        label: str
        size: int

    class Account:
        def __init__(self, owner):
            self.owner = owner

    def same(box): return box

    def settings(given):
        return given

    def each(items):
        for item in items:
            yield item

    def twice(value):
        return same(same(value))
"""

CAN_FAIL = {
    "field": "@for_all(n=gen.integers())\ndef {}(n): assert lib.same(Box('a', n)).size == n",
    "hypothesis": "@given(st.binary())\ndef {}(xs): assert sum(lib.each(xs)) == sum(xs)",
    "returned_bool": "@for_all(n=gen.integers())\ndef {}(n): return lib.twice(n) == n",
    "attribute": "def {}(): assert lib.Account('me').owner == 'me'",
    "key": "def {}(): assert lib.settings(dict(depth=1))['depth'] == 1",
    "helper": "def {}(): check(lib.same(1))",
    "table_of_helpers": "def {}(): CHECKS['one'](lib.same(1))",
    "fixture": "def {}(results): results.append(lib.same(1))",
    "raise": "def {}():\n    if lib.same(1) != 1:\n        raise ValueError('wrong')",
    "pytest_fail": "def {}():\n    if lib.same(1) != 1:\n        pytest.fail('wrong')",
    "mock": "def {}():\n    spy = Mock()\n    spy(lib.same(1))\n    spy.assert_called_with(1)",
    "raised_again": "def {}():\n try: assert lib.same(1) == 1\n except Exception: raise",
}
CANNOT_FAIL = {
    "no_check": ("def {}(tmp_path): lib.same(sorted([1]))", "no check"),
    "bare_comparison": ("def {}():\n    lib.same(1) == 1", "is not asserted"),
    "or_true": ("def {}(): assert lib.same(1) == 1 or True", "always true"),
    "tuple": ("def {}(): assert (lib.same(1) == 1, 'why')", "always true"),
    "swallowed": (
        "def {}():\n try: assert lib.same(1) == 1\n except AssertionError: pass",
        "swallows",
    ),
    "suppressed": (
        "def {}():\n    with suppress(Exception):\n        assert lib.same(1) == 1",
        "swallows",
    ),
    "hypothesis_no_check": (
        "@given(st.integers())\ndef {}(n):\n    assume(n)\n    lib.same(n)",
        "no check",
    ),
}
NOT_FOUND = {
    "never_ran": ("def {}():\n    lib.same(1)\n    for n in []:\n        assert n", "never ran"),
    "same_sides": ("def {}(): assert lib.same(1) == lib.same(1)", "Both sides"),
    "only_a_mock": (
        "def {}():\n    fake = Mock(return_value=1)\n    assert fake() == 1",
        "only at a mock",
    ),
    "helper_not_called": ("def {}(): lib.same(1) is Ellipsis and check(2)", "never ran"),
}
OPENING = """
from contextlib import suppress
from unittest.mock import Mock
import pytest, lib
from lib import Box
from hypothesis import assume, given, strategies as st
from mutator.check import for_all, gen

def check(value): assert value == 1
CHECKS = {"one": check}

@pytest.fixture
def results():
    yield (found := [])
    assert found == [1]
"""
BODIES = CAN_FAIL | {name: body for name, (body, _) in (CANNOT_FAIL | NOT_FOUND).items()}
TESTS = OPENING + "".join(f"\n{body.format(f'test_{name}')}\n" for name, body in BODIES.items())
FILES = {"lib.py": textwrap.dedent(LIBRARY), "test_lib.py": TESTS}


@pytest.fixture(scope="module")
def ran(module_project):
    module_project.write(FILES).name_mutants(
        "lib.py", harmless=("same(same(value))", "same(value)")
    )
    return module_project.run("--only", "named", "--challenge", "--effort", 2)


@pytest.mark.parametrize("name", CAN_FAIL)
def test_the_bug_that_is_found_fails_the_test_under_plain_pytest(ran, plain_pytest, name):
    challenge = ran.prop(f"test_{name}")["challenge"]
    assert challenge["answer"] == "can_fail"
    failed = plain_pytest(FILES, challenge["breaks"][0]["diff"], f"test_lib.py::test_{name}")
    assert failed.returncode == 1
    assert any(word in failed.stdout for word in ("assert", "wrong", "returned False"))


@pytest.mark.parametrize("name", CANNOT_FAIL | NOT_FOUND)
def test_an_idle_check_gets_its_reason_and_its_line(ran, name):
    challenge = ran.prop(f"test_{name}")["challenge"]
    assert challenge["answer"] == ("cannot_fail" if name in CANNOT_FAIL else "not_found")
    assert (CANNOT_FAIL | NOT_FOUND)[name][1] in challenge["reason"]
    assert "test_lib.py:" in challenge["reason"]


def test_the_functions_that_make_no_difference_are_named_and_the_score_stays(ran):
    assert ran.prop("test_same_sides")["challenge"]["indifferent"] == ["same"]
    assert [mutant["id"] for mutant in ran.matrix["mutants"]] == ["harmless"]
    assert "test_or_true cannot fail" in ran.out


def test_every_bug_works_as_the_named_mutant_that_is_offered(ran, project):
    found = [
        (prop["id"], each)
        for prop in ran.matrix["properties"]
        for each in prop["challenge"]["breaks"]
    ]
    project.write(FILES).name_mutants("lib.py")
    project.write({"mutants.toml": "\n".join(each["toml"] for _, each in found).encode()})
    again = project.run_named("--runs", 20)
    caught = {(cell["property"], cell["mutant"]) for cell in again.matrix["cells"]}
    assert len(again.matrix["mutants"]) == len(found) >= len(CAN_FAIL)
    assert {
        (prop, m["id"]) for (prop, _), m in zip(found, again.matrix["mutants"], strict=True)
    } <= caught


def test_the_gate_challenges_a_property_before_failing_it(project):
    tests = """
        import lib
        def test_sound(): assert lib.same(1) == 1
        def test_idle(): lib.same(1)
    """
    project.write({"lib.py": "def same(x):\n    return x\n", "test_lib.py": tests})
    ran = project.name_mutants("lib.py", crash=("return x", "return x.y")).run_named(
        "--require-can-fail"
    )
    assert ran.status == 1
    assert "test_idle': It has no check" in ran.err
    assert "test_sound" not in ran.err


@pytest.mark.ci  # for its length
def test_the_four_idle_properties_of_snake_are_told_apart(project, plain_pytest):
    project.mutator("demo", ".")
    answers = {}
    for name in ("[snake-not-empty]", "board_keeps_its_size", "replay_law", "game_never_raises"):
        name = f"test_{'invariant' * (name[0] == '[')}{name}"
        answers[name] = project.mutator("challenge", name).prop(name)["challenge"]
    empty, board, law, unchecked = answers.values()
    assert [each["function"] for each in law["breaks"]] == ["replay"]
    assert {"update", "tick", "advance", "turn", "step"} <= set(law["indifferent"])
    assert unchecked["answer"] == "cannot_fail"
    assert "It has no check" in (project.root / "mutator-report/report.html").read_text("utf-8")
    rules = {"game/rules.py": (project.root / "game/rules.py").read_bytes()}
    for name, answer in (("snake-not-empty", empty), ("keeps_its_size", board)):
        assert answer["breaks"]
        for each in answer["breaks"]:
            assert "AssertionError" in plain_pytest(rules, each["diff"], "-k", name).stdout


def test_a_check_without_an_assert_is_not_called_no_check(project):
    tests = """
        import sys, warnings, pytest, lib
        from unittest import mock
        @mock.patch("lib.same", side_effect=AssertionError)
        def test_mock(same): lib.other()
        @pytest.mark.filterwarnings("error")
        def test_mark(): lib.other()
        def test_filter():
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                lib.other()
        def test_exit():
            if lib.other(): sys.exit("wrong")
    """
    library = "def same(x):\n    return x\ndef other():\n    return 0\n"
    project.write({"lib.py": library, "test_lib.py": tests})
    ran = project.run("--mutant", "same", "--challenge")
    answers = [prop["challenge"]["answer"] for prop in ran.matrix["properties"]]
    assert len(answers) == 4
    assert "cannot_fail" not in answers
