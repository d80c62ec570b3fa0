"""Only the mutant may be the cause of a kill: not a bad test, a neighbour or an option."""

import socket

import pytest

SOURCE = """
import decimal, itertools

SEEN = []
_tickets = itertools.count()

def double(x):
    return x * 2

def remember(x):
    SEEN.append(x)
    return len(SEEN) + 0

def ticket():
    return next(_tickets) * 1

def third(first):
    return str(decimal.Decimal(1) / 3)[:6]

def greeting():
    return "hello"
"""

UNUSABLE = """
import itertools, random, unittest
import pytest
from hypothesis import assume as hypothesis_assume, given, strategies as st
import lib
from mutator.check import assume, for_all, gen, settings

def test_good(): assert lib.double(2) == 4

def test_fails():
    print("a clue")
    assert lib.double(2) == 5

@for_all(x=gen.integers(0, 9))
def test_false_law(x): assert lib.double(x) < 10

@given(st.integers(0, 9))
def test_false_hypothesis(x): assert lib.double(x) < 10

def test_missing_fixture(nowhere): lib.double(2)

def test_dies():
    lib.double(2)
    __import__("os")._exit(1)

def test_prepares(): lib.SEEN.append(lib.double(0))
def test_needs_another(): assert lib.double(len(lib.SEEN)) == 2

def test_chancy(): assert lib.double(random.random()) > 1

@pytest.mark.parametrize("x", [random.random()], ids=["drawn"])
def test_drawn_at_import(x): assert x == random.Random(0).random()

CALLS = itertools.count()

@settings(runs=3)
@for_all(x=gen.integers())
def test_wears_out(x): assert lib.double(next(CALLS)) < 5

@for_all(x=gen.integers())
def test_gives_up(x): assume(lib.double(0))

@given(st.booleans())
def test_hypothesis_gives_up(x): hypothesis_assume(lib.double(0))

@pytest.mark.skip(reason="not today")
def test_skipped(): assert lib.double(2) == 4

@pytest.mark.xfail
def test_xfail(): assert lib.double(2) == 5

@pytest.mark.xfail(strict=True)
def test_strict_xfail(): assert lib.double(2) == 6

@pytest.mark.xfail
def test_xpass(): assert lib.double(2) == 4

class Classic(unittest.TestCase):
    @unittest.expectedFailure
    def test_expected(self): self.assertEqual(lib.double(2), 6)

    def test_sub_fails(self):
        with self.subTest():
            self.assertEqual(lib.double(2), 5)
"""

REASONS = {
    "test_fails": "fails",
    "test_false_law": "fails",
    "test_false_hypothesis": "fails",
    "test_missing_fixture": "fails",
    "test_dies": "fails",
    "test_sub_fails": "fails",
    "test_chancy": "flaky",
    "test_gives_up": "gives_up",
    "test_hypothesis_gives_up": "gives_up",
    "test_skipped": "skipped",
    "test_xfail": "skipped",
    "test_strict_xfail": "skipped",
    "test_xpass": "skipped",
    "test_expected": "skipped",
}


@pytest.fixture(scope="module")
def troubled(new_project):
    files = {"lib.py": SOURCE, "test_lib.py": UNUSABLE, "test_broken.py": "import nowhere"}
    return new_project().write(files).name_mutants("lib.py", wrong=("x * 2", "x * 3")).run_named()


@pytest.mark.parametrize(("name", "reason"), REASONS.items())
def test_a_property_that_does_not_pass_unmutated_is_set_aside(troubled, name, reason):
    prop = troubled.prop(name)
    assert (prop["verdict"], prop["unusable"]) == ("unusable", reason)


def test_the_run_goes_on_with_the_rest_and_exits_3(troubled):
    killers = dict.fromkeys(["test_good", "test_needs_another", "test_wears_out"], "killed")
    assert troubled.outcomes("wrong") == killers | {"test_prepares": "passed"}
    assert troubled.status == 3


def test_random_is_seeded_during_collection(troubled):
    assert troubled.prop("test_drawn_at_import[drawn]")["unusable"] is None


def test_an_unusable_property_comes_with_pytests_output(troubled):
    assert "E       assert 4 == 5" in troubled.prop("test_fails")["output"]
    assert "a clue" in troubled.prop("test_fails")["output"]
    assert "assert 4 == 5" in troubled.out + troubled.err


@pytest.mark.parametrize("name", ["test_false_law", "test_false_hypothesis"])
def test_a_false_property_comes_with_its_example(troubled, name):
    assert "On the example x=" in troubled.prop(name)["output"]


def test_a_file_that_cannot_be_collected_is_set_aside_too(troubled):
    (broken,) = [p for p in troubled.matrix["properties"] if p["id"] == "test_broken.py"]
    assert broken["unusable"] == "fails"
    assert "No module named 'nowhere'" in broken["output"]


