"""The shortcuts that spare processes and pytest's protocol give the cells of a run without any."""

import textwrap

import pytest

LIBRARY = """
def logged(function):
    def wrapper(n):
        return function(n) + 1 if n < 5 else 0
    return wrapper

@logged
def double(n):
    return n * 2

def pop_last(items):
    return items.pop() if items else 0

def parse(text):
    return int(text.strip() or "0")
"""

TESTS = """
import unittest, pytest, lib

@pytest.fixture(params=[" 1", "2 "])
def text(request):
    yield request.param
    assert lib.parse("") == 0

def test_parse(text, monkeypatch):
    monkeypatch.setenv("TEXT", text)
    assert lib.parse(text) > 0

@pytest.mark.parametrize("items", [[1, 1, 1, 1, 1, 1, 1]])
def test_pop_last(items):
    assert lib.pop_last(items) == 1

class TestDouble(unittest.TestCase):
    def setUp(self):
        self.three = lib.double(1)
        self.addCleanup(lambda: self.assertEqual(lib.double(9), 0))

    def test_in_subtests(self):
        for n in (0, 4):
            with self.subTest(n):
                self.assertEqual(lib.double(n), 2 * n + 1)

    def test_skips(self):
        if self.three != 3:
            self.skipTest("not three")
"""

# So much to watch that several tests share one look at it.
LARGE_STATE = """
TABLE = [[n] for n in range(20_000)]
MODE = ["strict"]

def lenient(work):
    MODE[0] = "lenient"
    result = work()
    MODE[0] = "strict"
    return result

def mode():
    return MODE[0]
"""
LEAKING_TESTS = """
import lib
def test_first(): assert lib.lenient(lambda: 1) == 1
def test_second():
    assert lib.mode() == "strict"
    lib.lenient(int)
def test_third():
    lib.lenient(int)
    assert lib.mode() == "strict"
"""


@pytest.fixture(scope="module")
def runs(module_project):
    module_project.write({"lib.py": LIBRARY, "test_lib.py": TESTS})
    options = {"usual": (), "first": ("--first-kill",), "reference": ("--reference",)}
    return {
        name: module_project.run("--sample", 14, *each, out=f"../{name}")
        for name, each in options.items()
    }


def outcomes(ran):
    return {mutant["id"]: ran.outcomes(mutant["id"]) for mutant in ran.matrix["mutants"]}


@pytest.mark.ci  # for its length
def test_closures_fixtures_and_unittest_cases_get_the_cells_of_the_reference(runs):
    assert outcomes(runs["usual"]) == outcomes(runs["reference"])
    assert {"killed", "survived"} <= {m["status"] for m in runs["usual"].matrix["mutants"]}


@pytest.mark.ci
def test_mutants_that_share_a_process_get_the_statuses_of_the_reference(runs):
    first, reference = (
        [m["status"] for m in runs[n].matrix["mutants"]] for n in ("first", "reference")
    )
    assert first == reference


def test_tests_that_share_a_look_at_the_state_keep_their_own_cells(project):
    project.write({"lib.py": LARGE_STATE, "test_lib.py": LEAKING_TESTS})
    ran = project.name_mutants("lib.py", leaks=('MODE[0] = "strict"', "pass")).run_named()
    assert ran.outcomes("leaks") == {
        "test_first": "passed",
        "test_second": "passed",
        "test_third": "killed",
    }


