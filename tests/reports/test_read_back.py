"""Each CI format, as read by a tool that knows nothing of Mutator."""

import json
import shutil
import subprocess

import pytest
from mutator.reports import markdown
from mutator.reports.ci import junit, sarif, stryker

from mutator.analysis.score import score, survivors
from tests.reports.samples import SAMPLES, awkward

pytestmark = pytest.mark.ci

NPM_PACKAGES = ["mutation-testing-report-schema@3.9.0", "mutation-testing-elements@3.9.0"]


@pytest.fixture(scope="session")
def node_modules(tmp_path_factory):
    folder = tmp_path_factory.mktemp("npm")
    options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund"]
    subprocess.run(["npm", "install", *options, *NPM_PACKAGES], check=True)
    return folder / "node_modules"


@pytest.fixture(params=SAMPLES)
def matrix(request):
    return SAMPLES[request.param]


def test_stryker_output_meets_its_schema(matrix, node_modules):
    import jsonschema

    path = "mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json"
    schema = json.loads((node_modules / path).read_text())
    validator = jsonschema.Draft7Validator(schema)
    assert [
        error.message for error in validator.iter_errors(json.loads(stryker.render(matrix)))
    ] == []


def test_the_stryker_viewer_shows_our_score_mutants_and_tests(node_modules, tmp_path):
    from playwright.sync_api import expect, sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "Install Debian's package `chromium`."
    matrix = SAMPLES["everything"]
    script = node_modules / "mutation-testing-elements/dist/mutation-test-elements.js"
    (tmp_path / "viewer.html").write_text(
        f'<meta charset="utf-8"><script src="{script.as_uri()}"></script>'
        "<mutation-test-report-app></mutation-test-report-app>"
    )
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "viewer.html").as_uri())
        page.locator("mutation-test-report-app").evaluate(
            "(app, report) => { app.report = JSON.parse(report) }", stryker.render(matrix)
        )
        expect(page.get_by_role("row", name="calc.py")).to_contain_text(
            f"{score(matrix.mutants).percent:.2f}"
        )
        page.get_by_role("link", name="calc.py").click()
        page.locator('svg[data-mutant-id="lucky"], svg[mutant-id="lucky"]').click()
        expect(page.locator("mte-drawer-mutant")).to_contain_text("Covered by 3 tests")
        assert errors == []


def test_junitparser_finds_every_mutant_and_fails_the_survivors(matrix):
    from junitparser import Failure, JUnitXml

    report = JUnitXml.fromstring(junit.render(matrix).encode())
    cases = [case for suite in report for case in suite]
    failed = [case for case in cases if any(isinstance(each, Failure) for each in case.result)]
    assert len(cases) == report.tests == len(matrix.mutants)
    assert len(failed) == report.failures == len(survivors(matrix))


def test_sarif_tools_finds_every_survivor_on_its_line(matrix, tmp_path):
    from sarif.loader import load_sarif_file

    (tmp_path / sarif.FILENAME).write_text(sarif.render(matrix))
    records = load_sarif_file(str(tmp_path / sarif.FILENAME)).get_records()
    assert [(record["Tool"], record["Code"], record["Line"]) for record in records] == [
        ("Mutator", mutant.status, mutant.line) for mutant in survivors(matrix)
    ]


def markdown_tokens(matrix):
    from markdown_it import MarkdownIt

    blocks = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.render(matrix))
    return [token for block in blocks for token in (block, *(block.children or ()))]


@pytest.mark.parametrize(
    "text",
    [
        *("<b>@someone</b>", "[a](www.example.com)", "![a](b)", "#12", ":smile:", "$x$", "&amp;"),
        *("a|b", "a\\|b", "*a*", "~~a~~", "`a", "a` <b> `", "```\n# a\n```", "a\\", "7. @a"),
    ],
)
def test_users_text_is_only_ever_code_in_markdown(text):
    def structure(tokens):
        return [token.type for token in tokens if token.type not in ("text", "code_inline")]

    tokens = markdown_tokens(awkward(text))
    assert structure(tokens) == structure(markdown_tokens(awkward("plain")))
    assert not any(text in token.content for token in tokens if token.type == "text")
    spans = [token.content for token in tokens if token.type == "code_inline"]
    assert text.replace("\n", r"\n") + " 0" in spans


def test_markdown_it_reads_the_matrix_as_a_table():
    tokens = markdown_tokens(SAMPLES["everything"])
    cells = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "td_open"]
    assert cells[:6] == ["`test_checks`", "killed", "", "`test_calls`", ".", ""]
