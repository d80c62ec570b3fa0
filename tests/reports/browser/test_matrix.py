"""The HTML report in headless Chromium."""

import re
import shutil

import pytest
from mutator.reports.html import FILENAME, render
from mutator.reports.html.text import fragment

from mutator.matrix import Matrix
from tests.reports.test_html_samples import AWKWARD, awkward, large, small

pytestmark = pytest.mark.ci

KILL = fragment(mutant="triple", property="test_sums.py::test_sum")
ROW_NAMES = "#grid [role=rowheader] .name"
COLUMN_NAMES = "#grid [role=columnheader]"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "These tests need `chromium` on PATH: apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    return expect


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a matrix's report, which must then log no error and ask for nothing but itself."""
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    path = tmp_path / FILENAME
    errors, requests = [], set()
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("console", lambda message: errors.append(message.text))
    context.on("request", lambda request: requests.add(request.url.partition("#")[0]))

    def visit(matrix, link=""):
        path.write_text(render(matrix), encoding="utf-8")
        page = context.new_page()
        page.goto(path.as_uri() + link)
        return page

    yield visit
    context.close()
    assert errors == []
    assert requests <= {path.as_uri()}


def outcomes(page):
    return page.eval_on_selector_all(
        "#grid tbody [role=row]",
        "rows => rows.map(row => [...row.querySelectorAll('td a')].map(cell => cell.ariaLabel))",
    )


def style(locator, name):
    return locator.evaluate("(node, name) => getComputedStyle(node)[name]", name)


def test_the_matrix_shows_each_outcome_by_a_sign_of_its_own(visit):
    page = visit(small())
    assert outcomes(page) == [
        ["passed", "passed", "timed out", "not reached"],
        ["killed", "passed", "crashed", "not reached"],
        ["killed", "not reached", "not reached", "not reached"],
    ]
    assert len(set(page.locator("[role=gridcell]").all_inner_texts())) == 5


def test_a_cell_opens_with_all_its_evidence(visit, expect):
    page = visit(small())
    page.click("#cell_1_0")
    for evidence in (
        "return x * 3",
        "def test_sum(x)",
        "assert 3 == 2",
        "x = 1",
        "x = 8731",
        "50 of 100 fresh examples",
        "mutator replay triple test_sums.py::test_sum",
    ):
        expect(page.locator("#panel")).to_contain_text(evidence)
    expect(page.locator("#panel .added mark")).to_have_text("3")


def test_a_cell_has_its_own_link_and_back_closes_it(visit, expect):
    page = visit(small())
    page.click("#cell_1_2")
    other = visit(small(), "#" + page.url.partition("#")[2])
    expect(other.locator("#panel h2")).to_have_text("test_sum on divide")
    page.go_back()
    expect(page.locator("#panel")).to_be_hidden()


def test_a_link_to_nothing_opens_the_plain_matrix(visit, expect):
    page = visit(small(), "#view=constructor&mutant=%E0%A4%A&property=__proto__")
    expect(page.locator("#grid")).to_be_visible()
    expect(page.locator("#panel")).to_be_hidden()


def test_a_picture_opens_where_the_two_part_and_steps_back(visit, expect):
    page = visit(small(), KILL)
    expect(page.locator(".remark")).to_have_text("Step 2 of 2. This is where they part.")
    expect(page.locator(".sides mark")).to_have_text(["2", "3"])
    page.get_by_label("Previous step").click()
    expect(page.locator(".sides pre")).to_have_text(["x is 1", "x is 1"])
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".remark")).to_have_text("Step 0 of 2. They will part at step 2.")


def test_a_picture_shows_where_a_crash_cut_it_short(visit, expect):
    page = visit(small(), fragment(mutant="divide", property="test_sums.py::test_sum"))
    expect(page.locator(".sides figure").last).to_contain_text("It never got this far.")