def test_a_variable_that_one_test_sets_and_a_later_one_resets_hides_no_catch(project):
    library = """
        TABLE = [[n] for n in range(20_000)]
        MODE = None
        def mode():
            return MODE or "fast"
    """
    tests = """
        import lib
        def test_sets(): lib.MODE = "fast"; lib.mode()
        def test_reads(): assert lib.mode() == "fast"
        def test_resets(): lib.mode(); lib.MODE = None
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", slow=('"fast"', '"slow"')).run_named()
    assert ran.outcomes("slow")["test_reads"] == "killed"


# In each, `test_held` gets its answer from code that was under way before any mutant came.
HELD_CODE = {
    "a closure that a slow fixture has called": """
        @pytest.fixture(scope="session")
        def value():
            time.sleep(0.2)
            return lib.double(4)
        def test_held(value): assert value == 8
        def test_direct(): assert lib.double(5) == 10
    """,
    "a loop in a thread": """
        jobs, results = queue.Queue(), queue.Queue()
        threading.Thread(target=lib.serve, args=(jobs, results), daemon=True).start()
        def test_held():
            jobs.put(4)
            assert results.get() == 8
    """,
}


@pytest.mark.parametrize(
    ("tests", "mutant"), [*zip(HELD_CODE.values(), ["closure", "loop"], strict=True)], ids=HELD_CODE
)
def test_code_that_is_held_elsewhere_meets_the_mutant(project, tests, mutant):
    library = """
        def doubled(function):
            return lambda n: function(n) * 2
        double = doubled(int)
        def serve(jobs, results):
            while job := jobs.get():
                results.put(job + job)
    """
    imports = "import queue, threading, time, pytest, lib\n"
    project.write({"lib.py": library, "test_lib.py": imports + textwrap.dedent(tests)})
    project.name_mutants("lib.py", closure=("function(n) * 2", "0"), loop=("job + job", "0"))
    ran = project.run_named("--mutant", mutant)
    assert ran.outcomes(mutant)["test_held"] == "killed"
    assert "without shortcuts" not in ran.err


def test_a_skipped_subtest_does_not_end_the_search_for_a_first_kill(project):
    tests = """
        import unittest, lib
        class TestParse(unittest.TestCase):
            def test_parse(self):
                for text in (None, "1"):
                    with self.subTest(text):
                        if text is None:
                            self.skipTest("no text")
                        self.assertEqual(lib.parse(text), 1)
    """
    project.write({"lib.py": LIBRARY, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", zero=("text.strip()", "''")).run_named("--first-kill")
    assert ran.mutant("zero")["status"] == "killed"
    assert "without shortcuts" not in ran.err


def test_a_first_kill_among_few_tests_needs_the_original_to_pass_with_just_those(project):
    project.write({"lib.py": "LIMIT = 5\nNAMES = []\nOTHER = 1\n"})
    project.write(
        {f"test_{n}.py": "import lib\nlib.NAMES.append(1)\ndef test_any(): pass" for n in "abc"}
    )
    tests = {
        "test_limit.py": "import lib\ndef test_limit(): assert lib.LIMIT == 5",
        "test_other.py": "import lib\ndef test_other(): assert lib.OTHER and len(lib.NAMES) == 3",
        "test_names.py": "import lib\nassert lib.NAMES\ndef test_names(): pass",
    }
    edits = {"limit": ("5", "6"), "other": ("1", "2"), "names": ("[]", "list()")}
    ran = project.write(tests).name_mutants("lib.py", **edits).run_named("--first-kill")
    assert [ran.mutant(name)["status"] for name in edits] == ["killed", "survived", "survived"]
    assert not any(prop["unusable"] for prop in ran.matrix["properties"])


def test_a_user_who_wants_no_bytecode_gets_none_outside_the_copy(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/helper.py").write_text("TWO = 2")
    project.env |= {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": str(tmp_path / "elsewhere")}
    tests = """
        import sys, helper, lib
        def test(): assert sys.dont_write_bytecode and lib.TWO == helper.TWO
    """
    project.write({"lib.py": "TWO = 2", "test_lib.py": tests})
    ran = project.name_mutants("lib.py", three=("2", "3")).run_named()
    assert ran.outcomes("three") == {"test": "killed"}
    assert not list(tmp_path.rglob("__pycache__"))


def test_a_first_kill_among_few_tests_is_found_in_each_kind_of_test(project):
    library = '''
        FOR_CASE, FOR_METHOD, FOR_DOCTEST, FOR_IDS = 1, 2, 3, 4
        def for_doctest():
            """
            >>> for_doctest()
            3
            """
            return FOR_DOCTEST
    '''
    tests = """
        import unittest, pytest, lib
        @pytest.mark.parametrize("n", range(60))
        def test_filler(n): pass
        @pytest.mark.parametrize("n", range(3))
        def test_for_case(n): assert n != 2 or lib.FOR_CASE == 1
        @pytest.mark.parametrize("n", [0, lib.FOR_IDS])
        def test_for_ids(n): assert n < 5
        class TestMethods(unittest.TestCase):
            @pytest.fixture(autouse=True)
            def debug(self): self.two = 2  # it has the name of a method of TestCase
            def test_other(self): pass
            def test_for_method(self): assert lib.FOR_METHOD == self.two
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    killers = {
        "1": "test_for_case[2]",
        "2": "test_for_method",
        "3": "lib.for_doctest",
        "4": "test_for_ids[4]",
    }
    project.name_mutants("lib.py", **{f"was_{n}": (n, "9") for n in killers})
    ran = project.run_named("--first-kill", "--", "--doctest-modules")
    assert not any(prop["unusable"] for prop in ran.matrix["properties"])
    found = {cell["mutant"][-1]: cell["property"].split("::")[-1] for cell in ran.matrix["cells"]}
    assert found == killers


