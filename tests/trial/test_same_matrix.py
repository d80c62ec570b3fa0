"""Every way to run a trial gives the matrix of `--reference`, which takes no shortcut."""

import os

import pytest

SOURCE = """
import os

LIMIT = 40

def clamp(x):
    return min(x, LIMIT)

def unique(words):
    return list(set(words))

def make_pair(x):
    return [x, x + 1]

def rare(x):
    return x != 123_456_789
"""

TESTS = """
import lib
from mutator.check import for_all, gen

def test_plain(): assert lib.clamp(99) == 40

@for_all(x=gen.integers(0, 40))
def test_clamp(x): assert lib.clamp(x) == x

@for_all(words=gen.lists(gen.text(), max_size=4))
def test_unique(words): assert sorted(lib.unique(words)) == sorted(set(words))

@for_all(pair=gen.integers(0, 999).map(lib.make_pair))
def test_pair(pair): assert pair[0] < pair[1] and lib.clamp(0) == 0

@for_all(x=gen.integers(0, 9))
def test_rare(x): assert lib.rare(x)
"""

MUTANTS = {
    "at_import": ("40", "17"),
    "same": ("min(x, LIMIT)", "min(LIMIT, x)"),
    "dies": ("min(x, LIMIT)", "os._exit(1) if x == 99 else x + (x > 7)"),
    "hash_order": ("list(set(words))", "list(set(words))[:1] + sorted(set(words))[1:]"),
    "generator": ("x + 1", "min(x + 1, 300)"),
    "unlucky": ("123_456_789", "987_654_321"),
}

LIKE_WINDOWS = """
import os, signal
del os.fork, os.killpg, os.setsid, signal.setitimer
"""


def make(new_project, **more):
    project = new_project().write({"lib.py": SOURCE, "test_lib.py": TESTS})
    return project.name_mutants("lib.py", **(more or MUTANTS))


def without_fork(project, folder):
    (folder / "sitecustomize.py").write_text(LIKE_WINDOWS)
    paths = filter(None, [str(folder), project.env.get("PYTHONPATH")])
    project.env["PYTHONPATH"] = os.pathsep.join(paths)
    return project


@pytest.fixture(scope="module")
def usual(new_project):
    return make(new_project).run_named()


def test_the_usual_run_is_right(usual):
    caught = {
        (cell["mutant"], cell["property"].partition("::")[2]): cell["counterexample"]
        for cell in usual.matrix["cells"]
        if cell["mutant"] != "hash_order"
    }
    assert caught == {
        ("at_import", "test_plain"): {},
        ("at_import", "test_clamp"): {"x": "18"},
        ("dies", "test_plain"): {},
        ("dies", "test_clamp"): {"x": "8"},
        ("generator", "test_pair"): {"pair": "[300, 300]"},
    }
    assert usual.outcomes("hash_order") == {"test_unique": "killed"}


def test_a_survivor_is_reported_with_the_effort_that_it_survived(usual):
    assert usual.prop("test_rare")["verdict"] == "never_failed"
    assert "seed 0" in usual.out


def test_two_workers_give_the_same_matrix_as_one(usual, new_project):
    ran = make(new_project).run("--only", "named", "--jobs", 2)
    assert ran.without_times() == usual.without_times()


def test_the_reference_gives_the_same_matrix(usual, new_project):
    ran = make(new_project).run_named("--reference")
    assert ran.without_times() == usual.without_times()


def test_a_platform_without_fork_gives_the_same_matrix(usual, new_project, tmp_path):
    ran = without_fork(make(new_project), tmp_path).run_named()
    assert ran.without_times() == usual.without_times()


@pytest.mark.ci  # for its length
def test_without_fork_a_hang_is_a_timeout(new_project, tmp_path, processes_in, wait_until):
    project = make(new_project, hangs=("return min(x, LIMIT)", "while True: pass"))
    ran = without_fork(project, tmp_path).run_named("--property", "test_plain")
    assert ran.outcomes("hangs") == {"test_plain": "timeout"}
    assert wait_until(lambda: not processes_in(project))


THREADED = """
import queue, threading
import lib

asked, answered = queue.Queue(), queue.Queue()
threading.Thread(target=lambda: answered.put(lib.clamp(asked.get())), daemon=True).start()

def test_served():
    asked.put(99)
    assert answered.get() == 40
"""


def test_a_thread_that_starts_at_import_is_not_lost_to_a_fork(new_project):
    project = make(new_project, wrong=("min(x, LIMIT)", "x")).write({"test_lib.py": THREADED})
    assert project.run_named().outcomes("wrong") == {"test_served": "killed"}


@pytest.fixture(scope="module")
def hasty(new_project):
    return make(new_project).run_named("--first-kill")


def test_first_kill_gives_each_mutant_the_same_status_with_one_cell(usual, hasty):
    statuses = [[mutant["status"] for mutant in ran.matrix["mutants"]] for ran in (usual, hasty)]
    assert statuses[0] == statuses[1]
    caught = [cell["mutant"] for cell in hasty.matrix["cells"]]
    assert caught == ["at_import", "dies", "hash_order", "generator"]


def test_first_kill_claims_nothing_about_single_properties(hasty):
    assert hasty.matrix["first_kill"]
    assert {(p["verdict"], len(p["guards"])) for p in hasty.matrix["properties"]} == {(None, 0)}
    assert "never failed" not in hasty.out
