"""A mutant changes no file of the user's, and what stops it is never a catch."""

import os
import signal
import subprocess
import sys

import pytest

SOURCE = """
import ctypes, os, shutil, sqlite3, subprocess, sys, tempfile
from pathlib import Path

def work(base):
    return "done"

def save(path):
    Path(path).write_text("saved")
"""

TESTS = """
import os
from pathlib import Path
import lib

def test_work():
    base = Path({base})
    assert lib.work(base) == "done"
    assert (base / "minded/file").read_text() == "precious"

def test_temporary(tmp_path):
    lib.save(tmp_path / "file")
    assert (tmp_path / "file").read_text() == "saved"

def test_own_output():
    lib.save("output.txt")
    assert Path("output.txt").read_text() == "saved"
"""

# `here` is a folder of the mutant's own name, with `file` and an empty folder in it.
DAMAGE = {
    "overwrites": "open(here / 'file', 'w')",
    "appends": "open(here / 'file', 'a').write('x')",
    "opens_within": "os.open('file', os.O_WRONLY | os.O_TRUNC, dir_fd=os.open(here, 0))",
    "truncates": "os.truncate(here / 'file', 0)",
    "removes": "(here / 'file').unlink()",
    "removes_tree": "shutil.rmtree(here)",
    "renames_folder": "os.rename(here, base / 'elsewhere')",
    "replaces": "shutil.move(tempfile.mkstemp()[1], here / 'file')",
    "follows_link": "os.symlink(here.absolute() / 'file', 'link')\nopen('link', 'w')",
    "links_first": "os.link(here / 'file', here / 'twin')\nopen(here / 'twin', 'w')",
    "connects": "sqlite3.connect(here / 'empty/db').execute('create table t (x)')",
    "litters": "os.mkdir(here / 'new')\nopen(here / 'new/file', 'w')",
    "in_python": "subprocess.check_call([sys.executable, '-c', f'open(\"{here}/file\", \"w\")'])",
}
BEYOND_PYTHON = {
    "in_c": "assert ctypes.CDLL(None).unlink(bytes(here / 'file')) == 0",
    "in_a_shell": "subprocess.check_call(f'rm -r {here}', shell=True, env={})",
    "locks": "subprocess.check_call(['chmod', '0', here / 'file'])",
}
# As on a system where the kernel cannot guard: Mutator takes this for an unknown processor.
WITHOUT_THE_KERNEL = "import platform\nplatform.machine = lambda: 'other'\n"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs the kernel's guard")


def files_in(folder):
    paths = (path for path in folder.rglob("*") if "mutator-report" not in path.parts)
    return {
        str(path.relative_to(folder)): (path.is_file() and path.read_bytes(), path.stat().st_mode)
        for path in paths
        if "__pycache__" not in path.parts
    }


def damage(new_project, base, kinds, *, kernel=True):
    """Run mutants that damage the files under `base`. Gives the run, and whether any changed."""
    project = new_project()
    place, project.root = project.root, project.root / "project"
    data = project.root if base == "'.'" else place / "data"
    for name in [*kinds, "minded"]:
        (data / name / "empty").mkdir(parents=True)
        (data / name / "file").write_text("precious")
    project.env["DATA"] = str(data)
    tests = TESTS.format(base=base.format(data=repr(str(data))))
    project.write({"lib.py": SOURCE, "test_lib.py": tests, "output.txt": "saved"})
    if not kernel:
        project.write({"../site/sitecustomize.py": WITHOUT_THE_KERNEL})
        project.env["PYTHONPATH"] = str(place / "site")
    codes = kinds | {"minded": "open(here / 'file', 'w')"}
    project.name_mutants(
        "lib.py",
        **{
            name: ('return "done"', f"here = base / '{name}'\n{code}\nreturn 'done'")
            for name, code in codes.items()
        },
        misspells=('"saved"', '"spoilt"'),
    )
    before = files_in(place)
    ran = project.run("--only", "named", "--jobs", 2)
    return ran, files_in(place) == before


def statuses(ran, kinds):
    return {ran.mutant(name)["status"] for name in kinds}


@on_linux
def test_in_the_project_a_mutant_does_its_damage_to_a_copy(new_project):
    kinds = DAMAGE | BEYOND_PYTHON
    ran, unchanged = damage(new_project, "'.'", kinds)
    assert unchanged
    assert statuses(ran, kinds) == {"survived"}
    assert ran.outcomes("minded") == {"test_work": "killed"}
    assert ran.outcomes("misspells") == {"test_temporary": "killed", "test_own_output": "killed"}


@on_linux
@pytest.mark.parametrize("base", ["os.environ['DATA']", "'../data'"])
def test_outside_the_project_it_gets_a_copy_of_what_it_damages(new_project, base):
    kinds = {name: (DAMAGE | BEYOND_PYTHON)[name] for name in ("removes_tree", "in_c", "locks")}
    ran, unchanged = damage(new_project, base, kinds)
    assert unchanged
    assert [ran.outcomes(name) for name in kinds] == [{"test_work": "passed"}] * len(kinds)
    assert ran.outcomes("minded") == {"test_work": "killed"}


