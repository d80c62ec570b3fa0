"""Files of format 1 open whole. Release 0.1.0 wrote those in `released`, for that project."""

import json
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest

from mutator.matrix import load

RELEASED = Path(__file__).with_name("released")
TIE = "shop.larger:compare-e34e4f"


@pytest.fixture
def shop(project, git):
    shutil.copytree(RELEASED, project.root, dirs_exist_ok=True)
    git("init")
    git("add", ".")
    git("commit", "--message", "Start")
    return project


def is_part(part, whole):
    if isinstance(part, dict):
        return all(key in whole and is_part(value, whole[key]) for key, value in part.items())
    if isinstance(part, list):
        return len(part) == len(whole) and all(map(is_part, part, whole))
    return part == whole


def accepted(ran):
    return [m["function"] for m in ran.matrix["mutants"] if m["status"] == "accepted"]


def test_a_matrix_keeps_every_value():
    stored = json.loads((RELEASED / "baseline.json").read_text())
    assert stored["format"] == 1
    assert is_part(stored, msgspec.to_builtins(load(RELEASED / "baseline.json")))


def test_a_matrix_is_shown_and_reported_by_its_old_ids(shop):
    assert "A tie" in shop.mutator("show", TIE, "--matrix", "baseline.json").out
    rows = shop.mutator("report", "--format", "csv", "--matrix", "baseline.json").out.splitlines()
    assert len(rows) == 1 + len(load(RELEASED / "baseline.json").mutants)


@pytest.mark.parametrize("since", [(), ("--since", "HEAD")], ids=["full", "since"])
def test_a_baseline_and_accepted_mutants_hold_through_formatting(shop, since):
    code = (shop.root / "shop.py").read_text()
    shop.write({"shop.py": code.replace('"', "'").replace("a if a > b", "a if (a\n > b)")})
    ran = shop.run("--baseline", "baseline.json", *since)
    assert (ran.status, ran.matrix["warnings"], accepted(ran)) == (0, [], ["larger"]), ran


def test_a_baseline_still_notices_a_lost_kill(shop):
    tests = (shop.root / "check_shop.py").read_text()
    shop.write({"check_shop.py": tests.replace(" == shop.larger(2, 1)", "")})
    assert shop.run("--baseline", "baseline.json").status == 1


def test_accept_brings_the_file_up_to_date_and_loses_no_entry(shop):
    assert shop.run().status == 0
    assert shop.mutator("accept", "label:body", "--reason", "Unused.").status == 0
    file = tomllib.loads((shop.root / "mutator-accepted.toml").read_text())
    assert file["format"] == 2
    reasons = ["A tie gives the same value.", "Only the message.", "Unused."]
    assert [entry["reason"] for entry in file["accepted"]] == reasons
    with (shop.root / "pyproject.toml").open("a") as config:
        config.write("messages = true\n")
    ran = shop.run()
    assert (ran.matrix["warnings"], accepted(ran)) == ([], ["total", "larger", "label"])
