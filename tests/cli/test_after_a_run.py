"""Working through the survivors of a run: `accept`, `retest` and narrow runs."""

import tomllib

from mutator.matrix import load

WEAK = "import calc\ndef test_add():\n    assert calc.add(0, 0) == 0\n"
STRONG = f"{WEAK}def test_more():\n    assert calc.add(2, 3) == 5\n"


def having(ran, status):
    return [mutant["id"] for mutant in ran.matrix["mutants"] if mutant["status"] == status]


def test_accept_takes_ids_and_globs_and_keeps_the_line_ends(calc):
    ran = calc.write({"test_calc.py": WEAK}).run()
    calc.write({"mutator-accepted.toml": b"\xef\xbb\xbf# Reviewed.\r\nformat = 1\r\n"})
    wanted = [*having(ran, "survived"), *having(ran, "not_reached")]
    accepted = calc.mutator("accept", *having(ran, "survived"), "*larger*", "--reason", "Why.")
    assert accepted.status == 0, accepted
    data = (calc.root / "mutator-accepted.toml").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf# Reviewed.\r\n")
    assert data.count(b"\n") == data.count(b"\r\n")
    assert [each["mutant"] for each in tomllib.loads(data[3:].decode())["accepted"]] == wanted
    assert having(calc.run(), "accepted") == wanted


def test_retest_updates_the_last_run_in_place(calc):
    before = calc.write({"test_calc.py": WEAK}).run()
    assert having(before, "survived")
    after = calc.write({"test_calc.py": STRONG}).mutator("retest")
    assert after.status == 0, after
    fresh = calc.run(out="fresh")
    for status in ("killed", "survived", "not_reached"):
        assert having(after, status) == having(fresh, status)
    assert having(after, "survived") == []
    assert load(str(calc.root / "mutator-report/matrix.json")).partly_retested


def test_retest_of_one_mutant_leaves_the_others(calc):
    before = calc.write({"test_calc.py": WEAK}).run()
    chosen, *others = having(before, "survived")
    after = calc.write({"test_calc.py": STRONG}).mutator("retest", chosen)
    assert after.cell(chosen, "test_more")["outcome"] == "killed"
    assert having(after, "survived") == others


def test_a_narrow_run_does_not_forget_the_wider_one(calc):
    wide = calc.run()
    survivor = having(wide, "survived")[0]
    killed = next(each for each in having(wide, "killed") if "larger" in each)
    for narrowing in (["--mutant", "add"], ["--mutant", "add", "--property", "test_add"]):
        assert survivor not in having(calc.run(*narrowing), "survived")
    assert survivor in calc.mutator("show", survivor).out
    assert "assert" in calc.mutator("replay", killed).out
    assert calc.mutator("explain", survivor).status == 0
    assert calc.mutator("accept", survivor, "--reason", "A tie.").status == 0
