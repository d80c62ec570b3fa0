"""A mutant must be in force wherever its code runs: at import, behind a cache, in a subprocess."""

import pytest

pytestmark = pytest.mark.slow

SOURCE = """
import enum
import functools
import os, tempfile
from dataclasses import dataclass, field

LIMIT = 101
TABLE = {}
REGISTRY = {}
SIZES = [1, 2, 3]
COLOURS = ["red", "green"]
BOTTOM = 0
_lazy = None

def fill(key):
    TABLE[key] = 102

fill("a")

def padded(width=103):
    return width

def scaled(function):
    def wrapper():
        return function() * 104
    return wrapper

@scaled
def one():
    return 1

class Box:
    side = 105

class Level(enum.Enum):
    HIGH = 106

def imported():
    return 107

def make_adder(n):
    def add(x):
        return x + n + 108
    return add

add_one = make_adder(1)

def power(base):
    return base + 109

of_zero = functools.partial(power, 0)

def fresh():
    return 110

@dataclass
class Order:
    quantity: int = field(default_factory=fresh)

def registered():
    return 111

REGISTRY["r"] = registered

@functools.lru_cache
def cached():
    return 112

def lazy():
    global _lazy
    if _lazy is None:
        _lazy = 113
    return _lazy

def on_disk():
    path = os.path.join(tempfile.gettempdir(), "cache")
    if not os.path.exists(path):
        with open(path, "w") as file:
            file.write(str(123))
    with open(path) as file:
        return int(file.read())

def for_fixture():
    return 114

def steady():
    return 115

def elsewhere():
    return 116

def numbers(flag):
    if flag:
        yield 117

class Base:
    def size(self):
        return 1

class Child(Base):
    def size(self):
        return super().size() + 118

def branch(flag):
    if flag:
        return 119
    return 120

def unused():
    return 121

if __name__ == "__main__":
    print(elsewhere() + 122)
"""

TESTS = """
import importlib, multiprocessing, os, subprocess, sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
import pytest
import lib
from lib import imported
from mutator.check import for_all, gen

def test_constant(): assert lib.LIMIT == 101
def test_table(): assert lib.TABLE == {"a": 102}
def test_default(): assert lib.padded() == 103
def test_decorator(): assert lib.one() == 104
def test_class_body(): assert lib.Box.side == 105
def test_enum(): assert lib.Level.HIGH.value == 106
def test_imported(): assert imported() == 107
def test_closure(): assert lib.add_one(0) == 109
def test_partial(): assert lib.of_zero() == 109
def test_factory(): assert lib.Order().quantity == 110
def test_registry(): assert lib.REGISTRY["r"]() == 111
def test_generator(): assert list(lib.numbers(False)) == []
def test_super(): assert lib.Child().size() == 119
def test_branch_taken(): assert lib.branch(True) == 119
def test_branch_not_taken(): assert lib.branch(False) == 120

@pytest.mark.parametrize("size", lib.SIZES)
def test_size(size): assert size < 10

@pytest.mark.parametrize("colour", lib.COLOURS)
def test_colour(colour): assert colour.islower()

@for_all(x=gen.integers(lib.BOTTOM, lib.BOTTOM + 5))
def test_generated(x): assert x <= 5

def test_warms_caches(): lib.cached(), lib.lazy()
def test_on_disk(): assert lib.on_disk() == 123
def test_cached(): assert lib.cached() == 112
def test_lazy(): assert lib.lazy() == 113

@pytest.fixture(scope="module")
def per_module(): return lib.for_fixture()
@pytest.fixture(scope="session")
def per_session(): return lib.for_fixture()
def test_makes_fixtures(per_module, per_session): pass
def test_module_fixture(per_module): assert per_module == 114
def test_session_fixture(per_session): assert per_session == 114

def test_clears_environment():
    os.environ.clear()
    assert lib.steady() == 115

def test_changes_folder(tmp_path):
    os.chdir(tmp_path)
    assert lib.steady() == 115

def test_reloads(): assert importlib.reload(lib).steady() == 115

def test_imports_anew():
    del sys.modules["lib"]
    assert importlib.import_module("lib").steady() == 115

def test_imports_late():
    import late
    assert late.VALUE == late.value() == 1

def test_imports_late_again():
    import late
    assert late.VALUE == 1

def test_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(lib.elsewhere).result() == 116

def python(*arguments, **options):
    return int(subprocess.check_output([sys.executable, *arguments], **options))

CALL = "import lib; print(lib.elsewhere())"
def test_subprocess(): assert python("-c", CALL) == 116
def test_bare_subprocess(): assert python("-c", CALL, env={}) == 116
def test_script(): assert python("lib.py") == 238
def test_module(): assert python("-m", "lib") == 238

def test_spawned():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert pool.submit(lib.elsewhere).result() == 116
"""

# Each of these mutants adds one to a number, and only the test of its name can tell.
AT_IMPORT = {
    "constant": 101,
    "table": 102,
    "default": 103,
    "decorator": 104,
    "class_body": 105,
    "enum": 106,
}
CAPTURED = {"imported": 107, "closure": 108, "partial": 109, "factory": 110, "registry": 111}
OTHERS = {
    "cached": 112,
    "lazy": 113,
    "fixture": 114,
    "steady": 115,
    "elsewhere": 116,
    "branch": 119,
    "unused": 121,
}

