"""A mutant cannot damage files through Python's own file operations."""

import pytest

SOURCE = """
import os, shutil, sqlite3, subprocess, sys, tempfile
from pathlib import Path

def work():
    return "done"

def save(path):
    Path(path).write_text("saved")
"""

TESTS = """
from pathlib import Path
import lib

def test_work(): assert lib.work() == "done"

def test_temporary(tmp_path):
    lib.save(tmp_path / "file")
    assert (tmp_path / "file").read_text() == "saved"

def test_own_output():
    lib.save("output.txt")
    assert Path("output.txt").read_text() == "saved"
"""

# Each has a folder of its own name, with `file` and an empty folder in it.
DAMAGE = {
    "overwrites": "open('overwrites/file', 'w')",
    "appends": "open('appends/file', 'a').write('x')",
    "opens": "os.open('opens/file', os.O_WRONLY | os.O_TRUNC)",
    "opens_within": "os.open('file', os.O_WRONLY | os.O_TRUNC, dir_fd=os.open('opens_within', 0))",
    "truncates": "os.truncate('truncates/file', 0)",
    "removes": "Path('removes/file').unlink()",
    "removes_within": "os.unlink('file', dir_fd=os.open('removes_within', 0))",
    "removes_tree": "shutil.rmtree('removes_tree', ignore_errors=True)",
    "removes_empty": "os.rmdir('removes_empty/empty')",
    "renames": "os.rename('renames/file', 'renames/other')",
    "renames_folder": "os.rename('renames_folder', 'elsewhere')",
    "replaces": "os.replace(tempfile.mkstemp()[1], 'replaces/file')",
    "copies": "shutil.copy('lib.py', 'copies/file')",
    "touches_first": "Path('touches_first/file').touch()\nopen('touches_first/file', 'w')",
    "follows_link": (
        "link = tempfile.mktemp()\n"
        "os.symlink(os.path.abspath('follows_link/file'), link)\n"
        "open(link, 'w')"
    ),
    "links_first": "os.link('links_first/file', 'links_first/twin')\nopen('links_first/twin', 'w')",
    "connects": "sqlite3.connect('connects/file')",
    "delegates": "subprocess.check_call([sys.executable, '-c', 'open(\"delegates/file\", \"w\")'])",
}


@pytest.fixture(scope="module")
def before(module_project, files_of):
    module_project.write({"lib.py": SOURCE, "test_lib.py": TESTS, "output.txt": "saved"})
    for name in DAMAGE:
        module_project.write({f"{name}/file": "precious"})
        (module_project.root / name / "empty").mkdir()
    module_project.write({"at_import/file": "precious"})
    module_project.name_mutants(
        "lib.py",
        **{name: ('return "done"', f"{code}\nreturn 'done'") for name, code in DAMAGE.items()},
        at_import=("from pathlib import Path", "os.remove('at_import/file')"),
        litters=('return "done"', "os.mkdir('new')\nopen('new/file', 'w')\nreturn 'done'"),
        tidies=('return "done"', "open('brief', 'w')\nos.remove('brief')\nreturn 'done'"),
        misspells=('"saved"', '"spoilt"'),
    )
    return files_of(module_project)


@pytest.fixture(scope="module")
def ran(before, module_project):
    return module_project.run_named()


def inside(files, folder):
    return {name: content for name, content in files.items() if name.split("/")[0] == folder}


@pytest.mark.parametrize("mutant", DAMAGE)
def test_what_was_there_before_is_protected(ran, before, module_project, files_of, mutant):
    assert inside(files_of(module_project), mutant) == inside(before, mutant)
    assert ran.outcomes(mutant) == {"test_work": "crashed"}


def test_the_cell_names_the_file(ran):
    assert (
        "kept the mutant from changing removes/file" in ran.cell("removes", "test_work")["failure"]
    )


def test_the_guard_is_up_during_import(ran, module_project):
    assert ran.mutant("at_import")["status"] == "broke_import"
    assert (module_project.root / "at_import/file").read_text() == "precious"


def test_a_mutant_may_make_new_files_and_they_are_cleared_away(ran, module_project):
    assert ran.outcomes("litters") == ran.outcomes("tidies") == {"test_work": "passed"}
    assert not (module_project.root / "new").exists()


def test_a_mutant_may_write_what_the_unmutated_run_writes_and_it_is_put_back(ran, module_project):
    assert ran.outcomes("misspells") == {"test_temporary": "killed", "test_own_output": "killed"}
    assert (module_project.root / "output.txt").read_text() == "saved"


def test_clearing_up_loses_no_file_that_a_test_or_a_mutant_has_moved(project):
    library = """
        import os

        def archive():
            if os.path.exists("inbox/letter"):
                os.rename("inbox/letter", "done/letter")

        def with_backup():
            os.rename("data", "data.bak")
            os.rename("data.bak", "data")
    """
    tests = """
        import os, lib

        def test_archive(): lib.archive()

        def test_backup():
            lib.with_backup()
            assert os.path.exists("data/rows")
    """
    files = {"inbox/letter": "dear", "done/other": "", "data/rows": "1"}
    project.write({"lib.py": library, "test_lib.py": tests, **files})
    ran = project.name_mutants(
        "lib.py", forgets=('os.rename("data.bak", "data")', "pass")
    ).run_named()
    assert ran.outcomes("forgets") == {"test_backup": "killed"}
    assert [path.read_text() for path in project.root.glob("*/letter")] == ["dear"]
    assert (project.root / "data/rows").read_text() == "1"
