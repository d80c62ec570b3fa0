"""`--since` keeps the mutants on changed lines, and those that a changed test reaches."""

import pytest

DOCTESTS = """
def double(n):
    '''
    >>> double(3)
    6
    '''
    return n * 2

def negate(n):
    '''
    >>> negate(3)
    -3
    '''
    return -n
"""


@pytest.fixture
def repo(calc, git):
    """The project is one folder of its repository."""
    calc.write({"documented.py": DOCTESTS, "README.md": "Sums.", "data.json": "1"})
    reads = "import calc\ndef test_data():\n    assert calc.add(int(open('data.json').read()), 1)\n"
    calc.write({"test_data.py": reads})
    git("init", "--initial-branch", "main", "..")
    git("add", ".")
    git("commit", "--message", "Start")
    git("switch", "--create", "topic")
    return calc


def edit(project, name, old, new):
    text = (project.root / name).read_text()
    assert old in text
    project.write({name: text.replace(old, new)})


def functions_since_main(project):
    ran = project.run("--since", "main", "--first-kill", "--", "--doctest-modules")
    assert ran.status == 0, ran
    return {mutant["function"] for mutant in ran.matrix["mutants"]}


def test_a_branch_is_compared_with_where_it_began(repo, git):
    git("switch", "main")
    edit(repo, "calc.py", "a + b", "b + a")
    git("commit", "--all", "--message", "On main")
    git("switch", "topic")
    edit(repo, "documented.py", "n * 2", "2 * n")
    git("commit", "--all", "--message", "On the branch")
    repo.write({"untracked.py": "def one():\n    return 1\n"})
    assert functions_since_main(repo) == {"double", "one"}


@pytest.mark.parametrize(
    ("name", "old", "new", "functions"),
    [
        ("README.md", "Sums", "More sums", set()),
        ("test_calc.py", "larger(1, 2)", "larger(0, 2)", {"larger"}),
        ("test_calc.py", "import calc", "import calc, os", {"add", "larger"}),
        ("documented.py", "negate(3)\n    -3", "negate(4)\n    -4", {"negate"}),
        ("data.json", "1", "2", {"add"}),
        ("test_data.py", "def test_data", "def unused", {"add", "larger", "double", "negate"}),
    ],
    ids=["prose", "test", "import", "doctest", "data", "deleted-test"],
)
def test_a_changed_test_brings_the_mutants_that_it_reaches(repo, name, old, new, functions):
    edit(repo, name, old, new)
    assert functions_since_main(repo) == functions


def test_an_unknown_ref_is_a_usage_error(repo):
    ran = repo.run("--since=--absent")
    assert (ran.status, "fetch the whole history" in ran.err) == (2, True), ran
