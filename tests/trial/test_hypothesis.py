"""Hypothesis tests are properties as they stand, in all their forms."""

import pytest

pytestmark = pytest.mark.slow

SOURCE = """
def clamp(x):
    return min(x, 10_000)

def parse(text):
    if not text:
        raise ValueError("empty")
    return text == "magic word" or len(text) > 0

def is_valid(x):
    return x >= 0

def pair(x):
    return (x, x + 1)

def slow(x):
    return x * 1

class Counter:
    def __init__(self):
        self.count = 0

    def bump(self):
        self.count += 1
"""

TESTS = """
import unittest
import pytest
from hypothesis import HealthCheck, Phase, assume, event, example, given, note, seed, settings
from hypothesis import strategies as st, target
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
import lib

numbers = st.integers(0, 1000)

@given(numbers)
def test_function(x): assert lib.clamp(x) == x

class Shared:
    @given(x=numbers)
    def test_method(self, x): assert lib.clamp(x) == x

class TestOne(Shared): pass
class TestTwo(Shared): pass

class Classic(unittest.TestCase):
    @given(numbers)
    def test_sub(self, x):
        with self.subTest():
            self.assertEqual(lib.clamp(x), x)

@pytest.fixture
def offset(): return 0

@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(x=numbers)
def test_fixture(offset, x): assert lib.clamp(x) + offset == x

@pytest.mark.parametrize("sign", [1, 0])
@given(x=numbers)
def test_parametrized(sign, x): assert lib.clamp(x) * sign == x * sign

@pytest.mark.asyncio
@given(numbers)
async def test_async(x): assert lib.clamp(x) == x

@given(numbers)
def test_talks(x):
    note(f"x is {x}")
    event("odd" if x % 2 else "even")
    target(x)
    assert lib.clamp(x) == x

@seed(3)
@settings(max_examples=12)
@given(numbers)
def test_seeded(x): assert lib.clamp(x) == x

@given(st.data())
def test_data(data):
    x = data.draw(numbers, label="x")
    assert lib.clamp(x) + data.draw(st.just(0)) == x

def test_inner():
    @given(numbers)
    def inner(x): assert lib.clamp(x) == x
    inner()

@example("magic word")
@example("").xfail(raises=ValueError)
@given(st.text("ab", min_size=1))
def test_examples(text): assert lib.parse(text)

@settings(phases=[Phase.explicit])
@example(text="magic word")
@given(text=st.nothing() | st.just("a"))
def test_only_examples(text): assert lib.parse(text)

@given(numbers)
def test_assumes(x): assume(lib.is_valid(x))

@given(numbers.filter(lib.is_valid))
def test_filters(x): pass

@st.composite
def pairs(draw): return lib.pair(draw(numbers))

@given(pairs())
def test_composite(pair): assert pair[0] < pair[1]

@settings(deadline=100, max_examples=2)
@given(numbers)
def test_deadline(x): assert lib.slow(x) == x

class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.counter, self.model = lib.Counter(), 0

    @rule()
    def bump(self):
        self.counter.bump()
        self.model += 1

    @invariant()
    def agrees(self): assert self.counter.count == self.model

TestMachine = Machine.TestCase
TestMachine.settings = settings(max_examples=5, stateful_step_count=8)
"""

CONFTEST = """
from hypothesis import settings

settings.register_profile("brief", max_examples=20)
settings.load_profile("brief")
"""

PLUGINS = ("--", "-p", "_hypothesis_pytestplugin", "-p", "pytest_asyncio.plugin")
LOW = ("min(x, 10_000)", "min(x, 30)")
STUCK = ("self.count += 1", "self.count = min(self.count + 1, 2)")
FORMS = [
    "test_function",
    "TestOne::test_method",
    "TestTwo::test_method",
    "Classic::test_sub",
    "test_fixture",
    "test_parametrized[1]",
    "test_async",
    "test_talks",
    "test_seeded",
    "test_inner",
]


@pytest.fixture(scope="module")
def ran(module_project):
    module_project.write({"lib.py": SOURCE, "test_lib.py": TESTS, "conftest.py": CONFTEST})
    module_project.name_mutants(
        "lib.py",
        low=LOW,
        same=("min(x, 10_000)", "min(10_000, x)"),
        magic=('text == "magic word" or len(text) > 0', 'text != "magic word"'),
        lenient=('raise ValueError("empty")', "return True"),
        picky=("x >= 0", "False"),
        flat=("(x, x + 1)", "(x, min(x + 1, 50))"),
        sleepy=("x * 1", "__import__('time').sleep(0.15) or x"),
        stuck=STUCK,
    )
    return module_project.run_named(*PLUGINS)