def test_a_suite_that_is_all_skipped_is_no_success(project):
    tests = "import pytest, lib\n@pytest.mark.skip\ndef test_double(): assert lib.double(2) == 4"
    project.write({"lib.py": SOURCE, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", wrong=("x * 2", "x * 3")).run_named()
    assert (ran.status, ran.outcomes("wrong")) == (3, {})


NEIGHBOURS = """
import os, socket, time
from pathlib import Path
import pytest
import lib

def test_remembers(): assert lib.remember("a") == 1
def test_remembers_too(): assert lib.remember("b") == 1

def test_ticket(): assert lib.ticket() == 0
def test_ticket_too(): assert lib.ticket() == 0

def test_third(): assert lib.third(True) == "0.3333"
def test_third_too(): assert lib.third(False) == "0.3333"

@pytest.fixture(scope="module")
def basket(): return []

@pytest.mark.parametrize("x", [1, 2])
def test_basket(basket, x):
    basket.append(lib.double(x))
    assert basket == [x + x]

@pytest.mark.parametrize("name", "abc")
def test_shared_file(name):
    Path("shared.txt").write_text(name + lib.greeting())
    time.sleep(0.01)
    assert Path("shared.txt").read_text() == name + "hello"

@pytest.mark.parametrize("name", "ab")
def test_shared_port(name):
    with socket.create_server(("127.0.0.1", int(os.environ["PORT"]))):
        time.sleep(0.01)
        assert lib.greeting() == "hello"

def test_worker_id(): assert os.environ["MUTATOR_WORKER"] in ("0", "1")
"""

SAME_GREETINGS = {
    f"same_{n}": ('"hello"', f'"{"hello"[:n]}" + "{"hello"[n:]}"[:]') for n in range(4)
}


@pytest.fixture(scope="module")
def crowded(new_project):
    project = new_project().write({"lib.py": SOURCE, "test_lib.py": NEIGHBOURS})
    with socket.create_server(("127.0.0.1", 0)) as free:
        project.env["PORT"] = str(free.getsockname()[1])
    third = "return str(decimal.Decimal(1) / 3)[:6]"
    project.name_mutants(
        "lib.py",
        same_list=("len(SEEN) + 0", "len(SEEN[:])"),
        same_ticket=("next(_tickets) * 1", "next(_tickets)"),
        same_double=("x * 2", "x + x"),
        # This gives `test_third_too` a true kill, so that its later ones are less in doubt.
        wrong_third=(third, "return ''"),
        leaks=(third, f"if first: decimal.getcontext().prec = 2\n{third}"),
        **SAME_GREETINGS,
    )
    return project.run("--only", "named", "--jobs", 2)


def test_tests_that_only_get_in_each_others_way_are_usable(crowded):
    assert [prop["id"] for prop in crowded.matrix["properties"] if prop["unusable"]] == []


@pytest.mark.parametrize("mutant", ["same_list", "same_ticket", "same_double"])
def test_state_does_not_leak_from_one_property_to_the_next(crowded, mutant):
    assert list(crowded.outcomes(mutant).values()) == ["passed"] * 2


def test_state_that_a_mutant_leaves_in_a_library_is_not_the_next_propertys_kill(crowded):
    assert crowded.outcomes("leaks") == {"test_third": "killed", "test_third_too": "passed"}


@pytest.mark.parametrize("mutant", SAME_GREETINGS)
def test_workers_take_turns_at_a_shared_file_or_port(crowded, mutant):
    assert list(crowded.outcomes(mutant).values()) == ["passed"] * 5


OPTIONS = """
[pytest]
addopts = -x -n auto --cov=lib --cov-fail-under=100 --cov-report=xml --junitxml=junit.xml
    --pdb --lf -m "not slow" --strict-markers
markers = slow
python_files = check_*.py
filterwarnings = error
"""

CHECKS = """
import pytest
import lib

def test_one(): assert lib.double(1) == 2
def test_two(): assert lib.double(2) == 4

@pytest.mark.slow
def test_deselected(): assert False
"""


@pytest.fixture(scope="module")
def opinionated(new_project):
    project = new_project().write({"lib.py": SOURCE, "check_lib.py": CHECKS, "pytest.ini": OPTIONS})
    project.env["PYTEST_PLUGINS"] += ",xdist.plugin,pytest_cov.plugin"
    return project.name_mutants(
        "lib.py",
        wrong=("x * 2", "x * 3"),
        same=("x * 2", "x + x"),
        warns_at_import=("x * 2", "x + x if x is not 99 else 198"),
        warns=("x * 2", "__import__('warnings').warn('old') or x * 2"),
    )


def test_options_that_would_spoil_a_trial_are_dropped_and_the_rest_kept(opinionated, files_of):
    before = files_of(opinionated)
    ran = opinionated.run_named()
    for mutant, outcome in {"wrong": "killed", "same": "passed", "warns": "crashed"}.items():
        assert ran.outcomes(mutant) == {"test_one": outcome, "test_two": outcome}
    assert ran.mutant("warns_at_import")["status"] == "broke_import"
    assert len(ran.matrix["properties"]) == 2
    assert files_of(opinionated) == before
