"""`list`, `show` and `report`, and how output behaves in a pipe."""

import json
import os
import subprocess

import pytest


@pytest.fixture(scope="module")
def ran(module_calc):
    module_calc.name_mutants("calc.py", mïnus=("a + b", "a - b"), tie=("a > b", "a >= b"))
    module_calc.run("--format", "junit", "--format", "github")
    return module_calc


def test_list_runs_nothing_and_filters(calc):
    calc.write({"conftest.py": "open('ran', 'w')"})
    listed = calc.mutator("list", "--mutant", "larger")
    assert ("larger" in listed.out, "add" in listed.out) == (True, False)
    assert sorted(os.listdir(calc.root)) == ["calc.py", "conftest.py", "test_calc.py"]


def test_show_gives_a_mutant_or_a_property(ran):
    mutant = ran.mutator("show", "mïnus").out
    assert all(text in mutant for text in ("a - b", "test_add", "b = 1")), mutant
    assert "mïnus" in ran.mutator("show", "test_add").out


def test_report_prints_what_the_run_wrote(ran):
    printed = ran.mutator("report", "--format", "junit")
    assert printed.out == (ran.root / "mutator-report/junit.xml").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("show", "test_"), "could be any of 2"),
        (("show", "tei"), "Did you mean `tie`?"),
        (("list", "--mutant", "absent"), "matches no mutant"),
        (("report", "--format", "pdf"), "Choose from csv, "),
        (("report", "--out", "nowhere"), "`mutator run` writes it"),
        (("report", "--matrix", "calc.py"), "calc.py: not a matrix"),
        (("run", "--baseline", "absent.json"), "absent.json: no such file"),
        (("run", "--out", "calc.py"), "cannot be the output folder"),
        (("run", "--shard", "0/2"), "K from 1 to N"),
    ],
)
def test_wrong_usage_exits_with_2_and_says_why(ran, arguments, message):
    refused = ran.mutator(*arguments)
    assert (refused.status, refused.out, message in refused.err) == (2, "", True), refused


def test_a_closed_pipe_leaves_the_exit_status_alone(ran):
    reading, writing = os.pipe()
    os.close(reading)
    for arguments, status in [(("list",), 0), (("run", "--mutant", "mïnus", "-o", "piped"), 0)]:
        process = subprocess.run(
            ran.command(*arguments), cwd=ran.root, env=ran.env, stdout=writing, stderr=writing
        )
        assert process.returncode == status
    os.close(writing)


def test_piped_reports_are_utf_8_in_any_locale(ran):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = ran.command("report", "--format", "stryker")
    output = subprocess.check_output(command, cwd=ran.root, env=ran.env | ascii_only)
    assert json.loads(output.decode())["files"]["calc.py"]["mutants"][0]["id"] == "mïnus"