def test_every_form_is_a_usable_hypothesis_property(ran):
    assert {(p["kind"], p["unusable"]) for p in ran.matrix["properties"]} == {("hypothesis", None)}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_kills_with_a_shrunk_counterexample(ran, name):
    cell = ran.cell("low", name)
    assert (cell["outcome"], cell["counterexample"]) == ("killed", {"x": "31"})


def test_each_parameter_is_a_property_of_its_own(ran):
    assert ran.outcomes("low")["test_parametrized[0]"] == "passed"


def test_no_health_check_kills_an_equivalent_mutant(ran):
    reached = [*FORMS, "test_data", "test_parametrized[0]"]
    assert ran.outcomes("same") == dict.fromkeys(reached, "passed")


def test_a_missed_deadline_is_no_kill(ran):
    assert ran.outcomes("sleepy") == {"test_deadline": "passed"}


def test_values_drawn_in_the_body_are_shown(ran):
    assert ran.cell("low", "test_data")["counterexample"] == {"data": "[31, 0]"}


@pytest.mark.parametrize("name", ["test_examples", "test_only_examples"])
def test_written_examples_are_run(ran, name):
    cell = ran.cell("magic", name)
    assert (cell["outcome"], cell["counterexample"]) == ("killed", {"text": "'magic word'"})


def test_an_example_that_should_fail_and_passes_is_a_kill(ran):
    assert ran.outcomes("lenient") == {"test_examples": "killed"}
    assert ran.cell("lenient", "test_examples")["counterexample"] == {"text": "''"}


def test_a_mutant_that_rejects_every_example_starves_the_property(ran):
    assert ran.outcomes("picky") == {"test_assumes": "starved", "test_filters": "starved"}


def test_a_strategy_that_calls_the_mutant_builds_the_mutants_values(ran):
    assert ran.cell("flat", "test_composite")["counterexample"] == {"pair": "(50, 50)"}


def test_a_state_machine_shows_its_shortest_run(ran):
    cell = ran.cell("stuck", "TestMachine::runTest")
    assert cell["outcome"] == "killed"
    assert cell["counterexample"]["steps"].count("state.bump()") == 3


def test_settings_and_profiles_set_the_number_of_examples(ran):
    assert ran.prop("test_function")["examples"] == 20
    assert ran.prop("test_seeded")["examples"] == 12


def test_events_become_statistics(ran):
    statistics = ran.prop("test_talks")["statistics"]
    assert statistics["odd"] + statistics["even"] == 20


def test_hypothesis_leaves_no_database_or_patches(ran, module_project):
    assert ran.matrix["complete"]
    assert not (module_project.root / ".hypothesis").exists()


SEEDED = """
from hypothesis import given, seed, strategies as st
import lib

@given(st.integers(1000, 10**9))
def test_free(x): assert lib.same(x) == x

@seed(3)
@given(st.integers(1000, 10**9))
def test_pinned(x): assert lib.same(x) == x
"""


def test_only_the_seed_decides_the_examples(project):
    def first_failing(*arguments):
        ran = project.run_named("--no-cache", "--runs", 30, *arguments)
        return [ran.cell("odd", name)["original"] for name in ("test_free", "test_pinned")]

    project.write({"lib.py": "def same(x):\n    return x + 0\n", "test_lib.py": SEEDED})
    project.name_mutants("lib.py", odd=("x + 0", "min(x, 10**6)"))
    project.env.pop("CI", None)
    free, pinned = first_failing()
    # Hypothesis would draw these literals, and under CI it would ignore any seed.
    conftest = f"""
        from hypothesis import given, strategies as st
        LITERALS = {list(range(10**6 + 2, 10**6 + 99))}
        given(st.integers())(lambda x: None)()  # so it reads them before any test
    """
    project.write({"conftest.py": conftest})
    project.env["CI"] = "true"
    assert first_failing() == [free, pinned]
    other, still_pinned = first_failing("--seed", 1)
    assert other != free
    assert still_pinned == pinned


