"""Shards, gates, accepted mutants and exit statuses."""

import shutil
import signal
import subprocess
import time
import tomllib

import pytest

ACCEPTED = "mutator-accepted.toml"


@pytest.fixture(scope="module")
def whole(module_calc):
    return module_calc.run(out="whole")


@pytest.fixture(scope="module")
def shards(module_calc):
    folders = [f"shard-{k}" for k in (1, 2, 3)]
    for k, folder in enumerate(folders, 1):
        assert module_calc.run("--shard", f"{k}/3", out=folder).status == 0
    return folders


def merge(project, *arguments):
    return project.mutator("merge", *arguments, "-o", "merged", out="merged")


def test_three_merged_shards_equal_one_run(module_calc, shards, whole):
    merged = merge(module_calc, *reversed(shards), "--require-can-fail")
    assert (merged.status, merged.without_times()) == (0, whole.without_times())


def test_merge_refuses_missing_doubled_and_mismatched_shards(module_calc, shards, whole):
    shutil.copytree(module_calc.root / shards[0], module_calc.root / "copy")
    module_calc.run("--shard", "3/3", "--", "-q", out="other")
    for folders, message in [
        (shards[:2], "Missing shards: 3/3"),
        ([*shards, shards[0]], "given twice"),
        ([*shards, "copy"], "both shard 1/3"),
        ([*shards[:2], "other"], "not shards of one run"),
        (["whole"], "not a shard"),
        (["nowhere"], "no such file"),
    ]:
        ran = merge(module_calc, *folders)
        assert (ran.status, message in ran.err) == (2, True), ran


def test_shards_that_read_different_data_do_not_merge(calc):
    calc.write({"conftest.py": "open('limit.txt').close()", "limit.txt": "1"})
    calc.run("--shard", "1/2", "--mutant", "add", out="one")
    calc.write({"limit.txt": "2"}).run("--shard", "2/2", "--mutant", "add", out="two")
    assert "checkouts or command lines differ" in merge(calc, "one", "two").err


def test_fail_under_is_a_gate(module_calc, whole):
    failed = module_calc.run("--fail-under", "100", out="whole")
    assert (failed.status, "under --fail-under 100" in failed.err) == (1, True)
    assert module_calc.run("--fail-under", "50", out="whole").status == 0


def test_a_property_that_cannot_fail_is_a_gate_unless_marked_weak(calc):
    idle = "import calc, pytest\n{}\ndef test_idle():\n    calc.add(1, 2)\n"
    failed = calc.write({"test_idle.py": idle.format("")}).run("--require-can-fail")
    assert (failed.status, "test_idle.py::test_idle" in failed.err) == (1, True)
    calc.write({"test_idle.py": idle.format("@pytest.mark.weak")})
    assert calc.run("--require-can-fail").status == 0


def test_a_baseline_fails_only_on_what_got_worse(calc, whole, module_calc):
    baseline = ("--baseline", module_calc.root / "whole/matrix.json")
    source, tests = ((calc.root / name).read_text() for name in ("calc.py", "test_calc.py"))
    assert calc.write({"calc.py": f"# Moved.\n{source}"}).run(*baseline).status == 0
    calc.write({"calc.py": f"{source}\ndef negate(a):\n    return -a\n"})
    calc.write({"test_calc.py": tests.replace("assert calc.larger(2, 1) == 2", "")})
    worse = calc.run(*baseline)
    new, lost = worse.err.split("New survivors")[1].split("Lost kills")
    assert (worse.status, "negate" in new, "larger" in new, "larger" in lost) == (1, 1, 0, 1)


def test_an_accepted_mutant_passes_until_it_is_killed_or_gone(calc):
    calc.name_mutants("calc.py", tie=("a > b", "a >= b"), minus=("a + b", "a - b"))
    assert calc.run_named().status == 1
    assert "was caught" in calc.mutator("accept", "minus", "--reason", "no").err
    assert calc.mutator("accept", "tie", "--reason", 'Equal "either" way.').status == 0
    ran = calc.run_named()
    assert (ran.status, ran.mutant("tie")["note"]) == (0, 'Equal "either" way.')

    tie = "import calc\ndef test_tie():\n    assert repr(calc.larger(1.0, 1)) == '1'\n"
    ran = calc.write({"test_tie.py": tie}).run_named()
    assert ran.mutant("tie")["status"] == "killed"
    assert "a property catches it" in ran.out

    ran = calc.name_mutants("calc.py", minus=("a + b", "a - b")).run("--mutant", "minus")
    assert "'tie' is stale" in ran.out


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff# Ours.\r\n[[accepted]]\r\nmutant = "old"\r\nreason = "why"',
        'accepted = [{mutant = "old", reason = "why"}]  # Ours.\n',
    ],
    ids=["windows", "inline"],
)
def test_accept_keeps_what_was_written_by_hand(calc, text):
    calc.name_mutants("calc.py", tie=("a > b", "a >= b")).write({ACCEPTED: text.encode()})
    for reason in ("first", "second"):
        assert calc.mutator("accept", "tie", "--reason", reason).status == 0
    text = (calc.root / ACCEPTED).read_text("utf-8-sig")
    entries = tomllib.loads(text)["accepted"]
    assert [(e["mutant"], e["reason"]) for e in entries] == [("old", "why"), ("tie", "second")]
    assert "# Ours." in text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("format = 3\nnew = true", "has format 3"),
        ('[[accepted]]\nmutant = "m"', "`reason`"),
        ('[[accepted]]\nmutant = "m"\nreason = " "', "empty `reason`"),
        ("<<<<<<< HEAD", "cannot be read as TOML"),
    ],
)
def test_a_bad_file_of_accepted_mutants_stops_the_run(calc, text, message):
    ran = calc.write({ACCEPTED: text}).run()
    assert (ran.status, ran.err.startswith(ACCEPTED), message in ran.err) == (2, True, True), ran


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"test_calc.py": "def test_no():\n    assert False"}, (), "fail without any mutant"),
        ({"test_calc.py": ""}, (), "no usable properties"),
        ({"calc.py": ""}, (), "no mutants"),
        ({}, ("--max-time", "0"), "incomplete"),
    ],
)
def test_a_result_that_cannot_be_trusted_exits_with_3(calc, files, arguments, message):
    ran = calc.write(files).run(*arguments)
    assert (ran.status, message in ran.err) == (3, True), ran


def test_an_interrupt_exits_with_130_and_keeps_a_matrix(calc, tmp_path):
    began = tmp_path / "began"
    wait = f"import time\ndef test_wait():\n    open({str(began)!r}, 'w')\n    time.sleep(200)"
    calc.write({"test_wait.py": wait})
    with subprocess.Popen(calc.command("run"), cwd=calc.root, env=calc.env) as process:
        while not began.exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 130
    assert calc.mutator("report").matrix["complete"] is False
