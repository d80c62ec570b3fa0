"""One source file that cannot be mutated does not stop the others from being judged."""

import json
import subprocess
import sys

import pytest

BAD = {
    "crashes_libcst.py": ("a = 1\nx = 1 if a else(lambda:2)\n", 2),
    "no_line_from_libcst.py": ("def f():\n    g = 1\n    return.5\n", 3),
    "not_python.py": ("x = 1\ndef f(:\n", 2),
    "not_utf8.py": (b"x = 1\n\ny = '\xe9'\n", 3),
}
PLACES = [(name, line) for name, (_, line) in BAD.items()]


@pytest.fixture(scope="module")
def mixed(module_calc):
    return module_calc.write({name: content for name, (content, _) in BAD.items()})


@pytest.fixture(scope="module")
def whole(mixed):
    return mixed.run()


def assert_names_each(ran):
    assert ran.status == 3, ran
    assert all(f"{name}:{line}: " in ran.err for name, line in PLACES), ran
    assert "Traceback" not in ran.err


def test_a_run_names_them_and_judges_the_rest(whole):
    assert_names_each(whole)
    assert [(each["file"], each["line"]) for each in whole.matrix["left_out"]] == PLACES
    assert {mutant["file"] for mutant in whole.matrix["mutants"]} == {"calc.py"}
    assert "killed" in {mutant["status"] for mutant in whole.matrix["mutants"]}
    assert "not_python.py cannot be mutated" in whole.out


def test_a_cached_run_names_them_again(mixed, whole):
    again = mixed.run()
    assert_names_each(again)
    assert ("every cell is from the cache" in again.err, again.matrix) == (True, whole.matrix)


def test_merged_shards_name_them_once(mixed, whole):
    for k in (1, 2):
        assert_names_each(mixed.run("--shard", f"{k}/2", out=f"shard-{k}"))
    merged = mixed.mutator("merge", "shard-1", "shard-2", "-o", "merged", out="merged")
    assert_names_each(merged)
    assert merged.without_times() == whole.without_times()


@pytest.mark.parametrize("options", [(), ("--source", ".")], ids=["guessed", "folder"])
def test_list_names_them_and_lists_the_rest(mixed, options):
    listed = mixed.mutator("list", *options)
    assert_names_each(listed)
    assert "calc.larger" in listed.out


def test_files_that_are_parsed_in_other_processes_are_named_too(calc):
    padding = "#" * 50_000 + "\n"
    calc.write({"long.py": padding + "a = 1", "odd.py": padding + "def f(): return.5"})
    ran = calc.run("--jobs", "2", "--mutant", "add")
    assert (ran.status, "odd.py:2: " in ran.err) == (3, True), ran


@pytest.mark.parametrize(("name", "line"), PLACES)
def test_a_file_that_the_user_asks_for_is_a_usage_error(calc, name, line):
    calc.write({name: BAD[name][0]})
    by_option = calc.mutator("list", "--source", ".", "--source", f"./{name}")
    by_mutant = calc.name_mutants(name, bug=("1", "2")).mutator("list")
    for ran in (by_option, by_mutant):
        assert (ran.status, f"{name}:{line}: " in ran.err) == (2, True), ran


def test_the_other_mutants_can_be_replayed_and_accepted(calc):
    ran = calc.write({"odd.py": "def f(:"}).run()
    by_status = {mutant["status"]: mutant["id"] for mutant in ran.matrix["mutants"]}
    assert calc.mutator("replay", by_status["killed"]).status == 0
    assert calc.mutator("accept", by_status["survived"], "--reason", "Equal.").status == 0


def test_the_accepted_mutants_of_such_a_file_are_not_called_stale(calc):
    entry = '[[accepted]]\nmutant = "odd.f:x"\nreason = "Equal."\nfile = "odd.py"\n'
    ran = calc.write({"odd.py": "def f(:", "mutator-accepted.toml": entry}).run("--mutant", "add")
    assert ran.matrix["warnings"] == ["odd.py cannot be mutated, and was left out."]


def test_a_matrix_from_before_this_field_still_opens(mixed, whole):
    older = {key: value for key, value in whole.matrix.items() if key != "left_out"}
    mixed.write({"../older.json": json.dumps(older)})
    assert mixed.mutator("report", "--matrix", "../older.json").status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_an_interrupt_while_recording_holds_though_such_a_file_is_found_afterwards(project):
    tests = "import time, lib\ndef test_slow(): time.sleep(30)"
    odd = BAD["no_line_from_libcst.py"][0]
    project.write({"lib.py": "def one(): return 1", "odd.py": odd, "test_lib.py": tests})
    command = project.command("run", "--jobs", "2")
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, stderr=subprocess.PIPE, text=True
    ) as process:
        assert any("Recording" in line for line in process.stderr)
        process.terminate()
        assert process.wait(20) == 130