def test_the_keyboard_alone_opens_and_closes_a_cell(visit, expect):
    page = visit(small())
    page.get_by_label("Order of mutants").focus()
    for key in ("Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#panel h2")).to_have_text("test_sum on divide")
    page.keyboard.press("Tab")
    expect(page.get_by_label("Close", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#panel")).to_be_hidden()
    expect(page.locator("#grid")).to_be_focused()


def test_filtering(visit, expect):
    page = visit(small())
    page.get_by_label("Filter properties").fill("EVEN")
    page.get_by_label("Filter mutants").fill("double")
    assert outcomes(page) == [["killed", "not reached"]]
    page.get_by_label("Mutants to show").select_option("survivors")
    expect(page.locator("#grid")).to_have_text("There is nothing to show.")


def test_sorting(visit, expect):
    page = visit(small())
    page.get_by_label("Order of properties").select_option("rank")
    page.get_by_label("Order of mutants").select_option("name")
    expect(page.locator(ROW_NAMES)).to_have_text(["test_sum", "test_even", "test_runs"])
    expect(page.locator(COLUMN_NAMES)).to_have_text(["abs", "divide", "identity", "triple"])


def test_kills_are_counted_among_the_mutants_that_are_shown(visit, expect):
    page = visit(small())
    page.get_by_label("Order of properties").select_option("rank")
    page.get_by_label("Filter mutants").fill("negate")
    expect(page.locator(ROW_NAMES)).to_have_text(["test_sum", "test_runs", "test_even"])
    expect(page.locator("#grid tbody .tally")).to_have_text(["0", "0", "0"])


def test_function_totals_open_into_mutants_grouped_by_function(visit, expect):
    page = visit(small())
    page.get_by_label("Grouping").select_option("totals")
    assert outcomes(page)[1] == [
        "killed 1 of the 2 that it reached",
        "killed 0 of the 1 that it reached",
    ]
    page.click("#cell_1_1")
    expect(page.locator(".band")).to_have_text(["double", "negate"])
    expect(page.locator(COLUMN_NAMES)).to_have_text(["triple", "divide", "identity", "abs"])


def test_the_quiz_hides_every_result_until_it_is_opened(visit, expect):
    page = visit(small())
    page.get_by_label("Order of properties").select_option("rank")
    page.get_by_label("Quiz").check()
    expect(page.locator("[role=gridcell]")).to_have_text(["?"] * 12)
    expect(page.locator(ROW_NAMES).first).to_have_text("test_runs")
    expect(page.locator(".statuses td .sign")).to_have_text(["?"] * 4)
    assert not re.search("Score|Survivors 2|only crashes", page.inner_text("body"))

    page.click("#cell_1_0")
    expect(page.locator("#grid .killed")).to_have_count(1)
    page.locator(COLUMN_NAMES).get_by_text("divide").click()
    expect(page.locator("#panel")).to_contain_text("x / 0")
    assert not re.search("killed|crashed", page.inner_text("#panel"), re.IGNORECASE)
    page.get_by_text("Reveal its column").click()
    assert [row[2] for row in outcomes(page)] == ["timed out", "crashed", "not reached"]
    assert outcomes(page)[2][0] == "hidden"


def test_a_link_can_open_straight_into_the_quiz(visit):
    assert outcomes(visit(small(), "#quiz=on&view=survivors")) == [["hidden"] * 4] * 3


def test_a_survivor_leads_to_its_place_in_the_source(visit, expect):
    page = visit(small())
    page.get_by_role("link", name="Survivors").click()
    page.locator(".card", has_text="identity").get_by_text("sums.py:6").click()
    expect(page.locator("#panel")).to_contain_text("returned -3")
    expect(page.locator(".line.survivor code")).to_have_text(["return x", "return abs(x)"])
    page.get_by_label("Write out").select_option("none")
    expect(page.locator(".line.mutated mark")).to_have_text(["x"])


def test_a_property_opens_with_its_verdict_unless_the_run_stopped_at_first_kills(visit, expect):
    link = fragment(property="test_sums.py::test_runs")
    expect(visit(small(), link).locator("#panel")).to_contain_text("It never failed a check")
    page = visit(small(first_kill=True), link)
    expect(page.locator("#panel")).to_contain_text("def test_runs")
    assert not re.search("never failed|only crashes|kills", page.inner_text(".workspace"))


def test_it_follows_the_systems_theme_until_told_otherwise(visit):
    page = visit(small())
    light = style(page.locator("html"), "backgroundColor")
    page.emulate_media(color_scheme="dark")
    page.reload()
    assert style(page.locator("html"), "backgroundColor") != light
    page.get_by_label("Dark").uncheck()
    assert style(page.locator("html"), "backgroundColor") == light


def test_the_projector_switch_enlarges_the_cells(visit):
    page = visit(small())
    before = page.locator("#cell_0_0").bounding_box()
    page.get_by_label("Projector").check()
    assert page.locator("#cell_0_0").bounding_box()["height"] > 1.2 * before["height"]


def test_users_text_stays_text_in_every_view(visit, expect):
    page = visit(awkward())
    page.click("#cell_0_0")
    page.reload()
    shown = AWKWARD.encode("unicode_escape").decode()
    expect(page.locator("#panel h2")).to_have_text(f"{shown} on {shown}")
    expect(page.locator(".sides pre")).to_have_text([shown, f"{shown}!"])
    for view in ("properties", "suite", "survivors", "source"):
        page.click(f"nav [data-view={view}]")
        page.locator(f"#{view} a[href]").first.click()
        expect(page.locator("#panel h2")).to_contain_text(shown)
        expect(page.locator("img")).to_have_count(0)


def test_an_empty_matrix_opens(visit, expect):
    page = visit(Matrix(properties=(), mutants=(), cells=()))
    page.locator("#grid").press("Enter")
    expect(page.locator("#grid")).to_have_text("There is nothing to show.")


def test_a_huge_matrix_builds_only_what_is_near_and_keeps_its_headers_in_sight(visit, expect):
    page = visit(large())
    page.locator("#grid").press("Control+End")
    last = page.locator("#cell_499_4999")
    expect(last).to_be_in_viewport()
    expect(last.locator("a")).to_have_attribute("aria-label", "killed")
    expect(page.locator("#cell_499_-1")).to_be_in_viewport()
    expect(page.locator("#cell_-1_4999")).to_be_in_viewport()
    assert page.locator("[role=gridcell]").count() < 4000

    page.goto(page.url + fragment(mutant="m2750", property="test_sums.py::test_250"))
    expect(page.locator("#cell_250_2750.cursor")).to_be_in_viewport()
    page.locator("#grid").hover()
    page.mouse.wheel(-1_000_000, -1_000_000)
    expect(page.locator("#cell_0_0")).to_be_in_viewport()


@pytest.mark.parametrize(("mutants", "properties", "cut"), [(90, 60, False), (700, 60, True)])
def test_paper_gets_every_cell_or_is_told_what_was_cut(visit, expect, mutants, properties, cut):
    page = visit(large(mutants, properties))
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator("#grid")).to_be_hidden()
    printed = page.locator("#printed-grid")
    assert (printed.locator("[role=gridcell]").count() < mutants * properties) == cut
    assert printed.locator("> p", has_text="of 700 columns are printed").count() == cut
    assert printed.locator("table").first.bounding_box()["width"] <= 700
