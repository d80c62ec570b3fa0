"""pytest's session begins and ends as it does without Mutator, and its trouble is shown."""

import os
import signal
import subprocess
import sys
from collections import Counter

import psutil
import pytest

pytestmark = pytest.mark.ci  # for its length

LIBRARY = "import time\nLIMIT = 1 + 1\ndef double(x):\n    return x * 2\n"
MUTANTS = {
    "wrong": ("x * 2", "x * 3"),
    "same": ("x * 2", "x + x"),
    "spins": ("return x * 2", "while True: abs(x)"),
    "waits": ("x * 2", "time.sleep(99)"),
    "at_import": ("1 + 1", "3"),
    "breaks": ("1 + 1", "1 + ''"),
}
LOGGING = """
import atexit, os, uuid, weakref
import pytest

def set_up(what):
    name = f"{what} {uuid.uuid4()}"
    def log(event):
        with open(os.environ["LOG"], "a") as file:
            file.write(f"{event} {name}\\n")
    log("up")
    return lambda: log("down")

atexit.register(set_up("atexit"))

def pytest_configure(config):
    config.add_cleanup(set_up("cleanup"))

@pytest.fixture(scope="session")
def server(request):
    atexit.register(set_up("late-atexit"))
    request.config.add_cleanup(set_up("late-cleanup"))
    weakref.finalize(pytest, set_up("finalizer"))
    tear_down = set_up("fixture")
    yield
    tear_down()
"""
HOOKS = """
def pytest_sessionstart(session):
    session.config.stop, session.config.remove = set_up("session"), set_up("config")

def pytest_sessionfinish(session):
    session.config.stop()

def pytest_unconfigure(config):
    config.remove()
"""
TESTS = "import lib\ndef test_double(server): assert lib.double(2) == 4\n"


def logged(project):
    lines = (project.root.parent / "log").read_text().splitlines()
    return [Counter(line.partition(" ")[2] for line in lines if line.startswith(e)) for e in "ud"]


@pytest.fixture
def logging_project(project):
    project.env["LOG"] = str(project.root.parent / "log")
    return project.write({"lib.py": LIBRARY, "test_lib.py": TESTS, "conftest.py": LOGGING + HOOKS})


@pytest.mark.parametrize("conftest", [LOGGING, LOGGING + HOOKS], ids=["forks", "own hooks"])
def test_what_was_set_up_is_torn_down_once(logging_project, conftest):
    project = logging_project.write({"conftest.py": conftest}).name_mutants("lib.py", **MUTANTS)
    ran = project.run("--only", "named", "--jobs", 2)
    assert [mutant["status"] for mutant in ran.matrix["mutants"]] == [
        *("killed", "survived", "timeout", "timeout", "survived", "broke_import")
    ]
    ups, downs = logged(project)
    assert len({name.split()[0] for name in ups}) == 6 + 2 * (HOOKS in conftest)
    assert downs == ups


def test_an_interrupted_run_tears_down_too(logging_project, wait_until):
    waits = "open(__import__('os').environ['LOG'] + '.waiting', 'w') and time.sleep(99)"
    project = logging_project.name_mutants("lib.py", waits=("x * 2", waits))
    command = project.command("run", "--only", "named")
    with subprocess.Popen(command, cwd=project.root, env=project.env) as run:
        assert wait_until((project.root.parent / "log.waiting").exists)
        run.terminate()
    ups, downs = logged(project)
    assert (run.returncode, downs) == (130, ups)


def test_workers_look_like_those_of_xdist(project):
    conftest = """
        import os

        def pytest_configure(config):
            os.environ["DATABASE"] = "test_" + config.workerinput["workerid"]

        def pytest_sessionstart(session):
            if not hasattr(session.config, "workerinput"):  # the controller's job
                os.environ["SERVER"] = "up"
    """
    tests = """
        import os, lib

        def test_double(request):
            worker = request.config.workerinput["workerid"]
            assert worker == os.environ["PYTEST_XDIST_WORKER"] in ("gw0", "gw1")
            assert (os.environ["DATABASE"], os.environ["SERVER"]) == (f"test_{worker}", "up")
            assert request.config.workerinput["workercount"] == lib.double(1)
    """
    project.write({"lib.py": LIBRARY, "conftest.py": conftest, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", same=MUTANTS["same"]).run("--only", "named", "--jobs", 2)
    assert ran.outcomes("same") == {"test_double": "passed"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"conftest.py": "def pytest_configure(wrong): pass"}, "{'wrong'} are declared"),
        (
            {
                "conftest.py": "import warnings\ndef pytest_configure(): warnings.warn('too old')",
                "pytest.ini": "[pytest]\nfilterwarnings = error",
            },
            "too old",
        ),
        ({"conftest.py": "import os\nos.write(2, b'no licence')\nos.abort()"}, "Aborted"),
        ({"conftest.py": "print('Set DATABASE first.')\nraise SystemExit(1)"}, "Set DATABASE"),
    ],
    ids=["hook", "warning", "death", "exit"],
)
def test_when_pytest_cannot_start_its_own_output_is_shown(project, files, said):
    project.env["PYTHONWARNINGS"] = "error::UserWarning"
    ran = project.write({"lib.py": LIBRARY, **files}).run("--jobs", 1)
    assert ran.status == 3
    assert said in ran.err
    assert "fault in Mutator" not in ran.err


