"""Each mutant's status is what plain pytest says with its diff applied, in any project."""

import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.ci  # for its length

# Each situation is a small project, and edits to its `lib.py` with the status that they must get.
SITUATIONS = {
    "a loader that compiles in its own way": (
        {
            "conftest.py": """
                import importlib.machinery as m, importlib.util as u, sys
                class Doubling(m.SourceFileLoader):
                    def source_to_code(self, data, path):
                        return compile(data + b"\\nCHECKED = True", path, "exec")
                spec = u.spec_from_loader("lib", Doubling("lib", "lib.py"))
                spec.loader.exec_module(sys.modules.setdefault("lib", u.module_from_spec(spec)))
            """,
            "lib.py": "def fee(n):\n    return n * 3\n",
            "test_it.py": "import lib\ndef test_fee(): assert lib.CHECKED and lib.fee(2) == 6",
        },
        {("n * 3", "n * 4"): "killed", ("n * 3", "3 * n"): "survived"},
    ),
    "code that is compiled again from its text": (
        {
            "lib.py": """
                import inspect
                def fee(n):
                    return n * 3
                exec(inspect.getsource(fee))
            """,
            "test_it.py": "import lib\ndef test_fee(): assert lib.fee(2) == 6",
        },
        {("n * 3", "n * 4"): "killed"},
    ),
    "a compiler that rejects the probes": (
        {
            "lib.py": """
                def jit(function):
                    def call(n):
                        assert not function.__code__.co_names, "unknown global"
                        return function(n)
                    return call
                @jit
                def fee(n):
                    return n * 3
            """,
            "test_it.py": "import lib\ndef test_fee(): assert lib.fee(2) == 6",
        },
        {("n * 3", "n * 4"): "killed", ("n * 3", "3 * n"): "survived"},
    ),
    "code that runs where no probe can see it": (
        {
            "lib.py": """
                import types
                def fee(n):
                    return n * 3
                def rate():
                    return 7
                def unseen(function):
                    table = {"__mutator_hits__": bytearray(1000)}
                    return types.FunctionType(function.__code__, table)
            """,
            "test_it.py": """
                import lib
                def test_runs(): lib.fee(2)
                def test_fee(): assert lib.unseen(lib.fee)(2) == 6
                def test_rate(): assert lib.unseen(lib.rate)() == 7
            """,
        },
        {("n * 3", "n * 4"): "killed", ("7", "8"): "killed", ("n * 3", "3 * n"): "survived"},
    ),
    "a generator that exists before it has run": (
        {
            "lib.py": "def count():\n    yield 1\n    yield 2\nNUMBERS = count()\n",
            "test_it.py": "import lib\ndef test_all(): assert list(lib.NUMBERS) == [1, 2]",
        },
        {("2", "3"): "killed"},
    ),
    "tests that a mutant adds, stops skipping, removes or skips": (
        {
            "lib.py": "SIDES = 3\nON = False\nNAMES = 'abc'\ndef has_gpu():\n    return 0 > 1\n",
            "test_it.py": """
                import pytest, lib
                @pytest.mark.parametrize("n", range(lib.SIDES))
                def test_name(n): assert lib.NAMES[n]
                @pytest.mark.skipif(not lib.ON, reason="off")
                def test_on(): assert False
                def test_gpu():
                    if not lib.has_gpu(): pytest.skip("none")
                    assert False
                @pytest.mark.xfail
                def test_known_bug(): assert lib.NAMES == "abcd"
            """,
        },
        {
            ("3", "4"): "killed",
            ("3", "2"): "survived",
            ("False", "True"): "killed",
            ("0 > 1", "1"): "killed",
            ("'abc'", "'abcd'"): "survived",
        },
    ),
    "a test file or a conftest that no longer loads": (
        {
            "lib.py": "def tax(x):\n    return x * 2\ndef rate():\n    return 5\nLIMIT = 1 + 1\n",
            "conftest.py": "import lib\nRATE = 1 / lib.rate()\n",
            "test_it.py": "import lib\nTAX = lib.tax(2) + 1\ndef test_nothing(): pass",
        },
        {("x * 2", "None"): "killed", ("5", "0"): "killed", ("1 + 1", "1 + ''"): "broke_import"},
    ),
    "generators that a mutant widens": (
        {
            "lib.py": "SIDES = 6\nCOINS = 2\ndef is_small(n):\n    return n < 5\n",
            "test_it.py": """
                import lib
                from hypothesis import given, strategies as st
                from mutator.check import for_all, gen
                @given(st.integers(1, lib.SIDES))
                def test_die(n): assert n <= 6
                @for_all(n=gen.integers(1, lib.COINS))
                def test_coin(n): assert n <= 2
                @for_all(n=gen.integers(0, 9).filter(lib.is_small))
                def test_small(n): assert n < 5
            """,
        },
        {
            ("6", "7"): "killed",
            ("2", "3"): "killed",
            ("n < 5", "n <= 5"): "killed",
            ("6", "5"): "survived",
        },
    ),
    "tests that need the ones before them, in the order that a conftest sets": (
        {
            "lib.py": """
                ITEMS = []
                def add(x):
                    ITEMS.append(x + 0)
                def total():
                    return sum(ITEMS) * 2
            """,
            "conftest.py": "def pytest_collection_modifyitems(items): items.reverse()",
            "test_it.py": """
                import lib
                def test_total(): assert lib.total() == 6
                def test_other(): pass
                def test_add(): lib.add(3)
            """,
        },
        {("sum(ITEMS) * 2", "0"): "killed", ("x + 0", "0"): "killed", ("x + 0", "x"): "survived"},
    ),
    "state that a mutant leaves for a test which never runs its code": (
        {
            "lib.py": """
                import string
                BUSY = []
                def visible():
                    BUSY.append(1)
                    BUSY.pop()
                def hidden():
                    string.busy = True
                    del string.busy
            """,
            "test_it.py": """
                import string, lib
                def test_runs(): lib.visible(), lib.hidden()
                def test_idle(): assert not lib.BUSY and not hasattr(string, "busy")
            """,
        },
        {("BUSY.pop()", "pass"): "killed", ("del string.busy", "pass"): "killed"},
    ),
    "state that is too large to watch": (
        {
            "lib.py": """
                DEPTH, TABLE = [0], list(range(250_000))
                def nested(n):
                    if n == 0:
                        DEPTH[0] += 1
                        DEPTH[0] -= 1
                        return 0
                    return n + DEPTH[0]
            """,
            "test_it.py": """
                import lib
                from mutator.check import for_all, gen
                @for_all(n=gen.integers(0, 9))
                def test_nested(n): assert lib.nested(n) == n
            """,
        },
        {("DEPTH[0] -= 1", "pass"): "killed"},
    ),
    "a deadline that is set at collection": (
        {
            "lib.py": "import time\ndef valid(until):\n    time.sleep(0.3)\n    return 1 * until\n",
            "test_it.py": """
                import time, lib
                SOON = time.time() + 1.5
                def test_valid(): assert lib.valid(SOON) > time.time()
            """,
        },
        {("1 * until", f"until + {n}e-9"): "survived" for n in range(6)},
    ),
    "a helper process, an open database and a temporary folder from collection": (
        {
            "lib.py": "def add(db, name):\n    db.execute('insert into t values (?)', [name])\n",
            "conftest.py": """
                import os, sqlite3, subprocess, tempfile
                CAT = subprocess.Popen(["cat"], stdin=-1, stdout=-1, bufsize=0)
                DB = sqlite3.connect(os.path.join(tempfile.mkdtemp(), "db"), isolation_level=None)
                DB.execute("create table t (name)")
            """,
            "test_it.py": """
                import subprocess, lib
                from conftest import CAT, DB
                def test_spawns(): subprocess.run(["true"]), lib.add(DB, "Bo")
                def test_add():
                    lib.add(DB, "Ann")
                    CAT.stdin.write(b"x\\n")
                    assert CAT.stdout.readline() and ("Ann",) in DB.execute("select * from t")
            """,
        },
        {("[name]", "(name,)"): "survived", ("[name]", "[None]"): "killed"},
    ),
    "a thread that Python does not know of": (
        {
            "lib.py": "def fee(n):\n    return n * 3\n",
            "test_it.py": """
                import ctypes, os, lib
                C = ctypes.CDLL(None)
                C.pthread_create(ctypes.byref(ctypes.c_ulong()), None, C.pause, None)
                def test_fee(): assert len(os.listdir("/proc/self/task")) == 2 and lib.fee(2) == 6
            """,
        },
        {("n * 3", "n * 4"): "killed", ("n * 3", "3 * n"): "survived"},
    ),
    "mocks of what the worker uses too": (
        {
            "lib.py": "import os\ndef owner(name):\n    return name + str(os.getpid())\n",
            "test_it.py": """
                from unittest import mock
                import lib
                from hypothesis import given, strategies as st
                @mock.patch("os.getpid", return_value=1)
                @mock.patch("time.process_time")
                @mock.patch("random.seed")
                @given(name=st.integers().map(str))
                def test_owner(seed, clock, getpid, name): assert lib.owner(name) == name + "1"
            """,
        },
        {("os.getpid()", "2"): "killed", ("os.getpid()", "1"): "survived"},
    ),
    "a seed that the project sets": (
        {
            "lib.py": "import random\ndef roll():\n    return random.randrange(1000) + 0\n",
            "test_it.py": """
                import random, lib
                EXPECTED = random.Random(5).randrange(1000)
                random.seed(5)
                def test_roll(): assert lib.roll() == EXPECTED
            """,
        },
        {("0", "1"): "killed"},
    ),
    "a recursion almost as deep as pytest allows": (
        {
            "lib.py": "def depth(n):\n    return n and 1 + depth(n - 1)\n",
            "test_it.py": "import lib\ndef test_deep(): assert lib.depth(955) == 955",
        },
        {("1 + depth(n - 1)", "depth(n - 1) + 1"): "survived", ("n - 1", "n"): "killed"},
    ),
    "loops that a signal or a thread ends": (
        {
            "lib.py": """
                def wait(flags):
                    if False:
                        while not flags:
                            pass
            """,
            "test_it.py": """
                import _thread, signal, time, lib
                def test_signal():
                    flags = []
                    signal.signal(signal.SIGALRM, lambda *_: flags.append(1))
                    signal.setitimer(signal.ITIMER_REAL, 0.1)
                    lib.wait(flags)
                    signal.setitimer(signal.ITIMER_REAL, 0)
                def test_thread():
                    flags = []
                    _thread.start_new_thread(lambda: time.sleep(0.1) or flags.append(1), ())
                    lib.wait(flags)
            """,
        },
        {("False", "True"): "survived"},
    ),
    "a warning that pytest always shows": (
        {
            "lib.py": "import warnings\ndef old():\n    warnings.warn('old', DeprecationWarning)\n",
            "test_it.py": """
                import warnings, lib
                def test_warns():
                    with warnings.catch_warnings(record=True) as seen:
                        lib.old()
                    assert len(seen) == 1
            """,
        },
        {("'old'", "'older'"): "survived"},
    ),
    "a test that turns xdist down, and one that uses pytest's cache": (
        {
            "lib.py": "def fee(n):\n    return n * 3\n",
            "test_it.py": """
                import os, pytest, lib
                @pytest.mark.skipif("PYTEST_XDIST_WORKER" in os.environ, reason="serial")
                def test_fee(): assert lib.fee(2) == 6
                def test_cache(cache, request):
                    folder = cache.mkdir("ours")
                    request.getfixturevalue("tmp_path")
                    assert folder.exists()
            """,
        },
        {("n * 3", "n * 4"): "killed"},
    ),
    "a wait that is long, and ends": (
        {
            "lib.py": "import time\ndef pause():\n    time.sleep(0)\n",
            "test_it.py": "import lib\ndef test_pause(): lib.pause()",
        },
        {("time.sleep(0)", "time.sleep(7)"): "survived"},
    ),
    "no test is left": (
        {
            "lib.py": "ON = True\n",
            "test_it.py": "import lib\nif lib.ON:\n    def test_on(): pass",
        },
        {("True", "False"): "killed"},
    ),
    "a test that passes on its second try": (
        {
            "pytest.ini": "[pytest]\naddopts = -p pytest_rerunfailures",
            "lib.py": "def fee(n):\n    return n * 3\n",
            "test_it.py": """
                import pytest, lib
                tries = []
                @pytest.mark.flaky(reruns=1)
                def test_fee():
                    tries.append(1)
                    assert len(tries) > 1 and lib.fee(2) == 6
            """,
        },
        {("n * 3", "n * 4"): "killed", ("n * 3", "3 * n"): "survived"},
    ),
    "a check at the end of the session": (
        {
            "lib.py": "OPEN = []\ndef use():\n    OPEN.append(1)\n    OPEN.clear()\n",
            "conftest.py": """
                import lib
                def pytest_sessionfinish(session):
                    session.exitstatus = session.exitstatus or len(lib.OPEN)
            """,
            "test_it.py": "import lib\ndef test_use(): lib.use()",
        },
        {("OPEN.clear()", "pass"): "killed"},
    ),
}


def plain_pytest_fails(project, diff, folder):
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(project.root, folder, ignore=shutil.ignore_patterns("mutator-report"))
    subprocess.run(["git", "apply"], input=diff.encode(), cwd=folder, check=True)
    command = [sys.executable, "-m", "pytest", "-x"]
    return subprocess.run(command, cwd=folder, env=project.env, capture_output=True).returncode != 0


@pytest.mark.parametrize(("files", "statuses"), SITUATIONS.values(), ids=SITUATIONS)
def test_each_status_is_what_plain_pytest_says(project, tmp_path, files_of, files, statuses):
    project.write(files).name_mutants("lib.py", **{f"m{n}": e for n, e in enumerate(statuses)})
    before = files_of(project)
    ran = project.run_named()
    assert ran.status in (0, 1), ran
    assert files_of(project) == before
    assert [mutant["status"] for mutant in ran.matrix["mutants"]] == list(statuses.values())
    for mutant in ran.matrix["mutants"][:3]:
        fails = plain_pytest_fails(project, mutant["diff"], tmp_path / "patched")
        assert fails == (mutant["status"] != "survived")