def test_a_cache_hides_nothing_where_too_many_tests_leave_state_to_run_each_alone(project):
    library = """
        import functools
        SEEN = []
        @functools.cache
        def base(): return 10
    """
    tests = """
        import pytest, lib
        @pytest.mark.parametrize("n", range(40))
        def test_base(n):
            lib.SEEN.append(n)
            assert n != 3 or lib.base() == 10
            lib.base()
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", base=("10", "11")).run_named()
    assert ran.outcomes("base")["test_base[3]"] == "killed"
    assert "without shortcuts" not in ran.err


def test_the_last_of_many_survivors_is_checked_for_state_that_fails_a_later_test(project):
    library = "SEEN = []\ndef note():\n    SEEN.append(0)\n" + "".join(
        f"    int({n})\n" for n in range(1, 10)
    )
    tests = """
        import lib
        def test_notes(): lib.note()
        def test_later(): assert 99 not in lib.SEEN
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    edits = {f"m{n}": (f"int({n})", f"SEEN.append({11 * n})") for n in range(1, 10)}
    ran = project.name_mutants("lib.py", **edits).run_named()
    assert [ran.mutant(name)["status"] for name in edits] == ["survived"] * 8 + ["killed"]


def test_a_first_kill_does_not_rest_on_unseen_state_of_a_test_that_was_moved_ahead(project):
    library = """
        import mimetypes
        CLEAN = True
        def use():
            mimetypes.suffix_map[".x"] = ".y"
            if CLEAN:
                del mimetypes.suffix_map[".x"]
    """
    tests = """
        import mimetypes, lib
        def test_names(): assert ".x" not in mimetypes.suffix_map
        def test_use_clean(): lib.use()
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    ran = project.name_mutants("lib.py", dirty=("True", "False")).run_named("--first-kill")
    assert ran.mutant("dirty")["status"] == "survived"


@pytest.mark.slow
def test_the_last_of_many_survivors_is_checked_for_a_thread_that_keeps_pytest_alive(project):
    library = """
        import threading
        def start():
            x = 0
            threading.Thread(target=threading.Event().wait, daemon=True).start()
    """
    tests = "import time, lib\ndef test_start(): lib.start()\ndef test_slow(): time.sleep(0.5)"
    project.write({"lib.py": library, "test_lib.py": tests})
    edits = {name: ("0", repr(name)) for name in "abc"} | {"stays": ("True", "False")}
    ran = project.name_mutants("lib.py", **edits).run_named()
    assert [ran.mutant(name)["status"] for name in edits] == ["survived"] * 3 + ["killed"]


def test_a_catch_by_chance_sends_only_survivors_down_the_plain_path(project):
    library = "import random\ndef roll():\n    return 1 + (random.random() < 0.0)"
    project.write(
        {"lib.py": library, "test_lib.py": "import lib\ndef test(): assert lib.roll() == 1"}
    )
    project.name_mutants("lib.py", by_chance=("0.0", "0.5"), always=("1", "3"))
    # Under some seed it survives the shortcuts, and the check with plain pytest catches it.
    runs = (project.run_named("--seed", seed) for seed in range(12))
    ran = next(ran for ran in runs if "without shortcuts" in ran.err)
    assert "Judging without shortcuts: 0 of 1\n" in ran.err
    assert ran.mutant("always")["status"] == "killed"
