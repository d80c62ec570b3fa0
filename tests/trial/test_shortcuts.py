"""Each shortcut has a case on which taking it blindly would give a wrong cell."""

import pytest

LIBRARY = """
    import logging, subprocess, sys, time
    from pathlib import Path

    TOP = 9
    depth = [0]

    def nested(n):
        if n == 0:
            depth[0] += 1
            depth[0] -= 1
            return 0
        return n + depth[0]

    def wait(clock):
        while clock.is_early:
            pass
        return "done"

    def work(n):
        while n != 0:
            n -= 1
        return n

    def report(count):
        logging.getLogger("lib").warning("%d items", count)

    def cached():
        file = Path("cache.txt")
        if not file.exists():
            file.write_text(str(40 + 2))
        return int(file.read_text())

    def first(xs):
        return xs[0]
"""
TESTS = """
    import subprocess, sys, lib
    from hypothesis import given, strategies as st
    from mutator.check import for_all, gen

    @for_all(n=gen.integers(0, 9))
    def test_nested(n):
        assert lib.nested(n) == n

    class Clock:
        looks = 0
        @property
        def is_early(self):
            self.looks += 1
            return self.looks < 500_000

    def test_wait():
        assert lib.wait(Clock()) == "done"

    def test_hangs():
        assert lib.work(-0) == 0 and lib.work(1) == 0

    def test_is_only_slow():
        assert lib.work(2) == 0

    def test_report():
        lib.report(3)

    def test_cached():
        assert lib.cached() == 42

    def test_isolated_python():
        code = "import sys; sys.path.insert(0, '.'); import child; print(child.name())"
        assert subprocess.check_output([sys.executable, "-I", "-c", code]).strip() == b"plain"

    def test_python_without_site():
        code = "import sys; sys.path.insert(0, '.'); import child; print(child.name()); import py"
        ran = subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True)
        assert b"No module named 'py'" in ran.stderr
        assert ran.stdout.strip() == b"plain"

    @given(st.lists(st.integers(lib.TOP - 4, lib.TOP), min_size=1).map(lib.first))
    def test_bounds(n):
        assert n <= 9
"""


@pytest.fixture(scope="module")
def ran(module_project):
    module_project.write({"lib.py": LIBRARY, "test_lib.py": TESTS}).name_mutants(
        "lib.py",
        leaks_across_examples=("depth[0] -= 1", "pass"),
        same_wait=('"done"', 'str("done")'),
        hangs_or_crawls=("n -= 1", "n -= 2; sum(range(5_000_000))"),
        bad_log=('"%d items"', '"%d of %d items"'),
        hidden_by_a_file=("40 + 2", "40 - 2"),
        moves_the_bounds=("TOP = 9", "TOP = 99"),
    )
    in_a_child = '[[mutant]]\nname = "in_a_child"\nfile = "child.py"\nfind = "0"\nreplace = "1"\n'
    mutants = (module_project.root / "mutants.toml").read_text() + in_a_child
    child = "def name():\n    return ['plain', 'other'][0]\n"
    return module_project.write({"child.py": child, "mutants.toml": mutants}).run_named()


def test_state_that_a_mutant_leaks_reaches_the_examples_that_miss_its_site(ran):
    assert ran.outcomes("leaks_across_examples") == {"test_nested": "killed"}


def test_a_loop_that_waits_on_a_property_is_not_taken_for_endless(ran):
    assert ran.outcomes("same_wait") == {"test_wait": "passed"}


def test_a_mutant_that_hangs_one_test_may_just_slow_another_down(ran):
    assert ran.outcomes("hangs_or_crawls") == {
        "test_hangs": "timeout",
        "test_is_only_slow": "passed",
    }


def test_a_log_message_that_cannot_be_formatted_fails_as_it_does_under_pytest(ran):
    assert ran.outcomes("bad_log") == {"test_report": "crashed"}


def test_a_file_that_the_unmutated_run_left_hides_no_mutant_and_is_removed(ran, module_project):
    assert ran.outcomes("hidden_by_a_file") == {"test_cached": "killed"}
    assert not (module_project.root / "cache.txt").exists()


def test_an_isolated_python_gets_the_mutant_too(ran):
    tests = ("test_isolated_python", "test_python_without_site")
    assert ran.outcomes("in_a_child") == dict.fromkeys(tests, "killed")


def test_kept_parts_of_an_example_are_not_reused_once_their_strategy_has_changed(ran):
    assert ran.cell("moves_the_bounds", "test_bounds")["counterexample"] == {"n": "95"}