@pytest.mark.ci  # for its length
@pytest.mark.parametrize("kernel", [pytest.param(True, marks=on_linux), False])
def test_a_path_that_is_spelled_out_is_guarded_and_the_stop_is_no_catch(new_project, kernel):
    kinds = DAMAGE | (BEYOND_PYTHON if kernel else {})
    ran, unchanged = damage(new_project, "{data}", kinds, kernel=kernel)
    assert unchanged
    assert statuses(ran, kinds) == {"survived"}
    assert "Mutator kept it from changing" in ran.cell("removes", "test_work")["failure"]
    assert ran.mutant("removes")["note"].endswith("data/removes/file.")


SETTINGS = """
def save(path, text, dry):
    if not dry:
        path.write_text(text)
    return len(text)
"""
SETTINGS_TESTS = """
import time
from pathlib import Path
from lib import save
FILE = Path({file!r})

def test_saves_and_restores():
    old = FILE.read_text()
    assert old == "original"
    assert save(FILE, "new", False) == 3
    time.sleep({pause})
    FILE.write_text(old)

def test_dry():
    save(FILE, "dry", True)
"""


def with_shared_file(project, pause):
    file = project.root.parent / "settings"
    file.write_text("original")
    tests = SETTINGS_TESTS.format(file=str(file), pause=pause)
    return project.write({"lib.py": SETTINGS, "test_lib.py": tests}), file


def test_an_outside_file_that_the_tests_change_is_put_back_after_each_mutant(project):
    project, file = with_shared_file(project, 0.02)
    ran = project.name_mutants(
        "lib.py",
        always=("not dry", "True"),
        miscounts=("len(text)", "0"),
        same=("len(text)", "len(text[:])"),
    ).run("--only", "named", "--jobs", 2)
    assert [mutant["status"] for mutant in ran.matrix["mutants"]] == [
        "survived",
        "killed",
        "survived",
    ]
    assert file.read_text() == "original"


def test_an_outside_file_is_put_back_even_if_the_run_is_killed(project, wait_until):
    project, file = with_shared_file(project, 60)
    command = project.command("run")
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, start_new_session=True
    ) as run:
        assert wait_until(lambda: file.read_text() == "new")
        os.killpg(run.pid, signal.SIGKILL)
    assert wait_until(lambda: file.read_text() == "original")


def test_large_data_is_linked_until_a_test_writes_to_it(project):
    tests = """
        import os, shutil, sqlite3, lib

        def test_reads():
            assert os.path.islink("many") and os.path.islink("large.bin")
            assert len(os.listdir("many")) == 1001 and lib.size("large.bin") == 2_000_000

        def test_writes():
            with sqlite3.connect("dev.db") as db:
                db.execute("delete from t")
    """
    library = "import os, shutil\ndef size(path):\n    return os.path.getsize(path)\n"
    project.write({"lib.py": library, "test_lib.py": tests, "large.bin": bytes(2_000_000)})
    project.write({f"many/{n}": "" for n in range(1001)})
    script = "create table t (x); insert into t values (zeroblob(2000000))"
    command = f"import sqlite3; sqlite3.connect('dev.db').executescript({script!r})"
    subprocess.run([sys.executable, "-c", command], cwd=project.root, check=True)
    project.name_mutants("lib.py", clears=("os.path.getsize(path)", "shutil.rmtree('many') or 0"))
    before = files_in(project.root)
    ran = project.run_named()
    assert (ran.status, ran.outcomes("clears")) == (0, {"test_reads": "killed"})
    assert files_in(project.root) == before


def test_a_file_that_the_tests_open_and_add_nothing_to_is_no_log(project):
    library = "def pay(file, dry):\n    if not dry:\n        file.write('paid')\n"
    tests = "import lib\ndef test_dry(): lib.pay(open({!r}, 'a'), True)"
    ledger = project.root.parent / "ledger"
    project.write({"lib.py": library, "test_lib.py": tests.format(str(ledger)), "../ledger": "0"})
    ran = project.name_mutants("lib.py", always=("not dry", "True")).run_named()
    assert (ran.outcomes("always"), ledger.read_text()) == ({"test_dry": "passed"}, "0")


def test_tests_that_would_notice_the_links_get_copies(project):
    tests = """
        import os, pathlib, pytest, lib

        @pytest.mark.parametrize("file", pathlib.Path().rglob("*.case"), ids=str)
        def test_case(file): assert lib.double(2) == int(file.read_text())

        def test_no_link(): assert not os.path.islink("large.bin")
    """
    project.write({"lib.py": "def double(x):\n    return x * 2\n", "test_lib.py": tests})
    project.write({f"many/{n}": "" for n in range(1001)} | {"many/one.case": "4"})
    project.write({"large.bin": bytes(2_000_000)})
    ran = project.name_mutants("lib.py", wrong=("x * 2", "x")).run_named()
    assert (ran.status, ran.outcomes("wrong")) == (0, {"test_case[many/one.case]": "killed"})


def test_a_write_into_a_missing_folder_fails_as_it_would_and_takes_no_turn(project, tmp_path):
    library = f"""
        def save(wanted):
            try:
                if wanted:
                    open({str(tmp_path / "missing/file")!r}, "w")
            except FileNotFoundError:
                pass
    """
    tests = "import lib\ndef test_saves(): lib.save(True)\ndef test_does_not(): lib.save(False)"
    project.write({"lib.py": library, "test_lib.py": tests})
    ran = project.name_mutants("lib.py", never=("wanted", "not wanted")).run_named()
    assert ran.outcomes("never") == {"test_saves": "passed", "test_does_not": "passed"}
