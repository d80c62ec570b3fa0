"""Linux says how long a process will sleep, and when in doubt the answer is no time at all."""

import subprocess
import sys
from contextlib import contextmanager

import pytest

from mutator.wire.waits import seconds_asleep

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

IMPORTS = "import signal, sys, threading, time; forever = threading.Event().wait\n"


@contextmanager
def running(code):
    command = [sys.executable, "-c", IMPORTS + code]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("code", "least", "most"),
    [
        ("threading.Thread(target=forever).start(); forever()", 1e100, float("inf")),
        ("time.sleep(500)", 400, 500),
        ("threading.Timer(300, print).start(); forever()", 200, 300),
    ],
    ids=["deadlock", "sleep", "the first thread to wake"],
)
def test_it_is_known_when_a_process_will_wake(wait_until, code, least, most):
    with running(code) as process:
        assert wait_until(lambda: least < seconds_asleep(process.pid) <= most)


@pytest.mark.parametrize(
    "code",
    [
        "signal.signal(signal.SIGALRM, print)",
        "threading.Thread(target=sys.stdin.read).start()",
    ],
    ids=["a signal handler", "a thread that waits for input"],
)
def test_what_could_end_the_wait_leaves_it_unknown(wait_until, code):
    with running(f"{code}; print(flush=True); forever()") as process:
        process.stdout.readline()
        assert wait_until(lambda: "futex" in _wait_channel(process.pid))
        assert seconds_asleep(process.pid) == 0


def _wait_channel(pid):
    with open(f"/proc/{pid}/wchan") as file:
        return file.read()


def test_a_run_does_not_wait_out_a_deadlock(project):
    library = (
        "import threading\ndef work():\n    lock = threading.RLock()\n    with lock, lock: pass"
    )
    project.write({"lib.py": library, "test_lib.py": "import lib\ndef test_work(): lib.work()"})
    project.name_mutants("lib.py", stuck=("threading.RLock()", "threading.Lock()"))
    # Waiting it out would take longer than this.
    assert project.run_named("--max-time", 20).outcomes("stuck") == {"test_work": "timeout"}


def test_a_slow_test_gets_less_time_only_once_another_has_caught_the_mutant(project):
    library = """
        import time
        def work(checked):
            end = time.process_time() + 0.0
            while time.process_time() < end and not checked:
                sum(range(10_000))
            return 1
    """
    tests = """
        import lib
        def test_checks(): assert lib.work(True) == 1
        def test_runs(): lib.work(False)
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    both = (
        "end = time.process_time() + 0.0",
        "if checked: return 2\nend = time.process_time() + 1",
    )
    ran = project.name_mutants("lib.py", slow=("0.0", "1"), wrong_and_slow=both).run_named()
    assert ran.outcomes("slow") == {"test_checks": "passed", "test_runs": "passed"}
    assert ran.outcomes("wrong_and_slow") == {"test_checks": "killed", "test_runs": "timeout"}


WAITING = """
    import threading, time
    def finish():
        done = threading.Event()
        began = time.monotonic()
        threading.Thread(target=done.set, daemon=True).start()
        is_done = done.wait(5)
        return is_done
    def spin():
        thread = threading.Thread(target=int, daemon=True)
        thread.start()
        thread.join(3600)
"""
WAITING_TESTS = """
    import lib
    def test_finish(): assert lib.finish()
    def test_spin(): lib.spin()
"""


def waiting(project, **edits):
    project.write({"lib.py": WAITING, "test_lib.py": WAITING_TESTS})
    return project.name_mutants("lib.py", **edits)


def test_a_run_does_not_wait_for_a_timeout_that_nothing_can_forestall(project):
    stuck = "is_done = any(threading.Event().wait(6) for _ in range(3))"
    ran = waiting(project, stuck=("is_done = done.wait(5)", stuck)).run_named("--max-time", 15)
    assert ran.outcomes("stuck") == {"test_finish": "timeout"}


@pytest.mark.slow
def test_a_wait_after_which_the_test_passes_is_no_catch(project):
    passing = {
        "goes_on": "not threading.Event().wait(5)",
        "reads_the_clock": "threading.Event().wait(5) or time.monotonic() - began > 4",
        "is_woken": "threading.Timer(5, (late := threading.Event()).set).start() or late.wait(9)",
        "is_woken_by_a_sleeper": "threading.Thread(target=lambda: time.sleep(5) or done.set())"
        ".start() or time.sleep(0.05) or done.clear() or done.wait(9)",
    }
    edits = {name: ("done.wait(5)", text) for name, text in passing.items()}
    ran = waiting(project, **edits).run_named()
    assert {name: ran.mutant(name)["status"] for name in edits} == dict.fromkeys(edits, "survived")


def test_a_loop_in_another_thread_is_timed_by_its_cpu(project):
    loop = "lambda: any(0 for _ in iter(int, 1))"
    ran = waiting(project, loops=("int", loop)).run_named("--max-time", 12)
    assert ran.outcomes("loops") == {"test_spin": "timeout"}


def test_a_first_kill_is_a_failure_if_one_follows_a_hang_and_a_slow_pass_is_none(project):
    library = """
        import time
        def work(n):
            end = time.process_time() + 0.0
            while time.process_time() < end and n == 0:
                sum(range(10_000))
            return n
    """
    tests = """
        import pytest, lib
        @pytest.mark.parametrize("n", [0, 1])
        def test_work(n): assert lib.work(n) == n
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    both = ("end = time.process_time() + 0.0", "end, n = 1e9, n * 2")
    project.name_mutants("lib.py", slow=("0.0", "0.5"), hangs=("0.0", "1e9"), both=both)
    ran = project.run_named("--first-kill")
    statuses = [ran.mutant(name)["status"] for name in ("slow", "hangs", "both")]
    assert statuses == ["survived", "timeout", "killed"]


@pytest.mark.slow
def test_skipped_waits_count_for_each_example_and_leave_a_forked_child_alone(project):
    tests = """
        import multiprocessing, lib
        from mutator.check import for_all, gen
        @for_all(n=gen.integers(0, 4))
        def test_pauses(n):
            child = multiprocessing.get_context("fork").Process(target=int)
            child.start()
            child.join()
            assert child.exitcode == 0
            lib.pause()
    """
    library = "import threading\ndef pause():\n    threading.Event().wait(0)"
    project.write({"lib.py": library, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", longer=("0", "4.2")).run_named()
    assert ran.outcomes("longer") == {"test_pauses": "passed"}