LATE_MUTANTS = """
[[mutant]]
name = "late"
file = "late.py"
find = "0 + 1"
replace = "2"
"""


@pytest.fixture(scope="module")
def ran(module_project):
    numbers = AT_IMPORT | CAPTURED | OTHERS
    module_project.write({"lib.py": SOURCE, "test_lib.py": TESTS})
    module_project.name_mutants(
        "lib.py",
        **{name: (str(number), str(number + 1)) for name, number in numbers.items()},
        on_disk=("123", "0"),
        main=("122", "0"),
        renamed=("[1, 2, 3]", "[1, 20, 3]"),
        vanished=('["red", "green"]', '["red"]'),
        shifted=("BOTTOM = 0", "BOTTOM = 1"),
        no_yield=("yield 117", "pass"),
        no_super=("super().size() + 118", "118"),
        broken=('fill("a")', "fill()"),
    )
    mutants = (module_project.root / "mutants.toml").read_text() + LATE_MUTANTS
    late = "def value():\n    return 0 + 1\n\nVALUE = value()\n"
    return module_project.write({"mutants.toml": mutants, "late.py": late}).run_named()


# These start a Python that takes no probes, so they count as reaching all that it reads.
UNPROBED = ("test_bare_subprocess", "test_script")


def probed(ran, mutant):
    outcomes = ran.outcomes(mutant)
    return {test: how for test, how in outcomes.items() if test not in UNPROBED or how != "passed"}


def caught(ran, mutant):
    return {test: outcome for test, outcome in ran.outcomes(mutant).items() if outcome != "passed"}


def test_every_test_of_the_project_is_usable(ran):
    assert [prop["id"] for prop in ran.matrix["properties"] if prop["unusable"]] == []
    assert "No shortcut works" not in ran.err


@pytest.mark.parametrize("name", AT_IMPORT)
def test_code_that_runs_at_import_is_judged(ran, name):
    assert caught(ran, name) == {f"test_{name}": "killed"}


@pytest.mark.parametrize("name", CAPTURED)
def test_a_function_that_was_captured_earlier_is_mutated_too(ran, name):
    assert caught(ran, name) == {f"test_{name}": "killed"}


def test_a_case_whose_id_changed_is_matched_by_position(ran):
    assert caught(ran, "renamed") == {"test_size[2]": "killed"}


def test_a_case_that_vanished_is_skipped(ran):
    assert caught(ran, "vanished") == {"test_colour[green]": "skipped"}


def test_a_generator_built_at_import_gives_the_mutants_values(ran):
    assert caught(ran, "shifted") == {"test_generated": "killed"}
    assert ran.cell("shifted", "test_generated")["counterexample"] == {"x": "6"}


def test_a_mutant_that_breaks_the_import_is_no_propertys_kill(ran):
    assert ran.mutant("broken")["status"] == "broke_import"
    assert "missing 1 required positional argument" in ran.mutant("broken")["note"]
    assert ran.outcomes("broken") == {}


@pytest.mark.parametrize("name", ["cached", "lazy"])
def test_a_cache_does_not_hide_the_code_from_a_later_test(ran, name):
    assert probed(ran, name) == {"test_warms_caches": "passed", f"test_{name}": "killed"}


def test_a_cache_in_the_temporary_folder_does_not_outlive_the_unmutated_run(ran):
    assert probed(ran, "on_disk") == {"test_on_disk": "killed"}


def test_a_wide_fixture_counts_for_every_test_that_uses_it(ran):
    assert probed(ran, "fixture") == {
        "test_makes_fixtures": "passed",
        "test_module_fixture": "killed",
        "test_session_fixture": "killed",
    }


def test_a_test_cannot_shake_the_mutant_off(ran):
    tests = ["test_clears_environment", "test_changes_folder", "test_reloads", "test_imports_anew"]
    assert probed(ran, "steady") == dict.fromkeys(tests, "killed")


def test_a_module_that_tests_import_late_is_mutated_for_each_of_them(ran):
    assert ran.outcomes("late") == {
        "test_imports_late": "killed",
        "test_imports_late_again": "killed",
    }


@pytest.mark.parametrize(
    "place", ["thread", "subprocess", "bare_subprocess", "script", "module", "spawned"]
)
def test_the_mutant_follows_the_code_into_threads_and_subprocesses(ran, place):
    assert ran.outcomes("elsewhere")[f"test_{place}"] == "killed"


def test_a_main_block_is_judged_by_the_tests_that_run_it(ran):
    assert probed(ran, "main") == {"test_script": "killed", "test_module": "killed"}


def test_a_dropped_yield_matters_though_its_line_never_runs(ran):
    assert probed(ran, "no_yield") == {"test_generator": "crashed"}


def test_a_method_that_loses_its_super_call_is_still_loaded(ran):
    assert probed(ran, "no_super") == {"test_super": "killed"}


def test_a_named_mutant_is_reached_only_when_its_node_runs(ran):
    assert probed(ran, "branch") == {"test_branch_taken": "killed"}
    assert probed(ran, "unused") == {}
