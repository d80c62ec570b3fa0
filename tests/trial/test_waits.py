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
                sum(range(10_000))  # the worker's clock counts no time in system calls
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
