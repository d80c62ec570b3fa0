import csv as csv_reader
import io
import json
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from mutator.reports import csv, markdown
from mutator.reports.ci import github, junit, sarif, stryker

from tests.analysis.matrices import drawn
from tests.reports.samples import CALLS, CHECKS, LAW, SAMPLES, awkward

EVERYTHING = SAMPLES["everything"]


def sarif_results(matrix):
    return json.loads(sarif.render(matrix))["runs"][0]["results"]


def stryker_mutants(matrix):
    return json.loads(stryker.render(matrix))["files"]["calc.py"]["mutants"]


def test_csv_has_a_row_for_each_mutant_and_a_column_for_each_property():
    rows = list(csv_reader.DictReader(io.StringIO(csv.render(EVERYTHING))))
    assert [row["mutant"] for row in rows] == [mutant.id for mutant in EVERYTHING.mutants]
    assert [rows[2][prop] for prop in (CHECKS, CALLS, LAW)] == ["killed", "crashed", "passed"]
    assert (rows[8]["why"], rows[8][CHECKS]) == ("not_reached", "")


@pytest.mark.parametrize("delimiter", ",;")
@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", " =1", "\t=1", "a;=1", "a\n=1"])
def test_no_csv_cell_is_a_formula(text, delimiter):
    rows = csv_reader.reader(io.StringIO(csv.render(awkward(text))), delimiter=delimiter)
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@"))]


def test_junit_fails_survivors_and_skips_what_is_not_scored():
    root = ElementTree.fromstring(junit.render(EVERYTHING))
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["13", "6", "1"]
    assert sum(int(suite.get("skipped")) for suite in root) == 2
    assert "skipped" not in root.attrib  # Jenkins's schema has it on `testsuite` alone
    assert "+ y = a - b" in root.find(".//testcase[@name='lucky']/failure").text


def test_junit_keeps_markup_as_text():
    root = ElementTree.fromstring(junit.render(SAMPLES["awkward"]))
    assert "<b>bold</b>" in root.find(".//failure").text


def test_sarif_counts_columns_from_one_and_quotes_paths():
    [result] = sarif_results(drawn({"p": "k."}, mutants={1: {"file": "my code/a#.py"}}))
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20code/a%23.py"},
        "region": {"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 10},
    }


def test_a_sarif_fingerprint_follows_the_mutant_and_not_its_line():
    before = sarif_results(drawn({"p": ".."}, mutants={1: {"line": 1}}))
    after = sarif_results(drawn({"p": ".."}, mutants={0: {"line": 70}}))
    assert before[0]["partialFingerprints"] == after[0]["partialFingerprints"]
    assert before[0]["partialFingerprints"] != before[1]["partialFingerprints"]


def test_a_sarif_message_holds_no_link_or_placeholder():
    [result] = sarif_results(drawn({"p": "."}, mutants={0: {"id": "fs[0](1) {0}"}}))
    assert result["message"]["text"].endswith(r"fs\[0\](1) {{0}}")


def test_sarif_stays_within_the_limit_and_says_so(monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    assert len(sarif_results(EVERYTHING)) == 2
    assert "Only 2 of 6 survivors" in sarif.render(EVERYTHING)


def test_stryker_names_the_tests_that_kill_and_cover():
    tests = json.loads(stryker.render(EVERYTHING))["testFiles"]["tests/test_calc.py"]["tests"]
    names = {test["id"]: test["name"] for test in tests}
    mutant = stryker_mutants(EVERYTHING)[2]
    assert [names[test] for test in mutant["killedBy"]] == ["test_checks", "test_calls"]
    assert [names[test] for test in mutant["coveredBy"]] == list(names.values())


def test_stryker_counts_columns_as_javascript_does():
    [mutant] = stryker_mutants(drawn({"p": "."}, sources={"calc.py": "\U0001d465 = a + b\n"}))
    assert mutant["location"] == {
        "start": {"line": 1, "column": 6},
        "end": {"line": 1, "column": 11},
    }


def test_json_formats_give_back_awkward_text_unchanged():
    matrix = SAMPLES["awkward"]
    files = json.loads(stryker.render(matrix))["files"]
    assert {file: content["source"] for file, content in files.items()} == matrix.sources


def test_an_annotation_escapes_its_properties_and_its_message():
    matrix = drawn({"p": "."}, mutants={0: {"file": "a,b::c%.py", "id": "100%0A"}})
    _, settings, message = github.render(matrix).splitlines()[0].split("::", 2)
    assert settings.startswith("warning file=a%2Cb%3A%3Ac%25.py,line=1,endLine=1,col=5,")
    assert unquote(message).splitlines()[0] == "100%0A"


def test_survivors_share_annotations_when_those_run_short_and_the_rest_are_counted():
    matrix = drawn({"p": "." * 30}, mutants={1: {"line": 1}})
    *annotations, notice = github.render(matrix).splitlines()
    assert len(annotations) == github.MOST_ANNOTATIONS
    assert "title=2 surviving mutants" in annotations[0]
    assert "19 more survivors" in notice


@pytest.mark.parametrize("matrix", [drawn({"p": "." * 3000}), awkward("`蛇" * 50_000)])
def test_markdown_fits_in_a_comment(matrix):
    assert len(markdown.render(matrix).encode()) <= markdown.MOST_BYTES


def test_markdown_counts_the_survivors_that_it_cut():
    report = markdown.render(drawn({"p": "." * 900}))
    assert f"Cut to fit: {900 - report.count('```diff')} more survivors" in report
