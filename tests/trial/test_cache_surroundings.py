"""The cache notices the files and variables that tests look at, and holds in another checkout."""

import shutil

import pytest

pytestmark = pytest.mark.slow

LIMIT = "def fits(n):\n    return n < 10\n"
START = "import glob, os, pathlib, subprocess, sys\nimport limit\ndef test_fits():\n"


def statuses(ran):
    assert ran.status in (0, 1), ran
    return {mutant["id"]: mutant["status"] for mutant in ran.matrix["mutants"]}


def assert_noticed(project, change):
    before = statuses(project.run_named())
    change()
    assert before != statuses(project.run_named()) == {"edge": "survived"}


def checks_the_edge_if(project, condition):
    body = f"    assert limit.fits(1)\n    if {condition}:\n        assert not limit.fits(10)\n"
    project.write({"limit.py": LIMIT, "test_limit.py": START + body})
    return project.name_mutants("limit.py", edge=("n < 10", "n <= 10"))


@pytest.mark.parametrize("name", ["cases/edge.txt", ".cases/edge.txt", "../cases/edge.txt"])
def test_a_file_that_is_only_listed(project, name):
    folder = (project.root / name).parent.resolve() if ".." in name else name.split("/")[0]
    checks_the_edge_if(project, f"glob.glob('{folder}/*.txt')").write({name: ""})
    assert_noticed(project, (project.root / name).unlink)


@pytest.mark.parametrize("name", ["lenient.txt", ".flags/lenient"])
def test_a_file_that_is_only_checked_for(project, name):
    checks_the_edge_if(project, f"not os.path.exists('{name}')")
    assert_noticed(project, lambda: project.write({name: ""}))


def test_a_link_that_is_repointed(project):
    checks_the_edge_if(project, "open('mode.txt').read()").write({"a.txt": "1", "b.txt": ""})
    link = project.root / "mode.txt"
    link.symlink_to("a.txt")
    assert_noticed(project, lambda: (link.unlink(), link.symlink_to("b.txt")))


def test_a_variable_that_is_read_from_a_copy(project):
    checks_the_edge_if(project, "'LENIENT' not in os.environ.copy()")
    assert_noticed(project, lambda: project.env.update(LENIENT="1"))


def test_a_template_that_only_a_mutant_reads(project):
    code = "def page(n):\n    return open('a.html' if n < 10 else 'b.html').read()\n"
    test = "import pages\ndef test_page():\n    assert pages.page(10) == 'b'\n"
    project.write({"pages.py": code, "test_pages.py": test, "a.html": "a", "b.html": "b"})
    project.name_mutants("pages.py", edge=("n < 10", "n <= 10"))
    assert_noticed(project, lambda: project.write({"a.html": "b"}))


def test_a_fresh_checkout_elsewhere_takes_every_cell_from_the_cache(project, git):
    checks_the_edge_if(project, "subprocess.run([sys.executable, '-c', '']).returncode == 0")
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        git(*arguments)
    project.env.update(GITHUB_RUN_ID="1", CI_JOB_ID="1", GITHUB_WORKSPACE=str(project.root))
    first = project.run()
    git("clone", ".", "../other place")
    old, project.root = project.root, project.root.parent / "other place"
    shutil.move(old / "mutator-report", project.root)
    shutil.rmtree(old)
    project.env.update(GITHUB_RUN_ID="2", CI_JOB_ID="2", GITHUB_WORKSPACE=str(project.root))
    second = project.run()
    assert statuses(second) == statuses(first)
    assert "every cell is from the cache" in second.err, second


def test_a_text_file_that_only_a_subprocess_reads_counts(project):
    test = """
    import subprocess, sys, calc
    def test_size():
        n = int(subprocess.check_output([sys.executable, "-c", "print(open('n.txt').read())"]))
        assert calc.size(n) >= 0
    """
    project.write(
        {"calc.py": "def size(n):\n    return abs(n)\n", "test_it.py": test, "n.txt": "1"}
    )
    project.name_mutants("calc.py", signed=("abs(n)", "n"))
    assert project.run_named().mutant("signed")["status"] == "survived"
    assert project.write({"n.txt": "-1"}).run_named().mutant("signed")["status"] == "killed"


def test_a_file_that_a_test_opens_for_update_counts(project):
    test = """
    import calc
    def test_size():
        with open("n.dat", "r+") as file:
            assert calc.size(int(file.read())) >= 0
    """
    project.write(
        {"calc.py": "def size(n):\n    return abs(n)\n", "test_it.py": test, "n.dat": "1"}
    )
    project.name_mutants("calc.py", signed=("abs(n)", "n"))
    assert project.run_named().mutant("signed")["status"] == "survived"
    assert project.write({"n.dat": "-1"}).run_named().mutant("signed")["status"] == "killed"


@pytest.mark.parametrize(
    ("reads", "mutant"),
    [
        ("int(subprocess.check_output(['cat', os.environ['FILE']]))", "n"),
        ("1", "int(open(__import__('os').environ['FILE']).read())"),
    ],
    ids=["a subprocess", "only the mutant"],
)
def test_an_outside_file_counts_whoever_reads_it(project, reads, mutant):
    test = f"import os, subprocess, calc\ndef test_size(): assert calc.size({reads}) >= 0"
    project.env["FILE"] = str(project.root.parent / "n")
    project.write({"calc.py": "def size(n):\n    return abs(n)\n", "test_it.py": test, "../n": "1"})
    project.name_mutants("calc.py", signed=("abs(n)", mutant))
    assert project.run_named().mutant("signed")["status"] == "survived"
    assert "every cell is from the cache" in project.run_named().err
    assert project.write({"../n": "-1"}).run_named().mutant("signed")["status"] == "killed"
