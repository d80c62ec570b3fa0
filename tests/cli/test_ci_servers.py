"""What CI servers are given: paths in their repository, and the commit to compare with."""

import json
import re
from pathlib import Path

WORKFLOW = Path(__file__).parents[2] / ".github/workflows/mutation.yml"


def commit(git, message):
    git("add", ".")
    git("commit", "--message", message)


def test_paths_start_at_the_top_of_the_repository(calc, git):
    git("init", "..")
    ran = calc.run("--format", "sarif", "--format", "github", "--format", "gitlab")
    (survivor,) = [m for m in ran.matrix["mutants"] if m["status"] == "survived"]
    assert survivor["file"] == "calc.py"
    out = calc.root / "mutator-report"
    (result,) = json.loads((out / "mutator.sarif").read_text())["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {
        "uri": "project/calc.py"
    }
    assert "primaryLocationLineHash" not in result["partialFingerprints"]
    assert "::warning file=project/calc.py," in ran.out
    (finding,) = json.loads((out / "gl-code-quality-report.json").read_text())
    assert finding.keys() == {"description", "check_name", "fingerprint", "severity", "location"}
    assert finding["location"] == {"path": "project/calc.py", "lines": {"begin": survivor["line"]}}


def test_sarif_holds_as_many_results_as_github_keeps(calc):
    matrix = calc.run().matrix
    survivor = next(m for m in matrix["mutants"] if m["status"] == "survived")
    matrix["mutants"] += [{**survivor, "id": f"copy-{n}"} for n in range(5_000)]
    calc.write({"large.json": json.dumps(matrix)})
    report = calc.mutator("report", "--format", "sarif", "--matrix", "large.json").out
    assert len(json.loads(report)["runs"][0]["results"]) == 5_000
    assert "Only 5,000 of 5,001 survivors" in report


def test_the_workflow_does_not_blame_a_pull_request_for_what_main_has_gained(calc, git):
    git("init", "--initial-branch", "main")
    commit(git, "Start")
    git("tag", "reported-base")
    git("switch", "--create", "topic")
    calc.write({"README.md": "Sums.\n"})
    commit(git, "Add a README")
    git("switch", "main")
    calc.write({"untested.py": "def double(n):\n    return n * 2\n"})
    commit(git, "Add code without tests")
    git("switch", "--detach")
    git("merge", "--no-ff", "topic")
    (since,) = re.findall(r"SINCE: .*&& '([^']+)' \|\|", WORKFLOW.read_text())
    gate = ("--source", "calc.py", "--source", "untested.py", "--fail-under", "80")
    assert calc.run("--since", "reported-base", *gate).status == 1
    assert calc.run("--since", since, *gate).status == 0