STRICT = """
import sys, traceback
from hypothesis import HealthCheck, given, settings, strategies as st
from hypothesis.database import InMemoryExampleDatabase
from hypothesis.stateful import RuleBasedStateMachine, rule
import lib

def strict():
    database = InMemoryExampleDatabase()
    return settings(database=database, deadline=50, derandomize=False, suppress_health_check=[])

def check_settings():
    assert lib.clamp(1) == 1
    callers = (frame.f_locals.get("self") for frame, _ in traceback.walk_stack(sys._getframe()))
    used = next(c.settings for c in callers if type(c).__name__ == "StateForActualGivenExecution")
    assert (used.database, used.deadline) == (None, None)
    assert set(used.suppress_health_check) == set(HealthCheck)

def test_strict_inner():
    @strict()
    @given(st.booleans())
    def inner(x): check_settings()
    inner()

class Strict(RuleBasedStateMachine):
    @rule()
    def look(self): check_settings()

TestStrict = Strict.TestCase
TestStrict.settings = settings(strict(), max_examples=3, stateful_step_count=2)
"""

BUNDLES = """
from hypothesis import example, given, settings, strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, rule
import lib

@example(0).xfail(raises=ZeroDivisionError)
@given(st.integers(1, 9))
def test_expects_a_failure(x): assert 9 // lib.clamp(x)

class Numbers(RuleBasedStateMachine):
    kept = Bundle("kept")

    @rule(target=kept, x=st.integers(0, 1000))
    def keep(self, x): return x

    @rule(x=kept, data=st.data())
    def check(self, x, data): assert lib.clamp(x) + data.draw(st.just(0)) == x

TestNumbers = Numbers.TestCase
TestNumbers.settings = settings(max_examples=20, stateful_step_count=8)
"""


@pytest.fixture(scope="module")
def unknown(module_project, tmp_path_factory):
    """As if a new release had renamed one of the internals that the adapter needs."""
    project = type(module_project)(tmp_path_factory.mktemp("unknown"))
    renamed = "\nimport hypothesis\nvars(hypothesis.database).pop('choices_from_bytes', None)\n"
    project.write({"lib.py": SOURCE, "test_lib.py": TESTS, "conftest.py": CONFTEST + renamed})
    project.write({"test_strict.py": STRICT, "test_bundles.py": BUNDLES})
    project.name_mutants("lib.py", low=LOW, stuck=STUCK, picky=("x >= 0", "False"))
    chosen = ["test_function", "test_method", "test_async", "test_inner", "test_assumes", "runTest"]
    chosen += ["test_strict_inner", "test_expects_a_failure"]
    return project.run_named(*(f"--property={name}" for name in chosen), *PLUGINS)


def test_a_run_says_once_that_an_unknown_hypothesis_runs_tests_whole(unknown):
    assert " ".join(unknown.err.split()).count("each of its tests runs whole") == 1, unknown
    assert "runs whole" not in unknown.out


def test_a_known_hypothesis_gets_no_notice(ran):
    assert "runs whole" not in " ".join(ran.err.split())


@pytest.mark.parametrize("name", ["test_strict_inner", "TestStrict::runTest"])
def test_an_unknown_hypothesis_has_no_database_deadline_or_health_check(unknown, name):
    assert unknown.prop(name)["unusable"] is None, unknown.prop(name)["output"]
    assert unknown.outcomes("low")[name] == "passed"


def test_an_unknown_hypothesis_shows_a_state_machines_shortest_run(unknown):
    steps = unknown.cell("stuck", "TestMachine::runTest")["counterexample"]["steps"].splitlines()
    assert (steps[0], steps[-1]) == ("state = Machine()", "state.teardown()")
    assert steps.count("state.bump()") == 3


def test_an_unknown_hypothesis_shows_a_machines_bundles_and_draws(unknown):
    steps = unknown.cell("low", "TestNumbers::runTest")["counterexample"]["steps"].splitlines()
    name, _, call = steps[1].partition(" = ")
    assert call == "state.keep(x=31)"
    assert steps[3].startswith("state.check(") and f"x={name}" in steps[3]
    assert [steps[2], *steps[4:]] == ["Draw 1: 0", "state.teardown()"]


@pytest.mark.parametrize(
    "name", ["test_function", "TestOne::test_method", "TestTwo::test_method", "test_async"]
)
def test_an_unknown_hypothesis_runs_the_test_whole(unknown, name):
    cell = unknown.cell("low", name)
    assert (cell["outcome"], cell["counterexample"]) == ("killed", {"x": "31"})


def test_an_unknown_hypothesis_still_judges_machines_and_inner_tests(unknown):
    assert unknown.outcomes("stuck") == {"TestMachine::runTest": "killed"}
    assert unknown.outcomes("low")["test_inner"] == "killed"


def test_an_unknown_hypothesis_that_finds_no_example_has_not_caught_the_mutant(unknown):
    assert unknown.outcomes("picky") == {"test_assumes": "starved"}
