"""`mutator grade` judges each folder of properties apart."""

import csv

import pytest

pytestmark = pytest.mark.slow

CODE = "def add(a, b):\n    return a + b\n\ndef larger(a, b):\n    return max(a, b)\n"
START = "import calc\nfrom mutator.check import for_all, gen\n"
ADDS = f"{START}@for_all(a=gen.below(9))\ndef test_add(a):\n    assert calc.add(0, a) == a\n"
LARGER = f"{START}def test_larger():\n    assert calc.larger(1, 2) == 2\n"
WITH_HELPER = "import calc\n{}\ndef test_it(one):\n    assert calc.larger(one, helpers.TOP) == {}\n"

# By folder: its files, and the bugs that it catches.
CLASS = {
    "both": ({"test_it.py": ADDS, "more.py": LARGER}, "11"),
    "same name": ({"test_it.py": LARGER, "calc.py": CODE, "pytest.ini": "[pytest]"}, "01"),
    "=1+1": ({"test_it.py": "def test_it(:\n"}, "00"),
    "hangs": (
        {"test_it.py": f"{ADDS}def test_hangs():\n    while True: calc.larger(1, 2)\n"},
        "10",
    ),
    "wrong": ({"test_it.py": LARGER.replace("== 2", "== 3")}, "00"),
    "exits": ({"conftest.py": "import os; os._exit(0)", "test_it.py": ADDS}, "00"),
    "empty": ({"notes.txt": ""}, "00"),
    "given helper": ({"test_it.py": WITH_HELPER.format("from checks import helpers", 5)}, "01"),
    "own helper": (
        {"test_it.py": WITH_HELPER.format("import helpers", 7), "helpers.py": "TOP = 7"},
        "01",
    ),
    "whole project": (
        {
            "calc.py": CODE,
            "checks/test_it.py": WITH_HELPER.format("from checks import helpers", 8),
            "checks/helpers.py": "TOP = 8",
        },
        "01",
    ),
}


def write_course(project):
    project.write(
        {
            "calc.py": CODE,
            "checks/__init__.py": "",
            "checks/conftest.py": "import pytest\n@pytest.fixture\ndef one():\n    return 1\n",
            "checks/helpers.py": "TOP = 5",
            "checks/test_solution.py": ADDS + LARGER,
        }
    )
    edits = {"first": ("a + b", "a + hidden_word"), "second": ("max(a, b)", "min(a, b)")}
    return project.name_mutants("calc.py", 'tests = ["checks"]', **edits)


@pytest.fixture(scope="module")
def graded(module_project):
    for name, (files, _) in CLASS.items():
        module_project.write({f"../class/{name}/{file}": text for file, text in files.items()})
    folders = [f"../class/{name}" for name in CLASS]
    ran = write_course(module_project).mutator("grade", *folders, "-o", "out", "--time-limit", 2)
    assert ran.status == 0, ran
    return module_project.root / "out"


def test_each_submission_earns_only_what_its_sound_properties_catch(graded):
    head, *rows = csv.reader((graded / "grades.csv").read_text().splitlines())
    assert head == ["submission", "caught", "first", "second"]
    assert rows == [
        [name.replace("=", "'="), str(marks.count("1")), *marks]
        for name, (_, marks) in CLASS.items()
    ]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("both", "test_add: crashed on a=0"),
        ("same-name", "first: missed. None ran it."),
        ("1-1", "left out.\n  E     File"),
        ("hangs", "time limit"),
        ("wrong", "assert 2 == 3"),
        ("empty", "no Python file with a test"),
    ],
)
def test_feedback_says_what_happened(graded, file, text):
    assert text in (graded / "feedback" / f"{file}.txt").read_text()


def test_nothing_that_is_written_has_a_mutants_code(graded):
    files = [path for path in graded.rglob("*") if path.is_file()]
    assert len(files) == len(CLASS) + 1
    assert not [f for f in files for code in ("hidden_word", "min(") if code in f.read_text()]


def test_folders_of_one_name_are_told_apart_and_a_missing_one_stops_it(project):
    write_course(project).write({"a/work/test_it.py": ADDS, "b/work/test_it.py": LARGER})
    assert project.mutator("grade", "a/work", "c/work", "-o", "out").status == 2
    assert not (project.root / "out").exists()
    assert project.mutator("grade", "b/work", "a/work", "-o", "out").status == 0
    rows = (project.root / "out/grades.csv").read_text().splitlines()[1:]
    assert rows == ["b/work,1,0,1", "a/work,1,1,0"]
    assert len(list((project.root / "out/feedback").iterdir())) == 2
