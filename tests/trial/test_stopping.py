"""However a run ends, nothing is damaged, and the next run goes on from there."""

import json
import os
import signal
import subprocess

import pytest

pytestmark = pytest.mark.slow

SOURCE = """
import os, subprocess, sys, time

def double(x):
    return x * 2

def wait_at_gate():
    gate = os.environ["GATE"]
    if not os.path.exists(gate + ".open"):
        open("litter", "w").close()
        sleep = [sys.executable, "-c", "import time; time.sleep(99)"]
        subprocess.Popen(sleep, start_new_session=True)
        open(gate + ".reached", "w").close()
    while not os.path.exists(gate + ".open"):
        time.sleep(0.02)
"""

# Unmutated it waits a little, which makes the harness patient with the mutant at the gate.
TESTS = "import lib, time\ndef test_double(): time.sleep(0.05); assert lib.double(2) == 4\n"
ARGUMENTS = ("run", "--only", "named", "--jobs", 1)
ALL_KILLED = {"first": "killed", "held": "killed", "last": "killed"}


@pytest.fixture
def gated(project):
    """Its second mutant waits until the test opens the gate."""
    project.env["GATE"] = str(project.root.parent / "gate")
    return project.write({"lib.py": SOURCE, "test_lib.py": TESTS}).name_mutants(
        "lib.py", first=("x * 2", "x * 3"), held=("x * 2", "wait_at_gate()"), last=("x * 2", "x")
    )


@pytest.fixture
def start(gated):
    started = []

    def start():
        started.append(
            subprocess.Popen(
                gated.command(*ARGUMENTS),
                cwd=gated.root,
                env=gated.env,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
                # A shell starts background jobs with this signal ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        )
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def open_gate(project):
    (project.root.parent / "gate.open").touch()


def is_at_gate(project):
    return (project.root.parent / "gate.reached").exists()


def saved_statuses(project):
    matrix = json.loads((project.root / "mutator-report/matrix.json").read_text())
    return {mutant["id"]: mutant["status"] for mutant in matrix["mutants"]}


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_loses_only_the_mutant_in_hand(
    gated, start, name, wait_until, processes_in, files_of
):
    before, process = files_of(gated), start()
    assert wait_until(lambda: is_at_gate(gated))
    os.killpg(process.pid, getattr(signal, name))
    _, said = process.communicate()
    assert wait_until(lambda: not processes_in(gated))
    assert "Judging: 0 of 3" in said
    assert "Traceback" not in said
    assert files_of(gated) == before
    if name == "SIGKILL":
        assert not (gated.root / "mutator-report/matrix.json").exists()
    else:
        assert process.returncode == 130
        assert saved_statuses(gated) == {"first": "killed", "held": "pending", "last": "pending"}
    open_gate(gated)
    assert "Ran 2 cells, and took 1 from the cache." in gated.mutator(*ARGUMENTS).err
    assert saved_statuses(gated) == ALL_KILLED


def test_a_run_that_is_out_of_time_says_that_it_is_incomplete(gated, processes_in, wait_until):
    ran = gated.mutator(*ARGUMENTS, "--max-time", 0.001)
    assert (ran.status, ran.matrix["complete"]) == (3, False)
    assert set(saved_statuses(gated).values()) == {"pending"}
    assert wait_until(lambda: not processes_in(gated))
    open_gate(gated)
    assert gated.mutator(*ARGUMENTS).status == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_leaves_no_half_written_report(gated):
    open_gate(gated)
    out = gated.root / "mutator-report"
    out.mkdir()
    (out / ".matrix.json.partial").symlink_to("/dev/full")
    ran = gated.mutator(*ARGUMENTS)
    assert ran.status == 3
    assert "No space left on device" in ran.err
    assert {path.name for path in out.iterdir()} == {
        "mutator-cache.sqlite",
        "mutator-cache.sqlite.lock",
    }
    assert "from the cache" in gated.mutator(*ARGUMENTS).err
    assert saved_statuses(gated) == ALL_KILLED


FULL_SCRATCH = """
import errno, sys

def refuse(event, arguments):
    if event == "open" and "recording-" in str(arguments[0]):
        raise OSError(errno.ENOSPC, "No space left on device")

sys.addaudithook(refuse)
"""


def test_a_full_temporary_folder_gets_a_message_and_no_traceback(gated):
    tests = "from mutator.check import for_all\n@for_all(x=bool)\ndef test_any(x): pass\n"
    ran = gated.write({"conftest.py": FULL_SCRATCH, "test_lib.py": tests}).mutator(*ARGUMENTS)
    assert ran.status == 3
    assert "No space left on device" in ran.err
    assert "Traceback" not in ran.err


def test_a_second_run_on_one_folder_waits_for_the_first(gated, start, wait_until):
    first = start()
    assert wait_until(lambda: is_at_gate(gated))
    second = start()
    assert second.stderr.readline().startswith("Waiting for another run")
    open_gate(gated)
    assert (first.wait(), second.wait()) == (0, 0)
    assert saved_statuses(gated) == ALL_KILLED