DIES_IN_ONE_FORK = """
import os
SIZE, mutated = os.path.getsize("lib.py"), []
os.register_at_fork(
    before=lambda: mutated.append(os.path.getsize("lib.py") != SIZE),
    after_in_child=lambda: mutated[-1] and sum(mutated) == 1 and os._exit(9),
)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_waiting_process_that_is_killed_is_replaced(project):
    tests = """
        import os, signal, psutil, lib

        def test_double():
            if lib.double(1) == 3:
                for parent in psutil.Process().parents():
                    if "mutator.worker" not in parent.cmdline():
                        break
                    parent.kill()
            assert lib.double(2) == 4
    """
    project.write({"lib.py": LIBRARY, "test_lib.py": tests})
    mutants = {name: MUTANTS[name] for name in ("wrong", "same", "at_import")}
    ran = project.name_mutants("lib.py", **mutants).run_named()
    assert [m["status"] for m in ran.matrix["mutants"]] == ["killed", "survived", "survived"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_fork_that_dies_at_once_is_no_catch(project):
    tests = f"{DIES_IN_ONE_FORK}\nimport lib\ndef test_double(): assert lib.double(2) == 4\n"
    mutants = {f"same_{n}": ("x * 2", f"x * 2 + {n} - {n}") for n in range(2)}
    project.write({"lib.py": LIBRARY, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", **mutants).run_named()
    assert [ran.outcomes(name) for name in mutants] == [{"test_double": "passed"}] * 2


def test_a_slow_test_is_no_timeout_because_others_hang(project):
    library = """
        import time
        def work(hangs):
            return 0
        def burn(seconds):
            end = time.process_time() + seconds
            while time.process_time() < end:
                pass
            return 0
    """
    tests = """
        import pytest, lib
        def test_hangs(): assert lib.work(True) == 0
        def test_slow(): assert lib.work(False) == 0
        @pytest.mark.parametrize("n", range(3))
        def test_hangs_too(n): assert lib.work(True) == 0
        @pytest.mark.parametrize("n", range(300))
        def test_other(n): pass
    """
    project.write({"lib.py": library, "test_lib.py": tests})
    mutant = '[[mutant]]\nname = "m"\nfile = "lib.py"\nfunction = "work"\nreplace = "{}"\n'
    project.name_mutants("lib.py").write(
        {"mutants.toml": mutant.format("burn(0.1 + 99 * hangs); return 0")}
    )
    assert list(project.run_named().outcomes("m").items()) == [
        ("test_slow", "passed"),
        ("test_hangs", "timeout"),
        *((f"test_hangs_too[{n}]", "skipped") for n in range(3)),
    ]


def test_after_a_kill_the_next_run_clears_away_the_old_copies(project, tmp_path, wait_until):
    (scratch := tmp_path / "scratch").mkdir()
    project.env["TMPDIR"] = str(scratch)
    tests = "import time, lib\ndef test_it(): open('litter', 'w'); time.sleep(99); lib.double(1)"
    project.write({"lib.py": LIBRARY, "test_lib.py": tests})
    with subprocess.Popen(project.command("run"), cwd=project.root, env=project.env) as run:
        assert wait_until(lambda: list(scratch.glob(f"*/0/fs{project.root}/litter")))
        family = [psutil.Process(run.pid), *psutil.Process(run.pid).children(recursive=True)]
        for number in (signal.SIGSTOP, signal.SIGKILL):
            for process in family:
                os.kill(process.pid, number)
    assert not (project.root / "litter").exists()
    assert len(list(scratch.iterdir())) == 1
    project.write({"test_lib.py": "import lib\ndef test_it(): assert lib.double(3) == 6"})
    assert project.name_mutants("lib.py", wrong=MUTANTS["wrong"]).run_named().status == 0
    assert list(scratch.iterdir()) == []


SLOW_FIXTURE = """
import os, threading, time, pytest, lib

@pytest.fixture(scope="session")
def server():
    with open(os.environ["LOG"], "a") as log:
        log.write("up server\\n")
    time.sleep(0.15)
    {holds}
    yield lib.banner()
    with open(os.environ["LOG"], "a") as log:
        log.write("down server\\n")
"""
SERVED = """
SEEN = []
def banner():
    return "hello"
def double(x):
    return x * 2
def remember(x):
    return x
"""
SERVED_TESTS = """
import lib
def test_banner(server): assert server == "hello"
def test_double(server): assert lib.double(2) == 4
def test_remembers(server): lib.remember(4)
def test_fresh(server): assert lib.double(0) == 0 and not lib.SEEN
"""


@pytest.mark.parametrize(
    "holds",
    [
        "open('made', 'w').close()",
        "threading.Thread(target=time.sleep, args=[99], daemon=1).start()",
    ],
    ids=["a file", "a thread"],
)
def test_a_slow_fixture_is_not_set_up_for_each_mutant(logging_project, holds):
    files = {"conftest.py": SLOW_FIXTURE.format(holds=holds), "lib.py": SERVED}
    wrong = {f"wrong_{n}": ("x * 2", f"x * {n}") for n in range(3, 33)}
    project = logging_project.write(files | {"test_lib.py": SERVED_TESTS}).name_mutants(
        "lib.py", in_fixture=('"hello"', '"bye"'), leaks=("return x", "SEEN.append(x)"), **wrong
    )
    ran = project.run_named()
    assert all(ran.outcomes(m) == {"test_double": "killed", "test_fresh": "passed"} for m in wrong)
    assert ran.outcomes("in_fixture")["test_banner"] == "killed"
    assert ran.cell("leaks", "test_fresh")["failure"].startswith("Only after the tests before it")
    ups, downs = logged(project)
    assert ups == downs
    assert ups["server"] < 20
