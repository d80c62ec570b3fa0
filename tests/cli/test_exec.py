"""`mutator exec` runs any command in a private copy that has the mutant."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SHOW = "import calc; print(calc.add(5, 3))"


@pytest.fixture
def named(calc):
    return calc.name_mutants("calc.py", subtracts=("a + b", "a - b"))


def python(project, code, *arguments, mutant="subtracts", stdin=""):
    command = (sys.executable, "-c", code, *arguments)
    return project.mutator("exec", mutant, "--", *command, stdin=stdin)


def test_the_command_meets_the_mutant_and_gives_its_status(named):
    code = f"{SHOW}; import sys; print(input(), sys.argv[1:]); sys.exit(7)"
    ran = python(named, code, "--help", "-o", "--", stdin="typed\n")
    assert (ran.status, ran.out, ran.err) == (7, "2\ntyped ['--help', '-o', '--']\n", "")


def test_a_generated_mutant_needs_no_earlier_run(calc):
    assert python(calc, SHOW, mutant="add:arithmetic").out == "2\n"
    assert python(calc, SHOW, mutant="nothing-like-it").status == 2


def test_a_script_named_by_its_full_path_imports_the_copy(project):
    project.write({"src/calc.py": "def add(a, b):\n    return a + b\n", "bin/show.py": SHOW})
    project.name_mutants("src/calc.py", subtracts=("a + b", "a - b"))
    ran = project.mutator("exec", "subtracts", "--", sys.executable, project.root / "bin/show.py")
    assert ran.out == "2\n", ran


def test_the_project_stays_as_it_was_and_a_new_file_elsewhere_is_kept(named):
    named.write({"notes.txt": "mine", "../outside.txt": "mine"})
    before = {path: path.read_bytes() for path in named.root.iterdir()}
    code = """if True:
        import os, sys
        os.remove("calc.py"); open("notes.txt", "w").close()
        open(sys.argv[1], "w").write("result")
        open(sys.argv[2], "w")
    """
    outside = named.root.parent
    ran = python(named, code, outside / "new.txt", outside / "outside.txt")
    assert {path: path.read_bytes() for path in named.root.iterdir()} == before
    assert [(outside / name).read_text() for name in ("new.txt", "outside.txt")] == [
        "result",
        "mine",
    ]
    assert ran.status == 1
    assert f"kept the command from changing {outside / 'outside.txt'}" in ran.err


def test_statuses_are_those_of_a_shell(named):
    missing = named.mutator("exec", "subtracts", "--", "no-such-program")
    assert (missing.status, missing.err.partition(":")[0]) == (127, "no-such-program")
    assert named.mutator("exec", "subtracts", "--", "./calc.py").status == 126
    assert python(named, "import os; os.kill(os.getpid(), 9)").status == 137
    assert named.mutator("exec", "subtracts", "--").status == 2


def test_ctrl_c_is_the_commands_to_handle_and_the_copy_goes_away(named):
    code = """if True:
        import os, sys, time
        try: print(os.getcwd(), flush=True); time.sleep(60)
        except KeyboardInterrupt: time.sleep(0.2); sys.exit(5)
    """
    command = named.command("exec", "subtracts", "--", sys.executable, "-c", code)
    options = {"stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=named.root, env=named.env, **options) as process:
        copy = Path(process.stdout.readline().strip())
        assert (copy / "calc.py").exists()
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait() == 5
    assert not copy.exists()
