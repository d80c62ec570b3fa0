"""A fault in Mutator must not pass for a gate that failed."""

import subprocess
import sys

import pytest

FAULT = """
import mutator.config, mutator.matrix

def fail(*arguments):
    raise {}("planted")

mutator.config.load_config = mutator.matrix.load = fail
"""


def plant(project, error="KeyError"):
    project.write({"../site/sitecustomize.py": FAULT.format(error)})
    project.env["PYTHONPATH"] = str(project.root.parent / "site")
    return project


def assert_reported(status, err):
    assert status == 3, err
    assert "Traceback (most recent call last)" in err
    assert "planted" in err
    assert err.splitlines()[-1].startswith("This is a fault in Mutator.")


@pytest.mark.parametrize(
    "command",
    [
        "run",
        "demo",
        "list",
        "show m",
        "replay m",
        "explain m",
        "accept m --reason r",
        "report",
        "merge a",
    ],
)
def test_a_fault_in_any_command_exits_with_3(calc, command):
    ran = plant(calc).mutator(*command.split())
    assert_reported(ran.status, ran.err)


@pytest.mark.parametrize("error", ["EOFError", "BaseException"])
def test_a_fault_of_any_type_exits_with_3(calc, error):
    ran = plant(calc, error).mutator("list")
    assert_reported(ran.status, ran.err)


def test_a_fault_in_a_dask_shard_exits_with_3(calc):
    command = [sys.executable, "-P", "-m", "mutator.cli.dask_shard", "run", "--shard", "1/2"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=calc.root, env=plant(calc).env, **pipes) as shard:
        err = shard.stderr.read()
        assert_reported(shard.wait(), err)


def test_the_help_of_a_command_is_no_fault(project):
    ran = project.mutator("run", "--help")
    assert (ran.status, ran.err) == (0, "")
