"""What a cell means: which failures are kills, and which example it shows."""

import pytest

SOURCE = '''
from dataclasses import dataclass
import warnings

def double(x):
    """
    >>> double(2)
    4
    """
    return x * 2

def checked(x):
    if x < 0:
        raise ValueError(x)
    if x == 0:
        warnings.warn("zero")

def clamp(x):
    return min(x, 1000)

def is_valid(x):
    return x >= 0

@dataclass
class Stack:
    items: list

def make_stack(n):
    return Stack([0] * n)

def wanted():
    return 0 + 1

def tidy(items):
    return len(items)

MISSING = object()

def is_missing(value):
    return value is MISSING

def echo(value):
    return True or value

def ragged(x):
    return 3 * x != 2331

def supported():
    return "yes"

async def fetch(x):
    return x + 40
'''

TESTS = r"""
import unittest
import pytest
import lib
from mutator.check import assume, for_all, gen, settings

def test_assert(): assert lib.double(2) == 4
def test_nothing(): lib.double(2)

def test_fail():
    if lib.double(2) != 4:
        pytest.fail("wrong")

def test_group():
    if lib.double(2) != 4:
        raise ExceptionGroup("both", [KeyError(), ExceptionGroup("in", [AssertionError()])])

@for_all(x=gen.integers(0, 100))
def test_returns_false(x): return lib.double(x) == x + x

def test_raises():
    with pytest.raises(ValueError):
        lib.checked(-1)

def test_warns():
    with pytest.warns(UserWarning):
        lib.checked(0)

@pytest.fixture
def checks_afterwards():
    yield
    assert lib.double(2) == 4

def test_teardown(checks_afterwards): pass

class Classic(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.four = 4
    def setUp(self): self.two = 2
    def test_equal(self): self.assertEqual(lib.double(self.two), self.four)
    def test_sub(self):
        for x in (0, 2, 0):
            with self.subTest(x=x):
                self.assertEqual(lib.double(x), x + x)

    def test_skips_a_part(self):
        with self.subTest():
            self.skipTest("not here")
        self.assertEqual(lib.double(2), 4)

class Waiting(unittest.IsolatedAsyncioTestCase):
    async def test_fetch(self): self.assertEqual(await lib.fetch(2), 42)

@pytest.mark.asyncio
async def test_async(): assert await lib.fetch(2) == 42

@for_all(x=gen.integers(0, 1000))
def test_clamp(x): assert lib.clamp(x) == x

@for_all(x=gen.integers(0, 1000))
def test_assumes(x):
    assume(lib.is_valid(x))

@for_all(stack=gen.integers(0, 9).map(lib.make_stack))
def test_built(stack): assert not any(stack.items)

@gen.composite
def rows(draw):
    return [draw(gen.integers(0, 9)) for _ in range(lib.wanted())]

@for_all(row=rows())
def test_row(row): assert len(row) == 1

@for_all(xs=gen.lists(gen.integers(0, 9)))
def test_changes_its_argument(xs):
    assert -1 not in xs
    xs.append(-1)
    assert lib.tidy(xs) == len(xs)

@for_all(value=gen.sampled_from([lib.MISSING]))
def test_sentinel(value): assert lib.is_missing(value)

class Rude:
    def __repr__(self): raise RuntimeError

@for_all(text=gen.just("\x1b[2J\0\ud800"), rude=gen.builds(Rude), huge=gen.just("x" * 3_000_000))
@settings(runs=2)
def test_awkward(text, rude, huge): assert lib.echo(0), text + huge

@for_all(x=gen.integers(0, 10**9))
def test_ragged(x): assert lib.ragged(x)

def test_skips():
    if lib.supported() != "yes":
        pytest.skip("unsupported")
"""


@pytest.fixture(scope="module")
def ran(module_project):
    module_project.write({"lib.py": SOURCE, "test_lib.py": TESTS}).name_mutants(
        "lib.py",
        wrong=("x * 2", "x * 3"),
        raising=("x * 2", "x * 2 // 0"),
        asserting=("return x * 2", "assert False"),
        same=("x * 2", "x + x"),
        silent=("raise ValueError(x)", "pass"),
        quiet=('warnings.warn("zero")', "pass"),
        late=("x + 40", "x + 41"),
        low=("min(x, 1000)", "min(x, 300)"),
        crash_then_wrong=("min(x, 1000)", "min(x, 300) + 0 // x"),
        crash_for_long=("min(x, 1000)", "0 // (x > 900)"),
        wrong_then_hang=("return min(x, 1000)", "while x > 500: pass\nreturn min(x, 20)"),
        hang=("return min(x, 1000)", "while x == 0: pass\nreturn -1"),
        picky=("x >= 0", "False"),
        ones=("[0] * n", "[1] * n"),
        more_draws=("0 + 1", "3"),
        same_length=("len(items)", "len(list(items))"),
        short=("len(items)", "min(len(items), 2)"),
        same_sentinel=("value is MISSING", "MISSING is value"),
        awkward=("True or value", "value"),
        real_bug=("3 * x != 2331", "3 * x < 2331"),
        unsupported=('"yes"', '"no"'),
    )
    return module_project.run_named("--", "--doctest-modules", "-p", "pytest_asyncio.plugin")


