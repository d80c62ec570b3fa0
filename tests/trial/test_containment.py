"""Whatever a mutant does, it costs one cell, and leaves no process behind."""

import pytest

SOURCE = """
import ctypes, os, signal, subprocess, sys, threading, time

def risky(x):
    if x == 0:
        return 1000
    return x + 1

def spin():
    while True:
        pass

def leave_children():
    sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
    subprocess.Popen(sleep)
    subprocess.Popen(sleep, start_new_session=True)

def accepts(x):
    return not None

def slow():
    return 7
"""

TESTS = """
import lib
from mutator.check import for_all, gen

def test_before(): assert lib.risky(1) == 2
def test_risky(): assert lib.risky(0) == 1000
def test_after(): assert lib.risky(2) == 3

@for_all(x=gen.integers(0, 10**9))
def test_accepts(x): assert lib.accepts(x)

def test_slow(): assert lib.slow() == 7

@for_all(x=gen.integers(1, 100))
def test_property(x): assert lib.risky(x) == x + 1
"""

CRASHES = {
    "exits": "sys.exit(0)",
    "exits_hard": "os._exit(0)",
    "killed_by_signal": "os.kill(os.getpid(), signal.SIGKILL)",
    "interrupts": "raise KeyboardInterrupt",
    "recurses": "return risky(0)",
    "reads_input": "return input()",
    # Filling pages is the kernel's time, which the time cap leaves ample room for.
    "allocates": "held = [b'x' * 2**28 for _ in range(6)]\ntime.sleep(60)",
}
HANGS = {
    "floods": "while True: print('x' * 20)",
    "swallows": "while True:\n    try:\n        spin()\n    except BaseException:\n        pass",
    "has_children": "leave_children()\nspin()",
}


@pytest.fixture(scope="module")
def ran(module_project):
    # Each is wrong for other inputs too, so that the mutant has more cells to lose.
    body = "if x == 0:\n    return 1000\nreturn x + 1"
    edits = {
        name: (body, f"if x:\n    return min(x + 1, 2)\n{trouble}")
        for name, trouble in (CRASHES | HANGS).items()
    }
    module_project.write({"lib.py": SOURCE, "test_lib.py": TESTS}).name_mutants(
        "lib.py",
        **edits,
        dies_on_some=("x + 1", "os._exit(3) if x >= 1 else 0"),
        dies_while_shrinking=("not None", "7 * x < 5439 if 7 * x != 5439 else os._exit(3)"),
        stopped_a_while=("return 7", "time.sleep(0.3)\nreturn 7"),
    )
    return module_project.run("--only", "named", "--jobs", 2)


OTHER_CELLS = {"test_before": "passed", "test_after": "killed", "test_property": "killed"}


@pytest.mark.parametrize("mutant", [name for name in CRASHES if name != "allocates"])
def test_a_crash_costs_only_its_own_cell(ran, mutant):
    assert ran.outcomes(mutant) == OTHER_CELLS | {"test_risky": "crashed"}


@pytest.mark.parametrize("mutant", HANGS)
def test_a_hang_costs_only_its_own_cell(ran, mutant):
    assert ran.outcomes(mutant) == OTHER_CELLS | {"test_risky": "timeout"}


def test_memory_is_capped(ran):
    assert ran.outcomes("allocates") == OTHER_CELLS | {"test_risky": "crashed"}
    assert ran.cell("allocates", "test_risky")["failure"] == "It went over the memory cap."


def test_a_death_says_how_and_on_which_example(ran):
    cell = ran.cell("dies_on_some", "test_property")
    assert (cell["outcome"], cell["counterexample"]) == ("crashed", {"x": "1"})
    assert cell["failure"] == "The process died with exit status 3."


def test_a_kill_stands_though_the_process_dies_while_shrinking(ran):
    cell = ran.cell("dies_while_shrinking", "test_accepts")
    assert (cell["outcome"], cell["stopped_early"]) == ("killed", True)
    assert int(cell["counterexample"]["x"]) > 777


def test_time_spent_off_the_processor_is_no_timeout(ran):
    assert ran.outcomes("stopped_a_while") == {"test_slow": "passed"}


def test_a_flood_of_output_stays_out_of_the_report(ran):
    assert "x" * 20 not in ran.out + ran.err


def test_no_process_is_left(ran, module_project, processes_in, wait_until):
    assert ran.matrix["complete"]
    assert wait_until(lambda: not processes_in(module_project))


def test_an_interrupt_that_comes_just_after_a_test_costs_only_that_mutant(project):
    code = """
        import sys

        def interrupt_the_harness(frame, event, value):
            if frame.f_code.co_name == "_note_state":
                raise KeyboardInterrupt

        def one():
            return 1
    """
    project.write({"lib.py": code, "test_lib.py": "import lib\ndef test_one(): assert lib.one()"})
    late = ("return 1", "sys.setprofile(interrupt_the_harness)")
    ran = project.name_mutants("lib.py", late=late, zero=("return 1", "return 0")).run_named()
    assert ran.status == 0, ran
    assert ran.outcomes("late") == {"test_one": "crashed"}
    assert ran.outcomes("zero") == {"test_one": "killed"}