CHECKS = [
    "lib.double",
    "test_assert",
    "test_fail",
    "test_group",
    "test_returns_false",
    "test_teardown",
    "Classic::test_equal",
    "Classic::test_sub",
    # Before version 9, pytest skips the whole test.
    *["Classic::test_skips_a_part"] * (pytest.version_tuple >= (9,)),
]


def test_every_kind_of_failed_check_is_a_kill(ran):
    assert ran.outcomes("wrong") == dict.fromkeys(CHECKS, "killed") | {"test_nothing": "passed"}


def test_an_exception_or_warning_that_does_not_come_is_a_kill(ran):
    assert ran.outcomes("silent") == {"test_raises": "killed"}
    assert ran.outcomes("quiet") == {"test_warns": "killed"}


def test_async_tests_are_awaited(ran):
    assert ran.outcomes("late") == {"Waiting::test_fetch": "killed", "test_async": "killed"}


@pytest.mark.parametrize("mutant", ["raising", "asserting"])
def test_an_error_in_the_sources_is_a_crash_even_if_it_is_an_assertion(ran, mutant):
    assert ran.outcomes(mutant) == dict.fromkeys([*CHECKS, "test_nothing"], "crashed")


def test_a_property_that_checks_nothing_only_crashes(ran):
    assert ran.prop("test_nothing")["verdict"] == "only_crashes"
    assert ran.prop("test_assert")["verdict"] == "can_fail"


@pytest.mark.parametrize("mutant", ["same", "same_length", "same_sentinel"])
def test_an_equivalent_mutant_survives(ran, mutant):
    assert set(ran.outcomes(mutant).values()) == {"passed"}
    assert ran.mutant(mutant)["status"] == "survived"


def test_a_cell_says_what_failed_and_where(ran):
    kill, crash = ran.cell("wrong", "test_assert"), ran.cell("raising", "test_assert")
    assert kill["failure"].startswith("AssertionError: assert 6 == 4")
    assert (kill["location"], kill["counterexample"]) == ("test_lib.py:7", {})
    assert crash["failure"].startswith("ZeroDivisionError")
    assert crash["location"] == "lib.py:10"


def test_a_doctest_mismatch_shows_both_outputs(ran):
    assert ran.cell("wrong", "lib.double")["failure"] == ">>> double(2)\nExpected:\n4\nGot:\n6"


def summary(cell):
    return cell["outcome"], cell["counterexample"]


def test_a_counterexample_is_shrunk(ran):
    assert summary(ran.cell("low", "test_clamp")) == ("killed", {"x": "301"})


def test_a_kill_outranks_an_earlier_crash(ran):
    assert summary(ran.cell("crash_then_wrong", "test_clamp")) == ("killed", {"x": "301"})


def test_ten_crashes_end_the_cell(ran):
    assert summary(ran.cell("crash_for_long", "test_clamp")) == ("crashed", {"x": "0"})


def test_examples_run_smallest_first(ran):
    assert summary(ran.cell("wrong_then_hang", "test_clamp")) == ("killed", {"x": "21"})


def test_a_timeout_ends_the_cell_and_shows_its_example(ran):
    assert summary(ran.cell("hang", "test_clamp")) == ("timeout", {"x": "0"})
    assert ran.mutant("hang")["status"] == "timeout"


def test_a_mutant_that_rejects_every_example_starves_the_property(ran):
    assert ran.outcomes("picky") == {"test_assumes": "starved"}
    assert ran.mutant("picky")["status"] == "error"


def test_a_generator_that_calls_the_mutant_builds_the_mutants_values(ran):
    assert summary(ran.cell("ones", "test_built")) == ("killed", {"stack": "Stack(items=[1])"})


def test_a_generator_that_now_wants_more_draws_gets_them(ran):
    assert summary(ran.cell("more_draws", "test_row")) == ("killed", {"row": "[0, 0, 0]"})


def test_arguments_are_shown_as_they_were_before_the_property_changed_them(ran):
    assert summary(ran.cell("short", "test_changes_its_argument")) == ("killed", {"xs": "[0, 0]"})


def test_awkward_values_are_written_safely(ran):
    cell = ran.cell("awkward", "test_awkward")
    assert cell["counterexample"]["text"] == r"'\x1b[2J\x00\ud800'"
    assert cell["counterexample"]["rude"] == "<Rude whose repr raised RuntimeError>"
    assert len(cell["counterexample"]["huge"]) + len(cell["failure"]) < 30_000
    assert not {"\x1b", "\0"} & set(ran.out)


def test_a_shrunk_example_that_fails_on_the_original_is_a_real_bug(ran):
    cell = ran.cell("real_bug", "test_ragged")
    assert (cell["outcome"], cell["real_bug"]) == ("killed", {"x": "777"})
    assert int(cell["counterexample"]["x"]) > 777


def test_a_test_that_skips_because_of_the_mutant_has_not_passed(ran):
    assert ran.outcomes("unsupported") == {"test_skips": "skipped"}
